/* Each compile's tree of phases. */
#include "reports/views/views.h"

#include <inttypes.h>

struct tree {
    struct doc_table table;
    const span_vec *spans;
    micros whole, smallest;
    struct buf guides;
};

static void add_row(struct tree *tree, bool is_root, bool is_last, const struct span *span,
                    enum doc_style style)
{
    bool lines = doc_has_unicode(tree->table.doc);
    const char *branch = is_root ? "" : is_last ? (lines ? "└" : "`") : (lines ? "├" : "|");
    doc_cell_time(&tree->table, span->duration);
    doc_cell_time(&tree->table, span->self);
    doc_cells_share(&tree->table, (double)span->duration, (double)tree->whole);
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
        const char *blank = tree->table.doc->markdown ? "\xe2\x80\x83" : "  ";
        bool lines = doc_has_unicode(tree->table.doc);
        buf_puts(&tree->guides, depth == 0 ? "" : is_last ? blank : lines ? "│ " : "| ");
        add_level(tree, i + 1, next, depth + 1);
        tree->guides.len = guides;
    }
    if (folded_count) {
        CLEANUP(pointer_free)
        char *label =
            text_format("%zu shorter phase%s", folded_count, plural((int64_t)folded_count));
        folded.name = label;
        add_row(tree, false, true, &folded, STYLE_FAINT);
    }
}

static void print_tree(struct doc *doc, const struct compile *compile, double min_share)
{
    struct tree tree = {
        .table = {doc,
                  COLUMNS(NUMBER_COLUMN("Total"), NUMBER_COLUMN("Self"), NUMBER_COLUMN("Share"),
                          TEXT_COLUMN(NULL, .wide_only = true), CODE_COLUMN("Phase"))},
        .spans = &compile->spans};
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
    doc_print_table(&tree.table);
    buf_free(&tree.guides);
}

static void print_facts(struct doc *doc, const struct compile *compile)
{
    CLEANUP(buf_free) struct buf line = {0};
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
}

static void print_heading(struct doc *doc, const struct run *run, const struct process *process,
                          const char *title, const char *place)
{
    bool is_named = process->rank != UNKNOWN || process->benchmark || run->processes.count > 1;
    doc_heading(doc, "%s%s%s%s%s", is_named ? process_name(run, process) : "", is_named ? "  " : "",
                title, place ? "  " : "", text_or(place, ""));
}

static void print_compile(struct doc *doc, const struct run *run, struct compile_ref where,
                          double min_share)
{
    const struct compile *compile = where.compile;
    const char *title = compile->timing == TIMING_REPORTED ? "Reported totals" : "Outside compiles";
    if (compile->id)
        title = pool_format(run->pool, "[%s] %s", compile->id,
                            text_or(compile_label(run->pool, compile), "unknown function"));
    print_heading(doc, run, where.process, title,
                  long_place(run->pool, compile->file, compile->line));
    if (compile->id)
        print_facts(doc, compile);
    print_tree(doc, compile, min_share);
}

void timeline_print(struct doc *doc, const struct run *run, const char *id, double min_share)
{
    VEC_EACH (process, run->processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            if (compile_matches_id(compile, id) &&
                (compile->id || compile->spans.count || compile->phases.count))
                print_compile(doc, run, (struct compile_ref){process, compile}, min_share);
        for (size_t i = 0; i < process->executors.count && !id; i++) {
            const struct executor *executor = &process->executors.items[i];
            print_heading(
                doc, run, process,
                pool_format(run->pool, "TorchScript executor %s", text_or(executor->address, "")),
                long_place(run->pool, executor->file, executor->line));
            executor_print(doc, executor);
        }
    }
    if (!doc->started)
        doc_line(doc, STYLE_PLAIN, "These logs hold no compile.");
    damage_print(doc, run);
}
