/* What `pt2scope try` found. */
#ifndef PT2SCOPE_REPORTS_VIEWS_TRIALS_H
#define PT2SCOPE_REPORTS_VIEWS_TRIALS_H

#include "reports/document/doc.h"
#include "trial/experiment.h"

void experiment_print(struct doc *doc, struct pool *pool, const struct experiment *experiment);

#endif
