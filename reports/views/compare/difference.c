/* What changed between two runs. */
#include "reports/views/compare/compare.h"

#include <math.h>

enum {
    LINES_PER_CAUSE = 3
};

#define AMOUNT_COLUMNS NUMBER_COLUMN("before"), NUMBER_COLUMN("after"), NUMBER_COLUMN("change")

struct difference_view {
    struct doc *doc;
    const struct difference *difference;
    struct pool *pool;
    size_t top;
};

/* Prints the table's first rows, and says how many more there are. */
static void print_rows(struct doc_table *table, const char *title, size_t top)
{
    size_t rows = table->cells.count / table->column_count;
    table->cells.count = MIN(rows, top) * table->column_count;
    doc_table_section(table, NULL, "%s", title);
    if (rows > top)
        doc_line(table->doc, STYLE_FAINT, "  and %zu more", rows - top);
}

/* The AMOUNT_COLUMNS. A count is worded as work is. Negative amounts are unknown. */
static void add_cells(struct doc_table *table, struct pool *pool, enum cost_kind kind,
                      double before, double after)
{
    doc_cell_text(table, before >= 0 ? cost_text(pool, kind, before) : "?");
    doc_cell_text(table, after >= 0 ? cost_text(pool, kind, after) : "?");
    if (before >= 0 && after >= 0 && before != after)
        doc_cell(table, STYLE_PLAIN, "%c%s", after > before ? '+' : '-',
                 cost_text(pool, kind, fabs(after - before)));
    else
        doc_cell_text(table, NULL);
}

static void add_amounts(struct doc_table *table, struct pool *pool, const char *name,
                        enum cost_kind kind, double before, double after)
{
    if (!(before > 0 || after > 0))
        return;
    doc_cell_text(table, name);
    add_cells(table, pool, kind, before, after);
}

static void add_pair(struct doc_table *table, const char *first, const char *second)
{
    doc_cell_text(table, first);
    doc_cell_text(table, second);
}

/* A version that has no time in a stage may only lack a span for it. */
static double stage_seconds(const struct compared_run *runs, enum side side, enum stage stage)
{
    micros time = runs[side].digest.totals.stages[stage];
    return time || runs[BEFORE].digest.torch == runs[AFTER].digest.torch ? to_seconds(time)
                                                                         : UNKNOWN;
}

static void print_totals(const struct difference_view *view)
{
    struct doc_table table = {view->doc, COLUMNS(CUT_COLUMN(NULL), AMOUNT_COLUMNS)};
    struct pool *pool = view->pool;
    const struct compared_run *runs = view->difference->comparison.runs.all.items;
    const struct totals *before = &runs[BEFORE].digest.totals, *after = &runs[AFTER].digest.totals;
    add_amounts(&table, pool, "compile time", COST_TIME, runs[BEFORE].digest.seconds,
                runs[AFTER].digest.seconds);
    if (!runs[BEFORE].run.baseline.count &&
        runs[BEFORE].digest.timing == runs[AFTER].digest.timing) {
        for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++)
            add_amounts(&table, pool, pool_format(pool, "  %s", stage_label(stage)), COST_TIME,
                        stage_seconds(runs, BEFORE, stage), stage_seconds(runs, AFTER, stage));
        add_amounts(&table, pool, "  outside compiles", COST_TIME, to_seconds(before->other_time),
                    to_seconds(after->other_time));
    }
    add_amounts(&table, pool, "work", COST_WORK, (double)before->work, (double)after->work);
    if (!runs[BEFORE].run.baseline.count)
        add_amounts(&table, pool, "compiles", COST_WORK, (double)before->compiles,
                    (double)after->compiles);
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        add_amounts(&table, pool, SITE_WORDS[kind].label, COST_WORK,
                    (double)digest_site_count(&runs[BEFORE].digest, kind),
                    (double)digest_site_count(&runs[AFTER].digest, kind));
    add_amounts(&table, pool, "cache hits", COST_WORK, (double)runs[BEFORE].digest.cache.hits,
                (double)runs[AFTER].digest.cache.hits);
    doc_table_section(&table, NULL, "Totals");
}

/* The last row holds all the rest, so that the rows add up to the whole. */
static void print_changes(const struct difference_view *view, enum cost_kind kind)
{
    struct doc_table table = {view->doc, COLUMNS(CUT_COLUMN("function"), CUT_COLUMN("phase"),
                                                 AMOUNT_COLUMNS, TEXT_COLUMN(NULL))};
    struct pool *pool = view->pool;
    CLEANUP(vec_free) VEC(struct cost_change) changes = {0};
    VEC_APPEND(changes, view->difference->changes);
    if (kind == COST_WORK)
        VEC_SORT_BY_KEY(change, changes, fabs(cost_rise(change, COST_WORK)), DESCENDING);
    size_t shown = 0;
    while (shown < MIN(changes.count, view->top) && cost_rise(&changes.items[shown], kind) != 0)
        shown++;
    for (size_t i = shown + 1; i < changes.count; i++)
        for (enum side side = BEFORE; side < SIDES; side++)
            changes.items[shown].costs[kind][side] += changes.items[i].costs[kind][side];
    changes.count = shown ? MIN(shown + 1, changes.count) : 0;
    double longest = 0;
    VEC_EACH (change, changes)
        longest = MAX(longest, fabs(cost_rise(change, kind)));
    VEC_EACH (change, changes) {
        bool is_rest = change == changes.items + shown;
        add_pair(&table, is_rest ? "all the rest" : function_label(pool, change->function),
                 is_rest ? NULL : change->phase);
        add_cells(&table, pool, kind, change->costs[kind][BEFORE], change->costs[kind][AFTER]);
        doc_cell_bar(&table, cost_rise(change, kind) / longest);
    }
    doc_table_section(&table, NULL, "%s by function and phase",
                      kind == COST_WORK ? "Work" : "Time");
}

static void print_settings(const struct difference_view *view)
{
    struct doc_table table = {
        view->doc, COLUMNS(CUT_COLUMN("setting"), CUT_COLUMN("before"), CUT_COLUMN("after"))};
    VEC_EACH (change, view->difference->comparison.settings) {
        doc_cell_text(&table, change->name);
        add_pair(&table, text_or(change->values[BEFORE], "not logged"),
                 text_or(change->values[AFTER], "not logged"));
    }
    print_rows(&table, "Versions and config", view->top);
}

static void print_code(const struct difference_view *view)
{
    const struct comparison *comparison = &view->difference->comparison;
    struct doc_table sites = {view->doc, COLUMNS(TEXT_COLUMN(NULL), CUT_COLUMN(NULL))};
    struct doc_table sizes = {view->doc, COLUMNS(CUT_COLUMN(NULL), CUT_COLUMN(NULL))};
    struct pool *pool = view->pool;
    for (enum site_kind kind = SITE_KINDS; kind--;) {
        VEC_EACH (each, comparison->sites[kind].added)
            add_pair(&sites, "new", occurrence_text(pool, each));
        VEC_EACH (each, comparison->sites[kind].removed)
            add_pair(&sites, "gone", occurrence_text(pool, each));
    }
    VEC_EACH (change, comparison->sizes)
        add_pair(&sizes, function_label(pool, change->function),
                 size_change_text(pool, change, false));
    VEC_EACH (function, comparison->runs.functions.list)
        if (function->name && (function->runs == 1 || function->former_label))
            add_pair(&sizes, function_label(pool, function),
                     function->former_label ? pool_format(pool, "was %s", function->former_label)
                     : function->first_run  ? "compiled only after"
                                            : "compiled only before");
    print_rows(&sites, "Sites that came and went", view->top);
    print_rows(&sizes, "Graphs", view->top);
}

static void print_items(const struct difference_view *view, const char *title,
                        item_change_vec items, enum cost_kind kind)
{
    struct doc_table table = {view->doc, COLUMNS(CUT_COLUMN(NULL), AMOUNT_COLUMNS)};
    double unit = kind == COST_TIME ? MICROS_PER_SECOND : 1;
    VEC_EACH (item, items)
        add_amounts(
            &table, view->pool,
            pool_format(view->pool, "%s %s", text_or(item->name, "?"), text_or(item->detail, "")),
            kind, (double)item->amounts[BEFORE] / unit, (double)item->amounts[AFTER] / unit);
    print_rows(&table, title, view->top);
}

/* Without `all`, only the tables by function and phase. */
static void print_tables(const struct difference_view *view, bool all)
{
    if (all) {
        print_settings(view);
        print_totals(view);
    }
    print_changes(view, COST_TIME);
    if (view->difference->comparison.runs.has_work)
        print_changes(view, COST_WORK);
    if (!all)
        return;
    print_code(view);
    print_items(view, "Matmul call sites", view->difference->matmuls, COST_WORK);
    print_items(view, "Kernels", view->difference->kernels, COST_TIME);
}

/* Identical runs differ too, so a change within the spread of the steps is marked as such. */
static void print_step_change(struct doc *doc, const struct difference *difference)
{
    const struct compared_run *runs = difference->comparison.runs.all.items;
    const struct totals *before = &runs[BEFORE].digest.totals, *after = &runs[AFTER].digest.totals;
    if (before->steps.median <= 0 || after->steps.median <= 0)
        return;
    bool is_noise = before->steps.low <= after->steps.high &&
                    after->steps.low <= before->steps.high && before->steps.low != UNKNOWN &&
                    after->steps.low != UNKNOWN;
    doc_line(doc, STYLE_PLAIN, "Step time went from %s to %s (%s%s)",
             step_time_text(before->steps.median).text, step_time_text(after->steps.median).text,
             percent_change(difference->comparison.runs.pool, (double)before->steps.median,
                            (double)after->steps.median),
             is_noise ? ", within the spread of the steps" : "");
}

static void print_causes(struct doc *doc, const struct difference *difference, enum block_kind kind)
{
    struct pool *pool = difference->comparison.runs.pool;
    const struct compared_run *runs = difference->comparison.runs.all.items;
    double before = runs[BEFORE].digest.seconds, after = runs[AFTER].digest.seconds;
    const char *percent = after < 0 ? NULL : percent_change(pool, before, after);
    DOC_ADD(doc, kind,
            PHRASES({.text = pool_format(pool, "Compile time went from %s to %s%s",
                                         seconds_text(before).text, seconds_text(after).text,
                                         percent ? pool_format(pool, " (%s)", percent) : "")}));
    print_step_change(doc, difference);
    if (doc->is_page)
        doc_line(doc, STYLE_FAINT, "From %s to %s", run_name(&runs[BEFORE]),
                 run_name(&runs[AFTER]));
    if (doc->is_page && kind == BLOCK_TITLE)
        doc_heading(doc, "Likely causes");
    VEC_EACH (cause, difference->causes)
        doc_item(doc, STYLE_WARNING, cause->kind, cause->message, LINES_PER_CAUSE);
    if (!difference->causes.count)
        doc_item(doc, STYLE_PLAIN, "",
                 "Nothing stands out: the versions, the config and the graphs are the same, and no "
                 "phase changed by more than identical runs can.",
                 0);
}

void difference_print(struct doc *doc, const struct difference *difference, size_t top)
{
    print_causes(doc, difference, BLOCK_TITLE);
    print_tables(&(struct difference_view){doc, difference, difference->comparison.runs.pool, top},
                 true);
}

void difference_timelines_print(struct doc *doc, const struct difference *difference)
{
    CLEANUP(vec_free) mark_vec marks = {0};
    VEC_EACH (cause, difference->causes)
        VEC_PUSH(marks, (struct mark){cause->function, cause->phase});
    timelines_print(doc, &difference->comparison.runs, &marks,
                    (const char *const[]){"Before", "After"});
}

void step_print(struct doc *doc, const struct difference *difference, size_t top)
{
    print_causes(doc, difference, BLOCK_LINE);
    if (doc->is_page)
        DOC_ADD(doc, BLOCK_FOLD, PHRASES({.text = "All differences"}));
    print_tables(&(struct difference_view){doc, difference, difference->comparison.runs.pool, top},
                 doc->is_page);
    DOC_ADD(doc, BLOCK_FOLD_END);
}
