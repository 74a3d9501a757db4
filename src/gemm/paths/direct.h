/* The direct path's work for one shape, as a short list of kernel calls. */
#ifndef PT2SCOPE_GEMM_PATHS_DIRECT_H
#define PT2SCOPE_GEMM_PATHS_DIRECT_H

#include "gemm/paths/path.h"

/* One stack of tiles, repeated for each of `panels` panels. */
struct gemm_call {
    gemm_tiles_fn *run;
    struct gemm_tiles tiles;
    size_t panels;
    size_t a_offset, b_offset, c_offset, bias_offset; /* bytes into a batch item */
};

struct gemm_direct {
    struct gemm_call calls[4]; /* two stacks for the whole panels, and two for the last */
    size_t call_count;
    size_t width, panel_stride;
    size_t a_lane, c_row;
    bool packs_a; /* interleaves the rows of a column-major A, for unpacked tiles */
    bool packs_b, buffers_c;
};

void gemm_prepare_direct(const struct gemm_kernel *kernel, const struct gemm_problem *problem,
                         struct gemm_direct *direct);

#endif
