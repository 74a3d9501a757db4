/* Finds kernels that run far under the roofline, and the cause where their code shows it. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_SLOW_KERNELS_H
#define PT2SCOPE_ANALYSIS_RUNTIME_SLOW_KERNELS_H

#include "analysis/runtime/report.h"

enum slow_cause {
    SLOW_UNEXPLAINED,
    SLOW_FLOAT64,
    SLOW_ATOMICS,
    SLOW_MISALIGNED,
};

/* What may make the kernel slow, whether or not it is. */
enum slow_cause slow_cause_of(const struct timed_kernel *kernel);

/* "computes in float64 and adds atomically", or NULL. */
const char *slow_cause_text(struct pool *pool, const struct timed_kernel *kernel);

void find_kernels_under_roofline(const struct runtime_report *report, struct pool *pool,
                                 finding_vec *findings);

#endif
