/* The program's steps: their time, the calls in them, and those that compiles stalled. */
#include "reports/views/views.h"

#include <inttypes.h>

static void print_step_time(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    if (totals->steps.median == UNKNOWN)
        return;
    struct pool *pool = analysis->run->pool;
    const char *spread = "";
    if (totals->steps.low != UNKNOWN && totals->steps.high != UNKNOWN)
        spread = pool_format(pool, "; the middle half took %s to %s",
                             step_time_text(totals->steps.low).text,
                             step_time_text(totals->steps.high).text);
    doc_line(
        doc, STYLE_PLAIN, "Step: %s, the median of %s%s", step_time_text(totals->steps.median).text,
        totals->steps.count > 0 ? count_text(pool, (double)totals->steps.count) : "some", spread);
}

/* The first step always compiles. */
static void print_later_stalls(struct doc *doc, const struct analysis *analysis)
{
    struct pool *pool = analysis->run->pool;
    CLEANUP(vec_free) text_vec steps = {0};
    micros time = UNKNOWN;
    VEC_EACH (stall, analysis->stalls) {
        if (stall->step > 1) {
            VEC_PUSH(steps, pool_format(pool, "%" PRId64, stall->step));
            time = add_known(time, stall->time);
        }
    }
    if (steps.count)
        doc_line(doc, STYLE_PLAIN, "After the first step, compiles stalled step%s %s, for %s",
                 plural((int64_t)steps.count), list_text(pool, &steps), time_text(time).text);
}

void steps_print_briefly(struct doc *doc, const struct analysis *analysis)
{
    print_step_time(doc, analysis);
    print_later_stalls(doc, analysis);
}

void calls_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Function"), CODE_COLUMN("Where"),
                                           NUMBER_COLUMN("Calls"), NUMBER_COLUMN("In a step"))};
    size_t count = analysis->calls.count, shown = MIN(count, top);
    VEC_EACH_FIRST (calls, analysis->calls, top) {
        doc_cell_text(&table, calls->function);
        doc_cell_place(&table, calls->file, calls->line);
        doc_cell_count(&table, calls->count);
        doc_cell_known(&table, calls->per_step > 0 ? calls->per_step : UNKNOWN);
    }
    doc_table_section(&table, "calls", "Calls of compiled functions (%zu of %zu)", shown, count);
    if (count && analysis->totals.steps.median == UNKNOWN)
        doc_line(doc, STYLE_FAINT,
                 "The step time is unknown: it takes three steps without a compile.");
}

void stalls_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    struct doc_table table = {
        doc, COLUMNS(NUMBER_COLUMN("Step"), NUMBER_COLUMN("Took"), CODE_COLUMN("Compiles"))};
    CLEANUP(vec_free) stall_vec shown = {0};
    VEC_APPEND(shown, analysis->stalls);
    VEC_SORT_BY(shown, time, DESCENDING);
    shown.count = MIN(shown.count, top);
    VEC_SORT_BY(shown, step, ASCENDING);
    VEC_EACH (stall, shown) {
        CLEANUP(vec_free) text_vec ids = texts_to_vec(stall->compiles);
        doc_cell_count(&table, stall->step);
        doc_cell_time(&table, stall->time);
        doc_cell_text(&table, list_text(analysis->run->pool, &ids));
    }
    doc_table_section(&table, "stalls", "Steps that a compile stalled (%zu of %zu)", shown.count,
                      analysis->stalls.count);
}
