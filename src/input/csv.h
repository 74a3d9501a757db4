/* CSV as Python writes it and as spreadsheets save it again. */
#ifndef PT2SCOPE_INPUT_CSV_H
#define PT2SCOPE_INPUT_CSV_H

#include "base/pool.h"
#include "base/regex.h"

struct csv {
    struct str rest;
    char delimiter;
    int64_t line;       /* where the row last returned began, from 1 */
    int64_t lines_used; /* so far */
    bool open_quote;    /* the text ended inside quotes, which swallowed any rows after them */
};

/* Tells comma, semicolon, tab or bar from the first row, or from a "sep=" line. */
struct csv csv_open(struct str text);

/* Appends the next cell to `cell`, unquoted but not trimmed. Returns whether its row goes on. */
bool csv_read_cell(struct csv *csv, struct buf *cell);

/* The next row that is not empty, or NULL. Cells are trimmed, and trailing empty ones dropped. */
const struct texts *csv_next(struct csv *csv, struct pool *pool);

/* The column with this lower-case name, in any case and with spaces for underscores; else -1. */
int64_t csv_column(const struct texts *header, const char *name);

/* Empty for a column that the row lacks. */
const char *csv_cell(const struct texts *row, int64_t column);

/* Reads "0.5", "0,5", "4.02E+09", and digits in groups, as in "1,234.5" or "4 000 000". "1,234" and
 * "1.234" depend on the locale, so they are read only if their mark is among `decimal_marks`. */
bool csv_number(struct regexes *regexes, struct str cell, const char *decimal_marks, double *value);

#endif
