#ifndef PT2SCOPE_REPORTS_VIEWS_TRIALS_H
#define PT2SCOPE_REPORTS_VIEWS_TRIALS_H

#include "reports/document/doc.h"
#include "trial/search.h"

/* What each fix did, and last the block that is worth keeping. */
void trials_print(struct doc *doc, struct pool *pool, const struct trials *trials);

#endif
