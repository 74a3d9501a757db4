#ifndef PT2SCOPE_TRIAL_RESULTS_VERDICT_H
#define PT2SCOPE_TRIAL_RESULTS_VERDICT_H

#include "base/pool.h"

enum results_outcome {
    RESULTS_SAME,
    RESULTS_DIFFER,
    RESULTS_UNKNOWN,
};

struct results_verdict {
    enum results_outcome outcome;
    const char *reason; /* a clause that shows the difference, or says what was compared */
    /* Of the value that was furthest over what it is allowed, as shares of its norm; or NaN. */
    double difference, allowed;
};

#endif
