/* The answers that reports show. An analysis points into its run, which must outlive it. */
#ifndef PT2SCOPE_ANALYSIS_ANALYSIS_H
#define PT2SCOPE_ANALYSIS_ANALYSIS_H

#include "analysis/attribution/attribution.h"
#include "analysis/findings/headline.h"
#include "analysis/matmul/matmuls.h"
#include "analysis/ranks/ranks.h"
#include "analysis/runtime/runtime.h"
#include "analysis/slow_compile/server_start.h"
#include "analysis/sums.h"

struct analysis_options {
    const struct run *baseline; /* whose cache keys may explain misses, or NULL */
    struct matmul_options matmuls;
    const char *profiled_id; /* the only compile whose kernels count, or NULL */
};

struct analysis {
    const struct run *run;
    struct totals totals;
    struct server_start server_start;
    VEC(struct compile_ref) slowest; /* every compile, slowest first */
    phase_vec phases;
    kernel_time_vec kernels;
    finding_vec findings; /* by finding_weight() */
    struct headline headline;
    const char *fix; /* all the findings' fixes in one block, or NULL */
    struct attribution costs;
    triton_stage_vec triton_stages; /* added up over kernels, slowest first */
    struct rank_report ranks;
    struct matmul_report matmuls;
    calls_vec calls;
    stall_vec stalls;
    struct runtime_report runtime;
    text_vec notes; /* what these logs cannot tell */
};

struct analysis analysis_create(const struct run *run, const struct analysis_options *options);
void analysis_free(struct analysis *analysis);

#endif
