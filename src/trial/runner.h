/* Records the program for `try`, and measures each recording. */
#ifndef PT2SCOPE_TRIAL_RUNNER_H
#define PT2SCOPE_TRIAL_RUNNER_H

#include "analysis/analysis.h"
#include "record/recorder.h"
#include "trial/judge.h"

#define COMPILED_NOTHING "the program compiled nothing" /* a run's `crash` */

struct run_request {
    const char *name;           /* of the recording's folder */
    const char *label;          /* for the line of progress */
    size_t waiting;             /* the runs that are known to follow */
    struct probe_options probe; /* without `caches`, the run is cold */
    const char *variable;       /* "NAME=value" for its environment, or NULL */
    const struct run *baseline; /* whose cache keys may explain misses, or NULL */
};

struct trial_recording {
    struct run_request request; /* with the caches that it used */
    struct run run;
    struct analysis analysis;
    struct survey survey;
    struct results *results;
    candidate_vec candidates;
};

struct runner {
    struct pool *pool;
    const char *const *command; /* as for record_program() */
    const char *parent;         /* of the recordings */
    const char *caches;         /* a temporary folder, for those of each run */
    size_t threads;
    size_t max_runs;
    bool autotunes, quiet;
    struct error *error;

    /* These start zeroed. */
    size_t runs;
    double cold_seconds; /* that the latest cold run took */
    double time_limit;
    int interruption;  /* the signal that stopped the search */
    text_vec warnings; /* about the recordings */
    VEC(struct trial_recording *) recordings;
};

/* False, with the error or the interruption set, if there is no run to judge. What `run` points to
 * lives until runner_free(). It has no `recording` if it crashed. */
bool runner_record(struct runner *runner, struct run_request request, struct trial_run *run);

void runner_free(struct runner *runner);

#endif
