/* The time of a step without the profiler, and what leaves the device idle in it. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_IDLE_H
#define PT2SCOPE_ANALYSIS_RUNTIME_IDLE_H

#include "analysis/runtime/report.h"

/* Sets the report's step times. Where the step was also timed without the profiler, it fits the
 * costs of the idle rows to that. */
void time_steps(struct runtime_report *report, const struct run *run, const char *id);

/* Adds the device-idle findings, and gives the findings of graph breaks their cost. */
void find_idle_device(const struct runtime_report *report, const struct run *run,
                      finding_vec *findings);

#endif
