/* The inner steps of matmuls_analyze(). Only this folder includes it. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_STEPS_H
#define PT2SCOPE_ANALYSIS_MATMUL_STEPS_H

#include "analysis/matmul/matmuls.h"

struct audit_device choose_device(const struct run *run, const struct matmul_options *options);

/* The roofline of a matmul, for whichever of the float32 peaks is nearer to its estimate. */
struct roofline roofline_near(const struct matmul *matmul, const struct audit_device *device,
                              double estimate_ns);

/* How many times too long or too short, so at least 1. */
double error_factor(double estimate_ns, struct roofline roofline);

/* Sets each shape's roofline on the report's device, and adds the findings. */
void audit_estimates(struct matmul_report *report, const struct run *run,
                     const struct matmul_options *options, finding_vec *findings);

/* Sets every bottleneck. Call it after the audit, and again after a replay. */
void bottlenecks_find(struct matmul_report *report);

/* Gives each shape the run's measurement that fits it best. */
void measured_join(struct matmul_report *report, const struct run *run);

/* After the audit: adds any saved results of a replay, and compares the estimates with both. */
void measured_validate(struct matmul_report *report, const struct run *run);

/* Sets each shape's `padded`, and adds the findings. Call it once the bottlenecks are set. */
void find_speedups(struct matmul_report *report, const struct run *run, finding_vec *findings);

#endif
