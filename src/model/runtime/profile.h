/*
 * What one torch.profiler trace shows, once its events are joined to the logs and added up. A saved
 * summary holds it, in place of the events. Times are nanoseconds, and unknown numbers are NaN.
 */
#ifndef PT2SCOPE_MODEL_RUNTIME_PROFILE_H
#define PT2SCOPE_MODEL_RUNTIME_PROFILE_H

#include "base/data/schema.h"
#include "model/runtime/kernel_names.h"

enum work_kind {
    WORK_OTHER,
    WORK_TRITON,
    WORK_TEMPLATE,
    WORK_CPP,
    WORK_LIBRARY,
    WORK_COLLECTIVE,
    WORK_COPY,
    WORK_KIND_COUNT,
};

/* How a kernel was tied to a call in generated code, or a graph to one in the logs. */
enum join {
    JOIN_NONE,
    JOIN_FUNCTION,   /* it copies inputs into a CUDA graph, and has the compiled function's line */
    JOIN_NAME,       /* it is one of several calls, and has only what they share */
    JOIN_NEIGHBOURS, /* in a CUDA graph, by the kernels before and after it */
    JOIN_ORDER,      /* the nth call of its name */
    JOIN_HASH,       /* the same, and its source has the same hash */
    JOIN_MARKER,     /* by its provenance handle */
    JOIN_KERNELS,    /* the only graph that calls these kernels */
    JOIN_KEY,        /* the graph with this cache key */
    JOIN_COUNT,
};

enum idle_cause {
    IDLE_OTHER,
    IDLE_LAUNCH,
    IDLE_WAIT,
    IDLE_GRAPH_BREAK,
    IDLE_COMPILE,
};

/* What the host was doing, or why the cause is IDLE_OTHER. */
enum idle_context {
    CONTEXT_NONE,
    CONTEXT_EAGER,
    CONTEXT_OPTIMIZER,
    CONTEXT_COMPILED,
    CONTEXT_REPLAY,
    CONTEXT_DATA_LOADER,
    CONTEXT_QUEUED,     /* the next kernel had been launched in time */
    CONTEXT_NO_LAUNCH,  /* the trace lacks the next kernel's launch */
    CONTEXT_UNRECORDED, /* work ran that the trace has no events for */
    CONTEXT_COUNT,
};

extern const char *const WORK_KIND_KEYS[], *const JOIN_KEYS[], *const IDLE_CAUSE_KEYS[],
                                                                   *const IDLE_CONTEXT_KEYS[];

struct profiled_graph {
    const char *key, *id;
    bool is_backward;
    int64_t part; /* from 0, if its compile was split into several graphs; else UNKNOWN */
    enum join joined_by;
    const char *function, *file; /* of its compile */
    int64_t line;
    int64_t calls, replays; /* the latter are those that launched a CUDA graph */
};

/* One call in generated code. */
struct timed_site {
    const char *nodes, *module;
    int64_t calls;
    double device_ns;
};

/* The calls of one kernel that have the same graph, operator, shapes and source line. */
struct timed_kernel {
    const char *name, *op, *shapes, *dtype;
    enum work_kind kind;
    enum family family;
    int64_t graph; /* an index, or UNKNOWN */
    enum join joined_by;
    const char *file, *code;
    int64_t line;
    const struct texts *other_lines; /* "file:line", of the other ops that are fused into it */
    VEC(struct timed_site) sites;

    int64_t calls;
    double device_ns, median_ns;
    double busy_ns; /* its part of the time that the device was busy */
    bool is_compiled;
    bool has_no_launch; /* it was launched before the trace began, so it is in no step */

    /* An operator can launch several kernels. Its longest has these, for one call of them all. */
    double op_ns, bytes, flops, estimate_ns;
    bool has_dynamic_sizes; /* so the estimate may be for other sizes */
    bool uses_float64, uses_atomics;
    int64_t misaligned_size; /* of a matmul, or UNKNOWN */
};

struct idle_time {
    enum idle_cause cause;
    enum idle_context context;
    const char *op; /* that waited */
    const char *file, *code;
    int64_t line;
    int64_t graph; /* of the kernel that ended the gap */
    int64_t gaps;
    double idle_ns;
    double cost_ns; /* what the cause would cost without the profiler */
};

typedef VEC(struct idle_time) idle_vec;

/* The host's time from one graph's call to the next, at one graph break. */
struct timed_break {
    const char *id, *file, *code;
    int64_t line;
    int64_t count;
    double host_ns;
};

/* An interval on the timeline of one step. */
struct timeline_bar {
    const char *lane, *name;
    const char *category; /* a kind of work, "graph" or "wait" */
    double start_ns, duration_ns;
    size_t events; /* that it stands for; `name` is that of the first */
};

struct profile {
    const char *file, *device;
    int64_t rank, pid;
    int64_t fingerprint; /* the same for copies of one trace */
    bool host_is_device;
    bool has_graph_ranges; /* else it cannot tell what ran compiled */
    bool has_stacks;
    int64_t devices, steps;
    int64_t empty_replays; /* of CUDA graphs whose kernels it lacks */
    double exposed_ns;     /* of collectives, while nothing else ran */
    VEC(struct profiled_graph) graphs;
    VEC(struct timed_kernel) kernels;
    idle_vec idle;
    VEC(struct timed_break) breaks;
    VEC(struct timeline_bar) timeline; /* not saved */
};

extern const struct schema PROFILE_SCHEMA, PROFILED_GRAPH_SCHEMA, TIMED_KERNEL_SCHEMA,
    IDLE_TIME_SCHEMA;

/* A template, or a Triton kernel that the user wrote, may be bound by FLOPs that nothing counts. */
static inline bool kernel_may_multiply(const struct timed_kernel *kernel)
{
    return kernel->kind == WORK_TEMPLATE ||
           (kernel->kind == WORK_TRITON && !str_starts(str_of(kernel->name), "triton_"));
}

/* Equal for rows that should be one. It is fit to be a map's key. */
struct kernel_identity {
    const char *name, *op, *shapes, *dtype, *file;
    int64_t graph, line, joined_by, flags;
    double bytes, estimate_ns; /* -1 for unknown */
};

struct kernel_identity kernel_identity(const struct timed_kernel *kernel);

/* The graph at an index, which a saved summary may have wrong; else NULL. */
const struct profiled_graph *profile_graph(const struct profile *profile, int64_t index);

/* How many times as fast the host is taken to be without the profiler. */
static inline double profiler_slowdown(bool has_stacks)
{
    return has_stacks ? 4.2 : 2.5;
}

/* "0/0 backward", or the start of its key. */
const char *graph_title(struct pool *pool, const struct profiled_graph *graph);

/* The modules that hold both: "blocks.*" from "blocks.0.up" and "blocks.1.down". Or NULL. */
const char *common_module(struct pool *pool, const char *a, const char *b);

#endif
