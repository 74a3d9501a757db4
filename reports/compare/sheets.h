/* The tables of `diff` and `trend` as cells of text, which the terminal and the page both show. */
#ifndef PT2SCOPE_REPORTS_COMPARE_SHEETS_H
#define PT2SCOPE_REPORTS_COMPARE_SHEETS_H

#include "analysis/diff/trend.h"
#include "reports/document/table.h"

struct sheet {
    const char *title; /* or NULL */
    const struct doc_column *columns;
    size_t width;
    text_vec cells;   /* row by row; NULL for an empty one */
    VEC(double) bars; /* optional; for each row, a signed length to draw */
};

typedef VEC(struct sheet) sheet_vec;

/* Those that have rows. Each has at most `top` of them, and then one for the rest. */
sheet_vec difference_sheets(const struct difference *difference, size_t top);

/* One sheet, with a row for each run. */
sheet_vec trend_sheets(const struct trend *trend);

void sheets_free(sheet_vec *sheets);

/* Without its sign; 0 if the sheet has no bars. */
double sheet_longest_bar(const struct sheet *sheet);

/* "Compile time went from 1.20 s to 2.70 s (+125.0%)" */
const char *difference_headline(const struct difference *difference);

/* What to say where there is no cause to name. */
extern const char NO_CAUSE[];

/* "12 runs, with 1 step"; and "Step at run 6 (nightly-6)", counting from 1. */
const char *trend_headline(const struct trend *trend);
const char *step_headline(const struct trend *trend, const struct trend_step *step);

/* Its label, or else its path. */
static inline const char *run_name(const struct compared_run *run)
{
    return text_or(run->run.label, run->path);
}

#endif
