/* Checks Inductor's estimate for each kernel against its measured time. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_ESTIMATES_H
#define PT2SCOPE_ANALYSIS_RUNTIME_ESTIMATES_H

#include "analysis/runtime/report.h"

extern const char *const ESTIMATE_GROUP_KEYS[];

/* Whether it is long enough to be judged, and its estimate is far off. */
bool kernel_is_misestimated(const struct timed_kernel *kernel);

/* Fills the report's `agreements`. */
void compare_estimates(struct runtime_report *report);

/* Adds one finding for each reason that estimates are wrong, if it affects enough of the time. */
void find_misestimated(const struct runtime_report *report, const struct run *run,
                       finding_vec *findings);

#endif
