/* What `pt2scope try` found, as JSON. */
#ifndef PT2SCOPE_REPORTS_JSON_TRIALS_H
#define PT2SCOPE_REPORTS_JSON_TRIALS_H

#include "trial/experiment.h"

void experiment_write_json(struct buf *out, const struct experiment *experiment);

#endif
