/* Compares the ranks of a job, which must compile and communicate alike or wait for each other. */
#ifndef PT2SCOPE_ANALYSIS_RANKS_RANKS_H
#define PT2SCOPE_ANALYSIS_RANKS_RANKS_H

#include "analysis/findings/finders.h"
#include "analysis/ranks/rank_facts.h"

/* Ranks that agree with each other in one aspect. */
struct rank_group {
    const char *ranks; /* "0-4, 7" */
    int64_t count;
    /* Where they first differ from the largest group, and what each has there. Else NULL. */
    const char *where, *has, *others_have;
};

enum rank_result {
    RANKS_NOT_LOGGED,
    RANKS_ONLY_ONE,
    RANKS_AGREE,
    RANKS_DIFFER,
};

struct rank_check {
    enum aspect aspect;
    const char *label; /* the aspect, in words */
    enum rank_result result;
    VEC(struct rank_group) groups; /* largest first */
    const char *missing;           /* ranks whose logs do not say, or NULL */
    const char *partial; /* ranks whose logs say it for only some of their compiles, or NULL */
};

struct rank_time {
    int64_t rank;
    micros time; /* compile_s plus other_s, without waiting for other ranks */
    int64_t compiles, recompiles;
    bool differs; /* it is outside the largest group in some check */
};

/* What Inductor expects one compile's graphs to take, on the ranks that have estimates for it. */
struct rank_runtime {
    const char *id, *function;
    int64_t ranks;
    int64_t fastest_rank, slowest_rank;
    double fastest_ns, slowest_ns;
};

/* Empty unless there are at least two ranks. */
struct rank_report {
    VEC(struct rank_time) ranks;       /* ascending */
    VEC(struct rank_check) checks;     /* one for each aspect */
    VEC(struct rank_runtime) runtimes; /* widest gap first */
    int64_t slowest;                   /* a rank */
    micros longest_wait;               /* of the fastest rank for the slowest */
    micros total_wait;                 /* of all ranks for the slowest */
};

extern const struct schema RANK_REPORT_SCHEMA;
extern const char *const RANK_RESULT_KEYS[];

/* Also adds findings for divergences, and for collectives that nothing waits for. */
struct rank_report ranks_compare(struct finder *finder);
void rank_report_free(struct rank_report *report);

#endif
