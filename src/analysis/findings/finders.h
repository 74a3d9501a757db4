/* Groups what compiles logged into findings. Each function appends to `findings`. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_FINDERS_H
#define PT2SCOPE_ANALYSIS_FINDINGS_FINDERS_H

#include "model/finding.h"
#include "model/run.h"

/* Call it first: recompiles and failures take the advice of the breaks that cause them. */
void find_graph_breaks(const struct run *run, finding_vec *findings);
void find_recompiles(const struct run *run, finding_vec *findings);
void find_failures(const struct run *run, finding_vec *findings);

/* Call it after those three: it takes the remedy of what left the code uncompiled. */
void find_uncompiled(const struct run *run, finding_vec *findings);

void find_export_issues(const struct run *run, finding_vec *findings);

/* `baseline` is an earlier run whose keys may explain misses, or NULL. */
void find_cache_misses(const struct run *run, const struct run *baseline, finding_vec *findings);
void find_vllm_misses(const struct run *run, const struct run *baseline, finding_vec *findings);
void find_cache_bypasses(const struct run *run, finding_vec *findings);

void find_cudagraph_trouble(const struct run *run, finding_vec *findings);
void find_wasted_profiling(const struct run *run, finding_vec *findings);

/* Call it after the finders of failures, as it also marks the one that ended the program. */
void find_crashes(const struct run *run, finding_vec *findings);

/* Call it after findings_rank(). The run's saved findings replace those of the same kinds. */
void findings_restore_saved(const struct run *run, finding_vec *findings);

/* Whether PyTorch gave the function up for its last graph break, and runs it eagerly. Older
 * versions do not say so, but log the break and then fail with its reason. */
bool compile_is_skipped(const struct compile *compile);

/* The finding of that graph break, or NULL. */
const struct finding *break_behind_skip(const finding_vec *findings, const struct compile *compile);

#endif
