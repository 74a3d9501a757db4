/* Runs the analyses of a run's profiles in order, and notes what the profiles lack. */
#include "analysis/runtime/steps.h"

#include <inttypes.h>

/* A float32 matmul may run on tensor cores, which its name or its speed then shows. */
static void set_roofline(struct kernel_row *row, const struct audit_device *device)
{
    const struct timed_kernel *timed = &row->timed;
    bool has_flops = family_has_flops(timed->family) || kernel_may_multiply(timed);
    row->roofline_ns = NAN;
    if (device->choice == DEVICE_NONE || !(timed->bytes > 0) || has_flops != (timed->flops > 0))
        return;
    struct roofline plain = roofline_of(device, timed->flops, timed->bytes, timed->dtype, false);
    bool uses_tf32 = str_contains(str_of(timed->name), "tf32") || timed->op_ns < plain.time_ns;
    double memory_ns = timed->bytes / device->bandwidth_gbs;
    row->roofline_ns =
        has_flops ? roofline_of(device, timed->flops, timed->bytes, timed->dtype, uses_tf32).time_ns
                  : memory_ns;
    row->bound = isnan(row->roofline_ns)          ? BOUND_UNKNOWN
                 : timed->op_ns < SMALL_KERNEL_NS ? BOUND_LAUNCH
                 : row->roofline_ns > memory_ns   ? BOUND_COMPUTE
                                                  : BOUND_MEMORY;
}

static void note_logs(struct runtime_report *report, const struct run *run)
{
    if (!report->graphs.count)
        return;
    if (!VEC_ANY(row, report->graphs, row->graph.joined_by != JOIN_NONE))
        VEC_PUSH(report->notes,
                 run->processes.count
                     ? "The logs have no generated code for the graphs that the profile ran. Take "
                       "both from one run, as `pt2scope record --profile` does."
                     : "Give the logs of the same run too, for source lines and estimates. "
                       "`pt2scope record --profile` makes both.");
    else if (!report->agreements.count && !report->first->host_is_device)
        VEC_PUSH(report->notes, "The logs have no estimates. Record with LOG_TLPARSE=1 and empty "
                                "caches, as `pt2scope record --profile` does.");
}

static void add_notes(struct runtime_report *report, const struct run *run)
{
    const struct profile *first = report->first;
    struct pool *pool = run->pool;
    int64_t empty_replays = VEC_SUM_KNOWN(profile, run->profiles, profile->empty_replays);
    double early_ns =
        VEC_SUM(double, row, report->kernels, row->timed.has_no_launch ? row->timed.device_ns : 0);
    note_logs(report, run);
    if (empty_replays > 0)
        VEC_PUSH(report->notes,
                 pool_format(pool,
                             "The profile lacks the kernels of %" PRId64 " CUDA graph replay%s, "
                             "so the device was busier than it shows.",
                             empty_replays, plural(empty_replays)));
    else if (!report->totals.calls && !first->host_is_device)
        VEC_PUSH(report->notes, "The profile has launches but no kernels. Record it with "
                                "ProfilerActivity.CUDA too.");
    if (first->host_is_device && first->device)
        VEC_PUSH(report->notes,
                 "The profile has no work on the GPU, so these are the CPU's times. If the program "
                 "uses the GPU, record it with ProfilerActivity.CUDA too.");
    if (first->host_is_device && VEC_ANY(idle, report->idle, idle->context == CONTEXT_UNRECORDED))
        VEC_PUSH(report->notes, "Inductor's C++ kernels have no events, so their time shows as "
                                "idle. Set TORCHINDUCTOR_CPP_ENABLE_KERNEL_PROFILE=1.");
    if (early_ns > report->totals.device_ns / 100)
        VEC_PUSH(report->notes,
                 pool_format(pool,
                             "%.0f%% of the device time has no launch in the profile, as work from "
                             "before its start. It is in no graph and no step.",
                             100 * early_ns / report->totals.device_ns));
    if (run->profiles.count > report->ranks.count)
        VEC_PUSH(report->notes, pool_format(pool,
                                            "%zu profiles are added up, and some are of one rank. "
                                            "To compare two, use `pt2scope diff`.",
                                            run->profiles.count));
    if (report->device.choice == DEVICE_NONE && !first->host_is_device && report->totals.calls)
        VEC_PUSH(report->notes,
                 pool_format(pool,
                             "The peaks of %s are unknown, so there is no roofline. Give --device, "
                             "or --peak-tflops and --bandwidth-gbs.",
                             text_or(first->device, "this GPU")));
}

struct runtime_report runtime_analyze(const struct run *run, const struct audit_device *device,
                                      const char *id, finding_vec *findings)
{
    struct runtime_report report = {0};
    if (!run->profiles.count)
        return report;
    report.first = run->profiles.items;
    /* A device that was guessed from the estimates cannot judge them. */
    if (device && (device->choice == DEVICE_FROM_OPTION ||
                   (device->choice == DEVICE_FROM_LOG && !report.first->host_is_device)))
        report.device = *device;
    sum_profiles(&report, run, id);
    VEC_EACH (row, report.kernels)
        set_roofline(row, &report.device);
    time_steps(&report, run, id);
    compare_estimates(&report);
    add_notes(&report, run);
    if (findings) {
        find_idle_device(&report, run, findings);
        find_kernels_under_roofline(&report, run->pool, findings);
        find_misestimated(&report, run, findings);
    }
    return report;
}

void runtime_report_free(struct runtime_report *report)
{
    VEC_EACH (row, report->kernels)
        VEC_FREE(row->timed.sites);
    VEC_FREE(report->kernels);
    VEC_FREE(report->ranks);
    VEC_FREE(report->graphs);
    VEC_FREE(report->lines);
    VEC_FREE(report->idle);
    VEC_FREE(report->breaks);
    VEC_FREE(report->agreements);
    VEC_FREE(report->notes);
}
