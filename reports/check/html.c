/* The verdict as a page without scripts, with a timeline of each side for every function. */
#include "reports/check/verdict.h"
#include "reports/compare/page.h"
#include "reports/render/markup.h"

#include <math.h>

static void put_measures(struct buf *out, const struct verdict *verdict)
{
    bool has_limits = false;
    VEC_EACH (measure, verdict->measures)
        has_limits |= !isnan(measure->limit);
    buf_printf(out,
               "<table><tr><th>Check</th><th>Baseline</th><th>Current</th><th>Change</th>%s"
               "<th>Result</th></tr>\n",
               has_limits ? "<th>Limit</th>" : "");
    VEC_EACH (measure, verdict->measures) {
        struct measure_text text = measure_text(verdict->pool, measure);
        buf_puts(out, "<tr>");
        put_element(out, "td", NULL, measure->label);
        put_element(out, "td", NULL, text.baseline);
        put_element(out, "td", NULL, text.current);
        put_element(out, "td", NULL, text.change);
        if (has_limits)
            put_element(out, "td", NULL, text.limit);
        put_element(out, "td", CHECK_RESULT_KEYS[measure->result],
                    CHECK_RESULT_KEYS[measure->result]);
        buf_puts(out, "</tr>\n");
    }
    buf_puts(out, "</table>\n");
}

static void put_changes(struct buf *out, const char *title, const change_vec *changes)
{
    if (!changes->count)
        return;
    buf_printf(out, "<h2>%s</h2><ul>\n", title);
    VEC_EACH (change, *changes) {
        buf_puts(out, "<li>");
        markup_escape(out, str_of(change->message));
        if (change->code)
            put_element(out, "code", NULL, change->code);
        if (change->remedy)
            put_element(out, "p", "remedy", change->remedy);
        VEC_EACH (effect, change->effects)
            put_element(out, "p", "faint", effect->message);
        buf_puts(out, "</li>\n");
    }
    buf_puts(out, "</ul>\n");
}

static mark_vec marks_of(const struct verdict *verdict)
{
    mark_vec marks = {0};
    VEC_EACH (change, verdict->regressions) {
        VEC_PUSH(marks, (struct mark){change->subject, change->phase});
        VEC_EACH (effect, change->effects)
            VEC_PUSH(marks, (struct mark){effect->subject, effect->phase});
    }
    return marks;
}

void verdict_write_html(struct buf *out, const struct verdict *verdict,
                        const struct compared_runs *runs)
{
    compare_page_start(out, "check");
    put_element(out, "h1", verdict->regressions.count ? "failed" : "better",
                verdict_headline(verdict));
    if (verdict_coverage(verdict))
        put_element(out, "p", NULL, verdict_coverage(verdict));
    put_measures(out, verdict);
    put_changes(out, "Regressions", &verdict->regressions);
    put_changes(out, "Improvements", &verdict->improvements);
    put_changes(out, "Warnings", &verdict->warnings);
    put_changes(out, "Notes", &verdict->notes);
    if (!runs)
        return;
    mark_vec marks = marks_of(verdict);
    put_timelines(out, runs, marks, (const char *const[]){"Baseline", "Current"});
    VEC_FREE(marks);
}
