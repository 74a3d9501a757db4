/* Many runs in order of time, and the steps at which their cost changed to a new level. */
#ifndef PT2SCOPE_ANALYSIS_DIFF_TREND_H
#define PT2SCOPE_ANALYSIS_DIFF_TREND_H

#include "analysis/diff/difference.h"

struct trend_step {
    size_t run;                   /* the first at the new level */
    struct difference difference; /* from the run before it */
};

struct trend {
    struct comparison comparison; /* of all the runs, with no side before */
    VEC(struct trend_step) steps;
};

/* Sorts `runs`, which outlive the result, by `recorded_at`. Those without it keep their order,
 * last. */
struct trend trend_of(run_vec runs);
void trend_free(struct trend *trend);

#endif
