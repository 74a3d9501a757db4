/* What the findings about run time share. */
#include "analysis/runtime/steps.h"
#include "base/data/quantity.h"

void finding_set_step_cost(struct finding *finding, const struct runtime_report *report,
                           double total_ns)
{
    finding->step_share = total_ns / report->step_total_ns;
    finding->step_cost = from_seconds(total_ns / report->step.count / 1e9);
}

const char *step_cost_text(struct pool *pool, const struct runtime_report *report, double total_ns)
{
    double percent = 100 * total_ns / report->step_total_ns;
    if (isnan(report->step.count))
        return pool_format(pool, "%.0f%% of the time", percent);
    return pool_format(pool, "%s a step (%.0f%%)",
                       nanoseconds_text(total_ns / report->step.count).text, percent);
}

const char *kernel_title(struct pool *pool, const struct timed_kernel *kernel)
{
    if (kernel->op)
        return kernel->shapes ? pool_format(pool, "%s (%s)", kernel->op, kernel->shapes)
                              : kernel->op;
    /* A fused kernel's name lists all its ops, and ends with its number. */
    const size_t longest = 60;
    struct str name = str_of(kernel->name), unnumbered = without_kernel_number(name);
    return unnumbered.len > longest
               ? pool_format(pool, "%.*s...%s", STR_ARG(str_head(unnumbered, longest)),
                             str_skip(name, unnumbered.len).ptr)
               : kernel->name;
}
