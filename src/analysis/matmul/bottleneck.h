/* Says what limits each op, and what share of the time it takes. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_BOTTLENECK_H
#define PT2SCOPE_ANALYSIS_MATMUL_BOTTLENECK_H

#include "analysis/matmul/report.h"

/* No GPU kernel is taken to cost less than this, with its launch. */
#define LAUNCH_NS 3000.0

/* "compute-bound", by enum bound. NULL for an unknown one. */
extern const char *const BOUND_KEYS[];

/* Sets every bottleneck. Call it after the audit, and again after a replay. */
void bottlenecks_find(struct matmul_report *report);

/* How many ops do work that the shares of time leave out. */
size_t bottlenecks_unknown(const struct matmul_report *report);

#endif
