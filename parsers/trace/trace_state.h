/* Follows one process through a trace: which compile each record belongs to, and when it was. */
#ifndef PT2SCOPE_PARSERS_TRACE_TRACE_STATE_H
#define PT2SCOPE_PARSERS_TRACE_TRACE_STATE_H

#include "base/data/json_scan.h"
#include "parsers/log/parser.h"
#include "parsers/text/matmul/output_code.h"
#include "parsers/text/outline/outline.h"

/* Where a record is parsed to. Debug files have no `trace_state` and no `file_names`. */
struct record_context {
    struct parser *parser;
    struct pool *pool;
    struct process *process;
    struct compile *compile; /* outside_compiles for a record that belongs to none */
    struct trace_state *trace_state;
    struct map *file_names;
    struct str event_name; /* of a chromium_event, once parse_event() has run */
    bool has_bad_payload;
};

/* In place of a compile's index. */
enum {
    OUTSIDE_COMPILES = -1
};

struct open_span {
    int64_t owner;
    size_t index;
    int64_t line;
    bool parent_ended; /* something around it has ended, so it cannot be where a process died */
    micros parent_end;
    const char *kernel; /* that it tunes, for the compile `kernel_owner` */
    int64_t kernel_owner;
};

typedef VEC(struct open_span) open_spans;

/* An open span that the work clock counts for. */
struct counting_span {
    int64_t thread, owner;
    size_t index;
};

enum milestone_kind {
    MILESTONE_GRAPH, /* Dynamo has traced */
    MILESTONE_INDUCTOR,
    MILESTONE_CODE,
};

struct milestone {
    enum milestone_kind kind;
    micros time;
    bool after_forward;
};

/* What is known of a compile while its trace is being read. */
struct compile_state {
    bool started, finished; /* its forward */
    bool is_compile;        /* false for the id that torch.export takes, after 2.14 */
    micros first, last;     /* records of its forward */
    open_spans open;

    /* For versions without spans. */
    VEC(struct milestone) milestones;
    micros forward_time, backend_time, inductor_time, backward_time, backward_end;
    uint64_t backward_signature;
};

struct trace_state {
    micros now, latest, previous_with_id;
    micros header_time, header_lag; /* spans are finer than headers: now = time + lag */
    bool has_events, has_metrics;
    double epoch_of_zero; /* the `ts` of time 0 */

    VEC(struct compile_state) states; /* one for each of the process's compiles */
    struct map by_id;
    int64_t current;         /* the compile of the record being parsed */
    int64_t active;          /* the last to open a span under its id */
    int64_t default_compile; /* takes records that have no id */
    int64_t synthetics;      /* ids given out */
    open_spans open_without_id;
    VEC(struct counting_span) counting; /* in the order that they began */
    int64_t thread;                     /* of the latest event, if the probe logged it */
    struct graph_matmuls graph;         /* the latest */
    struct json_memo last_key[2]; /* by cache; most of a key is settings, which seldom change */
    struct vllm_piece piece;
    struct traced_graph traced; /* the latest that Dynamo logged */
    int64_t traced_compile;
    struct module_names module_names;
    struct traced_graph lowered; /* the latest post-grad graph; only with NEED_KERNELS */
    struct outline lowered_outline;
    /* DDP compiles Dynamo's graph in parts, each of which names its nodes anew. */
    bool is_split;
    struct traced_graph part; /* the one being compiled, until its cache result */
    struct outline part_outline;
    bool graph_is_open; /* its code has been logged, and its cache result has not */
    size_t guard_bytes_read, most_nodes_counted;
    bool lists_all_kernels;
};

void trace_state_init(struct trace_state *trace_state);

/* Sets `context->compile` and the time, for a record whose header is at `header_time`. */
void trace_state_enter(struct record_context *context, const struct record *record,
                       micros header_time);

/* For a record that only a new compile logs: if its id has finished, ids have started again. */
void trace_state_begin(struct record_context *context, const struct record *record);

/* Makes a compile for spans that have no id, and gives it the records that have none. */
void trace_state_begin_synthetic(struct record_context *context);

/* For the metrics of aot_compile(), which come after its root span and have no id. */
void trace_state_select_capture(struct record_context *context);

void trace_state_select(struct record_context *context, int64_t index);
int64_t trace_state_find(const struct trace_state *trace_state, struct compile_id id);
struct compile *trace_state_compile(const struct record_context *context, int64_t index);

/* NULL for outside_compiles. */
struct compile_state *current_compile_state(const struct record_context *context);

/* Notes that what lay around the spans from index `from` on has ended. */
void open_spans_end_parent(open_spans *open, size_t from, micros now);

/* Ends spans whose ends were not logged: with their parent, or else at `last`. Frees the list. */
void trace_state_close_spans(struct record_context *context, open_spans *open, micros last);

#endif
