/* PyTorch's gate on instruction counts: a result must be within a margin of its expected value. */
#ifndef PT2SCOPE_ANALYSIS_GATE_EXPECTED_COUNTS_H
#define PT2SCOPE_ANALYSIS_GATE_EXPECTED_COUNTS_H

#include "analysis/gate/verdict.h"
#include "model/benchmark_counts.h"

struct expected_options {
    const char *path; /* of the expected file */
    bool allow_wins;
    bool update;   /* the results are being accepted, so only a missing one fails */
    double margin; /* for benchmarks that an update adds */
};

void expected_judge(struct verdict *verdict, const benchmark_count_vec *expected,
                    const benchmark_count_vec *results, const struct expected_options *options);

/* Gives each expected row its result, and appends the results that have no row. */
void expected_update(benchmark_count_vec *expected, const benchmark_count_vec *results,
                     double margin);

#endif
