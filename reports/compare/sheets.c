#include "reports/compare/sheets.h"

#include "base/data/wording.h"

#include <math.h>

const char NO_CAUSE[] = "Nothing stands out: the versions, the config and the graphs are the same, "
                        "and no phase changed by more than identical runs can.";

#define NAME(text)                                                                                 \
    {                                                                                              \
        .title = (text), .shrinks = true                                                           \
    }
#define NUMBER(text)                                                                               \
    {                                                                                              \
        .title = (text), .numeric = true                                                           \
    }
#define SHEET(title, columns) ((struct sheet){title, columns, COUNT_OF(columns), {0}, {0}})

/* Missing cells at the end of the row are empty. */
#define ADD_ROW(sheet, ...)                                                                        \
    add_row(sheet, (const char *const[]){__VA_ARGS__},                                             \
            COUNT_OF(((const char *const[]){__VA_ARGS__})))

static void add_row(struct sheet *sheet, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < sheet->width; i++)
        VEC_PUSH(sheet->cells, i < count ? cells[i] : NULL);
}

struct builder {
    const struct difference *difference;
    struct pool *pool;
    size_t top;
    sheet_vec sheets;
};

/* Cuts the sheet to its first rows, and says how many more there are. */
static void add_sheet(struct builder *builder, struct sheet sheet, size_t top)
{
    size_t rows = sheet.cells.count / sheet.width;
    if (rows > top) {
        sheet.cells.count = top * sheet.width;
        ADD_ROW(&sheet, pool_format(builder->pool, "and %zu more", rows - top));
    }
    if (rows)
        VEC_PUSH(builder->sheets, sheet);
}

static const char *amount_text(struct pool *pool, enum cost_kind kind, double amount)
{
    return amount >= 0 ? cost_text(pool, kind, amount) : "?";
}

static const char *signed_text(struct pool *pool, enum cost_kind kind, double rise)
{
    if (isnan(rise) || rise == 0)
        return NULL;
    return pool_format(pool, "%c%s", rise > 0 ? '+' : '-', cost_text(pool, kind, fabs(rise)));
}

/* A count is worded as work is. Negative amounts are unknown. */
static void add_amounts(struct sheet *sheet, struct pool *pool, const char *name,
                        enum cost_kind kind, double before, double after)
{
    if (before > 0 || after > 0)
        ADD_ROW(sheet, name, amount_text(pool, kind, before), amount_text(pool, kind, after),
                MIN(before, after) < 0 ? NULL : signed_text(pool, kind, after - before));
}

/* A version that has no time in a stage may only lack a span for it. */
static double stage_seconds(const struct compared_run *runs, enum side side, enum stage stage)
{
    micros time = runs[side].digest.totals.stages[stage];
    return time || runs[BEFORE].digest.torch == runs[AFTER].digest.torch ? to_seconds(time)
                                                                         : UNKNOWN;
}

static void add_totals(struct builder *builder)
{
    static const struct doc_column columns[] = {NAME(NULL), NUMBER("before"), NUMBER("after"),
                                                NUMBER("change")};
    struct sheet sheet = SHEET("Totals", columns);
    struct pool *pool = builder->pool;
    const struct compared_run *runs = builder->difference->comparison.runs.all.items;
    const struct totals *before = &runs[BEFORE].digest.totals, *after = &runs[AFTER].digest.totals;
    add_amounts(&sheet, pool, "compile time", COST_TIME, runs[BEFORE].digest.seconds,
                runs[AFTER].digest.seconds);
    if (!runs[BEFORE].run.baseline.count &&
        runs[BEFORE].digest.timing == runs[AFTER].digest.timing) {
        for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++)
            add_amounts(&sheet, pool, pool_format(pool, "  %s", stage_label(stage)), COST_TIME,
                        stage_seconds(runs, BEFORE, stage), stage_seconds(runs, AFTER, stage));
        add_amounts(&sheet, pool, "  outside compiles", COST_TIME, to_seconds(before->other_time),
                    to_seconds(after->other_time));
    }
    add_amounts(&sheet, pool, "work", COST_WORK, (double)before->work, (double)after->work);
    if (!runs[BEFORE].run.baseline.count)
        add_amounts(&sheet, pool, "compiles", COST_WORK, (double)before->compiles,
                    (double)after->compiles);
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        add_amounts(&sheet, pool, SITE_WORDS[kind].label, COST_WORK,
                    (double)digest_site_count(&runs[BEFORE].digest, kind),
                    (double)digest_site_count(&runs[AFTER].digest, kind));
    add_amounts(&sheet, pool, "cache hits", COST_WORK, (double)runs[BEFORE].digest.cache.hits,
                (double)runs[AFTER].digest.cache.hits);
    add_sheet(builder, sheet, SIZE_MAX);
}

static int most_work_first(const void *a, const void *b)
{
    return COMPARE(fabs(cost_rise(b, COST_WORK)), fabs(cost_rise(a, COST_WORK)));
}

/* The last row holds all the rest, so that the rows add up to the whole. */
static void add_changes(struct builder *builder, enum cost_kind kind)
{
    static const struct doc_column columns[] = {NAME("function"), NAME("phase"), NUMBER("before"),
                                                NUMBER("after"), NUMBER("change")};
    struct sheet sheet = SHEET(
        kind == COST_WORK ? "Work by function and phase" : "Time by function and phase", columns);
    struct pool *pool = builder->pool;
    VEC(struct cost_change) changes = {0};
    VEC_EACH (change, builder->difference->changes)
        VEC_PUSH(changes, *change);
    if (kind == COST_WORK)
        VEC_SORT(changes, most_work_first);
    size_t shown = 0;
    while (shown < MIN(changes.count, builder->top) && cost_rise(&changes.items[shown], kind) != 0)
        shown++;
    for (size_t i = shown + 1; i < changes.count; i++)
        for (enum side side = BEFORE; side < SIDES; side++)
            changes.items[shown].costs[kind][side] += changes.items[i].costs[kind][side];
    for (size_t i = 0; shown && i < MIN(shown + 1, changes.count); i++) {
        const struct cost_change *change = &changes.items[i];
        ADD_ROW(&sheet, i < shown ? function_label(pool, change->function) : "all the rest",
                i < shown ? change->phase : NULL,
                cost_text(pool, kind, change->costs[kind][BEFORE]),
                cost_text(pool, kind, change->costs[kind][AFTER]),
                signed_text(pool, kind, cost_rise(change, kind)));
        VEC_PUSH(sheet.bars, cost_rise(change, kind));
    }
    VEC_FREE(changes);
    add_sheet(builder, sheet, SIZE_MAX);
}

static void add_settings(struct builder *builder)
{
    static const struct doc_column columns[] = {NAME("setting"), NAME("before"), NAME("after")};
    struct sheet sheet = SHEET("Versions and config", columns);
    VEC_EACH (change, builder->difference->comparison.settings)
        ADD_ROW(&sheet, change->name, text_or(change->values[BEFORE], "not logged"),
                text_or(change->values[AFTER], "not logged"));
    add_sheet(builder, sheet, builder->top);
}

static void add_code(struct builder *builder)
{
    static const struct doc_column site_columns[] = {{0}, NAME(NULL)},
                                   size_columns[] = {NAME(NULL), NAME(NULL)};
    const struct comparison *comparison = &builder->difference->comparison;
    struct sheet sites = SHEET("Sites that came and went", site_columns),
                 sizes = SHEET("Graphs", size_columns);
    struct pool *pool = builder->pool;
    for (enum site_kind kind = SITE_KINDS; kind--;) {
        VEC_EACH (each, comparison->sites[kind].added)
            ADD_ROW(&sites, "new", occurrence_text(pool, each));
        VEC_EACH (each, comparison->sites[kind].removed)
            ADD_ROW(&sites, "gone", occurrence_text(pool, each));
    }
    VEC_EACH (change, comparison->sizes)
        ADD_ROW(&sizes, function_label(pool, change->function),
                size_change_text(pool, change, false));
    VEC_EACH (function, comparison->runs.functions.list)
        if (function->name && (function->runs == 1 || function->former_label))
            ADD_ROW(&sizes, function_label(pool, function),
                    function->former_label ? pool_format(pool, "was %s", function->former_label)
                    : function->first_run  ? "compiled only after"
                                           : "compiled only before");
    add_sheet(builder, sites, builder->top);
    add_sheet(builder, sizes, builder->top);
}

static void add_items(struct builder *builder, const char *title, item_change_vec items,
                      enum cost_kind kind)
{
    static const struct doc_column columns[] = {NAME(NULL), NUMBER("before"), NUMBER("after"),
                                                NUMBER("change")};
    struct sheet sheet = SHEET(title, columns);
    double unit = kind == COST_TIME ? MICROS_PER_SECOND : 1;
    VEC_EACH (item, items)
        add_amounts(&sheet, builder->pool,
                    pool_format(builder->pool, "%s %s", text_or(item->name, "?"),
                                text_or(item->detail, "")),
                    kind, (double)item->amounts[BEFORE] / unit,
                    (double)item->amounts[AFTER] / unit);
    add_sheet(builder, sheet, builder->top);
}

sheet_vec difference_sheets(const struct difference *difference, size_t top)
{
    struct builder builder = {difference, difference->comparison.runs.pool, top, {0}};
    add_settings(&builder);
    add_totals(&builder);
    add_changes(&builder, COST_TIME);
    if (difference->comparison.runs.has_work)
        add_changes(&builder, COST_WORK);
    add_code(&builder);
    add_items(&builder, "Matmul call sites", difference->matmuls, COST_WORK);
    add_items(&builder, "Kernels", difference->kernels, COST_TIME);
    return builder.sheets;
}

/* Leaves the cell empty for none, so that a column of none is left out. */
static const char *count_if_any(struct pool *pool, int64_t count)
{
    return count > 0 ? count_text(pool, (double)count) : NULL;
}

sheet_vec trend_sheets(const struct trend *trend)
{
    static const struct doc_column columns[] = {
        NUMBER("run"),    {.title = "recorded"}, NAME("name"), NUMBER("work"), NUMBER("recompiles"),
        NUMBER("breaks"), NUMBER("failures"),    {0},          NUMBER("time")};
    struct sheet sheet = SHEET(NULL, columns);
    struct pool *pool = trend->comparison.runs.all.items[0].run.pool;
    size_t steps = 0;
    for (size_t i = 0; i < trend->comparison.runs.all.count; i++) {
        const struct compared_run *run = &trend->comparison.runs.all.items[i];
        bool is_step = steps < trend->steps.count && trend->steps.items[steps].run == i;
        struct str day, clock;
        str_cut(str_of(run->run.recorded_at), "T", &day, &clock);
        ADD_ROW(&sheet, pool_format(pool, "%zu", i + 1),
                day.len ? pool_format(pool, "%.*s %.*s", STR_ARG(day),
                                      STR_ARG(str_head(clock, strlen("00:00"))))
                        : NULL,
                run_name(run), count_if_any(pool, run->digest.totals.work),
                count_if_any(pool, run->digest.totals.recompiles),
                count_if_any(pool, run->digest.totals.graph_breaks),
                count_if_any(pool, run->digest.totals.failures), is_step ? "step" : NULL,
                amount_text(pool, COST_TIME, run->digest.seconds));
        VEC_PUSH(sheet.bars, MAX(run->digest.seconds, 0));
        steps += is_step;
    }
    sheet_vec sheets = {0};
    VEC_PUSH(sheets, sheet);
    return sheets;
}

void sheets_free(sheet_vec *sheets)
{
    VEC_EACH (sheet, *sheets) {
        VEC_FREE(sheet->cells);
        VEC_FREE(sheet->bars);
    }
    VEC_FREE(*sheets);
}

double sheet_longest_bar(const struct sheet *sheet)
{
    double longest = 0;
    VEC_EACH (bar, sheet->bars)
        longest = MAX(longest, fabs(*bar));
    return longest;
}

const char *difference_headline(const struct difference *difference)
{
    struct pool *pool = difference->comparison.runs.pool;
    double before = difference->comparison.runs.all.items[BEFORE].digest.seconds,
           after = difference->comparison.runs.all.items[AFTER].digest.seconds;
    const char *percent = after < 0 ? NULL : percent_change(pool, before, after);
    return pool_format(pool, "Compile time went from %s to %s%s", seconds_text(before).text,
                       seconds_text(after).text,
                       percent ? pool_format(pool, " (%s)", percent) : "");
}

const char *trend_headline(const struct trend *trend)
{
    struct pool *pool = trend->comparison.runs.all.items[0].run.pool;
    size_t runs = trend->comparison.runs.all.count, steps = trend->steps.count;
    return pool_format(pool, "%zu run%s, with %s step%s", runs, plural((int64_t)runs),
                       steps ? count_text(pool, (double)steps) : "no", steps > 1 ? "s" : "");
}

const char *step_headline(const struct trend *trend, const struct trend_step *step)
{
    return pool_format(step->difference.comparison.runs.pool, "Step at run %zu (%s)", step->run + 1,
                       run_name(&trend->comparison.runs.all.items[step->run]));
}
