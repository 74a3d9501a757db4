#include "analysis/runtime/change.h"

static void add_kernels(struct runtime_change *change, struct map *index,
                        const struct runtime_report *report, size_t side, double scale)
{
    VEC_EACH (row, report->kernels) {
        const struct timed_kernel *kernel = &row->timed;
        /* One more kernel in a graph gives all those after it another number. */
        bool is_numbered = kernel->kind == WORK_TRITON || kernel->kind == WORK_TEMPLATE ||
                           kernel->kind == WORK_CPP;
        struct str name = str_of(kernel->name);
        struct time_change *each =
            VEC_ENTRY(change->changes, index, is_numbered ? without_kernel_number(name) : name,
                      {kernel->name, WORK_KIND_KEYS[kernel->kind], kernel->op, kernel->file,
                       .line = kernel->line});
        /* The place is that of the later run, if all its calls there have the same. */
        if (!each->calls[side])
            each->op = kernel->op, each->file = kernel->file, each->line = kernel->line;
        if (!text_equal(each->file, kernel->file) || each->line != kernel->line)
            each->file = NULL, each->line = 0;
        each->op = text_equal(each->op, kernel->op) ? each->op : NULL;
        each->calls[side] += (double)kernel->calls * scale;
        each->ns[side] += kernel->device_ns * scale;
    }
}

struct runtime_change runtime_compare(const struct run *const runs[2])
{
    struct runtime_change change = {.scale = 1};
    struct time_change overlap = {.name = "streams that ran side by side", .kind = "overlap"};
    CLEANUP(map_free) struct map kernels = {0}, causes = {0};
    for (size_t side = 0; side < 2; side++) {
        CLEANUP(runtime_report_free)
        struct runtime_report report = runtime_analyze(runs[side], NULL, NULL, NULL);
        if (side && report.step.count > 0 && change.step_count > 0)
            change.scale = change.step_count / report.step.count;
        change.step_count = side && report.step.count > 0 ? change.step_count : report.step.count;
        change.devices[side] = report.first->host_is_device ? "the CPU" : report.first->device;
        change.steps[side] = report.totals.steps;
        change.clock_ns[side] = report.step.clock_ns;
        change.window_ns[side] = report.totals.window_ns * change.scale;
        change.busy_ns[side] = report.totals.busy_ns * change.scale;
        overlap.ns[side] = (report.totals.busy_ns - report.totals.device_ns) * change.scale;
        add_kernels(&change, &kernels, &report, side, change.scale);
        VEC_EACH (idle, report.idle) {
            struct time_change *each =
                VEC_ENTRY(change.changes, &causes, MAP_KEY(idle->cause),
                          {.name = IDLE_CAUSE_KEYS[idle->cause], .kind = "idle"});
            each->ns[side] += idle->idle_ns * change.scale;
        }
    }
    if (overlap.ns[0] < 0 || overlap.ns[1] < 0)
        VEC_PUSH(change.changes, overlap);
    VEC_EACH (each, change.changes)
        each->size_ns = fabs(each->ns[1] - each->ns[0]);
    VEC_SORT_BY(change.changes, size_ns, DESCENDING);
    return change;
}
