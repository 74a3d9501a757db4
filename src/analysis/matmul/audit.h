/* Judges Inductor's estimates by its own formula, max(FLOPs / peak, bytes / bandwidth). */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_AUDIT_H
#define PT2SCOPE_ANALYSIS_MATMUL_AUDIT_H

#include "analysis/matmul/report.h"

/* By enum device_choice. */
extern const struct device_choice_text {
    const char *key, *reason;
} DEVICE_CHOICES[];

/* Chooses the report's device, sets each shape's roofline on it, and adds the findings. */
void audit_estimates(struct matmul_report *report, const struct run *run,
                     const struct matmul_options *options, finding_vec *findings);

struct roofline {
    double peak_tflops, time_ns;
};

/* The least time for work that has FLOPs. It is NaN if they or the peak are unknown. */
struct roofline roofline_of(const struct audit_device *device, double flops, double bytes,
                            const char *dtype, bool with_tf32);

/* Whether an estimate's rate, this many times under the peak, is PyTorch's error of the clock. */
bool is_clock_unit_error(const struct run *run, double factor);

/* Inductor uses estimates to overlap collectives. Without any, a wrong one costs nothing. */
void weigh_wrong_estimates(struct finding *finding, const struct run *run);

/* The peak for a dtype, or NaN. */
double audit_device_tflops(const struct audit_device *device, const char *dtype, bool with_tf32);

#endif
