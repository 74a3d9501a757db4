/*
 * A document that renders as terminal text or as Markdown. Everything given to it is text: control
 * characters are made visible, and Markdown and HTML in it are escaped.
 */
#ifndef PT2SCOPE_REPORTS_FORMAT_DOC_H
#define PT2SCOPE_REPORTS_FORMAT_DOC_H

#include "base/buf.h"
#include "base/data/quantity.h"
#include "base/vec.h"

struct doc {
    struct buf *out;
    bool markdown, colour;
    bool unicode; /* what shows the text reads UTF-8 */
    size_t width; /* of the terminal; 0 neither wraps nor cuts */

    bool started, in_list;
};

/* Whether bars and tree lines may use characters outside ASCII. */
static inline bool doc_has_unicode(const struct doc *doc)
{
    return doc->unicode || doc->markdown;
}

/* Whether a table has room for its optional columns. */
static inline bool doc_is_wide(const struct doc *doc)
{
    enum {
        WIDE_TERMINAL = 110
    };
    return !doc->width || doc->width >= WIDE_TERMINAL;
}

enum doc_style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_ACCENT,
};

void doc_heading(struct doc *doc, const char *format, ...) PRINTF_LIKE(2);
void doc_line(struct doc *doc, enum doc_style style, const char *format, ...) PRINTF_LIKE(3);

/* A list item after a short label, and a line that belongs to the item above. With `max_lines`
 * above 0, a terminal shows no more than that many lines of it. */
void doc_item(struct doc *doc, enum doc_style label_style, const char *label, const char *text,
              size_t max_lines);
void doc_detail(struct doc *doc, enum doc_style style, const char *text, size_t max_lines);

/* Code to be copied, so it is neither indented nor wrapped. No line may start with a backtick. */
void doc_python(struct doc *doc, const char *code);

struct doc_column {
    const char *title;
    bool numeric; /* aligned to the right */
    bool shrinks; /* cut to fit the terminal */
};

/* Fill cells left to right and row by row, then print. Columns with no text are left out. */
struct doc_table {
    const struct doc_column *columns;
    size_t column_count;
    VEC(struct doc_cell) cells;
};

#define DOC_TABLE(column_array)                                                                    \
    ((struct doc_table){.columns = (column_array), .column_count = COUNT_OF(column_array)})

void doc_cell(struct doc_table *table, enum doc_style style, const char *format, ...)
    PRINTF_LIKE(3);
void doc_cell_text(struct doc_table *table, const char *text); /* NULL is an empty cell */
void doc_cell_count(struct doc_table *table, int64_t count);   /* UNKNOWN shows as "?" */
void doc_cell_time(struct doc_table *table, micros time);

/* Two cells: a part as a percentage of a whole, and as a bar. Empty if either is unknown. */
void doc_cells_share(struct doc_table *table, const struct doc *doc, double part, double whole);

/* Also frees the table. */
void doc_print_table(struct doc *doc, struct doc_table *table);

/* Appends text with control characters written as \x1b or \u009b, and line ends as spaces. */
void terminal_escape(struct buf *out, struct str text);

#endif
