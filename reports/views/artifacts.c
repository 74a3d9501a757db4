/* The sections of the overview that list artifacts: those of torch.export, and vLLM's. */
#include "analysis/findings/advice.h"
#include "reports/views/views.h"

#include <inttypes.h>

enum {
    FILES_LINKED = 8
};

/* `view` is "file" for the artifact itself, or "compile" for its group in the compile's page. */
static struct phrase link_to(struct pool *pool, const char *view, const struct compile *compile,
                             const struct artifact *artifact, const char *text)
{
    const char *address = pool_format(pool, "view=%s&chunk=%s&item=%" PRId64, view,
                                      text_or(artifact->chunk, ""), artifact->item);
    return (struct phrase){text, .compile = compile, .link = artifact->chunk ? address : NULL};
}

static void add_issue(struct doc_table *table, struct pool *pool, const struct compile *compile,
                      const struct artifact *issue)
{
    enum export_issue_kind kind = 0;
    while (kind + 1 < EXPORT_KIND_COUNT && !text_equal(EXPORT_ISSUE_KEYS[kind], issue->name))
        kind++;
    struct phrase *title = doc_cell_text(
        table, advice_row(advice_for_cause(ADVICE_EXPORT_DATA_DEPENDENT, kind))->title);
    *title = link_to(pool, "file", compile, issue, NULL);
    doc_cell_text(table, issue->text);
    doc_cell_text(table, issue->place);
}

void export_print(struct doc *doc, const struct run *run)
{
    struct doc_table table = {
        doc, COLUMNS(TEXT_COLUMN("Issue"), CODE_COLUMN("Subject"), CODE_COLUMN("Where"))};
    CLEANUP(vec_free) phrase_vec programs = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        VEC_EACH (each, where.compile->artifacts) {
            if (each->role == ARTIFACT_EXPORT_ISSUE)
                add_issue(&table, run->pool, where.compile, each);
            else if (text_equal(each->name, "exported_program"))
                VEC_PUSH(programs,
                         link_to(run->pool, "file", where.compile, each, "Exported program"));
        }
    }
    if (!table.cells.count && !programs.count)
        return;
    doc_section(doc, "export", "Export");
    VEC_EACH_FIRST (program, programs, FILES_LINKED)
        DOC_ADD(doc, BLOCK_LINE, .phrases = program, .count = 1);
    if (!table.cells.count)
        doc_line(doc, STYLE_PLAIN, "Export logged no issues.");
    doc_print_table(&table);
}

/* vLLM compiles each piece of a model once for each range of sizes. */
void vllm_pieces_print(struct doc *doc, const struct run *run)
{
    struct range {
        const char *name;
        phrase_vec pieces;
    };
    CLEANUP(keyed_free) KEYED_VEC(struct range) ranges = {0};
    CLEANUP(vec_free) phrase_vec files = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        VEC_EACH (each, where.compile->artifacts) {
            if (each->role == ARTIFACT_PIECE) {
                struct range *range =
                    KEYED_ENTRY(ranges, MAP_KEY(each->range), (struct range){.name = each->range});
                VEC_PUSH(range->pieces,
                         link_to(run->pool, "compile", where.compile, each, each->group));
            } else if (str_starts(str_of(each->name), "vllm_") && files.count < FILES_LINKED) {
                VEC_PUSH(files, link_to(run->pool, "file", where.compile, each, each->name));
            }
        }
    }
    if (!ranges.count && !files.count)
        return;
    doc_section(doc, "pieces", "vLLM piecewise graphs");
    DOC_ADD(doc, BLOCK_LINE, .phrases = files.items, .count = files.count);
    VEC_EACH (range, ranges) {
        doc_subheading(doc, "Compiled for %s: %zu graph%s", text_or(range->name, "any size"),
                       range->pieces.count, plural((int64_t)range->pieces.count));
        DOC_ADD(doc, BLOCK_LINE, .phrases = range->pieces.items, .count = range->pieces.count);
        VEC_FREE(range->pieces);
    }
}
