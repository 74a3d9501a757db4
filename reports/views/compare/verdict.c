/* The verdict of `check`. */
#include "reports/views/compare/compare.h"

#include <math.h>

enum {
    ITEMS_SHOWN = 20,
    LINES_PER_ITEM = 4
};

const char *verdict_headline(const struct verdict *verdict)
{
    if (verdict->headline)
        return verdict->headline;
    size_t failed = VEC_SUM(size_t, measure, verdict->measures, measure->result == CHECK_FAILED);
    size_t made = VEC_SUM(size_t, measure, verdict->measures, measure->result != CHECK_SKIPPED);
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

const char *verdict_coverage(const struct verdict *verdict)
{
    const double *shares = verdict->compared;
    if (isnan(shares[BEFORE]))
        return NULL;
    if (!shares[BEFORE] && !shares[AFTER])
        return "Compared the counts, and 0% of the time and the work.";
    /* Rounded down, so that 100% is all. */
    return pool_format(
        verdict->pool, "Compared %.0f%% of the baseline's %s and %.0f%% of the current run's.",
        floor(100 * shares[BEFORE] + 0.05), verdict->clock == COST_WORK ? "work" : "time",
        floor(100 * shares[AFTER] + 0.05));
}

text_vec effect_lines(struct pool *pool, const struct change *change, size_t most)
{
    text_vec lines = {0};
    for (int is_total = 1; is_total >= 0; is_total--)
        VEC_EACH (effect, change->effects)
            if (lines.count < most && (effect->scope == OF_TOTAL) == is_total)
                VEC_PUSH(lines, effect->message);
    if (change->effects.count > most)
        VEC_PUSH(lines, pool_format(pool, "and %zu more; --format json has them all",
                                    change->effects.count - most));
    return lines;
}

static const char *value_text(struct pool *pool, const struct measure *measure, double value)
{
    if (isnan(value))
        return measure->result == CHECK_SKIPPED ? "?" : "";
    return cost_text(pool, measure->metric == TIME_METRIC ? COST_TIME : COST_WORK, value);
}

static const char *change_text(struct pool *pool, const struct measure *measure)
{
    double difference = measure->current - measure->baseline;
    if (measure->metric != TIME_METRIC && measure->metric != WORK_METRIC && isnan(measure->limit))
        return isnan(difference) || difference == 0 ? NULL : pool_format(pool, "%+.0f", difference);
    return percent_change(pool, measure->baseline, measure->current);
}

static void print_measures(struct doc *doc, const struct verdict *verdict)
{
    static const enum doc_style styles[] = {STYLE_PLAIN, STYLE_GOOD, STYLE_BAD, STYLE_FAINT,
                                            STYLE_WARNING};
    struct doc_table table = {doc, COLUMNS(CUT_COLUMN("check"), NUMBER_COLUMN("baseline"),
                                           NUMBER_COLUMN("current"), NUMBER_COLUMN("change"),
                                           NUMBER_COLUMN("limit"), TEXT_COLUMN("result"))};
    struct pool *pool = verdict->pool;
    VEC_EACH (measure, verdict->measures) {
        doc_cell_text(&table, measure->label);
        doc_cell_text(&table, value_text(pool, measure, measure->baseline));
        doc_cell_text(&table, value_text(pool, measure, measure->current));
        doc_cell_text(&table, change_text(pool, measure));
        doc_cell_text(&table,
                      isnan(measure->limit) ? NULL : value_text(pool, measure, measure->limit));
        doc_cell(&table, styles[measure->result], "%s", CHECK_RESULT_KEYS[measure->result]);
    }
    doc_print_table(&table);
}

static void print_changes(struct doc *doc, struct pool *pool, const char *title,
                          const change_vec *changes)
{
    size_t shown = doc->is_page ? changes->count : MIN(changes->count, ITEMS_SHOWN);
    if (changes->count)
        doc_heading(doc, "%s", title);
    VEC_EACH_FIRST (change, *changes, shown) {
        doc_item(doc, STYLE_PLAIN, "", change->message, LINES_PER_ITEM);
        doc_detail(doc, STYLE_ACCENT, change->code, 1);
        doc_detail(doc, doc->is_page ? STYLE_REMEDY : STYLE_GOOD, change->remedy, 0);
        if (!doc->is_page && str_of(change->fix).len >= LONG_FIX)
            doc_detail(doc, STYLE_FAINT, "The fix is too long to show here; --format json has it.",
                       0);
        else
            doc_python(doc, change->fix);
        CLEANUP(vec_free)
        text_vec effects = effect_lines(pool, change, doc->is_page ? SIZE_MAX : EFFECTS_SHOWN);
        VEC_EACH (effect, effects)
            doc_detail(doc, STYLE_FAINT, *effect, LINES_PER_ITEM);
    }
    if (changes->count > shown)
        doc_line(doc, STYLE_FAINT, "  and %zu more; --format json has them all",
                 changes->count - shown);
}

void verdict_print(struct doc *doc, const struct verdict *verdict, const struct compared_runs *runs)
{
    DOC_ADD(doc, BLOCK_TITLE,
            PHRASES({verdict_headline(verdict),
                     .style = verdict->regressions.count ? STYLE_BAD : STYLE_GOOD}));
    doc_text(doc, STYLE_PLAIN, verdict_coverage(verdict));
    if (doc->is_page && verdict->measures.count)
        doc_heading(doc, "Checks");
    print_measures(doc, verdict);
    print_changes(doc, verdict->pool, "Regressions", &verdict->regressions);
    print_changes(doc, verdict->pool, "Improvements", &verdict->improvements);
    print_changes(doc, verdict->pool, "Warnings", &verdict->warnings);
    print_changes(doc, verdict->pool, "Notes", &verdict->notes);
    CLEANUP(vec_free) mark_vec marks = {0};
    VEC_EACH (change, verdict->regressions) {
        VEC_PUSH(marks, (struct mark){change->subject, change->phase});
        VEC_EACH (effect, change->effects)
            VEC_PUSH(marks, (struct mark){effect->subject, effect->phase});
    }
    timelines_print(doc, runs, &marks, (const char *const[]){"Baseline", "Current"});
}
