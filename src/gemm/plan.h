/*
 * How a problem is run: its orientation, its path, and its division among threads.
 *
 * A deep product with a small C is split along k. Otherwise:
 *
 * Each batch item is cut into a grid of cells, and each cell into slices. Whoever takes a slice
 * packs for it alone, so threads meet only at the end. The slices of a cell halve in size and the
 * large ones go first, which lets a fast core take work from a slow one at little cost in packing.
 */
#ifndef PT2SCOPE_GEMM_PLAN_H
#define PT2SCOPE_GEMM_PLAN_H

#include "gemm/paths/blocking.h"
#include "gemm/paths/cost.h"
#include "gemm/paths/direct.h"

struct gemm_path {
    const char *name;
    gemm_path_fn *run;
    gemm_cycles_fn *cycles;
};

enum {
    GEMM_PATH_COUNT = 6
};

/* The first can run any problem. */
extern const struct gemm_path gemm_paths[GEMM_PATH_COUNT];

struct gemm_plan {
    struct gemm_problem problem; /* the caller's, or its transpose */
    bool is_transposed;
    const struct gemm_kernel *kernel;
    const struct gemm_path *path;
    double cycles; /* estimated, for one thread */
    size_t grid_rows, grid_cols;
    size_t groups; /* runs of cells; a task is one slice of each cell in a group */
    size_t slices;
    bool slices_are_rows;
    bool splits_k; /* in place of all that, each group sums its own range of k */

    /* Prepared for the path, if there is one group. */
    struct gemm_blocking blocking;
    struct gemm_direct direct;
};

/* The problem is valid. */
void gemm_make_plan(const struct gemm_worker *worker, unsigned threads,
                    const struct gemm_problem *problem, struct gemm_plan *plan);

/* The first cell of a group, which may be one past the last. */
size_t gemm_plan_first_cell(const struct gemm_plan *plan, size_t group);

/* If the plan splits k, where a group's range starts. The group may be one past the last. */
size_t gemm_plan_first_k(const struct gemm_plan *plan, size_t group);

/* Slice 0 is the smallest. A slice of a narrow cell may be empty. */
struct gemm_region gemm_plan_region(const struct gemm_plan *plan, size_t cell, size_t slice);

#endif
