/* A check's verdict in each output format. */
#ifndef PT2SCOPE_REPORTS_CHECK_VERDICT_H
#define PT2SCOPE_REPORTS_CHECK_VERDICT_H

#include "analysis/gate/gate.h"
#include "model/benchmark_counts.h"
#include "reports/document/doc.h"

void verdict_print(struct doc *doc, const struct verdict *verdict);
void verdict_write_json(struct buf *out, const struct verdict *verdict);
void verdict_write_junit(struct buf *out, const struct verdict *verdict);

/* Workflow commands. Files under `root`, the checkout, are named relative to it. */
void verdict_write_github(struct buf *out, const struct verdict *verdict, const char *root);

/* One standalone page. It has timelines if `runs` is not NULL. */
void verdict_write_html(struct buf *out, const struct verdict *verdict,
                        const struct compared_runs *runs);

void baseline_write(struct buf *out, const struct digest *digest);

/* The expected file, as PyTorch's own script reads it. */
void benchmark_counts_write(struct buf *out, const benchmark_count_vec *expected);

/* Wording that the formats share: "PASS: ..." or "FAIL: ...", and a measure's cells. */
const char *verdict_headline(const struct verdict *verdict);

/* "Compared 100% of the baseline's work and 83% of this run's.", or NULL without a baseline. */
const char *verdict_coverage(const struct verdict *verdict);

/* A few effects of a regression, totals first, and how many more it has. The caller frees the
 * result. */
text_vec effect_lines(struct pool *pool, const struct change *change);

struct measure_text {
    const char *baseline, *current, *change, *limit; /* empty where they do not apply */
};
struct measure_text measure_text(struct pool *pool, const struct measure *measure);

#endif
