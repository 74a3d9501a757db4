/* Says what limits each op, and what share of the time it takes. */
#include "analysis/matmul/steps.h"

#include <math.h>

const char *const BOUND_KEYS[] = {NULL, "compute-bound", "memory-bound", "launch-bound"};

/* Judges on the report's device, or else on the machine of its replay, each with its own peak. */
static struct bottleneck judge(const struct matmul_report *report, double flops, double bytes,
                               double device_tflops, double machine_gflops)
{
    const struct replay_machine *machine = &report->machine;
    bool on_device = report->device.choice != DEVICE_NONE || !machine->backend;
    double compute_ns = flops / (on_device ? 1000 * device_tflops : machine_gflops);
    double memory_ns = bytes / (on_device ? report->device.bandwidth_gbs : machine->bandwidth_gbs);
    if (!(compute_ns > 0 && memory_ns > 0))
        return (struct bottleneck){BOUND_UNKNOWN, NAN, NAN};
    double time_ns = fmax(compute_ns, memory_ns);
    if (time_ns < LAUNCH_NS && (on_device || machine->on_gpu))
        return (struct bottleneck){BOUND_LAUNCH, LAUNCH_NS, NAN};
    return (struct bottleneck){compute_ns >= memory_ns ? BOUND_COMPUTE : BOUND_MEMORY, time_ns,
                               NAN};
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
        shape->bottleneck = judge(report, shape->flops, matmul_bytes(&matmul),
                                  device_peak(report, shape), replayed);
        total += fmax(shape->bottleneck.time_ns * shape->calls, 0);
    }
    VEC_EACH (other, report->others) {
        /* cuDNN's convolutions use TF32 unless they are told not to. */
        double peak = audit_device_tflops(&report->device, other->op.dtype,
                                          other->op.kind == OTHER_CONVOLUTION);
        double replayed = replayed_peak(report, other->op.dtype);
        other->bottleneck = judge(report, other->flops, other->bytes, peak, replayed);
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
