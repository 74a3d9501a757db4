/* What the findings about run time share. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_COSTS_H
#define PT2SCOPE_ANALYSIS_RUNTIME_COSTS_H

#include "analysis/runtime/report.h"

/* Sets what a finding costs each step, from its cost over the whole of the profiles. */
void finding_set_step_cost(struct finding *finding, const struct runtime_report *report,
                           double total_ns);

/* "1.20 ms a step (12%)", or "12% of the time" if steps cannot be counted. */
const char *step_cost_text(struct pool *pool, const struct runtime_report *report, double total_ns);

/* Its operator with its shapes, or else its name. */
const char *kernel_title(struct pool *pool, const struct timed_kernel *kernel);

#endif
