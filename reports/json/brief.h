/* The brief summary, for scripts and coding agents. */
#ifndef PT2SCOPE_REPORTS_JSON_BRIEF_H
#define PT2SCOPE_REPORTS_JSON_BRIEF_H

#include "analysis/analysis.h"

/* The totals and the first `top` findings, as docs/json.md describes them. */
void brief_write_json(struct buf *out, const struct analysis *analysis, size_t top);

#endif
