/* Checks Inductor's estimate for each kernel against its measured time. */
#include "analysis/findings/advice.h"
#include "analysis/runtime/steps.h"
#include "base/data/quantity.h"

/* Of the device's time, for wrong estimates to matter. */
static const double MIN_SHARE = 0.1;

const char *const ESTIMATE_GROUP_KEYS[] = {"triton",     "matmul", "attention",    "convolution",
                                           "collective", "other",  "launch-bound", "dynamic-sizes",
                                           "zero",       NULL};

enum reason {
    REASON_NONE,
    REASON_PEAK, /* the estimate comes from FLOPs, at a rate far under the device's */
    REASON_ZERO,
    REASON_TOO_LONG,
    REASON_TOO_SHORT, /* and on from here, plus an enum slow_cause */
};

struct suspects {
    enum reason reason;
    const struct timed_kernel *longest;
    const struct timed_kernel *with_flops; /* the longest whose FLOPs are known, if any is */
    size_t count;
    double measured_ns, estimated_ns;
};

/* GROUP_COUNT for a kernel without an estimate. */
static enum estimate_group estimate_group_of(const struct timed_kernel *kernel)
{
    if (!(kernel->estimate_ns >= 0 && kernel->op_ns > 0))
        return GROUP_COUNT;
    if (kernel->op_ns < SMALL_KERNEL_NS)
        return GROUP_SMALL;
    if (kernel->estimate_ns == 0)
        return GROUP_ZERO;
    if (kernel->has_dynamic_sizes)
        return GROUP_DYNAMIC;
    return kernel->family == FAMILY_MATMUL        ? GROUP_MATMUL
           : kernel->family == FAMILY_ATTENTION   ? GROUP_ATTENTION
           : kernel->family == FAMILY_CONVOLUTION ? GROUP_CONVOLUTION
           : kernel->family == FAMILY_COLLECTIVE  ? GROUP_COLLECTIVE
           : kernel->kind == WORK_TRITON          ? GROUP_TRITON
                                                  : GROUP_OTHER;
}

void compare_estimates(struct runtime_report *report)
{
    for (enum estimate_group group = 0; group < GROUP_COUNT; group++) {
        struct estimate_agreement agreement = {.group = group};
        CLEANUP(vec_free) tally_vec ratios = {0};
        VEC_EACH (row, report->kernels) {
            const struct timed_kernel *kernel = &row->timed;
            if (estimate_group_of(kernel) != group)
                continue;
            double total_ns = row_op_total_ns(row), ratio = kernel->op_ns / kernel->estimate_ns;
            agreement.calls = add_known(agreement.calls, kernel->calls);
            agreement.measured_ns += total_ns;
            agreement.estimated_ns += kernel->estimate_ns * (double)kernel->calls;
            agreement.close_share += ratio >= 0.5 && ratio <= 2 ? total_ns : 0;
            if (isfinite(ratio))
                tallies_add(&ratios, ratio, llround(fmin(total_ns, 1e15)));
        }
        agreement.median_ratio = tallies_median(&ratios);
        agreement.close_share /= agreement.measured_ns;
        if (agreement.calls)
            VEC_PUSH(report->agreements, agreement);
    }
}

/* A collective's time includes the wait for other ranks, which no estimate can know. */
static enum reason reason_of(const struct timed_kernel *kernel)
{
    enum estimate_group group = estimate_group_of(kernel);
    double ratio = kernel->op_ns / kernel->estimate_ns;
    if (group == GROUP_ZERO)
        return kernel->family == FAMILY_COLLECTIVE ? REASON_NONE : REASON_ZERO;
    if (group >= GROUP_SMALL || group == GROUP_COLLECTIVE)
        return REASON_NONE;
    if (ratio * OUTLIER_FACTOR < 1)
        return family_has_flops(kernel->family) ? REASON_PEAK : REASON_TOO_LONG;
    return ratio > OUTLIER_FACTOR ? REASON_TOO_SHORT + slow_cause_of(kernel) : REASON_NONE;
}

bool kernel_is_misestimated(const struct timed_kernel *kernel)
{
    return reason_of(kernel) != REASON_NONE;
}

static void explain(struct finding *finding, const struct runtime_report *report,
                    const struct run *run, const struct suspects *suspects)
{
    struct pool *pool = run->pool;
    const struct timed_kernel *first = suspects->reason == REASON_PEAK && suspects->with_flops
                                           ? suspects->with_flops
                                           : suspects->longest;
    double tflops = first->flops / first->estimate_ns / 1000;
    double peak = report->device.choice == DEVICE_NONE
                      ? NAN
                      : audit_device_tflops(&report->device, first->dtype, false);
    if (suspects->reason == REASON_PEAK && is_clock_unit_error(run, peak / tflops))
        finding_advise(finding, pool, ADVICE_ESTIMATE_CLOCK_UNIT,
                       SLOTS({"tflops", number_text(tflops).text}));
    else if (suspects->reason == REASON_PEAK)
        finding_advise(finding, pool, ADVICE_ESTIMATE_WRONG_PEAK, NULL);
    else if (suspects->reason == REASON_ZERO)
        finding_advise(finding, pool, ADVICE_ESTIMATE_NO_MODEL, NULL);
    else if (suspects->reason > REASON_TOO_SHORT)
        finding_advise(finding, pool, ADVICE_ESTIMATE_OF_SLOW_KERNEL,
                       SLOTS({"cause", slow_cause_text(pool, first)}));
    else
        finding_advise(finding, pool, ADVICE_ESTIMATE_NO_REMEDY, NULL);
}

static void describe(struct finding *finding, const struct runtime_report *report,
                     const struct run *run, const struct suspects *suspects)
{
    struct pool *pool = run->pool;
    const struct timed_kernel *first = suspects->longest;
    double ratio = suspects->measured_ns / suspects->estimated_ns;
    const char *error =
        suspects->reason == REASON_ZERO
            ? "at 0"
            : pool_format(pool, "%sx too %s", number_text(fmax(ratio, 1 / ratio)).text,
                          ratio > 1 ? "short" : "long");
    finding->count = (int64_t)suspects->count;
    finding->message =
        pool_format(pool, "Inductor estimates %s %s, for %.0f%% of the device time",
                    suspects->count == 1 ? kernel_title(pool, first)
                                         : pool_format(pool, "%zu kernels", suspects->count),
                    error, 100 * suspects->measured_ns / report->totals.device_ns);
    finding->file = first->file, finding->line = first->line, finding->code = first->code;
    explain(finding, report, run, suspects);
    finding_format_detail(finding, pool, "%s takes %s, and is estimated at %s.",
                          suspects->count > 1 ? kernel_title(pool, first) : "Each call",
                          nanoseconds_text(first->op_ns).text,
                          nanoseconds_text(first->estimate_ns).text);
    weigh_wrong_estimates(finding, run);
}

void find_misestimated(const struct runtime_report *report, const struct run *run,
                       finding_vec *findings)
{
    CLEANUP(keyed_free) KEYED_VEC(struct suspects) groups = {0};
    VEC_EACH (row, report->kernels) {
        enum reason reason = reason_of(&row->timed);
        if (reason == REASON_NONE)
            continue;
        struct suspects *group =
            KEYED_ENTRY(groups, MAP_KEY(reason), {.reason = reason, .longest = &row->timed});
        if (!group->with_flops && row->timed.flops > 0)
            group->with_flops = &row->timed;
        group->count++;
        group->measured_ns += row_op_total_ns(row);
        group->estimated_ns += row->timed.estimate_ns * (double)row->timed.calls;
    }
    VEC_SORT_BY(groups, measured_ns, DESCENDING);
    VEC_EACH (group, groups) {
        if (!(group->measured_ns > MIN_SHARE * report->totals.device_ns))
            continue;
        struct finding *finding = finding_add(findings, FINDING_MISESTIMATED);
        describe(finding, report, run, group);
        VEC_EACH (audited, *findings)
            if (audited->kind == FINDING_ESTIMATE_IMPLAUSIBLE && audited->advice == finding->advice)
                finding_follow(finding, audited);
    }
}
