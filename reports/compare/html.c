#include "reports/compare/diff.h"
#include "reports/compare/page.h"
#include "reports/compare/sheets.h"
#include "reports/render/markup.h"

#include <math.h>

enum {
    GRID_LINES = 4,
    MOST_RUN_LABELS = 25
};

static void put_sheet(struct buf *out, const struct sheet *sheet, const char *heading)
{
    size_t rows = sheet->cells.count / sheet->width;
    bool *is_used = mem_zeroed(sheet->width, sizeof *is_used), has_titles = false;
    for (size_t i = 0; i < sheet->cells.count; i++) {
        is_used[i % sheet->width] |= sheet->cells.items[i] != NULL;
        has_titles |= sheet->columns[i % sheet->width].title != NULL;
    }
    double longest = sheet_longest_bar(sheet);
    if (sheet->title)
        put_element(out, heading, NULL, sheet->title);
    buf_puts(out, "<div class=\"sheet\"><table><tr>");
    for (size_t i = 0; i < sheet->width && has_titles; i++)
        if (is_used[i])
            put_element(out, "th", sheet->columns[i].numeric ? "number" : "text",
                        sheet->columns[i].title);
    for (size_t row = 0; row < rows; row++) {
        buf_puts(out, "</tr>\n<tr>");
        for (size_t i = 0; i < sheet->width; i++)
            if (is_used[i])
                put_element(out, "td", sheet->columns[i].numeric ? "number" : "text",
                            sheet->cells.items[row * sheet->width + i]);
        if (longest > 0)
            buf_printf(out, "<td class=\"bar\"><i class=\"%s\" style=\"width:%.1f%%\"></i></td>",
                       !sheet->title                ? "level"
                       : sheet->bars.items[row] > 0 ? "up"
                                                    : "down",
                       100 * fabs(sheet->bars.items[row]) / longest);
    }
    buf_puts(out, "</tr></table></div>\n");
    free(is_used);
}

static void put_sheets(struct buf *out, sheet_vec sheets, const char *heading)
{
    VEC_EACH (sheet, sheets)
        put_sheet(out, sheet, heading);
    sheets_free(&sheets);
}

static void put_causes(struct buf *out, const struct difference *difference)
{
    buf_puts(out, "<p class=\"faint\">From ");
    put_element(out, "b", NULL, run_name(&difference->comparison.runs.all.items[BEFORE]));
    buf_puts(out, " to ");
    put_element(out, "b", NULL, run_name(&difference->comparison.runs.all.items[AFTER]));
    buf_puts(out, "</p><ul class=\"causes\">\n");
    VEC_EACH (cause, difference->causes) {
        buf_puts(out, "<li>");
        put_element(out, "b", NULL, cause->kind);
        put_element(out, "span", NULL, cause->message);
        buf_puts(out, "</li>\n");
    }
    if (!difference->causes.count)
        put_element(out, "li", NULL, NO_CAUSE);
    buf_puts(out, "</ul>\n");
}

void difference_write_html(struct buf *out, const struct difference *difference, size_t top)
{
    compare_page_start(out, "diff");
    put_element(out, "h1", NULL, difference_headline(difference));
    put_causes(out, difference);
    put_sheets(out, difference_sheets(difference, top), "h2");
    mark_vec marks = {0};
    VEC_EACH (cause, difference->causes)
        VEC_PUSH(marks, (struct mark){cause->function, cause->phase});
    put_timelines(out, &difference->comparison.runs, marks,
                  (const char *const[]){"Before", "After"});
    VEC_FREE(marks);
}

static double height_of(const struct compared_run *run, enum cost_kind kind)
{
    return MAX(kind == COST_WORK ? (double)run->digest.totals.work : run->digest.seconds, 0);
}

/* The least of 1, 2 and 5 times a power of ten that is not below `least`. */
static double round_up(double least)
{
    double unit = pow(10, floor(log10(least)));
    return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

static void put_piece(struct buf *out, const char *class_name, const char *name, double share,
                      const char *amount)
{
    if (share <= 0)
        return;
    buf_printf(out, "<i class=\"%s\" style=\"height:%.2f%%\" title=\"", class_name, 100 * share);
    markup_escape(out, str_of(name));
    buf_printf(out, ": %s\"></i>", amount);
}

/* A column for each run: its time stacked by stage, or its work. */
static void put_plot(struct buf *out, const struct trend *trend, enum cost_kind kind)
{
    struct pool *pool = trend->comparison.runs.all.items[0].run.pool;
    double most = 0;
    VEC_EACH (run, trend->comparison.runs.all)
        most = MAX(most, height_of(run, kind));
    if (most <= 0)
        return;
    double gap = round_up(most / GRID_LINES), top = gap * ceil(most / gap);
    put_element(out, "h2", NULL, kind == COST_WORK ? "Work" : "Compile time");
    if (kind == COST_TIME)
        put_stage_legend(out, trend->comparison.runs.all);
    buf_puts(out, "<div class=\"plot\">\n");
    for (int line = 0; line * gap < top + gap / 2; line++)
        buf_printf(out, "<p style=\"bottom:%.2f%%\"><span>%s</span></p>\n", 100 * line * gap / top,
                   line ? cost_text(pool, kind, line * gap) : "0");
    size_t steps = 0,
           every = (trend->comparison.runs.all.count + MOST_RUN_LABELS - 1) / MOST_RUN_LABELS;
    for (size_t i = 0; i < trend->comparison.runs.all.count; i++) {
        const struct compared_run *run = &trend->comparison.runs.all.items[i];
        bool is_step = steps < trend->steps.count && trend->steps.items[steps].run == i;
        steps += is_step;
        buf_printf(out, "<div%s>", is_step ? " class=\"step\"" : "");
        double rest = height_of(run, kind);
        for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT && kind == COST_TIME; stage++) {
            double seconds = to_seconds(run->digest.totals.stages[stage]);
            put_piece(out, pool_format(pool, "stage-%s", STAGE_KEYS[stage]),
                      pool_format(pool, "%s, %s", run_name(run), stage_label(stage)), seconds / top,
                      cost_text(pool, kind, seconds));
            rest -= seconds;
        }
        put_piece(out, kind == COST_WORK ? "level" : "stage-other", run_name(run), rest / top,
                  cost_text(pool, kind, rest));
        if (is_step)
            buf_printf(out, "<a href=\"#step-%zu\">step</a>", i + 1);
        if (i % every == 0)
            buf_printf(out, "<small>%zu</small>", i + 1);
        buf_puts(out, "</div>\n");
    }
    buf_puts(out, "</div>\n");
}

void trend_write_html(struct buf *out, const struct trend *trend, size_t top)
{
    compare_page_start(out, "trend");
    put_element(out, "h1", NULL, trend_headline(trend));
    put_plot(out, trend, COST_TIME);
    put_plot(out, trend, COST_WORK);
    VEC_EACH (step, trend->steps) {
        buf_printf(out, "<section id=\"step-%zu\">", step->run + 1);
        put_element(out, "h2", NULL, step_headline(trend, step));
        put_element(out, "p", NULL, difference_headline(&step->difference));
        put_causes(out, &step->difference);
        buf_puts(out, "<details><summary>All differences</summary>");
        put_sheets(out, difference_sheets(&step->difference, top), "h3");
        buf_puts(out, "</details></section>\n");
    }
    put_element(out, "h2", NULL, "Runs");
    put_sheets(out, trend_sheets(trend), "h3");
}
