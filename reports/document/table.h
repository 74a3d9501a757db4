/* A document's tables. Fill the cells left to right and row by row, then print the table. */
#ifndef PT2SCOPE_REPORTS_DOCUMENT_TABLE_H
#define PT2SCOPE_REPORTS_DOCUMENT_TABLE_H

#include "reports/document/doc.h"

/* A column without any text is left out. */
struct doc_column {
    const char *title;
    const char *page_title; /* for a column that needs no title on a terminal */
    bool numeric;           /* aligned to the right */
    bool shrinks;           /* cut to fit the terminal */
    bool wide_only, page_only;
    bool is_code, is_badge; /* on a page */
};

/* clang-format off */
#define TEXT_COLUMN(name, ...) {.title = (name), __VA_ARGS__}
#define CUT_COLUMN(name) {.title = (name), .shrinks = true}
#define NUMBER_COLUMN(name, ...) {.title = (name), .numeric = true, __VA_ARGS__}
#define CODE_COLUMN(name, ...) {.title = (name), .shrinks = true, .is_code = true, __VA_ARGS__}
#define SHARE_COLUMNS(...) NUMBER_COLUMN("Share", __VA_ARGS__), TEXT_COLUMN(NULL, __VA_ARGS__)
/* clang-format on */

/* A page can also draw a table as nested boxes, as wide as one of its numeric columns. */
enum table_picture {
    PICTURE_NONE,
    PICTURE_TREE,   /* the value of a row's first cell is its depth; the picture is shown first */
    PICTURE_GROUPS, /* rows are grouped by the tooltip of their first cell */
};

/* `struct doc_table table = {doc, COLUMNS(CODE_COLUMN("Phase"), NUMBER_COLUMN("Time"))};` */
struct doc_table {
    struct doc *doc;
    const struct doc_column *columns;
    size_t column_count;
    size_t page_rows; /* that a page shows at first; 0 for the usual number */
    bool has_filter;  /* on a page, even if all rows are shown at first */
    enum table_picture picture;
    VEC(struct phrase) cells;
    struct buf texts; /* of the cells, each after a NUL */

    /* For renderers. */
    bool *is_shown;   /* for each column */
    struct buf taken; /* what `take_rows` has written */
    struct row_pair rows;
};

#define COLUMNS(...)                                                                               \
    .columns = (const struct doc_column[]){__VA_ARGS__},                                           \
    .column_count = COUNT_OF(((const struct doc_column[]){__VA_ARGS__}))

/* Each returns the cell, which is valid until the next is added. NULL text is an empty cell. */
struct phrase *doc_cell(struct doc_table *table, enum doc_style style, const char *format, ...)
    PRINTF_LIKE(3);
struct phrase *doc_cell_text(struct doc_table *table, const char *text);
struct phrase *doc_cell_count(struct doc_table *table, int64_t count); /* UNKNOWN shows as "?" */
struct phrase *doc_cell_known(struct doc_table *table, int64_t count); /* empty for UNKNOWN */
struct phrase *doc_cell_time(struct doc_table *table, micros time);
struct phrase *doc_cell_nanoseconds(struct doc_table *table, double time); /* empty for NaN */
struct phrase *doc_cell_scaled(struct doc_table *table, double value, const char *unit);
struct phrase *doc_cell_place(struct doc_table *table, const char *file, int64_t line);
struct phrase *doc_cell_bar(struct doc_table *table, double length);

/* The SHARE_COLUMNS: a percentage, and a bar, which is returned. Empty if either is unknown. */
struct phrase *doc_cells_share(struct doc_table *table, double part, double whole);

/* Both free the table, and print nothing if it has no rows. The second starts a section for it, and
 * returns whether it did. */
void doc_print_table(struct doc_table *table);
bool doc_table_section(struct doc_table *table, const char *id, const char *format, ...)
    PRINTF_LIKE(3);

#endif
