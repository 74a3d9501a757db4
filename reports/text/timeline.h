#ifndef PT2SCOPE_REPORTS_TEXT_TIMELINE_H
#define PT2SCOPE_REPORTS_TEXT_TIMELINE_H

#include "model/run.h"
#include "reports/format/doc.h"

struct timeline_options {
    const char *id;   /* only compiles with this id, or NULL */
    double min_share; /* in text, phases below this share of their compile are folded */
};

void timeline_print(struct doc *doc, const struct run *run, const struct timeline_options *options);

#endif
