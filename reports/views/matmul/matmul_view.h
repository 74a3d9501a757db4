/* What the tables of matmul shapes and of their times share. */
#ifndef PT2SCOPE_REPORTS_VIEWS_MATMUL_VIEW_H
#define PT2SCOPE_REPORTS_VIEWS_MATMUL_VIEW_H

#include "reports/views/views.h"

#include <math.h>

struct matmul_view {
    struct doc *doc;
    const struct matmul_report *report;
    struct pool *pool;
    size_t top; /* the most rows in a table */
};

#define IDENTITY_COLUMNS NUMBER_COLUMN("#"), CODE_COLUMN("Key")

/* A shape is referred to by its row in the first table, as a key alone can be in several. */
static inline size_t shape_number(const struct matmul_view *view, const struct shape *shape)
{
    return (size_t)(shape - view->report->shapes.items) + 1;
}

static inline void add_identity(struct doc_table *table, size_t number, const char *key)
{
    doc_cell(table, STYLE_FAINT, "%zu", number);
    doc_cell_text(table, key);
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
