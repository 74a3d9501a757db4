/* The path for a k of a few elements, when C's rows are contiguous. */
#include "gemm/paths/output.h"
#include "gemm/paths/pack.h"
#include "gemm/tuning.h"

/* Rows side by side share their loads of B, and keep more of C on its way from memory. */
static void run_side_by_side(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t k)
{
    /* Rows this far apart are aligned alike. */
    size_t period = 1, left = tiles->count;
    while (period * tiles->c_row % (kernel->vec_lanes * kernel->lane_size) != 0)
        period *= 2;
    tiles->count = left / GEMM_OUTER_ROWS;
    if (tiles->count >= period)
        tiles->count -= tiles->count % period;
    kernel->outer_rows[k - 1](tiles);

    size_t done = GEMM_OUTER_ROWS * tiles->count;
    tiles->count = left - done;
    if (tiles->count > 0) {
        tiles->a += done * tiles->a_row;
        tiles->c += done * tiles->c_row;
    }
}

/* One row for each lane along k. */
static struct gemm_rows lanes_across(const struct gemm_worker *worker, const struct gemm_block *b)
{
    const struct gemm_kernel *kernel = worker->kernel;
    if (kernel->k_per_lane == 1)
        return gemm_view_across(worker, b, worker->workspace->b);
    size_t width = gemm_round_up(b->lines, kernel->vec_lanes);
    gemm_pack_panels(worker, b, width, worker->workspace->b);
    return (struct gemm_rows){.data = worker->workspace->b, .stride = width * kernel->lane_size};
}

void gemm_outer_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_block a = gemm_whole_a(problem), whole_b = gemm_whole_b(problem);
    size_t size = kernel->lane_size, k = gemm_depth_in_lanes(kernel, problem->k);

    /* The part of B that every row uses stays in L1. */
    size_t step =
        gemm_even_step(problem->n, 2 * (size_t)GEMM_L1_SHARE_BYTES / (k * size), GEMM_CACHE_LINE);
    bool goes_side_by_side = gemm_flipped(problem->tuning, GEMM_OPTION_FLIP_WIDE,
                                          kernel->vec_lanes * size < GEMM_CACHE_LINE);
    struct gemm_region region = {.rows = problem->m};
    for (; region.item < problem->batch; region.item++) {
        for (region.col = 0; region.col < problem->n; region.col += step) {
            struct gemm_block b = gemm_sub_block(&whole_b, region.col, step, 0, problem->k);
            b.data += region.item * whole_b.batch_stride;
            region.cols = b.lines;
            struct gemm_rows rows = lanes_across(worker, &b);
            struct gemm_tiles tiles = {
                .count = problem->m,
                .last_lanes = b.lines,
                .a = a.data + region.item * a.batch_stride,
                .b = rows.data,
                .c = gemm_c_at(kernel, problem, region.item, 0, region.col),
                .a_row = a.line_stride,
                .a_lane = a.k_stride * kernel->k_per_lane,
                .a_element = a.k_stride,
                .last_elements = gemm_last_elements(kernel, problem->k),
                .b_row = rows.stride,
                .c_row = problem->c.row_stride * size,
            };
            if (goes_side_by_side)
                run_side_by_side(kernel, &tiles, k);
            kernel->outer[k - 1](&tiles);
            if (gemm_needs_finish(problem))
                gemm_finish(worker, problem, region);
        }
    }
}
