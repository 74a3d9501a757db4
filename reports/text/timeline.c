#include "reports/text/timeline.h"

#include "reports/text/findings.h"

#include <inttypes.h>

struct tree {
    struct doc *doc;
    struct doc_table table;
    const span_vec *spans;
    micros whole, smallest;
    struct buf guides;
};

static void add_row(struct tree *tree, bool is_root, bool is_last, const struct span *span,
                    enum doc_style style)
{
    bool lines = doc_has_unicode(tree->doc);
    const char *branch = is_root ? "" : is_last ? (lines ? "└" : "`") : (lines ? "├" : "|");
    doc_cell_time(&tree->table, span->duration);
    doc_cell_time(&tree->table, span->self);
    /* On a narrow terminal the names need the bar's room. */
    if (!doc_is_wide(tree->doc) && tree->whole > 0) {
        doc_cell(&tree->table, STYLE_PLAIN, "%.1f%%",
                 100 * (double)span->duration / (double)tree->whole);
        doc_cell_text(&tree->table, NULL);
    } else {
        doc_cells_share(&tree->table, tree->doc, (double)span->duration, (double)tree->whole);
    }
    doc_cell(&tree->table, span->unclosed ? STYLE_BAD : style, "%s%s%s%s%s%s",
             buf_text(&tree->guides), branch, is_root ? "" : " ", span->name,
             span->unclosed ? " (no end logged)" : "", span->concurrent ? " (other thread)" : "");
}

static bool is_shown(const struct tree *tree, const struct span *span)
{
    return span->duration >= tree->smallest || span->unclosed || span->depth == 0;
}

/* Adds the spans in [first, end) that are at `depth`, each followed by its descendants. */
static void add_level(struct tree *tree, size_t first, size_t end, int depth)
{
    const struct span *spans = tree->spans->items;
    size_t last_shown = end, folded_count = 0;
    struct span folded = {0};
    for (size_t i = first; i < end; i++) {
        if (spans[i].depth == depth && is_shown(tree, &spans[i])) {
            last_shown = i;
        } else if (spans[i].depth == depth) {
            folded_count++;
            folded.self = folded.duration = add_known(folded.duration, spans[i].duration);
        }
    }
    for (size_t i = first, next; i < end; i = next) {
        for (next = i + 1; next < end && spans[next].depth > depth;)
            next++;
        if (!is_shown(tree, &spans[i]))
            continue;
        bool is_last = i == last_shown && !folded_count;
        add_row(tree, depth == 0, is_last, &spans[i], STYLE_PLAIN);
        size_t guides = tree->guides.len;
        const char *blank = tree->doc->markdown ? "\xe2\x80\x83" : "  ";
        bool lines = doc_has_unicode(tree->doc);
        buf_puts(&tree->guides, depth == 0 ? "" : is_last ? blank : lines ? "│ " : "| ");
        add_level(tree, i + 1, next, depth + 1);
        tree->guides.len = guides;
    }
    if (folded_count) {
        char *label =
            text_format("%zu shorter phase%s", folded_count, plural((int64_t)folded_count));
        folded.name = label;
        add_row(tree, false, true, &folded, STYLE_FAINT);
        free(label);
    }
}

static void print_tree(struct doc *doc, const struct compile *compile, double min_share)
{
    static const struct doc_column columns[] = {{.title = "Total", .numeric = true},
                                                {.title = "Self", .numeric = true},
                                                {.title = "Share", .numeric = true},
                                                {0},
                                                {.title = "Phase", .shrinks = true}};
    struct tree tree = {.doc = doc, .table = DOC_TABLE(columns), .spans = &compile->spans};
    VEC_EACH (span, compile->spans)
        tree.whole = add_known(tree.whole, span->depth ? 0 : span->duration);
    VEC_EACH (phase, compile->phases)
        tree.whole = add_known(tree.whole, phase->self);
    tree.smallest = (micros)((double)tree.whole * min_share * 0.999);
    add_level(&tree, 0, compile->spans.count, 0);
    VEC_EACH (phase, compile->phases)
        if (phase->self >= tree.smallest)
            add_row(
                &tree, true, true,
                &(struct span){.name = phase->name, .duration = phase->self, .self = phase->self},
                STYLE_PLAIN);
    doc_print_table(doc, &tree.table);
    buf_free(&tree.guides);
}

static void add_owner(struct buf *title, const struct run *run, const struct process *process)
{
    if (process->rank != UNKNOWN)
        buf_printf(title, "rank %" PRId64 "  ", process->rank);
    else if (process->benchmark)
        buf_printf(title, "%s  ", process->benchmark);
    else if (run->processes.count > 1 && process->pid != UNKNOWN)
        buf_printf(title, "pid %" PRId64 "  ", process->pid);
}

static void add_place(struct buf *title, const char *file, int64_t line)
{
    if (file)
        buf_printf(title, "  %s", file);
    if (file && line)
        buf_printf(title, ":%" PRId64, line);
}

static void print_facts(struct doc *doc, const struct compile *compile)
{
    struct buf line = {0};
    buf_printf(&line, "%s, %s", time_text(compile->time).text,
               COMPILE_STATUS_KEYS[compile->status]);
    if (compile->died_in)
        buf_printf(&line, ", died in %s", compile->died_in);
    if (compile->attempts > 1)
        buf_printf(&line, ", %" PRId64 " attempts", compile->attempts);
    if (compile_cache_result(compile))
        buf_printf(&line, ", cache %s", compile_cache_result(compile));
    if (compile->epoch > 0)
        buf_printf(&line, ", after reset %" PRId64, compile->epoch);
    if (compile->timing != TIMING_SPANS && compile->timing != TIMING_NONE)
        buf_printf(&line, "; times from %s", timing_label(compile->timing));
    if (compile->phases.count)
        buf_puts(&line, "; a compact summary keeps self times only");
    doc_line(doc, compile->status == COMPILE_OK ? STYLE_PLAIN : STYLE_BAD, "%s", buf_text(&line));
    buf_free(&line);
}

static void print_compile(struct doc *doc, struct buf *title, const struct compile *compile,
                          double min_share)
{
    if (compile->id)
        buf_printf(title, "[%s] %s", compile->id, text_or(compile->function, "unknown function"));
    else
        buf_puts(title,
                 compile->timing == TIMING_REPORTED ? "Reported totals" : "Outside compiles");
    add_place(title, compile->file, compile->line);
    doc_heading(doc, "%s", buf_text(title));
    if (compile->id)
        print_facts(doc, compile);
    print_tree(doc, compile, min_share);
}

static void print_executor(struct doc *doc, struct buf *title, const struct executor *executor)
{
    static const struct doc_column columns[] = {{.title = "Pass", .shrinks = true},
                                                {.title = "Nodes", .numeric = true},
                                                {.title = "Graph"}};
    buf_printf(title, "TorchScript executor %s", text_or(executor->address, ""));
    add_place(title, executor->file, executor->line);
    doc_heading(doc, "%s", buf_text(title));
    doc_line(doc, STYLE_PLAIN, "%s",
             executor->optimized  ? "Profiled, then optimized"
             : executor->profiled ? "Profiled, but never optimized"
             : executor->no_opt   ? "Ran the no-opt pipeline"
                                  : "The log ends inside its passes");
    struct doc_table table = DOC_TABLE(columns);
    VEC_EACH (pass, executor->passes) {
        doc_cell_text(&table, pass->name);
        doc_cell_count(&table, pass->nodes);
        doc_cell(&table, STYLE_WARNING, "%s", pass->changed ? "changed" : "");
    }
    doc_print_table(doc, &table);
}

void timeline_print(struct doc *doc, const struct run *run, const struct timeline_options *options)
{
    struct buf title = {0};
    VEC_EACH (process, run->processes) {
        title.len = 0;
        add_owner(&title, run, process);
        size_t owner = title.len;
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            title.len = owner;
            if (compile_matches_id(compile, options->id) &&
                (compile->id || compile->spans.count || compile->phases.count))
                print_compile(doc, &title, compile, options->min_share);
        }
        VEC_EACH (executor, process->executors) {
            title.len = owner;
            if (!options->id)
                print_executor(doc, &title, executor);
        }
    }
    if (!doc->started)
        doc_line(doc, STYLE_PLAIN, "These logs hold no compile.");
    damage_print(doc, run);
    buf_free(&title);
}
