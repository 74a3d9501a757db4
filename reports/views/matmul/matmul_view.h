/* What the tables of matmul shapes and of their times share. */
#ifndef PT2SCOPE_REPORTS_VIEWS_MATMUL_VIEW_H
#define PT2SCOPE_REPORTS_VIEWS_MATMUL_VIEW_H

#include "reports/views/views.h"

#include <math.h>

struct matmul_view {
    struct doc *doc;
    const struct matmul_report *report;
    struct pool *pool;
    size_t rows;
};

#define IDENTITY_COLUMNS NUMBER_COLUMN("#"), CODE_COLUMN("Key")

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

/* The user's own times, and the replay if there was one. */
void matmul_times_print(const struct matmul_view *view);

void matmul_plots_print(const struct matmul_view *view);

#endif
