/* Adds up a run's profiles, and runs every analysis of them. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_RUNTIME_H
#define PT2SCOPE_ANALYSIS_RUNTIME_RUNTIME_H

#include "analysis/runtime/report.h"

/* With an `id`, only that compile's kernels count, and the idle time before them. `findings` may be
 * NULL; else it must have the skips of CUDA graphs already, and the graph breaks, which gain their
 * cost. */
struct runtime_report runtime_analyze(const struct run *run, const struct audit_device *device,
                                      const char *id, finding_vec *findings);
void runtime_report_free(struct runtime_report *report);

#endif
