/* All that `try` does: the control runs, and then the search or the second starts. */
#ifndef PT2SCOPE_TRIAL_EXPERIMENT_H
#define PT2SCOPE_TRIAL_EXPERIMENT_H

#include "trial/search.h"
#include "trial/warm.h"

/* It points into the runner's recordings. */
struct experiment {
    int64_t job_steps; /* as in struct judge */
    bool is_warm;      /* it measures second starts, and tries no candidate */

    /* These start zeroed. */
    struct controls controls;
    struct trials trials;
    struct warm_starts warm;
};

/* False, with the runner's error or interruption set, if there is nothing to report. */
bool experiment_run(struct experiment *experiment, struct runner *runner);
void experiment_free(struct experiment *experiment);

#endif
