#include "reports/views/runtime/runtime_view.h"

static void add_calls(struct doc_table *table, const struct runtime_view *view, int64_t calls)
{
    double each = (double)calls / view->divisor;
    if (each == floor(each) || each >= 100)
        doc_cell_text(table, count_text(view->pool, each))->value = each;
    else
        doc_cell(table, STYLE_PLAIN, "%.1f", each)->value = each;
}

/* A time, and its share of all the device's work. Returns the bar. */
static struct phrase *add_time(struct doc_table *table, const struct runtime_view *view, double ns)
{
    doc_cell_nanoseconds(table, ns / view->divisor);
    return doc_cells_share(table, ns, view->report->totals.device_ns);
}

static void add_percent(struct doc_table *table, double share)
{
    if (isnan(share))
        doc_cell_text(table, NULL);
    else
        doc_cell(table, STYLE_PLAIN, "%.0f%%", 100 * share)->value = share;
}

/* The sum of a time over the rows that are not shown. */
#define REST_NS(view, rows, time)                                                                  \
    VEC_SUM(double, rest, rows, (size_t)(rest - (rows).items) < (view)->top ? 0 : rest->time)

static void print_rest(const struct runtime_view *view, size_t count, double rest_ns)
{
    if (count > view->top)
        doc_line(view->doc, STYLE_FAINT, "%zu more take %s.", count - view->top,
                 nanoseconds_text(rest_ns / view->divisor).text);
}

static void print_kinds(const struct runtime_view *view)
{
    const struct time_sum *sums = view->report->kinds;
    CLEANUP(vec_free) VEC(size_t) kinds = {0};
    for (size_t kind = 0; kind < WORK_KIND_COUNT; kind++)
        if (sums[kind].calls)
            VEC_PUSH(kinds, kind);
    VEC_SORT_BY_KEY(kind, kinds, sums[*kind].device_ns, DESCENDING);
    struct doc_table table = {view->doc, COLUMNS(TEXT_COLUMN("Kind"), NUMBER_COLUMN("Calls"),
                                                 NUMBER_COLUMN("Time"), SHARE_COLUMNS())};
    VEC_EACH (kind, kinds) {
        doc_cell_text(&table, WORK_KIND_KEYS[*kind])->colour = WORK_KIND_KEYS[*kind];
        add_calls(&table, view, sums[*kind].calls);
        add_time(&table, view, sums[*kind].device_ns)->colour = WORK_KIND_KEYS[*kind];
    }
    doc_table_section(&table, "kernel-kinds", "Time by kind, %s", view->period);
}

static void print_rank_times(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    if (report->ranks.count < 2)
        return;
    struct doc_table table = {view->doc, COLUMNS(NUMBER_COLUMN("Rank"), NUMBER_COLUMN("Steps"),
                                                 NUMBER_COLUMN("Busy"), NUMBER_COLUMN("Idle"),
                                                 NUMBER_COLUMN("Collectives"),
                                                 NUMBER_COLUMN("Not overlapped"))};
    VEC_EACH_FIRST (rank, report->ranks, view->top) {
        doc_cell_count(&table, rank->rank);
        doc_cell_count(&table, rank->steps);
        doc_cell_nanoseconds(&table, rank->busy_ns);
        doc_cell_nanoseconds(&table, rank->window_ns - rank->busy_ns);
        doc_cell_nanoseconds(&table, rank->collective_ns);
        doc_cell_nanoseconds(&table, rank->exposed_ns);
    }
    doc_table_section(&table, "rank-times", "Time by rank, in the whole profile");
    if (report->ranks.count > view->top)
        doc_line(view->doc, STYLE_FAINT, "%zu more.", report->ranks.count - view->top);
}

static void print_graphs(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    struct doc_table table = {view->doc, .page_rows = 8,
                              COLUMNS(TEXT_COLUMN("Graph"), CODE_COLUMN("Function"),
                                      CODE_COLUMN("Place"), TEXT_COLUMN("Runs as"),
                                      NUMBER_COLUMN("Calls"), NUMBER_COLUMN("Time"),
                                      SHARE_COLUMNS())};
    VEC_EACH_FIRST (row, report->graphs, view->top) {
        doc_cell_text(&table, graph_title(view->pool, &row->graph))->tooltip = row->graph.key;
        doc_cell_text(&table, row->graph.function);
        doc_cell_place(&table, row->graph.file, row->graph.line);
        doc_cell_text(&table, row->graph.replays ? "CUDA graph" : NULL);
        add_calls(&table, view, row->graph.calls);
        add_time(&table, view, row->device_ns);
    }
    doc_table_section(&table, "graph-times", "Time by graph, %s", view->period);
    print_rest(view, report->graphs.count, REST_NS(view, report->graphs, device_ns));
}

static void add_kernel(struct doc_table *table, const struct runtime_view *view,
                       const struct kernel_row *row)
{
    const struct timed_kernel *kernel = &row->timed;
    const struct profiled_graph *graph = row_graph(view->report, row);
    doc_cell_text(table, short_kernel_title(view->pool, kernel,
                                            view->doc->is_page ? PAGE_TITLE : TERMINAL_TITLE))
        ->tooltip = kernel->name;
    doc_cell_text(table, graph ? graph_title(view->pool, graph) : NULL);
    doc_cell_place(table, kernel->file, kernel->line);
    add_calls(table, view, kernel->calls);
    add_time(table, view, kernel->device_ns)->colour = WORK_KIND_KEYS[kernel->kind];
    doc_cell_nanoseconds(table, kernel->median_ns);
    add_percent(table, row_roofline_share(row));
    doc_cell_nanoseconds(table, kernel->estimate_ns);
}

static void print_joins(const struct runtime_view *view)
{
    static const char *const ways[JOIN_COUNT] = {[JOIN_NONE] = "not at all",
                                                 [JOIN_FUNCTION] = "as copies into CUDA graphs",
                                                 [JOIN_NAME] = "as one of several calls",
                                                 [JOIN_NEIGHBOURS] = "by neighbours",
                                                 [JOIN_ORDER] = "by name and order",
                                                 [JOIN_HASH] = "by hash and order",
                                                 [JOIN_MARKER] = "by marker"};
    const struct time_sum *joins = view->report->joins;
    double total_ns = 0;
    for (size_t join = 0; join < JOIN_COUNT; join++)
        total_ns += joins[join].device_ns;
    CLEANUP(buf_free) struct buf parts = {0};
    for (size_t join = JOIN_COUNT; join--;)
        if (joins[join].device_ns >= total_ns / 2000 && ways[join])
            buf_printf(&parts, "%s%.1f%% %s", parts.len ? ", " : "",
                       100 * joins[join].device_ns / total_ns, ways[join]);
    if (total_ns > joins[JOIN_NONE].device_ns)
        doc_line(view->doc, STYLE_FAINT, "Compiled time is joined to the generated code: %s.",
                 buf_text(&parts));
}

void timed_kernels_print(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    struct doc_table table = {
        view->doc, .page_rows = 12,
        COLUMNS(CODE_COLUMN("Kernel"), TEXT_COLUMN("Graph", .wide_only = true, .is_code = true),
                TEXT_COLUMN("Line", .is_code = true), NUMBER_COLUMN("Calls"), NUMBER_COLUMN("Time"),
                NUMBER_COLUMN("Share"), TEXT_COLUMN(NULL, .page_only = true),
                NUMBER_COLUMN("Each", .wide_only = true), NUMBER_COLUMN("Roofline"),
                NUMBER_COLUMN("Estimate", .wide_only = true))};
    VEC_EACH_FIRST (row, report->kernels, view->top)
        add_kernel(&table, view, row);
    doc_table_section(&table, "kernels", "Time by kernel, %s", view->period);
    print_rest(view, report->kernels.count, REST_NS(view, report->kernels, timed.device_ns));
    print_joins(view);
}

void timed_lines_print(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    struct doc_table table = {view->doc, .page_rows = 10,
                              COLUMNS(TEXT_COLUMN("Line", .is_code = true),
                                      CODE_COLUMN("Module", .wide_only = true), CODE_COLUMN("Code"),
                                      NUMBER_COLUMN("Backward", .wide_only = true),
                                      NUMBER_COLUMN("Time"), SHARE_COLUMNS())};
    VEC_EACH_FIRST (line, report->lines, view->top) {
        doc_cell_place(&table, line->file, line->line);
        doc_cell_text(&table, line->module);
        doc_cell_text(&table, line->code);
        doc_cell_nanoseconds(&table,
                             line->backward_ns > 0 ? line->backward_ns / view->divisor : NAN);
        add_time(&table, view, line->device_ns);
    }
    doc_table_section(&table, "line-times", "Time by source line, %s", view->period);
    print_rest(view, report->lines.count, REST_NS(view, report->lines, device_ns));
}

static const char *idle_text(struct pool *pool, const struct idle_time *idle)
{
    static const char *const texts[CONTEXT_COUNT] = {
        [CONTEXT_EAGER] = "before operators that are not compiled",
        [CONTEXT_OPTIMIZER] = "before the optimizer's kernels",
        [CONTEXT_COMPILED] = "before compiled kernels",
        [CONTEXT_REPLAY] = "before CUDA graphs",
        [CONTEXT_DATA_LOADER] = "in the DataLoader",
        [CONTEXT_QUEUED] = "between kernels that were queued",
        [CONTEXT_NO_LAUNCH] = "before work that has no launch",
        [CONTEXT_UNRECORDED] = "work that the profile lacks"};
    if (idle->op)
        return pool_format(pool, "after %s", idle->op);
    return idle->cause == IDLE_GRAPH_BREAK ? "between two graphs" : texts[idle->context];
}

static void print_idle(const struct runtime_view *view)
{
    const struct runtime_report *report = view->report;
    struct doc_table table = {
        view->doc, .page_rows = 8,
        COLUMNS(TEXT_COLUMN("Cause"), CUT_COLUMN("Where"), TEXT_COLUMN("Line", .is_code = true),
                NUMBER_COLUMN("Profiled"), NUMBER_COLUMN("Without profiler"))};
    VEC_EACH_FIRST (idle, report->idle, view->top) {
        doc_cell_text(&table, IDLE_CAUSE_KEYS[idle->cause]);
        doc_cell_text(&table, idle_text(view->pool, idle));
        doc_cell_place(&table, idle->file, idle->line);
        doc_cell_nanoseconds(&table, idle->idle_ns / view->divisor);
        doc_cell_nanoseconds(&table, idle->cost_ns / view->divisor);
    }
    if (!doc_table_section(&table, "idle", "Idle time, %s", view->period))
        return;
    print_rest(view, report->idle.count, REST_NS(view, report->idle, idle_ns));
    if (isnan(report->step.clock_ns))
        doc_line(view->doc, STYLE_FAINT,
                 "The last column takes the host to be %.1f times as fast without the profiler.",
                 profiler_slowdown(report->first->has_stacks));
}

static void print_agreements(const struct runtime_view *view)
{
    static const char *const names[GROUP_COUNT] = {[GROUP_SMALL] = "launch-bound, under 10 us",
                                                   [GROUP_DYNAMIC] = "with dynamic sizes",
                                                   [GROUP_ZERO] = "estimated at 0"};
    struct doc_table table = {view->doc, .page_rows = GROUP_COUNT,
                              COLUMNS(TEXT_COLUMN("Kernels"), NUMBER_COLUMN("Calls"),
                                      NUMBER_COLUMN("Measured"), NUMBER_COLUMN("Estimated"),
                                      NUMBER_COLUMN("Ratio"), NUMBER_COLUMN("Within 2x"))};
    VEC_EACH (each, view->report->agreements) {
        doc_cell_text(&table, text_or(names[each->group], ESTIMATE_GROUP_KEYS[each->group]));
        add_calls(&table, view, each->calls);
        doc_cell_nanoseconds(&table, each->measured_ns / view->divisor);
        doc_cell_nanoseconds(&table, each->estimated_ns / view->divisor);
        doc_cell_text(&table,
                      isnan(each->median_ratio) ? NULL : number_text(each->median_ratio).text);
        add_percent(&table, each->close_share);
    }
    if (doc_table_section(&table, "kernel-estimates", "Inductor's estimates, %s", view->period))
        doc_line(view->doc, STYLE_FAINT,
                 "The ratio is the median of measured over estimated, weighted by time.");
}

void runtime_tables_print(const struct runtime_view *view)
{
    print_kinds(view);
    print_rank_times(view);
    print_graphs(view);
    timed_kernels_print(view);
    timed_lines_print(view);
    print_idle(view);
    print_agreements(view);
}
