/* The sections of the summary and of the report's first page, in their order. */
#include "reports/views/views.h"

static void print_figures(struct doc *doc, const struct analysis *analysis, phrase_vec *figures)
{
    const struct totals *totals = &analysis->totals;
    struct pool *pool = analysis->run->pool;
    if (totals->compiles != UNKNOWN || totals->failures != UNKNOWN ||
        totals->graph_breaks != UNKNOWN || doc->is_page) {
        figure_add_count(figures, pool, totals->compiles, "compile", STYLE_PLAIN);
        figure_add_count(figures, pool, totals->recompiles, "recompile", STYLE_WARNING);
        figure_add_count(figures, pool, totals->graph_breaks, "graph break", STYLE_WARNING);
        figure_add_count(figures, pool, totals->failures, "failure", STYLE_BAD);
    }
    if (totals->unfinished > 0)
        figure_add(figures, count_text(pool, (double)totals->unfinished), "unfinished", STYLE_BAD);
    if (totals->cache_hits > 0 || totals->cache_misses > 0) {
        figure_add_count(figures, pool, totals->cache_hits, "cache hit", STYLE_PLAIN);
        figure_add_count(figures, pool, totals->cache_misses, "miss", STYLE_PLAIN);
    }
    if (totals->cache_bypasses > 0 && doc->is_page)
        figure_add_count(figures, pool, totals->cache_bypasses, "cache bypass", STYLE_PLAIN);
    doc_figures(doc, figures);
}

static void print_work(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    if (totals->work != UNKNOWN)
        doc_line(doc, STYLE_PLAIN, "Work: %s allocations, and %s in imports",
                 count_text(analysis->run->pool, (double)totals->work),
                 count_text(analysis->run->pool, (double)MAX(totals->import_work, 0)));
}

static void print_notes(struct doc *doc, const struct analysis *analysis)
{
    VEC_EACH (note, analysis->notes)
        doc_text(doc, STYLE_FAINT, *note);
}

static void print_totals(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    const struct run *run = analysis->run;
    CLEANUP(buf_free) struct buf line = {0};
    if (totals->time == UNKNOWN && totals->wait > 0)
        buf_printf(&line, ", but at least %s", time_text(totals->wait).text);
    if (totals->other_time > 0)
        buf_printf(&line, ", and %s outside compiles", time_text(totals->other_time).text);
    if (run->processes.count > 1)
        buf_printf(&line, ", over %zu processes", run->processes.count);
    if (run->processes.count && run->processes.items[0].torch)
        buf_printf(&line, " (PyTorch %s)", run->processes.items[0].torch);
    doc_heading(doc, "Compile time: %s%s", time_text(totals->time).text, buf_text(&line));
    print_figures(doc, analysis, &(phrase_vec){0});
    steps_print_briefly(doc, analysis);
    print_work(doc, analysis);
    print_notes(doc, analysis);
}

/* A page has the times among its figures, where a terminal has them in a heading. */
static void print_tiles(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct quantity time = time_text(analysis->totals.time),
                    other = time_text(analysis->totals.other_time);
    phrase_vec figures = {0};
    figure_add(&figures, time.text,
               run->processes.count > 1
                   ? pool_format(run->pool, "in %zu processes", run->processes.count)
                   : "compiling",
               STYLE_PLAIN);
    if (analysis->totals.other_time > 0)
        figure_add(&figures, other.text, "outside compiles", STYLE_PLAIN);
    print_figures(doc, analysis, &figures);
}

/* A terminal gets the warnings on stderr, as the logs are read. */
static void print_remarks(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    if (analysis->notes.count || run->warnings.count || run->unknown_kinds.count ||
        analysis->totals.work != UNKNOWN || analysis->calls.count)
        doc_section(doc, "remarks", "About these logs");
    VEC_EACH (warning, run->warnings)
        doc_text(doc, STYLE_WARNING, warning->message);
    print_work(doc, analysis);
    steps_print_briefly(doc, analysis);
    print_notes(doc, analysis);
    VEC_EACH (unknown, run->unknown_kinds)
        doc_line(doc, STYLE_FAINT, "Record kind %s is new to this version; the logs have %s.",
                 unknown->kind, count_text(run->pool, (double)unknown->count));
    damage_print(doc, run);
}

static void print_logged_table(struct doc *doc, const struct table *source, size_t top)
{
    size_t width = source->columns->count, shown = MIN(source->rows.count, top);
    CLEANUP(pointer_free) struct doc_column *columns = mem_zeroed(width, sizeof *columns);
    struct doc_table table = {doc, .columns = columns, .column_count = width, .has_filter = true};
    for (size_t i = 0; i < width; i++)
        columns[i] = (struct doc_column)NUMBER_COLUMN(source->columns->items[i], .shrinks = true);
    for (size_t row = 0; row < shown; row++) {
        const struct texts *cells = source->rows.items[row].cells;
        for (size_t i = 0; i < width; i++) {
            const char *cell = i < cells->count ? cells->items[i] : "";
            double number;
            columns[i].numeric &= !*cell || str_to_double(str_of(cell), &number);
            doc_cell_text(&table, cell);
        }
    }
    doc_heading(doc, "Table %s (%zu of %zu rows)", source->name, shown, source->rows.count);
    doc_print_table(&table);
}

static void print_fixes(struct doc *doc, const struct analysis *analysis)
{
    const char *title = "The fixes, to paste before the first compile";
    if (!analysis->fix)
        return;
    DOC_ADD(doc, doc->is_page ? BLOCK_FOLD : BLOCK_SECTION, PHRASES({.text = title}));
    doc_python(doc, analysis->fix);
    DOC_ADD(doc, BLOCK_FOLD_END);
}

/* What the summary and the overview both have, in the same order. A new section goes here. */
static void print_details(struct doc *doc, const struct analysis *analysis, size_t top)
{
    const struct run *run = analysis->run;
    compiles_print(doc, analysis, top);
    calls_print(doc, analysis, top);
    stalls_print(doc, analysis, top);
    phases_print(doc, &analysis->phases, analysis->totals.time, top);
    kernel_times_print(doc, analysis->kernels.items, MIN(analysis->kernels.count, top));
    triton_stages_print(doc, &analysis->triton_stages);
    costs_print(doc, run->pool, &analysis->costs, top);
    ranks_print(doc, run->pool, &analysis->ranks, top);
    runtime_sections_print(doc, analysis, top);
    executors_print(doc, run, top);
    VEC_EACH (table, run->tables)
        print_logged_table(doc, table, top > SIZE_MAX / 2 ? top : 2 * top);
}

void summary_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    headline_print(doc, analysis, DETAILS_SHOWN);
    findings_print(doc, analysis, top);
    print_totals(doc, analysis);
    wait_print(doc, analysis);
    print_details(doc, analysis, top);
    print_fixes(doc, analysis);
    damage_print(doc, analysis->run);
}

void summary_print_brief(struct doc *doc, const struct analysis *analysis)
{
    enum {
        BRIEF_DETAILS = 1,
        BRIEF_FINDINGS = 3
    };
    int64_t problem = analysis->headline.finding;
    headline_print(doc, analysis, BRIEF_DETAILS);
    if (problem != UNKNOWN && analysis->findings.items[problem].fix)
        doc_python(doc, analysis->findings.items[problem].fix);
    findings_print_briefly(doc, analysis, BRIEF_FINDINGS);
    print_totals(doc, analysis);
    damage_print(doc, analysis->run);
}

void overview_print(struct doc *doc, const struct analysis *analysis)
{
    headline_print(doc, analysis, SIZE_MAX);
    export_print(doc, analysis->run);
    if (analysis->totals.compiles || analysis->totals.time > 0)
        print_tiles(doc, analysis);
    findings_print(doc, analysis, SIZE_MAX);
    print_fixes(doc, analysis);
    wait_print(doc, analysis);
    print_remarks(doc, analysis);
    run_timeline_print(doc, analysis);
    vllm_pieces_print(doc, analysis->run);
    print_details(doc, analysis, SIZE_MAX);
    matmul_sections_print(doc, analysis, SIZE_MAX);
}
