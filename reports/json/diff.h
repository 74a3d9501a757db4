#ifndef PT2SCOPE_REPORTS_JSON_DIFF_H
#define PT2SCOPE_REPORTS_JSON_DIFF_H

#include "analysis/diff/trend.h"
#include "analysis/runtime/change.h"

/* Either may be NULL. Without compile times, "total" and "changes" are those of run time. */
void difference_write_json(struct buf *out, const struct difference *difference,
                           const struct runtime_change *run_time);
void trend_write_json(struct buf *out, const struct trend *trend);

#endif
