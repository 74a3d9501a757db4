/* Decides whether a run with a candidate is better than the best run so far. */
#ifndef PT2SCOPE_TRIAL_JUDGE_H
#define PT2SCOPE_TRIAL_JUDGE_H

#include "trial/candidates.h"

/* What one run of the program showed. */
struct trial_run {
    const char *crash; /* how the program failed, or NULL */
    struct totals totals;
    int64_t given_up;     /* compiles that failed or hit the recompile limit, and so ran eagerly */
    uint64_t output_hash; /* of what the program printed */
    candidate_vec candidates;
};

enum trial_result {
    TRIAL_KEPT,
    TRIAL_NO_CHANGE,
    TRIAL_WORSE,
    TRIAL_CRASHED,
};

/* A run with one fix, or a few, added to those that were kept until then. */
struct trial {
    const char *python, *finding;
    enum trial_result result;
    const char *reason;
    bool output_changed;
    struct totals before, after;
};

extern const char *const TRIAL_RESULT_KEYS[];

/* Sets the trial's result and reason, and returns the result. */
enum trial_result trial_judge(struct trial *trial, const struct trial_run *best,
                              const struct trial_run *run);

#endif
