/* Each function's timeline before, above its timeline after. */
#include "reports/views/compare/compare.h"

enum {
    FUNCTIONS_SHOWN = 50,
    COMPILES_SHOWN = 64 /* of one function on one side */
};

/* One function on both sides. */
struct row {
    const struct function *function;
    VEC(const struct unit *) units[SIDES];
    micros time[SIDES];
    bool is_marked;
};

/* Spans are drawn only if both sides have them, so that both are drawn alike. */
static bool has_spans(const struct row *row)
{
    for (size_t side = 0; side < SIDES; side++)
        VEC_EACH (unit, row->units[side])
            if (!(*unit)->sources.count ||
                VEC_ANY(compile, (*unit)->sources, !(*compile)->spans.count))
                return false;
    return true;
}

static void add_bar(struct track *track, const char *name, enum stage stage, micros start,
                    micros length, int row)
{
    VEC_PUSH(track->bars, (struct bar){to_nanos(start), to_nanos(length), .row = row,
                                       .colour = STAGE_KEYS[stage], .label = name});
}

/* Draws from `*at` on, and moves that to the end. Roots close up, as a backward comes later. */
static void add_spans(struct track *track, const struct compile *compile, micros *at)
{
    micros offset = 0;
    VEC_EACH (span, compile->spans) {
        if (span->depth == 0) {
            offset = MIN(*at, MAX_DURATION) - span->start;
            *at = add_known(*at, span->duration);
        }
        add_bar(track, span->name, span->stage, span->start + offset, span->duration, span->depth);
    }
}

static struct track side_track(struct pool *pool, const struct row *row, size_t side,
                               const char *side_name)
{
    struct track track = {0};
    bool draws_spans = has_spans(row);
    size_t count = 0, drawn = 0;
    micros at = 0;
    VEC_EACH (unit, row->units[side]) {
        count += (size_t)MAX(add_known((*unit)->compiles, (*unit)->resumes), 1);
        VEC_EACH (compile, (*unit)->sources)
            if (draws_spans && drawn++ < COMPILES_SHOWN)
                add_spans(&track, *compile, &at);
        if (draws_spans || drawn++ >= COMPILES_SHOWN)
            continue;
        VEC_EACH (phase, (*unit)->phases) {
            add_bar(&track, phase->name, phase->stage, at, phase->self, 0);
            at = add_known(at, phase->self);
        }
    }
    track.name = count ? pool_format(pool, "%s: %s in %zu compile%s%s", side_name,
                                     time_text(row->time[side]).text, count, plural((int64_t)count),
                                     count > COMPILES_SHOWN ? ", not all drawn" : "")
                       : pool_format(pool, "%s: not in this run", side_name);
    return track;
}

static void print_row(struct doc *doc, struct pool *pool, const struct row *row,
                      const mark_vec *marks, const char *const side_names[SIDES])
{
    const struct function *function = row->function;
    struct chart chart = {0};
    for (size_t side = 0; side < SIDES; side++) {
        VEC_PUSH(chart.tracks, side_track(pool, row, side, side_names[side]));
        VEC_EACH (mark, *marks)
            if (mark->function == function)
                VEC_EACH (bar, VEC_LAST(chart.tracks)->bars)
                    bar->is_marked |= text_equal(mark->phase, bar->label);
    }
    const char *name = function->is_outside_compiles ? "Outside compiles" : "Unnamed";
    DOC_ADD(
        doc, BLOCK_SECTION,
        PHRASES({text_or(function->name, name), .style = row->is_marked ? STYLE_BAD : STYLE_PLAIN},
                {short_place(pool, function->file, function->line), STYLE_FAINT, .is_code = true}));
    doc_chart(doc, BLOCK_TIMELINE, &chart);
}

static void print_legend(struct doc *doc, const struct compared_runs *runs)
{
    const struct compared_run *before = runs->typical[BEFORE];
    doc_heading(doc, "Timelines");
    doc_line(
        doc, STYLE_FAINT,
        "%s%s%s%s. Each pair shares a scale, and an outline marks a phase named above. Where a "
        "side has no spans, self times are laid end to end.",
        before ? before->path : "", before ? " above " : "", runs->typical[AFTER]->path,
        runs->all.count > SIDES ? ", the median runs" : "");
    micros stages[STAGE_COUNT] = {0};
    VEC_EACH (run, runs->all)
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            stages[stage] = add_known(stages[stage], run->digest.totals.stages[stage]);
    struct chart legend = {0};
    legend_add_stages(&legend.legend, stages);
    doc_chart(doc, BLOCK_TIMELINE, &legend);
}

void timelines_print(struct doc *doc, const struct compared_runs *runs, const mark_vec *marks,
                     const char *const side_names[SIDES])
{
    if (!doc->is_page || !runs)
        return;
    CLEANUP(vec_free) VEC(struct row) rows = {0};
    VEC_EACH (function, runs->functions.list)
        VEC_PUSH(rows, (struct row){function, .time = {UNKNOWN, UNKNOWN}});
    VEC_EACH (mark, *marks)
        if (mark->function && rows.items)
            rows.items[mark->function - runs->functions.list.items].is_marked = true;
    for (size_t side = !runs->typical[BEFORE]; side < SIDES; side++) {
        VEC_EACH (unit, runs->typical[side]->digest.units) {
            struct row *row =
                &rows.items[function_of(&runs->functions, unit) - runs->functions.list.items];
            if (unit->time <= 0 && unit->outside_compiles)
                continue;
            row->time[side] = add_known(row->time[side], unit->time);
            VEC_PUSH(row->units[side], unit);
        }
    }
    VEC_SORT_BY_KEY(row, rows, MAX(row->time[BEFORE], row->time[AFTER]), DESCENDING);
    VEC_SORT_BY(rows, is_marked, DESCENDING);
    print_legend(doc, runs);
    size_t drawn = 0;
    VEC_EACH (row, rows) {
        bool has_compiles = row->units[BEFORE].count || row->units[AFTER].count;
        if (has_compiles && drawn++ < FUNCTIONS_SHOWN)
            print_row(doc, runs->pool, row, marks, side_names);
        VEC_FREE(row->units[BEFORE]);
        VEC_FREE(row->units[AFTER]);
    }
    if (drawn > FUNCTIONS_SHOWN)
        doc_line(doc, STYLE_FAINT, "%zu more functions are not drawn.", drawn - FUNCTIONS_SHOWN);
}
