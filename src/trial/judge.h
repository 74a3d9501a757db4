/* Decides whether a run with a candidate is better than the best run so far. */
#ifndef PT2SCOPE_TRIAL_JUDGE_H
#define PT2SCOPE_TRIAL_JUDGE_H

#include "trial/candidates.h"
#include "trial/results/results.h"

/* What the program did with one set of changes. */
struct trial_run {
    const char *crash;       /* how the program failed, or NULL */
    const char *not_applied; /* why a change had no effect, or NULL */
    struct totals totals;
    int64_t given_up; /* compiles that failed or hit the recompile limit, and so ran eagerly */
    /* The shortest of all its runs, as load only adds time. */
    micros start, step;
    double compiled_share; /* of the operators that the unchanged program compiles, or NaN */
    struct results_verdict results;
    uint64_t output_hash; /* of what the program printed */

    /* These belong to the runner. */
    const candidate_vec *candidates;
    const finding_vec *findings;
    const struct trial_recording *recording;
};

/* Takes a repeat's step where that is shorter, and likewise its start if it was `cold`. */
void trial_run_lower(struct trial_run *run, const struct trial_run *repeat, bool cold);

enum trial_result {
    TRIAL_KEPT,
    TRIAL_NO_CHANGE,
    TRIAL_WORSE,
    TRIAL_CRASHED,
    TRIAL_SLOWER,
    TRIAL_UNSAFE,
};

extern const char *const TRIAL_RESULT_KEYS[];

/* By what shares two runs of the unchanged program differed. */
struct noise {
    double work, start, step;
};

struct judge {
    struct pool *pool;
    struct noise noise;
    int64_t job_steps; /* the length of the job to make shortest, or 0 */
};

/* A verdict may rest on a time that load could explain. The slower side should then run again. */
enum doubt {
    DOUBT_BEST_STEP = 1 << 0,
    DOUBT_RUN_STEP = 1 << 1,
    DOUBT_BEST_START = 1 << 2,
    DOUBT_RUN_START = 1 << 3,
};

struct verdict {
    enum trial_result result;
    const char *reason;
    unsigned doubts;
};

struct verdict trial_judge(const struct judge *judge, enum change_kind kind,
                           const struct trial_run *best, const struct trial_run *run);

/* The steps after which a run has made up for its start against an eager step of that length.
 * UNKNOWN if it never does, since it is not faster beyond the noise, or if a time is unknown. */
int64_t break_even_steps(struct noise noise, const struct trial_run *run, micros eager_step);

/* The time of a job of so many steps, or UNKNOWN. */
micros job_time(micros start, micros step, int64_t steps);

#endif
