/* The inner steps of runtime_analyze(). Only this folder includes it. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_STEPS_H
#define PT2SCOPE_ANALYSIS_RUNTIME_STEPS_H

#include "analysis/runtime/runtime.h"

/* Fills the totals and the lists of kernels, graphs, lines, idle time and breaks. */
void sum_profiles(struct runtime_report *report, const struct run *run, const char *id);

/* Sets the report's step times. Where the step was also timed without the profiler, it fits the
 * costs of the idle rows to that. */
void time_steps(struct runtime_report *report, const struct run *run, const char *id);

/* Adds the device-idle findings, and gives the findings of graph breaks their cost. */
void find_idle_device(const struct runtime_report *report, const struct run *run,
                      finding_vec *findings);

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

/* Fills the report's `agreements`. */
void compare_estimates(struct runtime_report *report);

/* Adds one finding for each reason that estimates are wrong, if it affects enough of the time. */
void find_misestimated(const struct runtime_report *report, const struct run *run,
                       finding_vec *findings);

/* Sets what a finding costs each step, from its cost over the whole of the profiles. */
void finding_set_step_cost(struct finding *finding, const struct runtime_report *report,
                           double total_ns);

/* "1.20 ms a step (12%)", or "12% of the time" if steps cannot be counted. */
const char *step_cost_text(struct pool *pool, const struct runtime_report *report, double total_ns);

#endif
