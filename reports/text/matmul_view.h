/* What the tables of matmul shapes and of their times share. */
#ifndef PT2SCOPE_REPORTS_TEXT_MATMUL_VIEW_H
#define PT2SCOPE_REPORTS_TEXT_MATMUL_VIEW_H

#include "analysis/matmul/matmuls.h"
#include "base/data/quantity.h"
#include "reports/format/doc.h"

#include <math.h>

struct matmul_view {
    struct doc *doc;
    const struct matmul_report *report;
    struct pool *pool;
    size_t rows;
    bool wide; /* the terminal has room for every column */
};

/* clang-format off */
#define NUMERIC(name) {.title = (name), .numeric = true}
#define KEY_COLUMN {.title = "Key", .shrinks = true}
#define TRAFFIC_COLUMNS \
    NUMERIC("Bytes"), NUMERIC("FLOP/B"), {.title = "Graphs"}, {.title = "Source", .shrinks = true}
/* clang-format on */

/* Tables after the first refer to a shape by its row there, as a key alone can be in several. */
static inline void add_identity(struct doc_table *table, const struct matmul_view *view, size_t row)
{
    doc_cell(table, STYLE_FAINT, "%zu", row + 1);
    doc_cell_text(table, view->report->shapes.items[row].matmul.key);
}

static inline void add_ratio(struct doc_table *table, double ratio, bool stands_out)
{
    doc_cell(table, stands_out ? STYLE_BAD : STYLE_PLAIN, "%s%s",
             isnan(ratio) ? "" : number_text(ratio).text, isnan(ratio) ? "" : "x");
}

static inline void add_time(struct doc_table *table, double nanoseconds)
{
    doc_cell_text(table, isnan(nanoseconds) ? NULL : nanoseconds_text(nanoseconds).text);
}

/* The user's own times, and the replay if there was one. */
void matmul_times_print(const struct matmul_view *view);

#endif
