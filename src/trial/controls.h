/* The runs that changes are judged against: the unchanged program twice, and without compiling. */
#ifndef PT2SCOPE_TRIAL_CONTROLS_H
#define PT2SCOPE_TRIAL_CONTROLS_H

#include "trial/runner.h"

struct controls {
    struct trial_run first;               /* with the shorter start and step of the two runs */
    const struct results *repeat_results; /* NULL if no run was left for a repeat */
    const char *unrepeatable;             /* how the two runs differed, or NULL */
    struct noise noise;
    micros eager_step;
    const char *eager_problem; /* why there was no eager run to compare with, or NULL */
    struct results_verdict eager_results;
};

/* Leaves at least one run for a candidate. False, with the runner's error or interruption set, if
 * the first run gave nothing to compare with. */
bool controls_run(struct runner *runner, const char *artifacts, struct controls *controls);

/* Sets the run's `results` and `compiled_share`. */
void controls_compare(const struct controls *controls, struct pool *pool, struct trial_run *run);

#endif
