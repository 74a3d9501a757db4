/* The saved summary, and the parts of it that other documents have too. */
#ifndef PT2SCOPE_REPORTS_JSON_SUMMARY_H
#define PT2SCOPE_REPORTS_JSON_SUMMARY_H

#include "analysis/analysis.h"
#include "base/data/json_writer.h"

/* The saved summary of docs/json.md. */
void summary_write_json(struct buf *out, const struct analysis *analysis, bool compact);

/* The fields of one compile, span tree and all, into an open object. */
void compile_write_json(struct json *json, const struct compile *compile);

/* One benchmark signpost a line, for each process. */
void signpost_write(struct buf *out, const struct run *run);

#endif
