#ifndef PT2SCOPE_REPORTS_TEXT_RANKS_H
#define PT2SCOPE_REPORTS_TEXT_RANKS_H

#include "analysis/ranks/ranks.h"
#include "reports/format/doc.h"

void ranks_print(struct doc *doc, const struct rank_report *report, size_t top);

#endif
