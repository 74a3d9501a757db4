/* The JSON of `kernels`, and of run time in the summary and in `diff`. */
#ifndef PT2SCOPE_REPORTS_JSON_KERNELS_H
#define PT2SCOPE_REPORTS_JSON_KERNELS_H

#include "analysis/analysis.h"
#include "analysis/runtime/change.h"
#include "base/data/json_writer.h"

void kernels_write_json(struct buf *out, const struct analysis *analysis);

/* The totals, the step and the time by kind, into an open object. */
void runtime_write_overview(struct json *json, const struct runtime_report *report);

/* "total" and "changes", into an open object. */
void runtime_change_write(struct json *json, const struct runtime_change *change);

#endif
