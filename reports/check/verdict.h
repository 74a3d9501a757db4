/* A check's verdict as JSON and for CI services, and the files that it updates. */
#ifndef PT2SCOPE_REPORTS_CHECK_VERDICT_H
#define PT2SCOPE_REPORTS_CHECK_VERDICT_H

#include "model/benchmark_counts.h"
#include "reports/views/compare/compare.h"

void verdict_write_json(struct buf *out, const struct verdict *verdict);
void verdict_write_junit(struct buf *out, const struct verdict *verdict);

/* Workflow commands. Files under `root`, the checkout, are named relative to it. */
void verdict_write_github(struct buf *out, const struct verdict *verdict, const char *root);

void baseline_write(struct buf *out, const struct digest *digest);

/* The expected file, as PyTorch's own script reads it. */
void benchmark_counts_write(struct buf *out, const benchmark_count_vec *expected);

#endif
