/* How the blocked path cuts a product to fit the caches, and what it packs and prefetches. */
#ifndef PT2SCOPE_GEMM_PATHS_BLOCKING_H
#define PT2SCOPE_GEMM_PATHS_BLOCKING_H

#include "gemm/paths/pack.h"

enum {
    /* Rows that sweep a block of B together: a multiple of the usual tile heights. */
    GEMM_GROUP_ROWS = 24,

    /* Up to this many rows, each part of B is used too little to hide reading it. */
    GEMM_FEW_ROWS = 48,

    /* The most, if the kernel has correct_rows. */
    GEMM_MAX_GROUP_ROWS = 96,
};

struct gemm_blocking {
    size_t region_rows, region_cols; /* the part of C that is completed at a time */
    size_t depth, cols;              /* a block of B, in elements */
    size_t vecs;                     /* the width of its panels */
    size_t group_rows;
    size_t edge_cols; /* C's last columns, which are too few for a vector, as dot products */
    bool packs_a, packs_b, buffers_c;
    bool tiles_pack_b; /* in place of packs_b: B is packed as the first rows use it */
    bool prefetches_a, prefetches_b, prefetches_c;
    bool prefetches_item; /* the next of the batch, in place of the next rows or block */
};

void gemm_choose_blocking(const struct gemm_worker *worker, const struct gemm_problem *problem,
                          struct gemm_blocking *blocking);

#endif
