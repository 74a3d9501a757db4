/* The choice of a path, from estimates in cycles of a core that does two vector multiply-adds in
 * each. */
#ifndef PT2SCOPE_GEMM_PATHS_COST_H
#define PT2SCOPE_GEMM_PATHS_COST_H

#include "gemm/paths/pack.h"

/* For one batch item of the problem as it stands. Infinite if the path cannot run it. */
typedef double gemm_cycles_fn(const struct gemm_kernel *kernel, const struct gemm_problem *problem);

gemm_cycles_fn gemm_blocked_cycles, gemm_direct_cycles, gemm_stream_cycles, gemm_dot_cycles,
    gemm_short_cycles, gemm_outer_cycles;

/* How many of B's last columns are cheaper as dot products than as one more vector. */
size_t gemm_edge_cols(const struct gemm_kernel *kernel, const struct gemm_block *a,
                      const struct gemm_block *b);

#endif
