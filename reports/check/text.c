#include "reports/check/verdict.h"
#include "reports/document/table.h"

#include <math.h>

enum {
    ITEMS_SHOWN = 20,
    LINES_PER_ITEM = 4
};

const char *verdict_headline(const struct verdict *verdict)
{
    if (verdict->headline)
        return verdict->headline;
    size_t failed = 0, made = 0;
    VEC_EACH (measure, verdict->measures) {
        failed += measure->result == CHECK_FAILED;
        made += measure->result != CHECK_SKIPPED;
    }
    struct pool *pool = verdict->pool;
    const char *runs = "";
    if (verdict->current_runs)
        runs = pool_format(pool, " (%zu run%s%s)", verdict->current_runs,
                           plural((int64_t)verdict->current_runs),
                           verdict->baseline_runs ? pool_format(pool, " against a baseline of %zu",
                                                                verdict->baseline_runs)
                                                  : "");
    if (failed)
        return pool_format(pool, "FAIL: %zu of %zu check%s failed%s", failed, made,
                           plural((int64_t)made), runs);
    return pool_format(pool, "PASS: no regression in %zu check%s%s", made, plural((int64_t)made),
                       runs);
}

static const char *value_text(struct pool *pool, const struct measure *measure, double value)
{
    if (isnan(value))
        return measure->result == CHECK_SKIPPED ? "?" : "";
    return measure->metric == TIME_METRIC ? pool_format(pool, "%s", seconds_text(value).text)
                                          : count_text(pool, value);
}

struct measure_text measure_text(struct pool *pool, const struct measure *measure)
{
    double difference = measure->current - measure->baseline;
    const char *change = percent_change(pool, measure->baseline, measure->current);
    if (measure->metric != TIME_METRIC && measure->metric != WORK_METRIC && isnan(measure->limit))
        change = isnan(difference) || difference == 0 ? "" : pool_format(pool, "%+.0f", difference);
    return (struct measure_text){value_text(pool, measure, measure->baseline),
                                 value_text(pool, measure, measure->current), text_or(change, ""),
                                 isnan(measure->limit) ? ""
                                                       : value_text(pool, measure, measure->limit)};
}

static void print_measures(struct doc *doc, const struct verdict *verdict)
{
    static const struct doc_column columns[] = {
        {.title = "check", .shrinks = true},   {.title = "baseline", .numeric = true},
        {.title = "current", .numeric = true}, {.title = "change", .numeric = true},
        {.title = "limit", .numeric = true},   {.title = "result"},
    };
    static const enum doc_style styles[] = {STYLE_PLAIN, STYLE_GOOD, STYLE_BAD, STYLE_FAINT,
                                            STYLE_WARNING};
    struct doc_table table = DOC_TABLE(columns);
    VEC_EACH (measure, verdict->measures) {
        struct measure_text text = measure_text(verdict->pool, measure);
        doc_cell_text(&table, measure->label);
        doc_cell_text(&table, text.baseline);
        doc_cell_text(&table, text.current);
        doc_cell_text(&table, text.change);
        doc_cell_text(&table, text.limit);
        doc_cell(&table, styles[measure->result], "%s", CHECK_RESULT_KEYS[measure->result]);
    }
    doc_print_table(doc, &table);
}

static void print_changes(struct doc *doc, const char *title, const change_vec *changes)
{
    if (changes->count)
        doc_heading(doc, "%s", title);
    for (size_t i = 0; i < MIN(changes->count, ITEMS_SHOWN); i++) {
        doc_item(doc, STYLE_PLAIN, "", changes->items[i].message, LINES_PER_ITEM);
        if (changes->items[i].code)
            doc_detail(doc, STYLE_ACCENT, changes->items[i].code, 1);
        if (changes->items[i].remedy)
            doc_detail(doc, STYLE_GOOD, changes->items[i].remedy, 0);
    }
    if (changes->count > ITEMS_SHOWN)
        doc_line(doc, STYLE_FAINT, "  and %zu more; --format json has them all",
                 changes->count - ITEMS_SHOWN);
}

void verdict_print(struct doc *doc, const struct verdict *verdict)
{
    if (doc->markdown)
        doc_heading(doc, "%s", verdict_headline(verdict));
    else
        doc_line(doc, verdict->regressions.count ? STYLE_BAD : STYLE_GOOD, "%s",
                 verdict_headline(verdict));
    print_measures(doc, verdict);
    print_changes(doc, "Regressions", &verdict->regressions);
    print_changes(doc, "Improvements", &verdict->improvements);
    print_changes(doc, "Warnings", &verdict->warnings);
    print_changes(doc, "Notes", &verdict->notes);
}
