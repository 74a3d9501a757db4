/* Says what limits each op, and what share of the time it takes. */
#include "analysis/matmul/steps.h"
#include <math.h>

const char *const BOUND_KEYS[] = {NULL, "compute-bound", "memory-bound", "launch-bound"};

struct limits {
    double peak_gflops, bandwidth_gbs, launch_ns;
};

static struct bottleneck judge(double flops, double bytes, struct limits limits)
{
    double compute_ns = flops / limits.peak_gflops, memory_ns = bytes / limits.bandwidth_gbs;
    if (!(compute_ns > 0 && memory_ns > 0))
        return (struct bottleneck){BOUND_UNKNOWN, NAN, NAN};
    double time_ns = fmax(compute_ns, memory_ns);
    if (time_ns < limits.launch_ns)
        return (struct bottleneck){BOUND_LAUNCH, limits.launch_ns, NAN};
    return (struct bottleneck){compute_ns >= memory_ns ? BOUND_COMPUTE : BOUND_MEMORY, time_ns,
                               NAN};
}

static struct limits limits_of(const struct matmul_report *report, double device_tflops,
                               double machine_gflops)
{
    const struct replay_machine *machine = &report->machine;
    if (report->device.choice != DEVICE_NONE || !machine->backend)
        return (struct limits){1000 * device_tflops, report->device.bandwidth_gbs, LAUNCH_NS};
    return (struct limits){machine_gflops, machine->bandwidth_gbs, machine->on_gpu ? LAUNCH_NS : 0};
}

/* A replay measures the peak only for the dtypes of the matmuls that it ran. */
static double replayed_peak(const struct matmul_report *report, const char *dtype)
{
    if (!report->machine.backend)
        return NAN;
    VEC_EACH (shape, report->shapes)
        if (shape->replay.verified && text_equal(shape->replay.dtype, dtype))
            return shape->replay.peak_gflops;
    return text_equal(dtype, "float32") ? report->machine.peak_gflops : NAN;
}

/* The audit takes whichever float32 peak suits the estimate. The real time follows the setting. */
static double device_peak(const struct matmul_report *report, const struct shape *shape)
{
    const struct matmul *matmul = &shape->matmul;
    return matmul->tf32 == TF32_UNKNOWN
               ? shape->peak_tflops
               : audit_device_tflops(&report->device, matmul->dtype, matmul->tf32 == TF32_ON);
}

void bottlenecks_find(struct matmul_report *report)
{
    double total = 0;
    VEC_EACH (shape, report->shapes) {
        struct matmul matmul = shape->matmul;
        matmul.dtype = text_or(matmul.dtype, shape->replay.dtype);
        double replayed = shape->replay.skipped && shape->flops > 0
                              ? replayed_peak(report, matmul.dtype)
                              : shape->replay.peak_gflops;
        shape->bottleneck = judge(shape->flops, matmul_bytes(&matmul),
                                  limits_of(report, device_peak(report, shape), replayed));
        total += fmax(shape->bottleneck.time_ns * shape->calls, 0);
    }
    VEC_EACH (other, report->others) {
        /* cuDNN's convolutions use TF32 unless they are told not to. */
        double peak = audit_device_tflops(&report->device, other->op.dtype,
                                          other->op.kind == OTHER_CONVOLUTION);
        double replayed = replayed_peak(report, other->op.dtype);
        other->bottleneck = judge(other->flops, other->bytes, limits_of(report, peak, replayed));
        total += fmax(other->bottleneck.time_ns * other->calls, 0);
    }
    VEC_EACH (shape, report->shapes)
        shape->bottleneck.time_share = shape->bottleneck.time_ns * shape->calls / total;
    VEC_EACH (other, report->others)
        other->bottleneck.time_share = other->bottleneck.time_ns * other->calls / total;
}

size_t bottlenecks_unknown(const struct matmul_report *report)
{
    return VEC_SUM(size_t, each, report->shapes, !each->bottleneck.bound && each->flops != 0) +
           VEC_SUM(size_t, each, report->others, !each->bottleneck.bound && each->flops != 0);
}
