/* What the parts of the view of run time share. */
#ifndef PT2SCOPE_REPORTS_VIEWS_RUNTIME_RUNTIME_VIEW_H
#define PT2SCOPE_REPORTS_VIEWS_RUNTIME_RUNTIME_VIEW_H

#include "reports/views/views.h"

struct runtime_view {
    struct doc *doc;
    struct pool *pool;
    const struct runtime_report *report;
    size_t top;
    double divisor;     /* of times and calls: the number of steps, or 1 for the whole profile */
    const char *period; /* "in one step" */
};

enum {
    TERMINAL_TITLE = 90,
    PAGE_TITLE = 56 /* with the whole name as its tooltip */
};

/* A library's kernel has a name that says little, so its operator and shapes come first. The title
 * has at most `longest` bytes. */
const char *short_kernel_title(struct pool *pool, const struct timed_kernel *kernel,
                               size_t longest);

/* runtime_tables.c: all the tables, and the two that a summary has. */
void runtime_tables_print(const struct runtime_view *view);
void timed_kernels_print(const struct runtime_view *view);
void timed_lines_print(const struct runtime_view *view);

/* runtime_charts.c */
void step_timeline_print(const struct runtime_view *view);
void estimate_plot_print(const struct runtime_view *view);

#endif
