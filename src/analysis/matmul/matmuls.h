/* Lists a run's matmul shapes, and runs every analysis of them that needs no timing. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_MATMULS_H
#define PT2SCOPE_ANALYSIS_MATMUL_MATMULS_H

#include "analysis/matmul/audit.h"
#include "analysis/matmul/bottleneck.h"
#include "analysis/matmul/measured.h"
#include "analysis/matmul/speedups.h"

struct matmul_report matmuls_analyze(const struct run *run, const struct matmul_options *options,
                                     finding_vec *findings);
void matmul_report_free(struct matmul_report *report);

#endif
