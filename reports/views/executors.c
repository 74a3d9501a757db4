/* TorchScript's executors and their passes. */
#include "reports/views/views.h"

static const char *pipeline_of(const struct executor *executor)
{
    return executor->optimized  ? "profiled, optimized"
           : executor->profiled ? "profiled only"
           : executor->no_opt   ? "no-opt"
                                : "unfinished";
}

void executor_print(struct doc *doc, const struct executor *executor)
{
    doc_line(doc, STYLE_PLAIN, "Pipeline: %s", pipeline_of(executor));
    struct doc_table table = {doc, .page_rows = 50,
                              COLUMNS(CODE_COLUMN("Pass"),
                                      NUMBER_COLUMN("Nodes before", .page_only = true),
                                      NUMBER_COLUMN("Nodes"), TEXT_COLUMN("Graph"))};
    VEC_EACH (pass, executor->passes) {
        doc_cell_text(&table, pass->name);
        doc_cell_count(&table, pass->nodes_before);
        doc_cell_count(&table, pass->nodes);
        doc_cell_text(&table, pass->changed ? "changed" : NULL)->style = STYLE_WARNING;
    }
    doc_print_table(&table);
}

static const char *graph_name(struct pool *pool, const struct executor *executor)
{
    return text_or(short_place(pool, executor->file, executor->line), "(no source)");
}

static void add_executor(struct doc_table *table, struct pool *pool,
                         const struct executor *executor)
{
    CLEANUP(buf_free) struct buf changed = {0};
    VEC_EACH (pass, executor->passes)
        if (pass->changed)
            buf_printf(&changed, "%s%s", changed.len ? ", " : "", pass->name);
    doc_cell_text(table, graph_name(pool, executor))->tooltip = executor->file;
    doc_cell_text(table, pipeline_of(executor));
    doc_cell_count(table, executor->calls);
    doc_cell_count(table, (int64_t)executor->passes.count);
    doc_cell_count(table, executor->passes.count ? VEC_LAST(executor->passes)->nodes : UNKNOWN);
    doc_cell_text(table, buf_text(&changed));
}

void executors_print(struct doc *doc, const struct run *run, size_t top)
{
    CLEANUP(vec_free) VEC(const struct executor *) all = {0};
    VEC_EACH (process, run->processes)
        VEC_EACH (executor, process->executors)
            VEC_PUSH(all, executor);
    /* Those without a source are PyTorch's own, made to fold a constant, and come last. */
    VEC_SORT_BY_KEY(executor, all, !(*executor)->file, ASCENDING);
    struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Graph"), TEXT_COLUMN("Pipeline"),
                                           NUMBER_COLUMN("Calls", .page_only = true),
                                           NUMBER_COLUMN("Passes"), NUMBER_COLUMN("Nodes"),
                                           CUT_COLUMN("Changed by"))};
    VEC_EACH_FIRST (executor, all, top)
        add_executor(&table, run->pool, *executor);
    doc_table_section(&table, "executors",
                      "TorchScript executors (%zu of %zu; `timeline` lists their passes)",
                      MIN(all.count, top), all.count);
    VEC_EACH (executor, all) {
        DOC_ADD(doc, BLOCK_FOLD,
                PHRASES({.text = "Passes of "}, {.text = graph_name(run->pool, *executor)}));
        executor_print(doc, *executor);
        DOC_ADD(doc, BLOCK_FOLD_END);
    }
}
