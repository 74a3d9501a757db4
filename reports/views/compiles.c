/* All of a run's compiles, as a table and as a timeline. */
#include "reports/views/views.h"

#include <inttypes.h>

enum {
    TIMELINE_BARS = 40000, /* in the whole run, about */
    BARS_PER_COMPILE = 300,
};

const char *process_name(const struct run *run, const struct process *process)
{
    if (process->rank != UNKNOWN)
        return pool_format(run->pool, "rank %" PRId64, process->rank);
    if (process->benchmark)
        return process->benchmark;
    return process->pid != UNKNOWN
               ? pool_format(run->pool, "pid %" PRId64, process->pid)
               : pool_format(run->pool, "process %td", process - run->processes.items + 1);
}

const char *compile_title(struct pool *pool, const struct compile *compile)
{
    return compile->id && compile->epoch > 0
               ? pool_format(pool, "%s (epoch %" PRId64 ")", compile->id, compile->epoch)
               : text_or(compile->id, "outside compiles");
}

struct phrase compile_outcome(struct compile_ref where)
{
    if (where.compile->status != COMPILE_OK && where.compile->id)
        return (struct phrase){COMPILE_STATUS_KEYS[where.compile->status], .style = STYLE_BAD};
    if (compile_is_recompile(where.compile))
        return (struct phrase){"recompile", .style = STYLE_WARNING};
    bool is_known = where.compile->id && where.process->knows & KNOWS_FAILURES;
    return (struct phrase){is_known ? "ok" : NULL, .style = STYLE_GOOD};
}

static void add_compile(struct doc_table *table, const struct analysis *analysis,
                        struct compile_ref where)
{
    const struct run *run = analysis->run;
    const struct compile *compile = where.compile;
    bool has_rank = where.process->rank != UNKNOWN, is_page = table->doc->is_page;
    bool knows_breaks =
        (compile->id && where.process->knows & KNOWS_BREAKS) || compile->breaks.count;
    doc_cell_known(table, where.process->rank);
    doc_cell_text(table,
                  !has_rank && run->processes.count > 1 ? process_name(run, where.process) : NULL);
    doc_cell_text(table, is_page ? compile_title(run->pool, compile) : compile->id)->compile =
        compile;
    doc_cell_text(table, text_or(compile_label(run->pool, compile), compile->id ? "?" : NULL));
    doc_cell_place(table, compile->file, compile->line);
    doc_cell_known(table, knows_breaks ? (int64_t)compile->breaks.count : UNKNOWN);
    compile->id ? doc_cell_time(table, compile->start) : doc_cell_text(table, NULL);
    bool has_time = compile->id || compile->time > 0;
    has_time ? doc_cell_time(table, compile->time) : doc_cell_text(table, NULL);
    doc_cells_share(table, has_time ? (double)compile->time : UNKNOWN,
                    (double)analysis->totals.time);
    /* A terminal has no column for the cache, and shows its result in place of "ok". */
    struct phrase outcome = compile_outcome(where);
    const char *cache = compile_cache_result(compile);
    if (outcome.style == STYLE_GOOD && !is_page)
        doc_cell(table, STYLE_FAINT, "%s%s", cache ? "cache " : "", text_or(cache, ""));
    else
        doc_cell_text(table, outcome.text)->style = outcome.style;
    doc_cell_text(table, cache);
}

void compiles_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    size_t count = analysis->slowest.count;
    struct doc_table table = {
        doc, .page_rows = 25, .has_filter = true,
        COLUMNS(NUMBER_COLUMN("Rank"), TEXT_COLUMN("Process", .page_only = true),
                TEXT_COLUMN("Id", .is_code = true), CODE_COLUMN("Function"), CODE_COLUMN("Place"),
                NUMBER_COLUMN("Breaks", .page_only = true),
                NUMBER_COLUMN("Start", .page_only = true), NUMBER_COLUMN("Time"), SHARE_COLUMNS(),
                TEXT_COLUMN(NULL, .page_title = "Outcome", .is_badge = true),
                TEXT_COLUMN("Cache", .page_only = true))};
    VEC_EACH_FIRST (where, analysis->slowest, top)
        add_compile(&table, analysis, *where);
    VEC_EACH (process, analysis->run->processes) {
        const struct compile *outside = &process->outside_compiles;
        if (doc->is_page && (outside->artifacts.count || outside->spans.count))
            add_compile(&table, analysis, (struct compile_ref){process, outside});
    }
    if (count > top)
        doc_table_section(&table, NULL, "Slowest compiles (%zu of %zu)", top, count);
    else
        doc_table_section(&table, "compiles", "Slowest compiles");
}

/* Draws each root span, and below it the longer spans at which the stage changes. */
static void add_bars(struct track *track, struct pool *pool, struct compile_ref where, int64_t most)
{
    const struct compile *compile = where.compile;
    struct phrase outcome = compile_outcome(where);
    enum stage drawn[MAX_SPAN_DEPTH + 1] = {STAGE_NONE};
    VEC_EACH (span, compile->spans) {
        enum stage above = span->depth ? drawn[span->depth - 1] : STAGE_NONE;
        bool is_drawn =
            !span->depth || (span->stage != above &&
                             (above == STAGE_NONE || span->duration > compile->time / most));
        drawn[span->depth] = is_drawn ? span->stage : above;
        struct bar bar = {to_nanos(span->start), to_nanos(span->duration), .row = 1,
                          .colour = STAGE_KEYS[span->stage], .compile = compile};
        if (is_drawn)
            VEC_PUSH(track->bars, bar);
        if (span->depth)
            continue;
        bar.row = 0;
        bar.colour = outcome.style == STYLE_BAD       ? "failed"
                     : outcome.style == STYLE_WARNING ? "recompile"
                                                      : "compile";
        bar.label = text_or(compile_label(pool, compile), "");
        bar.note = outcome.text;
        VEC_PUSH(track->bars, bar);
    }
}

void run_timeline_print(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct process *earliest = run_earliest(run);
    int64_t most = TIMELINE_BARS / (int64_t)(analysis->slowest.count + 1);
    struct chart chart = {0};
    VEC_EACH (process, run->processes) {
        struct track track = {.name = run->processes.count > 1 ? process_name(run, process) : NULL,
                              .origin = to_nanos(clock_distance(earliest, process))};
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            add_bars(&track, run->pool, (struct compile_ref){process, compile},
                     MAX(MIN(most, BARS_PER_COMPILE), 1));
        if (track.bars.count)
            VEC_PUSH(chart.tracks, track);
    }
    if (!chart.tracks.count)
        return;
    legend_add_stages(&chart.legend, analysis->totals.stages);
    doc_section(doc, "timeline", "Timeline");
    doc_chart(doc, BLOCK_TIMELINE, &chart);
}
