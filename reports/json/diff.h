#ifndef PT2SCOPE_REPORTS_JSON_DIFF_H
#define PT2SCOPE_REPORTS_JSON_DIFF_H

#include "analysis/diff/trend.h"

void difference_write_json(struct buf *out, const struct difference *difference);
void trend_write_json(struct buf *out, const struct trend *trend);

#endif
