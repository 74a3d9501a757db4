/* The part of `diff` that compares two profiles. */
#include "reports/views/runtime/runtime_view.h"

static const char *signed_text(struct pool *pool, double ns)
{
    return pool_format(pool, "%s%s", ns < 0 ? "-" : "+", nanoseconds_text(fabs(ns)).text);
}

static const char *pair_text(struct pool *pool, const double ns[2], double divisor)
{
    const char *percent = percent_change(pool, ns[0], ns[1]);
    return pool_format(pool, "%s -> %s (%s)", nanoseconds_text(ns[0] / divisor).text,
                       nanoseconds_text(ns[1] / divisor).text, text_or(percent, "from nothing"));
}

static void add_time(struct doc_table *table, double ns)
{
    doc_cell(table, STYLE_PLAIN, "%s%s", ns < 0 ? "-" : "", nanoseconds_text(fabs(ns)).text)
        ->value = ns;
}

static void add_change(struct doc_table *table, struct pool *pool, const struct time_change *each,
                       double divisor, double largest_ns)
{
    double change_ns = each->ns[1] - each->ns[0];
    const struct timed_kernel kernel = {.name = each->name, .op = each->op};
    doc_cell_text(table, short_kernel_title(pool, &kernel, TERMINAL_TITLE))->tooltip = each->name;
    doc_cell_text(table, each->kind);
    doc_cell_place(table, each->file, each->line);
    if (each->calls[0] == each->calls[1])
        doc_cell_text(table, NULL);
    else
        doc_cell(table, STYLE_PLAIN, "%.4g -> %.4g", each->calls[0] / divisor,
                 each->calls[1] / divisor);
    add_time(table, each->ns[0] / divisor);
    add_time(table, each->ns[1] / divisor);
    doc_cell(table, change_ns > 0 ? STYLE_BAD : STYLE_GOOD, "%s",
             signed_text(pool, change_ns / divisor))
        ->value = change_ns;
    doc_cell_bar(table, change_ns / largest_ns);
}

static void print_totals(struct doc *doc, struct pool *pool, const struct runtime_change *change,
                         double divisor)
{
    doc_section(doc, "run-time", "Run time %s: %s",
                isnan(change->step_count) ? "in the profiles" : "of a step in the profiles",
                pair_text(pool, change->window_ns, divisor));
    doc_line(doc, STYLE_PLAIN, "Busy: %s", pair_text(pool, change->busy_ns, divisor));
    if (change->clock_ns[0] > 0 && change->clock_ns[1] > 0)
        doc_line(doc, STYLE_PLAIN, "A step without the profiler: %s",
                 pair_text(pool, change->clock_ns, 1));
    if (isnan(change->step_count))
        doc_line(doc, STYLE_WARNING,
                 "A profile's steps cannot be counted, so the two may not cover the same work.");
    if (!text_equal(change->devices[0], change->devices[1]))
        doc_line(doc, STYLE_WARNING, "The devices differ: %s, and then %s.",
                 text_or(change->devices[0], "unknown"), text_or(change->devices[1], "unknown"));
}

void runtime_change_print(struct doc *doc, struct pool *pool, const struct runtime_change *change,
                          size_t top)
{
    double divisor = isnan(change->step_count) ? 1 : change->step_count, rest_ns = 0;
    print_totals(doc, pool, change, divisor);
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Kernel or cause"), TEXT_COLUMN("Kind"),
                                           TEXT_COLUMN("Line", .is_code = true, .wide_only = true),
                                           NUMBER_COLUMN("Calls", .wide_only = true),
                                           NUMBER_COLUMN("Before"), NUMBER_COLUMN("After"),
                                           NUMBER_COLUMN("Change"),
                                           TEXT_COLUMN(NULL, .page_only = true))};
    size_t shown = 0, rest = 0;
    VEC_EACH (each, change->changes) {
        if (!(each->size_ns > 0))
            break;
        if (shown++ < top)
            add_change(&table, pool, each, divisor, change->changes.items[0].size_ns);
        else
            rest++, rest_ns += each->ns[1] - each->ns[0];
    }
    doc_print_table(&table);
    if (rest)
        doc_line(doc, STYLE_FAINT, "%zu more add up to %s.", rest,
                 signed_text(pool, rest_ns / divisor));
}
