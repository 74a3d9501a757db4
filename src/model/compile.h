/* One compile id in one process, with all its attempts and its backward. */
#ifndef PT2SCOPE_MODEL_COMPILE_H
#define PT2SCOPE_MODEL_COMPILE_H

#include "model/code/graph.h"
#include "model/facts/artifact.h"
#include "model/facts/cache_lookup.h"
#include "model/facts/cost/outline.h"
#include "model/facts/export_issue.h"
#include "model/facts/graph_break.h"
#include "model/facts/guard.h"
#include "model/facts/kernel_time.h"
#include "model/facts/schedule.h"
#include "model/facts/start/cudagraph_warning.h"
#include "model/matmul/estimate.h"
#include "model/matmul/other_op.h"
#include "model/span.h"

/* Stands in a guard or a message for what may be a secret. */
#define SECRET_MASK "***"

/* As a record or a console line gives it. Each part may be UNKNOWN. */
struct compile_id {
    int64_t autograd, frame, frame_compile, attempt;
};

#define NO_COMPILE_ID ((struct compile_id){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN})

/* As a map's key, which all attempts of one compile share. */
#define COMPILE_KEY(id) MAP_KEYS((id).autograd, (id).frame, (id).frame_compile)

enum compile_status {
    COMPILE_OK,
    COMPILE_FAILED,
    COMPILE_UNFINISHED,
};

/* Where a compile's times come from, least exact first. */
enum timing {
    TIMING_NONE,
    TIMING_REPORTED, /* totals, from a benchmark result or the timer table */
    TIMING_STEPS,
    TIMING_HEADERS,
    TIMING_METRICS,
    TIMING_SPANS,
};

/* AOTAutograd's number for a graph, which links a debug directory to the other sources. */
struct graph_number {
    int64_t number;
};

struct compile_failure {
    const char *type, *reason; /* of the exception */
    const char *file;          /* the user's line that raised it */
    int64_t line;
    const char *headline;       /* the type and the reason, in one line */
    const char *hint;           /* PyTorch's first */
    enum break_kind break_kind; /* of the graph break that fullgraph=True made an error */
    bool is_at_limit;           /* the recompile limit was made an error, as fullgraph=True does */
    bool is_suppressed; /* suppress_errors let the function run eagerly in place of raising */
    bool in_compiler;   /* the C or C++ compiler failed */
};

/* An input of the graph that Dynamo traced. */
struct graph_input {
    const char *name;  /* its source_key() */
    const char *sizes; /* "s0, 8" for a tensor, "s0" for a number */
};

/* What a recompile made of the size or number that had changed. */
enum source_form {
    FORM_UNKNOWN,
    FORM_FIXED, /* a constant again, so that the next value needs another compile */
    FORM_DYNAMIC,
};

/* How much was compiled. Each count is UNKNOWN where the logs do not give it. */
struct graph_size {
    int64_t ops, nodes, inputs; /* of the graph that Dynamo traced */
    int64_t guards, shape_guards;
    int64_t kernels; /* that the generated code defines, forward and backward */
};

/* Costs that PyTorch measures itself, and that no span shows. */
struct overheads {
    micros guard_latency; /* of each call, timed once */
    micros logging;       /* the part of the compile time that went to writing the trace */
    micros longest_job;   /* of a compile worker, if one ran long enough to be reported */
    const char *longest_job_phase;
};

/* What only parsers and model/merge use, to join what several files say of one compile. */
struct compile_merge_state {
    VEC(struct graph_number) graph_numbers;
    VEC(struct graph_input) inputs;
    VEC(struct graph_input) input_paths; /* of a recompile for a size: names as guards spell them */
    const char *owner;                   /* the class of `self` */
    const char *wrapped;                 /* the function that a wrapper calls */
    bool is_wrapper;
    bool breaks_are_exact; /* they come from graph break artifacts, not from restart reasons */
    bool reached_backend;
    bool start_is_logged; /* if not, the compile may have started in another file */
};

struct compile {
    /* Identity. */
    const char *id;
    bool synthetic;         /* the log has no id, so this one is ours */
    bool is_under_generate; /* of the transformers library */
    bool is_beam_search;    /* which generate never compiles by itself */
    bool has_static_cache;  /* its graph writes into a StaticCache of that library */
    bool needs_known_sizes; /* it has attention, a convolution or squeeze(); after a break only */
    int64_t frame, frame_compile, epoch;
    const char *function, *file; /* as PyTorch logs them */
    int64_t line;
    const char *name;              /* the user's, such as "Net.forward": use compile_own_name() */
    const struct texts *arguments; /* of a wrapper: the names of the first items of *args */
    const struct texts *stack;     /* "file:line in function", outermost first */
    struct stack frames;           /* the same, parsed */
    const char *call;              /* the user's innermost line above the function, with its code */
    struct frame caller;           /* the same, parsed */
    const char *resumed_from;      /* the function that it resumes after a graph break */
    const char *test;              /* pytest's id for the test that it began in */

    /* Times. */
    enum timing timing;
    micros start;
    micros time;           /* compile_s */
    micros other_time;     /* other_s */
    micros discarded_time; /* of the attempts before the last */
    micros stages[STAGE_COUNT];
    int64_t work;        /* on the work clock, in the same spans as `time` */
    int64_t import_work; /* what imports in its spans would add to that */
    span_vec spans;
    phase_vec phases; /* only where there are no spans: use compile_phases() */
    VEC(struct kernel_time) kernels;
    struct overheads overheads;

    /* Outcome. */
    enum compile_status status;
    int64_t attempts;
    struct compile_failure failure;
    const char *died_in; /* the innermost span that was open when the log ended */
    const char *limit;   /* the recompile limit that it hit, such as "recompile_limit (8)" */
    /* Of a recompile: the earlier compiles that count toward that limit, and how many it allows. */
    int64_t cached, cache_limit;
    bool is_declined;           /* the backend refused its graph, so the function runs eagerly */
    bool runs_flex_unfused;     /* outside compiles: PyTorch's warning of that */
    const char *lacks_bfloat16; /* outside compiles: the GPU that PyTorch's warning names */

    /* Causes. */
    const struct texts *failed_guards; /* one for each earlier compile of the frame, latest first */
    const struct guards *guards;       /* the same, parsed */
    const struct guard *guard;         /* the one that caused it, if the logs say */
    const char *guard_file;            /* the whole path of its line, if the graph has that file */
    const struct texts *input_stack;   /* where it first used an input that changed */
    struct stack input_frames;         /* the same, parsed */
    enum source_form source_form;      /* of `guard` */
    const char *resize_call;       /* its line that derives a size through floats, with the code */
    struct frame resizer;          /* the same, parsed */
    const char *resizer_attribute; /* the attribute of `self` that this line calls */
    VEC(struct dynamic_source) dynamic_sources;
    VEC(struct graph_break) breaks;
    VEC(struct cache_lookup) lookups;
    enum cache_outcome vllm_cache;    /* vLLM's own, which holds a whole model's graphs */
    const char *vllm_folder;          /* of its cache entry, which is named by the key */
    const struct texts *vllm_factors; /* of that key, as "vllm.NAME=value" */
    const char *vllm_load_error;      /* why an entry that was there could not be used */
    const char *precompile_bypass;    /* why Dynamo's own result could not be saved */
    cudagraph_warning_vec cudagraph_skips;
    VEC(struct export_issue) export_issues;

    /* Graphs. */
    graph_vec graphs; /* in the order that they were compiled; only with NEED_KERNELS */
    struct graph_size size;
    struct outline outline;
    matmul_vec matmuls;
    template_vec templates;
    other_op_vec other_ops;
    enum tf32 tf32;     /* outside compiles, TF32_OFF stands for PyTorch's warning of it */
    symbol_vec symbols; /* size hints */
    VEC(struct schedule) schedules;
    VEC(struct graph_estimate) graph_estimates;
    VEC(struct node_estimate) node_estimates; /* until there are matmuls to join them to */
    VEC(struct artifact) artifacts;

    struct compile_merge_state merge;
};

extern const struct schema COMPILE_SCHEMA;
extern const char *const COMPILE_STATUS_KEYS[], *const TIMING_KEYS[];

/* Reads "0/1", "0/1_2", "!0/1/0" or "!0". */
bool compile_id_parse(struct str text, struct compile_id *id);

/* Sets `id`, `frame` and `frame_compile`. */
void compile_set_id(struct compile *compile, struct pool *pool, struct compile_id id);

static inline bool compile_is_recompile(const struct compile *compile)
{
    return compile->frame_compile > 0;
}

/* Whether it was read from a compact summary, and so lacks the fields that have FIELD_DETAIL. */
static inline bool compile_is_compact(const struct compile *compile)
{
    return compile->timing >= TIMING_STEPS && compile->phases.count && !compile->spans.count;
}

/* The function as the user knows it, also for its part after a graph break. It may be NULL. */
static inline const char *compile_own_name(const struct compile *compile)
{
    return text_or(compile->name, text_or(compile->resumed_from, compile->function));
}

/* The same for lists of compiles, where such a part is "Net.forward after line 12". */
const char *compile_label(struct pool *pool, const struct compile *compile);

/* The part of a stack from the compiled function on. A break's stack may start above it. */
struct stack compile_frames_within(const struct compile *compile, struct stack frames);

/* Whether PyTorch gave the function up for its last graph break, and runs it eagerly. Older
 * versions do not say so, but log the break and then fail with its reason. */
bool compile_is_skipped(const struct compile *compile);

/* Where a recompile had to fix the source of its guard to one value, or NULL. */
const struct dynamic_source *compile_specialization(const struct compile *compile);

/* Whether a console has said nothing of it but its id. */
bool compile_is_only_an_id(const struct compile *compile);

/* Every compile matches a NULL id. */
static inline bool compile_matches_id(const struct compile *compile, const char *id)
{
    return !id || text_equal(id, compile->id);
}

/* Appends a span. `duration` may be UNKNOWN until compile_finalize(). */
struct span *compile_add_span(struct compile *compile, const char *name, micros start,
                              micros duration);

/* Derives the tree, the times and the stages from the spans, if there are any. */
void compile_finalize(struct compile *compile);

/* Self time by phase, in order of first appearance. Phases of other_s have STAGE_NONE, and
 * Dynamo's wrappers are left out. The caller frees the result. */
phase_vec compile_phases(const struct compile *compile);

void compile_link_graph(struct compile *compile, int64_t number);
bool compile_has_graph(const struct compile *compile, int64_t number);

/* OUTCOME_UNKNOWN when the compile asked no cache. */
enum cache_outcome compile_cache_outcome(const struct compile *compile);

/* The word for that outcome, for output; or NULL. */
const char *compile_cache_result(const struct compile *compile);

/* What a hit in the caches would have saved, or UNKNOWN. */
micros compile_backend_time(const struct compile *compile);

/* Says in a few words where times come from. */
const char *timing_label(enum timing timing);

#endif
