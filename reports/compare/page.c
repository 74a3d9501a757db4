#include "reports/compare/page.h"

#include "base/data/embedded.h"
#include "base/data/quantity.h"
#include "base/data/wording.h"
#include "reports/render/markup.h"

enum {
    FUNCTIONS_SHOWN = 50,
    COMPILES_SHOWN = 64 /* of one function on one side */
};

static const double NARROWEST_PERCENT = 0.25;

void compare_page_start(struct buf *out, const char *command)
{
    buf_add(out, embedded_file("reports/assets/compare.html"));
    buf_printf(out, "<title>pt2scope %s</title>\n<style>\n", command);
    buf_add(out, embedded_file("reports/assets/compare.css"));
    buf_puts(out, "</style>\n");
}

void put_element(struct buf *out, const char *tag, const char *class_name, const char *text)
{
    if (class_name)
        buf_printf(out, "<%s class=\"%s\">", tag, class_name);
    else
        buf_printf(out, "<%s>", tag);
    markup_escape(out, str_of(text));
    buf_printf(out, "</%s>", tag);
}

void put_stage_legend(struct buf *out, run_vec runs)
{
    buf_puts(out, "<p class=\"legend\">");
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++) {
        bool is_used = false;
        VEC_EACH (run, runs)
            is_used |= run->digest.totals.stages[stage] > 0;
        if (is_used)
            put_element(out, "span",
                        pool_format(runs.items[0].run.pool, "stage-%s", STAGE_KEYS[stage]),
                        stage_label(stage));
    }
    buf_puts(out, "</p>\n");
}

/* One function on both sides. */
struct row {
    const struct function *function;
    VEC(const struct unit *) units[SIDES];
    micros time[SIDES];
    bool is_marked;
};

struct chart {
    struct buf *out;
    struct pool *pool;
    mark_vec marks;
    const char *const *side_names;
    const struct row *row;
    double scale;   /* microseconds in the full width */
    bool has_spans; /* on both sides, so that both are drawn alike */
    int depth;      /* rows of bars drawn so far */
};

static void put_bar(struct chart *chart, const char *name, enum stage stage, micros start,
                    micros length, int depth)
{
    double width = 100 * (double)length / chart->scale;
    if (width < NARROWEST_PERCENT)
        return;
    bool grew = false;
    VEC_EACH (mark, chart->marks)
        grew |= mark->function == chart->row->function && text_equal(mark->phase, name);
    chart->depth = MAX(chart->depth, depth + 1);
    buf_printf(chart->out,
               "<span class=\"stage-%s%s\" style=\"left:%.2f%%;width:%.2f%%;--row:%d\" title=\"",
               stage == STAGE_NONE ? "other" : STAGE_KEYS[stage], grew ? " grew" : "",
               100 * (double)start / chart->scale, width, depth);
    markup_escape(chart->out, str_of(name));
    buf_printf(chart->out, ": %s\">", time_text(length).text);
    markup_escape(chart->out, str_of(name));
    buf_puts(chart->out, "</span>");
}

/* Each draws from `at` on, and returns where it ended. Roots close up, as backward comes later. */
static micros put_spans(struct chart *chart, const struct compile *compile, micros at)
{
    micros offset = 0;
    VEC_EACH (span, compile->spans) {
        if (span->depth == 0) {
            offset = at - span->start;
            at += span->duration;
        }
        put_bar(chart, span->name, span->stage, span->start + offset, span->duration, span->depth);
    }
    return at;
}

static micros put_phases(struct chart *chart, const struct unit *unit, micros at)
{
    VEC_EACH (phase, unit->phases) {
        put_bar(chart, phase->name, phase->stage, at, phase->self, 0);
        at += phase->self;
    }
    return at;
}

static void put_side(struct chart *chart, size_t side)
{
    const struct row *row = chart->row;
    size_t count = 0, drawn = 0;
    VEC_EACH (unit, row->units[side])
        count += (size_t)MAX(add_known((*unit)->compiles, (*unit)->resumes), 1);
    buf_printf(chart->out, "<div><p>%s: ", chart->side_names[side]);
    if (count)
        buf_printf(chart->out, "%s in %zu compile%s%s", time_text(row->time[side]).text, count,
                   plural((int64_t)count), count > COMPILES_SHOWN ? ", not all drawn" : "");
    else
        buf_puts(chart->out, "not in this run");
    buf_printf(chart->out, "</p><div class=\"chart%s\">", chart->has_spans ? "" : " flat");
    chart->depth = 1;
    micros at = 0;
    VEC_EACH (unit, row->units[side]) {
        if (!chart->has_spans && drawn++ < COMPILES_SHOWN)
            at = put_phases(chart, *unit, at);
        VEC_EACH (compile, (*unit)->sources)
            if (chart->has_spans && drawn++ < COMPILES_SHOWN)
                at = put_spans(chart, *compile, at);
    }
    buf_printf(chart->out, "<i style=\"--row:%d\"></i></div></div>\n", chart->depth);
}

static void put_row(struct chart chart, const struct row *row)
{
    struct buf *out = chart.out;
    chart.row = row;
    double lengths[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++) {
        VEC_EACH (unit, row->units[side]) {
            chart.has_spans &= (*unit)->sources.count > 0;
            VEC_EACH (compile, (*unit)->sources) {
                chart.has_spans &= (*compile)->spans.count > 0;
                VEC_EACH (span, (*compile)->spans)
                    lengths[side] += span->depth == 0 ? (double)span->duration : 0;
            }
        }
    }
    for (size_t side = 0; side < SIDES; side++)
        chart.scale = MAX(chart.scale, chart.has_spans ? lengths[side] : (double)row->time[side]);
    const struct function *function = row->function;
    buf_puts(out, "<section><h3>");
    put_element(
        out, "span", row->is_marked ? "marked" : NULL,
        text_or(function->name, function->is_outside_compiles ? "Outside compiles" : "Unnamed"));
    put_element(out, "small", NULL, short_place(chart.pool, function->file, function->line));
    buf_puts(out, "</h3>\n");
    put_side(&chart, BEFORE);
    put_side(&chart, AFTER);
    buf_puts(out, "</section>\n");
}

static int worst_first(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    if (left->is_marked != right->is_marked)
        return COMPARE(right->is_marked, left->is_marked);
    return COMPARE(MAX(right->time[BEFORE], right->time[AFTER]),
                   MAX(left->time[BEFORE], left->time[AFTER]));
}

static void put_legend(struct buf *out, const struct compared_runs *runs)
{
    buf_puts(out, "<h2>Timelines</h2><p class=\"faint\">");
    for (size_t side = !runs->typical[BEFORE]; side < SIDES; side++) {
        buf_puts(out, side == AFTER && runs->typical[BEFORE] ? " above " : "");
        put_element(out, "b", NULL, runs->typical[side]->path);
    }
    buf_printf(out,
               "%s. Each pair shares a scale, and an outline marks a phase named above. Where a "
               "side has no spans, self times are laid end to end.</p>\n",
               runs->all.count > SIDES ? ", the median runs" : "");
    put_stage_legend(out, runs->all);
}

void put_timelines(struct buf *out, const struct compared_runs *runs, mark_vec marks,
                   const char *const side_names[SIDES])
{
    size_t count = runs->functions.list.count, drawn = 0;
    struct row *rows = mem_zeroed(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct row){&runs->functions.list.items[i], .time = {UNKNOWN, UNKNOWN}};
    VEC_EACH (mark, marks)
        if (mark->function)
            rows[mark->function - runs->functions.list.items].is_marked = true;
    for (size_t side = !runs->typical[BEFORE]; side < SIDES; side++) {
        VEC_EACH (unit, runs->typical[side]->digest.units) {
            struct row *row =
                &rows[function_of(&runs->functions, unit) - runs->functions.list.items];
            if (unit->time <= 0 && unit->outside_compiles)
                continue;
            row->time[side] = add_known(row->time[side], unit->time);
            VEC_PUSH(row->units[side], unit);
        }
    }
    sort_stable(rows, count, sizeof *rows, worst_first);
    put_legend(out, runs);
    for (struct row *row = rows; row < rows + count; row++) {
        bool has_compiles = row->units[BEFORE].count || row->units[AFTER].count;
        if (has_compiles && drawn++ < FUNCTIONS_SHOWN)
            put_row(
                (struct chart){out, runs->pool, marks, side_names, .scale = 1, .has_spans = true},
                row);
        VEC_FREE(row->units[BEFORE]);
        VEC_FREE(row->units[AFTER]);
    }
    if (drawn > FUNCTIONS_SHOWN)
        buf_printf(out, "<p>%zu more are not drawn.</p>\n", drawn - FUNCTIONS_SHOWN);
    free(rows);
}
