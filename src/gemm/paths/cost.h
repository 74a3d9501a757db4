/* The choice of a path, from estimates in cycles of a core that does two vector multiply-adds in
 * each. */
#ifndef PT2SCOPE_GEMM_PATHS_COST_H
#define PT2SCOPE_GEMM_PATHS_COST_H

#include "gemm/paths/pack.h"

struct gemm_path {
    const char *name;
    gemm_path_fn *run;

    /* For one batch item of the problem as it stands. Infinite if the path cannot run it. */
    double (*cycles)(const struct gemm_kernel *kernel, const struct gemm_problem *problem);
};

enum {
    GEMM_PATH_COUNT = 6
};

/* The first can run any problem. */
extern const struct gemm_path gemm_paths[GEMM_PATH_COUNT];

/* How many of B's last columns are cheaper as dot products than as one more vector. */
size_t gemm_edge_cols(const struct gemm_kernel *kernel, const struct gemm_block *a,
                      const struct gemm_block *b);

#endif
