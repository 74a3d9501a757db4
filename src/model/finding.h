/* Something that the user should act on, with its place and cause. */
#ifndef PT2SCOPE_MODEL_FINDING_H
#define PT2SCOPE_MODEL_FINDING_H

#include "model/process.h"

enum finding_kind {
    FINDING_GRAPH_BREAK,
    FINDING_RECOMPILE,
    FINDING_RECOMPILE_LIMIT,
    FINDING_NEAR_LIMIT,
    FINDING_NOT_COMPILED,
    FINDING_FAILURE,
    FINDING_UNFINISHED,
    FINDING_CACHE_MISS,
    FINDING_CACHE_BYPASS,
    FINDING_CUDAGRAPH_SKIP,
    FINDING_CUDAGRAPH_OVERHEAD,
    FINDING_EXPORT_ISSUE,
    FINDING_WASTED_PROFILING,
    FINDING_RANK_DIVERGENCE,
    FINDING_MISSING_WAIT,
    FINDING_REPEATED_BLOCK,
    FINDING_SLOW_STAGE,
    FINDING_ESTIMATE_MISSING,
    FINDING_ESTIMATE_UNIT,
    FINDING_ESTIMATE_IMPLAUSIBLE,
    FINDING_MATMUL_MISALIGNED,
    FINDING_MATMUL_TF32,
    FINDING_SLOW_KERNEL,
    FINDING_DEVICE_IDLE,
    FINDING_MISESTIMATED,
};

enum severity {
    SEVERITY_INFO, /* nothing needs doing */
    SEVERITY_WARNING,
    SEVERITY_ERROR, /* it matters however little time it cost */
};

/* Whether recompiles stop by themselves, or go on until the limit. */
enum course {
    COURSE_UNKNOWN,
    COURSE_SETTLES,
    COURSE_GROWS,
};

struct compile_ref {
    const struct process *process;
    const struct compile *compile;
};

struct finding {
    enum finding_kind kind;
    enum severity severity;
    const char *message; /* one line that stands by itself */
    int64_t count;       /* occurrences */
    micros cost;         /* the compile time that it took, where that can be told */
    micros saving;       /* what following the advice would save, where that can be told */
    micros step_cost;    /* what it costs each step, where a profile tells */
    double step_share;   /* the same, as a part of the step; or NaN */
    enum course course;
    bool is_crash;    /* it ended the program */
    bool is_routine;  /* it is expected, so only the full JSON and --fail-on have it */
    bool never_leads; /* it is never the headline, as its remedy is another machine */
    size_t index;     /* among the findings */
    int64_t cause;    /* the index of the finding that this one only follows from, or UNKNOWN */
    int64_t repeats;  /* of a repeated block */
    const char *function, *file;
    int64_t line;
    const char *code;
    const struct texts *details; /* further lines: values seen, differences, places */
    size_t hint_count;  /* how many of the details, at their end, are PyTorch's own hints */
    const char *advice; /* the key of the row that `remedy` comes from */
    const char *remedy, *url;
    const char *key, *padded_key; /* of a misaligned matmul */
    const char *example;          /* the remedy as Python, for the user to put in its place */
    const char *fix; /* Python to run before the first compile, a statement on each line */
    const struct graph_break *graph_break; /* its first occurrence */
    const struct guard *guard;             /* of a recompile */
    VEC(struct compile_ref) compiles;      /* where it occurred, in order */
};

typedef VEC(struct finding) finding_vec;

struct compile_name {
    int64_t rank;
    const char *id;
    int64_t epoch;
};

struct saved_finding {
    struct finding finding; /* with no `compiles`, and its `index` in the file */
    VEC(struct compile_name) compiles;
};

/* The findings of a saved file, of the kinds that it lacks the facts to work out again. */
struct saved_findings {
    uint64_t kinds; /* a bit for each */
    VEC(struct saved_finding) list;
};

extern const struct schema FINDING_SCHEMA, SAVED_FINDING_SCHEMA;
extern const char *const FINDING_KEYS[], *const SEVERITY_KEYS[];

/* Ranks the kinds that are errors, from 1 up. It is 0 for the others. */
size_t finding_error_rank(enum finding_kind kind);

/* Appends a finding that has not occurred yet. */
__attribute__((returns_nonnull)) struct finding *finding_add(finding_vec *findings,
                                                             enum finding_kind kind);

/* Counts an occurrence. `cost` may be UNKNOWN, and is added only once for a compile. */
void finding_count(struct finding *finding, struct compile_ref where, micros cost);

/* What findings are ranked by: the saving, or where that is unknown the cost. */
static inline micros finding_weight(const struct finding *finding)
{
    return finding->saving == UNKNOWN ? finding->cost : finding->saving;
}

static inline bool finding_is_of_run_time(const struct finding *finding)
{
    return finding->kind >= FINDING_SLOW_KERNEL && finding->kind <= FINDING_MISESTIMATED;
}

static inline bool finding_is_of_matmuls(const struct finding *finding)
{
    return finding->kind >= FINDING_ESTIMATE_MISSING && finding->kind <= FINDING_MATMUL_TF32;
}

/* Shallow copies of the wanted findings, in their order. The caller frees only the vector. */
finding_vec findings_select(const finding_vec *findings, bool (*is_wanted)(const struct finding *));

/* Notes that a finding follows from another, and gives it that one's fix and example. */
void finding_follow(struct finding *finding, const struct finding *cause);

/* Sorts by weight, cost for each step and severity, with code that is not compiled first, and keeps
 * `index` and `cause` true. */
void findings_rank(finding_vec *findings);

void findings_free(finding_vec *findings);

/* Has the findings of one kind worked out again. */
void saved_findings_drop(struct saved_findings *saved, enum finding_kind kind);
void saved_findings_free(struct saved_findings *saved);

#endif
