#ifndef PT2SCOPE_REPORTS_JSON_TRIALS_H
#define PT2SCOPE_REPORTS_JSON_TRIALS_H

#include "trial/search.h"

void trials_write_json(struct buf *out, const struct trials *trials);

#endif
