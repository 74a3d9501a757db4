#include "model/matmul/replay_result.h"

#include <math.h>

struct replay_result replay_skipped(const char *reason)
{
    return (struct replay_result){.skipped = reason,
                                  .median_ns = NAN,
                                  .best_ns = NAN,
                                  .spread = NAN,
                                  .predicted_ns = NAN,
                                  .peak_gflops = NAN,
                                  .samples = UNKNOWN,
                                  .threads = UNKNOWN,
                                  .timed = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
                                  .padded_ns = NAN,
                                  .padded_spread = NAN};
}
