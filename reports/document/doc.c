#include "reports/document/doc.h"

#include <inttypes.h>

void doc_vformat(struct doc *doc, enum block_kind kind, const char *id, enum doc_style style,
                 const char *format, va_list args)
{
    CLEANUP(buf_free) struct buf text = {0};
    if (strchr(format, '%')) {
        buf_vprintf(&text, format, args);
        format = buf_text(&text);
    }
    DOC_ADD(doc, kind, .id = id, PHRASES({.text = format, .style = style}));
}

void doc_format(struct doc *doc, enum block_kind kind, const char *id, enum doc_style style,
                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    doc_vformat(doc, kind, id, style, format, args);
    va_end(args);
}

void doc_text(struct doc *doc, enum doc_style style, const char *text)
{
    if (text)
        DOC_ADD(doc, BLOCK_LINE, PHRASES({.text = text, .style = style}));
}

void doc_item(struct doc *doc, enum doc_style label_style, const char *label, const char *text,
              size_t max_lines)
{
    DOC_ADD(doc, BLOCK_ITEM, PHRASES({.text = label, .style = label_style}, {.text = text}),
            .max_lines = max_lines);
}

void doc_detail(struct doc *doc, enum doc_style style, const char *text, size_t max_lines)
{
    if (text)
        DOC_ADD(doc, BLOCK_DETAIL,
                PHRASES({.text = text, .style = style, .is_code = style == STYLE_ACCENT}),
                .max_lines = max_lines);
}

void doc_python(struct doc *doc, const char *code)
{
    if (code)
        DOC_ADD(doc, BLOCK_PYTHON, PHRASES({.text = code}));
}

void figure_add(phrase_vec *figures, const char *number, const char *noun, enum doc_style style)
{
    VEC_PUSH(*figures, (struct phrase){.text = number, .style = style});
    VEC_PUSH(*figures, (struct phrase){.text = noun});
}

void figure_add_count(phrase_vec *figures, struct pool *pool, int64_t count, const char *singular,
                      enum doc_style style)
{
    const char *ending = count != 1 && str_ends(str_of(singular), "s") ? "es" : plural(count);
    figure_add(figures, count == UNKNOWN ? NULL : pool_format(pool, "%" PRId64, count),
               pool_format(pool, "%s%s", singular, ending), count > 0 ? style : STYLE_PLAIN);
}

void doc_figures(struct doc *doc, phrase_vec *figures)
{
    if (figures->count)
        DOC_ADD(doc, BLOCK_FIGURES, .phrases = figures->items, .count = figures->count);
    VEC_FREE(*figures);
}
