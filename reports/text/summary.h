#ifndef PT2SCOPE_REPORTS_TEXT_SUMMARY_H
#define PT2SCOPE_REPORTS_TEXT_SUMMARY_H

#include "analysis/analysis.h"
#include "reports/format/doc.h"

/* `top` is how many rows each list gets. */
void summary_print(struct doc *doc, const struct analysis *analysis, size_t top);

/* The totals, the first findings and the damage, to go with a report. */
void summary_print_brief(struct doc *doc, const struct analysis *analysis);

#endif
