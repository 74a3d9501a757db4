/* Makers' datasheet figures for common GPUs: dense rates, without structured sparsity. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_DEVICES_H
#define PT2SCOPE_ANALYSIS_MATMUL_DEVICES_H

#include "base/str.h"

/* Rates are in TFLOP/s. One is 0 where the device has no fast unit for the type, and NaN where the
 * figure is unknown. */
struct device {
    const char *family, *variant;
    double bandwidth_gbs;
    double float64, float32, tf32, float16, eight_bit;
    double int8; /* 0 where it is the same as for other 8-bit types */
};

extern const struct device DEVICES[]; /* ends with a zeroed row */

/* The device that a name such as "NVIDIA A100-SXM4-80GB" or "h100" stands for, or NULL. Between
 * variants that fit equally, `bandwidth_gbs` decides if it is close to one. */
const struct device *device_by_name(const char *name, double bandwidth_gbs);

/* A MIG slice or a laptop's GPU has its family's name, and a fraction of its speed. */
bool device_is_partial(const char *name);

/* The nearest, or NULL if none is within a factor of two. */
const struct device *device_by_bandwidth(double bandwidth_gbs);

/* NaN for a type that it has no figure for. */
double device_tflops(const struct device *device, const char *dtype, bool with_tf32);

#endif
