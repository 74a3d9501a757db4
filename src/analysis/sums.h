/* Adds up what a run's processes and compiles each give. The caller frees the vectors. */
#ifndef PT2SCOPE_ANALYSIS_SUMS_H
#define PT2SCOPE_ANALYSIS_SUMS_H

#include "model/run.h"

typedef VEC(struct kernel_time) kernel_time_vec;

/* Of compile time, by name and stage. Longest self time first. */
phase_vec run_phases(const struct run *run);

/* By name and activity, slowest first. */
kernel_time_vec run_kernel_times(const struct run *run);

/* Over all kernels, slowest first. */
triton_stage_vec run_triton_stages(const struct run *run);

/* Most calls first. Counts add up, and the calls in a step are the most that any process makes. */
calls_vec run_calls(const struct run *run);

/* In order. Where several processes stalled in one step, it has the longest stall. */
stall_vec run_stalls(const struct run *run);

#endif
