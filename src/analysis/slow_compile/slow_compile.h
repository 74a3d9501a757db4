/* Explains compiles that are slow without any break or recompile. Each appends to `findings`. */
#ifndef PT2SCOPE_ANALYSIS_SLOW_COMPILE_SLOW_COMPILE_H
#define PT2SCOPE_ANALYSIS_SLOW_COMPILE_SLOW_COMPILE_H

#include "analysis/findings/finders.h"

/* `step` is the time of one, or UNKNOWN. */
void find_repeated_blocks(struct finder *finder, micros step);

/* `phases` are the run's, heaviest first. Call it last: where no finding explains the time, it
 * names the stage that takes most. */
void find_slow_stages(const struct run *run, const phase_vec *phases, finding_vec *findings);

/* The run's Triton stages, added up over kernels, slowest first. The caller frees them. */
triton_stage_vec triton_stage_totals(const struct run *run);

#endif
