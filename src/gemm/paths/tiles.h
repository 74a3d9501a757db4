/* Covering a rectangle of C with a kernel's register tiles. */
#ifndef PT2SCOPE_GEMM_PATHS_TILES_H
#define PT2SCOPE_GEMM_PATHS_TILES_H

#include "gemm/paths/path.h"
#include "gemm/tuning.h"

/* The width of a panel in vectors: the fewest panels that cover cols, as even as can be. */
static inline size_t gemm_panel_vecs(const struct gemm_kernel *kernel, size_t rows, size_t cols,
                                     uint64_t tuning)
{
    size_t vecs = gemm_ceil_shift(cols, kernel->vec_lanes);
    size_t wanted = gemm_option(tuning, GEMM_OPTION_VECS);
    if (wanted > 0 && wanted <= gemm_min(vecs, kernel->tile_vecs))
        return wanted;
    if (vecs <= kernel->tile_vecs)
        return vecs;
    vecs = gemm_ceil_div(vecs, gemm_ceil_shift(vecs, kernel->tile_vecs));

    /* Narrower tiles are taller, so few rows may need fewer passes over B. */
    const size_t *heights = kernel->tile_rows;
    bool saves_a_pass =
        vecs > 2 && rows <= 2 * (size_t)GEMM_MAX_TILE_ROWS &&
        gemm_ceil_div(rows, heights[vecs - 2]) < gemm_ceil_div(rows, heights[vecs - 1]);
    return vecs - saves_a_pass;
}

/* How many of B's rows may be read in whole vectors: the next row must cover the overhang. */
static inline size_t gemm_padded_depth(const struct gemm_kernel *kernel, size_t depth,
                                       size_t row_bytes)
{
    size_t vec_bytes = kernel->vec_lanes * kernel->lane_size;
    if (row_bytes >= vec_bytes)
        return depth - 1;
    return row_bytes == 0 ? 0 : depth - gemm_min(depth, kernel->vec_lanes);
}

/* B as panels. In place, the distance between two is just their width. */
struct gemm_panels {
    size_t cols, vecs, stride;
    size_t padded_depth; /* of a last vector that is not whole */
};

/* `count` tiles of one height, one below the other from this row on. */
struct gemm_stack {
    gemm_tiles_fn *run;
    size_t row, count, height;
};

/* Cuts a panel into one or two stacks. Heights differ by one at most: a very short tile is slow. */
size_t gemm_cut_rows(const struct gemm_kernel *kernel, size_t rows, size_t depth, size_t vecs,
                     struct gemm_stack stacks[2]);

static inline void gemm_move_down(struct gemm_tiles *tiles, const struct gemm_stack *stack)
{
    tiles->count = stack->count;
    tiles->a_next = stack->height * tiles->a_row;
    tiles->b_next = 0;
    tiles->c_next = stack->height * tiles->c_row;
    tiles->addend_next = stack->height * tiles->addend_row;
    tiles->corrections_next = stack->height;
}

static inline void gemm_move_across(struct gemm_tiles *tiles, size_t count, size_t panel_stride,
                                    size_t tile_bytes)
{
    tiles->count = count;
    tiles->a_next = tiles->corrections_next = 0;
    tiles->b_next = panel_stride;
    tiles->c_next = tiles->addend_next = tile_bytes;
}

/* Sets the fields for tiles that are `cols` wide, and returns their width in vectors. */
static inline size_t gemm_set_width(const struct gemm_kernel *kernel, struct gemm_tiles *tiles,
                                    size_t cols, size_t padded_depth)
{
    size_t vecs = gemm_ceil_shift(cols, kernel->vec_lanes);
    tiles->last_lanes = cols - (vecs - 1) * kernel->vec_lanes;
    tiles->padded_depth = tiles->last_lanes < kernel->vec_lanes ? padded_depth : tiles->depth;
    return vecs;
}

/*
 * Compute `rows` rows of C across all the panels. The caller sets the operands in `tiles`, with
 * their row and lane strides, and depth, c_ahead and prefetch. Those are the same afterwards.
 */
void gemm_run_tiles(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t rows,
                    const struct gemm_panels *panels);

/*
 * The same for a B that is in place, which the first tile of each panel copies to buffer for the
 * tiles below it. Leaves `tiles` and `panels` describing the copy. rows is more than a tile's
 * height.
 */
void gemm_run_tiles_packing(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t rows,
                            struct gemm_panels *panels, char *buffer);

/* Compute the dot products of `rows` lines of A. `dots` is the same afterwards. */
void gemm_run_dots(const struct gemm_kernel *kernel, struct gemm_dots *dots, size_t rows);

/* Whether tiles can add the bias as they store C. */
static inline bool gemm_fuses_bias(const struct gemm_problem *problem)
{
    const struct gemm_input *bias = &problem->bias;
    return bias->data && bias->col_stride == 1 && bias->dtype == gemm_dtypes[bias->dtype].output &&
           !gemm_problem_has_scales(problem);
}

static inline const char *gemm_bias_at(const struct gemm_kernel *kernel,
                                       const struct gemm_input *bias, size_t item, size_t row,
                                       size_t col)
{
    size_t index = item * bias->batch_stride + row * bias->row_stride + col;
    return (const char *)bias->data + index * kernel->lane_size;
}

#endif
