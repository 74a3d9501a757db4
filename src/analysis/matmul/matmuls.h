/* A run's distinct matmul shapes, and what is known of their times. Unknown numbers are NaN. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_MATMULS_H
#define PT2SCOPE_ANALYSIS_MATMUL_MATMULS_H

#include "analysis/matmul/devices.h"
#include "analysis/stats/agreement.h"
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
    const struct matmul *padded; /* with aligned sizes; NULL unless padding would help */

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
    struct timing_pair (*pair_of)(const struct shape *shape); /* its estimate, and such a time */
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

/* Lists the shapes, and runs every analysis of them that needs no timing. */
struct matmul_report matmuls_analyze(const struct run *run, const struct matmul_options *options,
                                     finding_vec *findings);
void matmul_report_free(struct matmul_report *report);

/* By enum device_choice. */
extern const struct device_choice_text {
    const char *key, *reason;
} DEVICE_CHOICES[];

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

/* No GPU kernel is taken to cost less than this, with its launch. */
#define LAUNCH_NS 3000.0

/* "compute-bound", by enum bound. NULL for an unknown one. */
extern const char *const BOUND_KEYS[];

/* How many ops do work that the shares of time leave out. */
size_t bottlenecks_unknown(const struct matmul_report *report);

/* Compares the estimates with the replay, once the shapes have their results. */
void replay_validate(struct matmul_report *report);

/* Whether a time on the estimate's own device is over OUTLIER_FACTOR times longer or shorter. */
bool is_misestimated(const struct validation *validation, const struct shape *shape);

/* Whether it is that far off once the typical ratio is taken out. */
bool is_outlier(const struct validation *validation, const struct shape *shape);

/* How many times faster the padded shape ran in a replay, or NaN. */
double padding_speedup(const struct shape *shape);

/* Whether that differs from 1 by more than the samples of both shapes spread. */
bool padding_speedup_is_clear(const struct shape *shape);

#endif
