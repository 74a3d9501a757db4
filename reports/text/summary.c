#include "reports/text/summary.h"
#include "base/data/wording.h"
#include "reports/text/costs.h"
#include "reports/text/findings.h"
#include "reports/text/ranks.h"

#include <inttypes.h>

static void add_count(struct buf *line, int64_t count, const char *singular, const char *many)
{
    buf_puts(line, line->len ? ", " : "");
    if (count == UNKNOWN)
        buf_printf(line, "%s unknown", many);
    else
        buf_printf(line, "%" PRId64 " %s", count, count == 1 ? singular : many);
}

static void print_totals(struct doc *doc, const struct analysis *analysis)
{
    const struct totals *totals = &analysis->totals;
    const struct run *run = analysis->run;
    struct buf line = {0};
    if (totals->other_time > 0)
        buf_printf(&line, ", and %s outside compiles", time_text(totals->other_time).text);
    if (run->processes.count > 1)
        buf_printf(&line, ", over %zu processes", run->processes.count);
    if (run->processes.count && run->processes.items[0].torch)
        buf_printf(&line, " (PyTorch %s)", run->processes.items[0].torch);
    doc_heading(doc, "Compile time: %s%s", time_text(totals->time).text, buf_text(&line));
    line.len = 0;
    if (totals->compiles != UNKNOWN || totals->failures != UNKNOWN ||
        totals->graph_breaks != UNKNOWN) {
        add_count(&line, totals->compiles, "compile", "compiles");
        add_count(&line, totals->recompiles, "recompile", "recompiles");
        add_count(&line, totals->graph_breaks, "graph break", "graph breaks");
        add_count(&line, totals->failures, "failure", "failures");
    }
    if (totals->unfinished > 0)
        add_count(&line, totals->unfinished, "unfinished", "unfinished");
    if (totals->cache_hits > 0 || totals->cache_misses > 0) {
        add_count(&line, totals->cache_hits, "cache hit", "cache hits");
        add_count(&line, totals->cache_misses, "miss", "misses");
    }
    if (line.len)
        doc_line(doc, STYLE_PLAIN, "%s", buf_text(&line));
    buf_free(&line);
    if (totals->work != UNKNOWN)
        doc_line(doc, STYLE_PLAIN, "Work: %s allocations, and %s in imports",
                 count_text(run->pool, (double)totals->work),
                 count_text(run->pool, (double)MAX(totals->import_work, 0)));
    VEC_EACH (note, analysis->notes)
        doc_line(doc, STYLE_FAINT, "%s", *note);
}

/* A main problem's remedy is left to the list of findings. */
static void print_headline(struct doc *doc, const struct headline *headline)
{
    doc_heading(doc, "%s", headline->label);
    doc_line(doc, STYLE_PLAIN, "%s", headline->title);
    if (headline->finding == UNKNOWN && headline->remedy)
        doc_line(doc, STYLE_FAINT, "%s", headline->remedy);
}

static void print_stages(struct doc *doc, const struct totals *totals)
{
    static const struct doc_column columns[] = {{.title = "Stage"},
                                                {.title = "Time", .numeric = true},
                                                {.title = "Share", .numeric = true},
                                                {0}};
    if (totals->time <= 0)
        return;
    struct doc_table table = DOC_TABLE(columns);
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++) {
        if (!totals->stages[stage])
            continue;
        doc_cell_text(&table, stage_label(stage));
        doc_cell_time(&table, totals->stages[stage]);
        doc_cells_share(&table, doc, (double)totals->stages[stage], (double)totals->time);
    }
    doc_heading(doc, "Time by stage");
    doc_print_table(doc, &table);
}

static void add_remarks(struct doc_table *table, const struct compile *compile)
{
    const char *cache = compile_cache_result(compile);
    if (compile->status != COMPILE_OK)
        doc_cell(table, STYLE_BAD, "%s", COMPILE_STATUS_KEYS[compile->status]);
    else if (compile_is_recompile(compile))
        doc_cell(table, STYLE_WARNING, "recompile");
    else
        doc_cell(table, STYLE_FAINT, "%s%s", cache ? "cache " : "", text_or(cache, ""));
}

static void print_compiles(struct doc *doc, const struct analysis *analysis, size_t top)
{
    static const struct doc_column columns[] = {{.title = "Rank", .numeric = true},
                                                {.title = "Id"},
                                                {.title = "Function", .shrinks = true},
                                                {.title = "Place", .shrinks = true},
                                                {.title = "Time", .numeric = true},
                                                {.title = "Share", .numeric = true},
                                                {0},
                                                {0}};
    size_t count = analysis->slowest.count;
    if (!count)
        return;
    struct pool *pool = analysis->run->pool;
    struct doc_table table = DOC_TABLE(columns);
    for (size_t i = 0; i < MIN(count, top); i++) {
        const struct compile *compile = analysis->slowest.items[i].compile;
        int64_t rank = analysis->slowest.items[i].process->rank;
        doc_cell_text(&table, rank == UNKNOWN ? NULL : pool_format(pool, "%" PRId64, rank));
        doc_cell_text(&table, compile->id);
        doc_cell_text(&table, text_or(compile->function, "?"));
        doc_cell(&table, STYLE_FAINT, "%s",
                 text_or(short_place(pool, compile->file, compile->line), ""));
        doc_cell_time(&table, compile->time);
        doc_cells_share(&table, doc, (double)compile->time, (double)analysis->totals.time);
        add_remarks(&table, compile);
    }
    if (count > top)
        doc_heading(doc, "Slowest compiles (%zu of %zu)", top, count);
    else
        doc_heading(doc, "Slowest compiles");
    doc_print_table(doc, &table);
}

static void print_phases(struct doc *doc, const struct analysis *analysis, size_t top)
{
    static const struct doc_column columns[] = {{.title = "Phase", .shrinks = true},
                                                {.title = "Calls", .numeric = true},
                                                {.title = "Self", .numeric = true},
                                                {.title = "Share", .numeric = true},
                                                {0}};
    if (!analysis->phases.count)
        return;
    struct doc_table table = DOC_TABLE(columns);
    for (size_t i = 0; i < MIN(analysis->phases.count, top); i++) {
        const struct phase *phase = &analysis->phases.items[i];
        doc_cell_text(&table, phase->name);
        doc_cell_count(&table, phase->count);
        doc_cell_time(&table, phase->self);
        doc_cells_share(&table, doc, (double)phase->self, (double)analysis->totals.time);
    }
    doc_heading(doc, "Heaviest phases, by self time");
    doc_print_table(doc, &table);
}

static void print_kernels(struct doc *doc, const struct analysis *analysis, size_t top)
{
    static const struct doc_column columns[] = {{.title = "Kernel", .shrinks = true},
                                                {.title = "Work"},
                                                {.title = "Time", .numeric = true}};
    if (!analysis->kernels.count)
        return;
    struct doc_table table = DOC_TABLE(columns);
    for (size_t i = 0; i < MIN(analysis->kernels.count, top); i++) {
        const struct kernel_time *kernel = &analysis->kernels.items[i];
        doc_cell_text(&table, kernel->name);
        doc_cell_text(&table, kernel->work == KERNEL_COMPILE ? "compile" : "autotune");
        doc_cell_time(&table, kernel->time);
    }
    doc_heading(doc, "Slowest kernels");
    doc_print_table(doc, &table);
}

static void add_executor(struct doc_table *table, struct pool *pool,
                         const struct executor *executor)
{
    struct buf changed = {0};
    VEC_EACH (pass, executor->passes)
        if (pass->changed)
            buf_printf(&changed, "%s%s", changed.len ? ", " : "", pass->name);
    doc_cell_text(table, text_or(short_place(pool, executor->file, executor->line), "(no source)"));
    doc_cell_text(table, executor->optimized  ? "profiled, optimized"
                         : executor->profiled ? "profiled only"
                         : executor->no_opt   ? "no-opt"
                                              : "unfinished");
    doc_cell_count(table, (int64_t)executor->passes.count);
    doc_cell_count(table, executor->passes.count ? VEC_LAST(executor->passes)->nodes : UNKNOWN);
    doc_cell_text(table, buf_text(&changed));
    buf_free(&changed);
}

static void print_executors(struct doc *doc, const struct run *run, size_t top)
{
    static const struct doc_column columns[] = {{.title = "Graph", .shrinks = true},
                                                {.title = "Pipeline"},
                                                {.title = "Passes", .numeric = true},
                                                {.title = "Nodes", .numeric = true},
                                                {.title = "Changed by", .shrinks = true}};
    struct doc_table table = DOC_TABLE(columns);
    size_t count = 0;
    /* Those without a source are PyTorch's own, made to fold a constant, and come last. */
    for (int has_source = 1; has_source >= 0; has_source--)
        VEC_EACH (process, run->processes)
            VEC_EACH (executor, process->executors)
                if ((executor->file != NULL) == has_source && count++ < top)
                    add_executor(&table, run->pool, executor);
    if (count)
        doc_heading(doc, "TorchScript executors (%zu of %zu; `timeline` lists their passes)",
                    MIN(count, top), count);
    doc_print_table(doc, &table);
}

static void print_table(struct doc *doc, const struct table *source, size_t top)
{
    size_t width = source->columns->count, shown = MIN(source->rows.count, top);
    struct doc_column *columns = mem_zeroed(width, sizeof *columns);
    struct doc_table table = {.columns = columns, .column_count = width};
    for (size_t i = 0; i < width; i++)
        columns[i] =
            (struct doc_column){source->columns->items[i], .numeric = true, .shrinks = true};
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
    doc_print_table(doc, &table);
    free(columns);
}

static void print_fix(struct doc *doc, const char *fix)
{
    if (!fix)
        return;
    doc_heading(doc, "The fixes, to paste before the first compile");
    doc_python(doc, fix);
}

void summary_print(struct doc *doc, const struct analysis *analysis, size_t top)
{
    print_totals(doc, analysis);
    print_headline(doc, &analysis->headline);
    print_stages(doc, &analysis->totals);
    print_compiles(doc, analysis, top);
    print_phases(doc, analysis, top);
    print_kernels(doc, analysis, top);
    triton_stages_print(doc, &analysis->triton_stages);
    costs_print(doc, analysis->run->pool, &analysis->costs, top);
    ranks_print(doc, &analysis->ranks, top);
    print_executors(doc, analysis->run, top);
    VEC_EACH (table, analysis->run->tables)
        print_table(doc, table, top > SIZE_MAX / 2 ? top : 2 * top);
    findings_print(doc, &analysis->findings, top);
    print_fix(doc, analysis->fix);
    damage_print(doc, analysis->run);
}

void summary_print_brief(struct doc *doc, const struct analysis *analysis)
{
    enum {
        BRIEF_FINDINGS = 3
    };
    print_totals(doc, analysis);
    print_headline(doc, &analysis->headline);
    print_stages(doc, &analysis->totals);
    findings_print(doc, &analysis->findings, BRIEF_FINDINGS);
    print_fix(doc, analysis->fix);
    damage_print(doc, analysis->run);
}
