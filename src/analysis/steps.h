/* The steps of a whole run, from those of its processes. */
#ifndef PT2SCOPE_ANALYSIS_STEPS_H
#define PT2SCOPE_ANALYSIS_STEPS_H

#include "model/run.h"

/* Most calls first. Counts add up, and the calls in a step are the most that any process makes. */
calls_vec run_calls(const struct run *run);

/* In order. Where several processes stalled in one step, it has the longest stall. */
stall_vec run_stalls(const struct run *run);

#endif
