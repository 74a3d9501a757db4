/* A run's distinct matmul shapes, and what is known of their times. Unknown numbers are NaN. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_REPORT_H
#define PT2SCOPE_ANALYSIS_MATMUL_REPORT_H

#include "analysis/matmul/devices.h"
#include "analysis/stats/agreement.h"
#include "model/finding.h"
#include "model/run.h"

/* A zeroed one changes nothing. */
struct matmul_options {
    text_vec keys;         /* shapes to add to those in the logs */
    const char *key_dtype; /* of those */
    symbol_vec bindings;
    const char *device; /* a name that device_by_name() knows */
    double peak_tflops, bandwidth_gbs;
    bool expects_estimates; /* logs without any estimate get a finding too */
};

enum bound {
    BOUND_UNKNOWN,
    BOUND_COMPUTE,
    BOUND_MEMORY,
    BOUND_LAUNCH,
};

/* What limits an op on the report's device, or else on the machine of its replay. */
struct bottleneck {
    enum bound bound;
    double time_ns;    /* of one call */
    double time_share; /* of all calls of all ops */
};

struct shape {
    struct matmul matmul; /* added up over the run, with --bind applied */
    VEC(struct compile_ref) compiles;
    VEC(const struct matmul *) entries; /* its entry in each of `compiles` */
    const char *problem;                /* why a size is unknown, or NULL */
    double flops, bytes;                /* of one call */
    double calls; /* that its shares count: those in a profile, or else its call sites */
    double share; /* of the FLOPs of all calls, other ops included */

    double peak_tflops, roofline_ns; /* on the report's device */
    bool implausible;
    struct bottleneck bottleneck;
    struct matmul padded; /* with aligned sizes; its key is NULL unless padding would help */

    const struct measurement *measured; /* on the user's device, or NULL */
    bool has_only_launch_time;          /* a profile has the operator, but not its kernel */
    struct replay_result replay;        /* once the report has a machine */
};

enum device_choice {
    DEVICE_NONE,
    DEVICE_FROM_OPTION,
    DEVICE_FROM_LOG,
    DEVICE_FROM_BANDWIDTH,
    DEVICE_FROM_FIT,
};

/* What estimates are judged against. */
struct audit_device {
    enum device_choice choice;
    const struct device *row; /* NULL when the options give both figures */
    const char *name, *logged_name;
    double peak_tflops; /* for every dtype, from the options */
    double bandwidth_gbs, implied_bandwidth_gbs;
};

/* Attention or a convolution, added up over the run. */
struct other_shape {
    struct other_op op;
    double flops, bytes, calls, share;
    struct bottleneck bottleneck;
};

/* How estimates compare with one set of real times. */
struct validation {
    struct agreement agreement;
    bool is_absolute; /* the times are of the device that the estimates are for */
};

struct matmul_report {
    VEC(struct shape) shapes;       /* most FLOPs first */
    VEC(struct other_shape) others; /* the same */
    double total_flops;
    struct audit_device device;
    struct replay_machine machine;
    bool machine_is_saved; /* the replay is read from a file */
    struct validation with_measured, with_replay;
    text_vec notes;
};

#endif
