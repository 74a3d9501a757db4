/* What a replay measured. Unknown numbers are NaN. */
#ifndef PT2SCOPE_MODEL_MATMUL_REPLAY_RESULT_H
#define PT2SCOPE_MODEL_MATMUL_REPLAY_RESULT_H

#include "base/data/schema.h"

enum {
    MATMUL_SIZES = 4 /* batch, m, n, k */
};

struct replay_result {
    const char *skipped; /* why, or NULL */
    double median_ns, best_ns;
    double spread;       /* the samples' interquartile range over their median */
    double predicted_ns; /* by Inductor's formula, from the machine's peak and bandwidth */
    double peak_gflops;
    int64_t samples, threads;
    bool verified, extrapolated;
    int64_t timed[MATMUL_SIZES]; /* the sizes that were run */
    const char *kernel, *dtype;
    double padded_ns, padded_spread; /* of a misaligned shape, once padded */
};

#endif
