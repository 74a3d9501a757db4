/* Finds kernels that run far under the roofline, and the cause where their code shows it. */
#include "analysis/findings/advice.h"
#include "analysis/runtime/steps.h"
#include "base/data/quantity.h"
#include "base/data/wording.h"

/* Sound kernels take up to about twice the roofline's time, and attention three times. */
static const double MIN_FACTOR = 4, MIN_FACTOR_WITH_CAUSE = 2.5;
static const double MIN_STEP_SHARE = 0.05;

enum {
    KERNELS_LISTED = 3
};

/* Kernels that are slow for one reason. */
struct suspects {
    const struct kernel_row *listed[KERNELS_LISTED]; /* the longest first */
    size_t count;
    double excess_ns;
};

enum slow_cause slow_cause_of(const struct timed_kernel *kernel)
{
    /* A float64 matmul is judged against the peak for float64, and needs no alignment. */
    if (kernel->uses_float64)
        return family_has_flops(kernel->family) ? SLOW_UNEXPLAINED : SLOW_FLOAT64;
    if (kernel->misaligned_size != UNKNOWN)
        return SLOW_MISALIGNED;
    return kernel->uses_atomics ? SLOW_ATOMICS : SLOW_UNEXPLAINED;
}

const char *slow_cause_text(struct pool *pool, const struct timed_kernel *kernel)
{
    switch (slow_cause_of(kernel)) {
    case SLOW_FLOAT64:
        return kernel->uses_atomics ? "computes in float64 and adds atomically"
                                    : "computes in float64";
    case SLOW_ATOMICS:
        return "adds atomically";
    case SLOW_MISALIGNED:
        return pool_format(pool, "has the misaligned size %s",
                           count_text(pool, (double)kernel->misaligned_size));
    default:
        return NULL;
    }
}

/* Only Inductor knows which parts of its arguments a generated kernel reads. */
static double least_ns(const struct kernel_row *row)
{
    const struct timed_kernel *kernel = &row->timed;
    bool has_estimate = kernel->kind == WORK_TRITON && !kernel_may_multiply(kernel) &&
                        kernel->estimate_ns > 0 && !kernel->has_dynamic_sizes;
    return has_estimate ? kernel->estimate_ns : row->roofline_ns;
}

static bool is_slow(const struct kernel_row *row)
{
    const struct timed_kernel *kernel = &row->timed;
    double factor = slow_cause_of(kernel) == SLOW_UNEXPLAINED ? MIN_FACTOR : MIN_FACTOR_WITH_CAUSE;
    /* A copy to or from the host is bound by the bus. */
    return kernel->kind != WORK_COPY && kernel->kind != WORK_COLLECTIVE && !kernel->has_no_launch &&
           least_ns(row) > 0 && kernel->op_ns > factor * fmax(least_ns(row), SMALL_KERNEL_NS / 2);
}

static void describe(struct finding *finding, const struct runtime_report *report,
                     struct pool *pool, const struct suspects *suspects)
{
    static const enum advice_id advice[] = {[SLOW_UNEXPLAINED] = ADVICE_KERNEL_NO_REMEDY,
                                            [SLOW_FLOAT64] = ADVICE_KERNEL_FLOAT64,
                                            [SLOW_ATOMICS] = ADVICE_KERNEL_ATOMICS,
                                            [SLOW_MISALIGNED] = ADVICE_KERNEL_MISALIGNED};
    const struct timed_kernel *first = &suspects->listed[0]->timed;
    const char *cause = slow_cause_text(pool, first);
    const char *title = kernel_title(pool, first);
    finding->count = (int64_t)suspects->count;
    finding->message = pool_format(
        pool, "%s %sruns at %.0f%% of the roofline%s, which costs %s", title,
        cause ? pool_format(pool, "%s, and ", cause) : "",
        100 * least_ns(suspects->listed[0]) / first->op_ns,
        suspects->count == 1 ? "" : pool_format(pool, ", like %zu more", suspects->count - 1),
        step_cost_text(pool, report, suspects->excess_ns));
    finding->file = first->file, finding->line = first->line, finding->code = first->code;
    finding_set_step_cost(finding, report, suspects->excess_ns);
    const int64_t step = 64;
    int64_t size = MIN(first->misaligned_size, INT64_MAX - step);
    finding_advise(finding, pool, advice[slow_cause_of(first)],
                   SLOTS({"size", count_text(pool, (double)size)},
                         {"padded", count_text(pool, (double)(size + step - size % step))}));
    for (size_t i = 0; i < MIN(suspects->count, KERNELS_LISTED); i++) {
        const struct kernel_row *row = suspects->listed[i];
        finding_format_detail(finding, pool, "%s takes %s, where the roofline gives %s.",
                              suspects->count > 1 ? kernel_title(pool, &row->timed) : "Each call",
                              nanoseconds_text(row->timed.op_ns).text,
                              nanoseconds_text(least_ns(row)).text);
    }
}

void find_kernels_under_roofline(const struct runtime_report *report, struct pool *pool,
                                 finding_vec *findings)
{
    CLEANUP(keyed_free) KEYED_VEC(struct suspects) groups = {0};
    VEC_EACH (row, report->kernels) {
        const struct timed_kernel *kernel = &row->timed;
        if (!is_slow(row))
            continue;
        enum slow_cause cause = slow_cause_of(kernel);
        /* Inductor writes one kernel again under another number wherever its sizes differ. */
        struct str name = without_kernel_number(str_of(text_or(kernel->op, kernel->name)));
        uint64_t subject = cause == SLOW_MISALIGNED ? (uint64_t)kernel->misaligned_size
                           : cause == SLOW_FLOAT64  ? 0
                                                    : str_hash(name);
        struct suspects *group = KEYED_ENTRY(groups, MAP_KEYS(cause, subject), {.count = 0});
        if (group->count < KERNELS_LISTED)
            group->listed[group->count] = row;
        group->count++;
        group->excess_ns += (kernel->op_ns - least_ns(row)) * (double)kernel->calls;
    }
    VEC_EACH (group, groups)
        if (group->excess_ns > MIN_STEP_SHARE * report->step_total_ns)
            describe(finding_add(findings, FINDING_SLOW_KERNEL), report, pool, group);
}
