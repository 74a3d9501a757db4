/* Explains compiles that are slow without any break or recompile. Each appends to `findings`. */
#ifndef PT2SCOPE_ANALYSIS_SLOW_COMPILE_SLOW_COMPILE_H
#define PT2SCOPE_ANALYSIS_SLOW_COMPILE_SLOW_COMPILE_H

#include "analysis/findings/finders.h"

/* `step` is the time of one, or UNKNOWN. */
void find_repeated_blocks(struct finder *finder, micros step);

/* `phases` and `triton_stages` are the run's, heaviest first. Call it last: where no finding
 * explains the time, it names the stage that takes most. */
void find_slow_stages(struct finder *finder, const struct totals *totals, const phase_vec *phases,
                      const triton_stage_vec *triton_stages);

#endif
