/* The page of one compile. The report's scripts add its findings and what its artifacts hold. */
#include "reports/views/views.h"

#include <math.h>

static void print_title(struct doc *doc, struct pool *pool, const struct run *run,
                        struct compile_ref where)
{
    const struct compile *compile = where.compile, *all = where.process->compiles.items;
    const char *title = !compile->id
                            ? "Outside compiles"
                            : pool_format(pool, "Compile %s%s%s ", compile_title(pool, compile),
                                          compile->function ? " of " : "",
                                          text_or(compile_label(pool, compile), ""));
    DOC_ADD(doc, BLOCK_TITLE, PHRASES({.text = title}, compile_outcome(where)));
    CLEANUP(vec_free) phrase_vec links = {0};
    VEC_PUSH(links, (struct phrase){long_place(pool, compile->file, compile->line),
                                    .style = STYLE_FAINT, .is_code = true});
    if (run->processes.count > 1)
        VEC_PUSH(links, (struct phrase){process_name(run, where.process),
                                        .link = pool_format(pool, "#process=%td",
                                                            where.process - run->processes.items)});
    for (int step = -1; step <= 1 && compile->id; step += 2) {
        size_t other = (size_t)(compile - all + step);
        if (other < where.process->compiles.count)
            VEC_PUSH(links,
                     (struct phrase){pool_format(pool, "%s: %s", step < 0 ? "Previous" : "Next",
                                                 compile_title(pool, &all[other])),
                                     .compile = &all[other]});
    }
    DOC_ADD(doc, BLOCK_LINE, .phrases = links.items, .count = links.count);
}

static void print_figures(struct doc *doc, struct pool *pool, const struct analysis *analysis,
                          struct compile_ref where)
{
    const struct compile *compile = where.compile;
    bool knows_breaks = where.process->knows & KNOWS_BREAKS || compile->breaks.count;
    double share = (double)compile->time / (double)analysis->totals.time;
    struct quantity time = time_text(compile->time), latency;
    phrase_vec figures = {0};
    figure_add(&figures, time.text, "compiling", STYLE_PLAIN);
    figure_add(&figures,
               compile->time >= 0 && isfinite(share) ? pool_format(pool, "%.1f%%", 100 * share)
                                                     : NULL,
               "of the run", STYLE_PLAIN);
    figure_add_count(&figures, pool, compile->attempts, "attempt", STYLE_PLAIN);
    figure_add_count(&figures, pool, knows_breaks ? (int64_t)compile->breaks.count : UNKNOWN,
                     "graph break", STYLE_WARNING);
    if (compile_cache_result(compile))
        figure_add(&figures, compile_cache_result(compile), "cache", STYLE_PLAIN);
    if (compile->overheads.guard_latency != UNKNOWN) {
        latency = nanoseconds_text((double)to_nanos(compile->overheads.guard_latency));
        figure_add(&figures, latency.text, "guards, on each call", STYLE_PLAIN);
    }
    figure_add(&figures, compile->timing ? TIMING_KEYS[compile->timing] : "nothing",
               "times come from", STYLE_PLAIN);
    doc_figures(doc, &figures);
}

/* A heading within the section, which it starts if it is the first. Then code, if there is any. */
static void start_cause(struct doc *doc, bool *is_started, const char *title, const char *subject,
                        const char *code)
{
    if (!*is_started)
        doc_section(doc, "causes", "What happened");
    *is_started = true;
    doc_subheading(doc, "%s%s", title, text_or(subject, ""));
    if (code)
        DOC_ADD(doc, BLOCK_LINE, PHRASES({.text = code, .is_code = true}));
}

static void print_lookups(struct doc *doc, const struct compile *compile)
{
    struct doc_table table = {doc, COLUMNS(TEXT_COLUMN("Cache"), TEXT_COLUMN("Result"),
                                           CODE_COLUMN("Key"), TEXT_COLUMN("Reason"))};
    VEC_EACH (lookup, compile->lookups) {
        doc_cell_text(&table, lookup->cache == CACHE_FX_GRAPH ? "FX graph" : "AOTAutograd");
        doc_cell_text(&table, CACHE_RESULT_KEYS[lookup->result]);
        doc_cell_text(&table, lookup->key);
        doc_cell_text(&table, lookup->reason);
    }
    doc_print_table(&table);
}

static void print_causes(struct doc *doc, struct pool *pool, const struct compile *compile)
{
    const struct compile_failure *failure = &compile->failure;
    bool is_started = false;
    if (failure->type || failure->reason) {
        start_cause(doc, &is_started, "Failed: ", failure->type,
                    long_place(pool, failure->file, failure->line));
        DOC_ADD(doc, BLOCK_LISTING, PHRASES({.text = failure->reason}));
    }
    if (compile->died_in)
        start_cause(doc, &is_started, "The log ends inside", NULL, compile->died_in);
    if (compile->limit)
        start_cause(doc, &is_started, "Hit the limit", NULL, compile->limit);
    if (compile->failed_guards)
        start_cause(doc, &is_started, "Guards that failed, latest compile first", NULL, NULL);
    TEXTS_EACH (guard, compile->failed_guards)
        DOC_ADD(doc, BLOCK_LINE, PHRASES({*guard, .is_code = true}));
    VEC_EACH (found, compile->breaks) {
        start_cause(doc, &is_started, "Graph break: ", text_or(found->reason, "no reason logged"),
                    place_and_code(pool, found->file, found->line, found->code));
        doc_text(doc, STYLE_PLAIN, found->explanation);
        TEXTS_EACH (hint, found->hints)
            doc_text(doc, STYLE_FAINT, *hint);
    }
    VEC_EACH (skip, compile->cudagraph_skips)
        start_cause(doc, &is_started, "CUDA graphs skipped", NULL, skip->reason);
    if (compile->lookups.count)
        start_cause(doc, &is_started, "Cache lookups", NULL, NULL);
    print_lookups(doc, compile);
}

/* Spans that ran on other threads would hide each other, so each takes the first free row. */
static void print_flame_chart(struct doc *doc, const struct compile *compile)
{
    if (!compile->spans.count)
        return;
    struct chart chart = {0};
    struct track *track = VEC_ADD(chart.tracks);
    CLEANUP(vec_free) VEC(micros) busy_until = {0};
    size_t rows[MAX_SPAN_DEPTH + 1] = {0};
    VEC_EACH (span, compile->spans) {
        size_t row = span->depth ? rows[span->depth - 1] + 1 : 0;
        while (row < busy_until.count && busy_until.items[row] > span->start)
            row++;
        while (row >= busy_until.count)
            VEC_PUSH(busy_until, 0);
        busy_until.items[row] = span_end(span);
        rows[span->depth] = row;
        VEC_PUSH(track->bars, (struct bar){to_nanos(span->start), to_nanos(span->duration),
                                           to_nanos(span->self), .row = (int)row,
                                           .colour = STAGE_KEYS[span->stage], .label = span->name,
                                           .note = span->unclosed ? "it never ended" : NULL});
    }
    doc_section(doc, "flame", "Flame chart");
    doc_chart(doc, BLOCK_TIMELINE, &chart);
}

static void print_matmuls(struct doc *doc, const struct compile *compile)
{
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Key"), TEXT_COLUMN("Dtype"),
                                           TEXT_COLUMN("Layout"), CODE_COLUMN("Source"),
                                           NUMBER_COLUMN("Sites"), NUMBER_COLUMN("Estimate"))};
    VEC_EACH (matmul, compile->matmuls) {
        doc_cell_text(&table, matmul->key);
        doc_cell_text(&table, matmul->dtype);
        doc_cell_text(&table, matmul->layout);
        doc_cell_place(&table, matmul->file, matmul->line);
        doc_cell_count(&table, matmul->count);
        doc_cell_nanoseconds(&table, matmul->estimate_ns);
    }
    doc_table_section(&table, "matmuls", "Matmuls");
}

void compile_page_print(struct doc *doc, struct pool *pool, const struct analysis *analysis,
                        struct compile_ref where)
{
    const struct compile *compile = where.compile;
    print_title(doc, pool, analysis->run, where);
    if (compile->id)
        print_figures(doc, pool, analysis, where);
    print_causes(doc, pool, compile);
    print_flame_chart(doc, compile);
    stages_print(doc, "Time by stage", compile->stages, compile->time);
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    VEC_SORT_BY(phases, self, DESCENDING);
    phases_print(doc, &phases, compile->time, SIZE_MAX);
    CLEANUP(vec_free) VEC(struct kernel_time) kernels = {0};
    VEC_APPEND(kernels, compile->kernels);
    VEC_SORT_BY(kernels, time, DESCENDING);
    kernel_times_print(doc, kernels.items, kernels.count);
    print_matmuls(doc, compile);
    if (texts_count(compile->stack))
        doc_section(doc, "stack", "Stack");
    for (size_t i = 0; i < texts_count(compile->stack); i++) {
        bool in_torch = compile->frames.items[i].owner == FRAME_TORCH;
        DOC_ADD(doc, BLOCK_DETAIL,
                PHRASES({compile->stack->items[i], in_torch ? STYLE_FAINT : STYLE_PLAIN,
                         .is_code = true}));
    }
}

void config_print(struct doc *doc, const struct run *run, const struct texts *config)
{
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Name"), CODE_COLUMN("Value"))};
    TEXTS_EACH (setting, config) {
        doc_cell_text(&table, run_setting(run, *setting)->name);
        doc_cell_text(&table, run_setting(run, *setting)->value);
    }
    doc_table_section(&table, "config", "Config of the first compile");
}
