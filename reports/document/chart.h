/* The data of a document's charts. Only a page shows them. Adding one frees its vectors. */
#ifndef PT2SCOPE_REPORTS_DOCUMENT_CHART_H
#define PT2SCOPE_REPORTS_DOCUMENT_CHART_H

#include "reports/document/doc.h"

struct bar {
    int64_t start, length; /* in a timeline, nanoseconds from the track's origin */
    int64_t self;          /* the part of `length` that no bar below it covers, or 0 */
    int row;               /* in its track; later bars are drawn over earlier ones */
    bool is_marked;
    const char *colour; /* a name in palette.css */
    const char *label, *note;
    const struct compile *compile; /* links to its page, and puts its id before a label */
};

/* Some rows of a timeline, or one column of stacked bars. */
struct track {
    const char *name;
    int64_t origin;
    struct phrase mark; /* above a column */
    VEC(struct bar) bars;
};

struct chart {
    VEC(struct track) tracks;
    phrase_vec legend; /* each with its `colour` */
    phrase_vec scale;  /* of columns: grid lines, each at its `value`; the last is the top */
};

/* `kind` is BLOCK_TIMELINE or BLOCK_COLUMNS. */
void doc_chart(struct doc *doc, enum block_kind kind, struct chart *chart);

/* Adds a legend's entry for each stage that has any time. */
void legend_add_stages(phrase_vec *legend, const micros *stages);

/* Names are written beside the first few points that have one, where there is room. */
struct point {
    double x, y;
    const char *name, *tooltip;
    bool stands_out;
};

/* The line y = slope * x, which turns flat at `ceiling` if that is above 0. */
struct guide {
    const char *label;
    double slope, ceiling;
};

/* Both axes are logarithmic. Points that they cannot show are left out. */
struct scatter {
    const char *title, *caption;
    const char *x_title, *y_title;
    bool in_nanoseconds; /* both axes */
    VEC(struct point) points;
    VEC(struct guide) guides;
};

void doc_scatter(struct doc *doc, const char *id, struct scatter *scatter);

#endif
