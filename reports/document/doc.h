/*
 * A document: headings, sentences, lists, tables and charts. A view adds these blocks in order, and
 * the document's renderer writes each as it comes. Everything given is text, which is escaped.
 */
#ifndef PT2SCOPE_REPORTS_DOCUMENT_DOC_H
#define PT2SCOPE_REPORTS_DOCUMENT_DOC_H

#include "base/data/quantity.h"
#include "base/map.h"
#include "model/finding.h"

enum doc_style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_ACCENT,
    STYLE_REMEDY,
};

/* A part of a sentence, or a table's cell. Only a page uses the members after `is_bar`. */
struct phrase {
    const char *text;
    enum doc_style style;
    double value; /* what a cell sorts by, where its text is not just that number */
    bool is_bar;  /* a cell without text, whose value is from -1 to 1 */
    bool is_code;
    const char *colour; /* a name in palette.css, such as a stage's key */
    const char *tooltip;
    const char *link; /* "#rank=3", or an http address; with `compile`, more for its address */
    const struct compile *compile; /* links to its page */
};

typedef VEC(struct phrase) phrase_vec;

enum block_kind {
    BLOCK_TITLE,
    BLOCK_SECTION, /* a heading; the section ends at the next one */
    BLOCK_SUBHEADING,
    BLOCK_LINE,
    BLOCK_ITEM,    /* its phrases are the item_parts */
    BLOCK_DETAIL,  /* a line that belongs to the item above */
    BLOCK_PYTHON,  /* code to be copied; no line of it may start with a backtick */
    BLOCK_FIGURES, /* pairs of a number and its noun */
    BLOCK_TABLE,

    /* Only a page shows these. */
    BLOCK_LISTING, /* text that keeps its lines */
    BLOCK_SQUARES, /* a square for each phrase, as blue as its value from 0 to 1 */
    BLOCK_TIMELINE,
    BLOCK_COLUMNS,
    BLOCK_SCATTER,
    BLOCK_FOLD, /* hides what follows until the reader opens it; folds do not nest */
    BLOCK_FOLD_END,
};

/* An item needs the first two. Only a page shows its place. It may have several figures. */
enum item_part {
    ITEM_LABEL,
    ITEM_TEXT,
    ITEM_PLACE,
    ITEM_FIGURES,
};

struct block {
    enum block_kind kind;
    const char *id; /* on a page */
    const struct phrase *phrases;
    size_t count;
    size_t max_lines;                   /* on a terminal; 0 for all */
    const struct compile_ref *compiles; /* that an item is about */
    size_t compile_count;
    struct doc_table *table;
    const struct chart *chart;
    const struct scatter *scatter;
};

/* The report writes each row of a table or a list in terms of the one above. */
struct row_pair {
    struct buf row, above;
};

/* The constructors are in reports/render. */
struct doc {
    void (*render)(struct doc *doc, const struct block *block);
    /* Optional. Is given a long table's rows in batches, so that the table need not keep them. */
    void (*take_rows)(struct doc_table *table);
    struct buf *out;
    bool is_page, markdown, colour;
    bool unicode; /* what shows the text reads UTF-8 */
    size_t width; /* of the terminal; 0 neither wraps nor cuts */
    /* Only in the report, whose scripts sort, filter and draw: each compile's number. */
    const struct map *compile_numbers;

    /* The renderer's own. */
    bool started, in_section, in_item, in_fold;
    const char *list;
    struct buf *page; /* the usual `out`, while that is `items.row` */
    struct row_pair items;
};

/* Whether bars and tree lines may use characters outside ASCII. */
static inline bool doc_has_unicode(const struct doc *doc)
{
    return doc->unicode || doc->markdown || doc->is_page;
}

/* Whether a table has room for its `wide_only` columns. */
static inline bool doc_is_wide(const struct doc *doc)
{
    enum {
        WIDE_TERMINAL = 110
    };
    return !doc->width || doc->width >= WIDE_TERMINAL;
}

/* For a block: `PHRASES({.text = "See "}, {.text = name, .link = address})`. */
#define PHRASES(...)                                                                               \
    .phrases = (const struct phrase[]){__VA_ARGS__},                                               \
    .count = COUNT_OF(((const struct phrase[]){__VA_ARGS__}))

/* Takes the members of a struct block, starting with its kind. */
#define DOC_ADD(doc, ...) (doc)->render(doc, &(struct block){.kind = __VA_ARGS__})

/* Adds a block of one phrase. The macros take a format and its arguments. */
void doc_format(struct doc *doc, enum block_kind kind, const char *id, enum doc_style style,
                const char *format, ...) PRINTF_LIKE(5);
void doc_vformat(struct doc *doc, enum block_kind kind, const char *id, enum doc_style style,
                 const char *format, va_list args);
#define doc_section(doc, id, ...) doc_format(doc, BLOCK_SECTION, id, STYLE_PLAIN, __VA_ARGS__)
#define doc_heading(doc, ...) doc_section(doc, NULL, __VA_ARGS__)
#define doc_subheading(doc, ...) doc_format(doc, BLOCK_SUBHEADING, NULL, STYLE_PLAIN, __VA_ARGS__)
#define doc_line(doc, style, ...) doc_format(doc, BLOCK_LINE, NULL, style, __VA_ARGS__)

void doc_item(struct doc *doc, enum doc_style label_style, const char *label, const char *text,
              size_t max_lines);

/* These add nothing for NULL. The first adds a line. */
void doc_text(struct doc *doc, enum doc_style style, const char *text);
void doc_detail(struct doc *doc, enum doc_style style, const char *text, size_t max_lines);
void doc_python(struct doc *doc, const char *code);

/* Figures are a sentence on a terminal, and tiles on a page. A NULL `number` is unknown. A count
 * has its `style` only if it is above zero. doc_figures() frees the vector. */
void figure_add(phrase_vec *figures, const char *number, const char *noun, enum doc_style style);
void figure_add_count(phrase_vec *figures, struct pool *pool, int64_t count, const char *singular,
                      enum doc_style style);
void doc_figures(struct doc *doc, phrase_vec *figures);

#endif
