/* `diff` and `trend` in each output format. `top` is the most rows in a list. */
#ifndef PT2SCOPE_REPORTS_COMPARE_DIFF_H
#define PT2SCOPE_REPORTS_COMPARE_DIFF_H

#include "analysis/diff/trend.h"
#include "reports/document/doc.h"

void difference_print(struct doc *doc, const struct difference *difference, size_t top);
void difference_write_json(struct buf *out, const struct difference *difference);
void difference_write_html(struct buf *out, const struct difference *difference, size_t top);

void trend_print(struct doc *doc, const struct trend *trend, size_t top);
void trend_write_json(struct buf *out, const struct trend *trend);
void trend_write_html(struct buf *out, const struct trend *trend, size_t top);

#endif
