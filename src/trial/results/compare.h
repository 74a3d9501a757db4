/* Compares the samples of two runs. docs/results.md gives the allowances. */
#ifndef PT2SCOPE_TRIAL_RESULTS_COMPARE_H
#define PT2SCOPE_TRIAL_RESULTS_COMPARE_H

#include "trial/results/samples.h"
#include "trial/results/verdict.h"

enum samples_purpose {
    SAMPLES_OF_CHANGE,
    SAMPLES_OF_REPEAT, /* both are of the unchanged program */
    SAMPLES_OF_EAGER,  /* the expected run compiled nothing */
};

struct compared_samples {
    const struct samples *expected, *actual;
    const struct samples *repeats[2]; /* two unchanged runs, which show the noise; or NULL */
    enum samples_purpose purpose;
};

struct results_verdict samples_compare(struct pool *pool, const struct compared_samples *runs);

#endif
