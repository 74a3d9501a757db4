/*
 * The events of one torch.profiler trace. The parser fills the first tables and joins nothing;
 * model/link fills the others. Times are nanoseconds on the trace's clock. A trace can have
 * millions of events, so rows are small, and all that repeats is in a label.
 */
#ifndef PT2SCOPE_MODEL_RUNTIME_EVENTS_H
#define PT2SCOPE_MODEL_RUNTIME_EVENTS_H

#include "model/code/graph.h"
#include "model/facts/graph_break.h"
#include "model/matmul/matmul.h"
#include "model/runtime/profile.h"

enum event_role {
    ROLE_NONE, /* such events are not kept */

    /* Ranges on a thread of the host. */
    ROLE_OPERATOR,
    ROLE_GENERATED, /* the launch of a Triton kernel, or a C++ kernel itself */
    ROLE_DISPATCH,  /* Python took over an operator, for a tensor subclass or a mode */
    ROLE_MARKER,    /* gives the provenance handle of the next call */
    ROLE_GRAPH,
    ROLE_REGION,
    ROLE_FORWARD, /* autograd's function for a compiled graph */
    ROLE_BACKWARD,
    ROLE_STEP,
    ROLE_COMPILE,
    ROLE_DATA_LOADER,
    ROLE_OPTIMIZER,

    /* Calls of the device's runtime or driver. */
    ROLE_LAUNCH,
    ROLE_REPLAY, /* of a CUDA graph */
    ROLE_WAIT,

    /* Work on the device. */
    ROLE_KERNEL,
    ROLE_COPY,
    ROLE_MEMSET,
};

/* What one call computes and moves, by the sizes of its arguments. Unknown numbers are NaN. */
struct workload {
    const char *shapes, *dtype;
    double bytes, flops;
    bool has_float64;
    const struct matmul *matmul; /* or NULL; it has no sizes if the trace has no shapes */
    size_t argument_count;       /* of a generated kernel */
    double argument_bytes[];
};

struct label {
    const char *name;
    /* The key of a graph, the id of a region, or a kernel's name as generated code has it. */
    const char *subject;
    const char *source_hash;     /* of a Triton kernel */
    const struct workload *work; /* or NULL */
    int32_t handle;              /* of a marker */
    enum event_role role;
    enum family family;
};

struct host_event {
    int64_t start_ns, duration_ns;
    row_id label;
    int32_t id; /* its "External id"; for autograd's functions, their "Sequence number" */
};

struct host_thread {
    VEC(struct host_event) events;
};

struct launch {
    int64_t start_ns, end_ns;
    row_id label, thread;
    int32_t correlation;
    row_id op, run;
    row_id region; /* the label of the innermost one */
    bool in_optimizer;
};

struct device_event {
    int64_t start_ns, duration_ns;
    row_id label;
    union { /* linking replaces each id with a row */
        int32_t correlation;
        row_id launch;
    };
    union {
        int32_t external_id;
        row_id op;
    };
    uint16_t device, stream;
};

/* One call of an operator or of a generated kernel. */
struct op_call {
    row_id label; /* UNKNOWN inside a CUDA graph, where no operator runs */
    row_id outer; /* the outermost call around it in its graph, or else its own row */
    row_id run, site;
    int32_t handle;
    bool in_compile;
};

/* One call of a compiled graph. */
struct graph_run {
    int64_t start_ns, end_ns;
    const char *key, *id;
    int32_t sequence; /* autograd's, which a forward shares with its backward */
    int32_t part;     /* its place among the graphs of its region, which DDP splits */
    row_id graph;     /* among the profile's graphs */
    bool is_backward, has_forward;
    bool is_replay;   /* it launched a CUDA graph */
    bool is_inferred; /* from a region or a replay, as the trace has no range for the graph */
};

/* What the logs say of a call. If it is one of several, this holds only what those share. */
struct call_site {
    enum join join;
    const struct kernel *kernel;
    const char *nodes, *module;
    struct frame line; /* its file is NULL if it is unknown */
    const struct frames *lines;
    double estimate_ns;
    const struct matmul *matmul;
    bool has_dynamic_sizes;
};

struct host_range {
    int64_t start_ns, end_ns;
    const char *id; /* at a graph break, that of the compile that broke off */
};

typedef VEC(struct host_range) range_vec;

/* The time that the host spent in a matmul. */
struct host_time {
    row_id op;
    int64_t duration_ns;
};

struct profile_events {
    const char *file, *device;
    int64_t rank, pid;
    bool has_stacks;
    VEC(struct label) labels;
    VEC(struct host_thread) threads; /* freed once the launches are linked */
    VEC(struct launch) launches;
    VEC(struct device_event) work; /* once linked, in order of device and start */

    bool host_is_device;
    VEC(struct op_call) ops;
    VEC(struct host_time) matmul_times;
    VEC(struct graph_run) runs;
    VEC(struct call_site) sites;
    range_vec steps, breaks, compiles, data_loads;      /* each in order of start */
    KEYED_VEC(const struct graph_break *) break_places; /* by compile id; NULL for several */
};

static inline const struct label *events_label(const struct profile_events *events, row_id row)
{
    return row == UNKNOWN ? NULL : &events->labels.items[row];
}

static inline const struct label *op_label(const struct profile_events *events, row_id op)
{
    return op == UNKNOWN ? NULL : events_label(events, events->ops.items[op].label);
}

static inline bool op_is_replay(const struct profile_events *events, row_id op)
{
    const struct label *label = op_label(events, op);
    return label && label->role == ROLE_REPLAY;
}

/* Each gives NULL for an event that has none. */
const struct launch *event_launch(const struct profile_events *events,
                                  const struct device_event *event);
const struct graph_run *event_run(const struct profile_events *events,
                                  const struct device_event *event);
const struct call_site *op_site(const struct profile_events *events, row_id op);

/* When the host asked for the work, or INT64_MIN if the trace does not say. */
int64_t event_launch_time(const struct profile_events *events, const struct device_event *event);

enum work_kind event_kind(const struct profile_events *events, const struct device_event *event);

/* Where the compile with this id broke its graph, or NULL. */
const struct graph_break *events_break_place(const struct profile_events *events, const char *id);

void events_free_threads(struct profile_events *events);
void events_free(struct profile_events *events);

#endif
