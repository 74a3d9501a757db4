/* Measures a second start of the program, with each way of keeping what the first compiled. */
#ifndef PT2SCOPE_TRIAL_WARM_H
#define PT2SCOPE_TRIAL_WARM_H

#include "trial/controls.h"

struct warm_recipe {
    const char *key, *title;
    const char *steps;  /* what to do, in words */
    const char *python; /* or NULL */
};

struct warm_start {
    const struct warm_recipe *recipe;
    const char *problem;        /* why it cannot be used, or NULL */
    micros start;               /* loading included */
    const struct texts *misses; /* what was compiled again, and why */
};

struct warm_starts {
    micros cold; /* measured like the warm ones */
    VEC(struct warm_start) list;
    const struct warm_start *best; /* NULL if none is much better than a cold start */
};

/* Where the first run must save its artifacts. */
const char *warm_artifacts_folder(const struct runner *runner);

/* It takes over the first run's caches. The caller frees `list`. */
struct warm_starts warm_starts_measure(struct runner *runner, const struct controls *controls);

#endif
