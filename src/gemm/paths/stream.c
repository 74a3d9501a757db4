/* The path for very few rows, when B's rows are contiguous. */
#include "gemm/paths/output.h"
#include "gemm/paths/pack.h"
#include "gemm/tuning.h"

enum {
    /* Of A, packed at a time. */
    MAX_LANES = 16384,

    /* Sums stay in L1 while B passes. */
    SUMS_BYTES = 2 * GEMM_L1_SHARE_BYTES,

    /* A B of another type is widened in pieces that stay in L1 too. */
    PIECE_DEPTH = 8,
    PIECE_COLS = 256,

    MIN_DEPTH_TO_BUFFER = 33,
};

/* `whole` has A and C, and whether to add to C. */
static void stream_block(const struct gemm_worker *worker, const struct gemm_dots *whole,
                         size_t rows, const struct gemm_block *b)
{
    const struct gemm_kernel *kernel = worker->kernel;
    bool in_place = b->dtype == kernel->element;
    size_t k_step = in_place ? b->depth : PIECE_DEPTH, col_step = in_place ? b->lines : PIECE_COLS;
    struct gemm_dots dots = *whole;
    for (size_t k = 0; k < b->depth; k += k_step, dots.accumulate = true) {
        for (size_t col = 0; col < b->lines; col += col_step) {
            struct gemm_block piece = gemm_sub_block(b, col, col_step, k, k_step);
            struct gemm_rows across = gemm_view_across(worker, &piece, worker->workspace->staging);
            dots.cols = piece.lines;
            dots.bytes = piece.depth * gemm_element_size(kernel);
            dots.a = whole->a + k * gemm_element_size(kernel);
            dots.b = across.data;
            dots.b_stride = across.stride;
            dots.c = whole->c + col * kernel->lane_size;
            kernel->streams[rows - 1](&dots);
        }
    }
}

void gemm_stream_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_block whole_a = gemm_whole_a(problem), whole_b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n, k_step = MAX_LANES * kernel->k_per_lane;
    size_t col_step = gemm_even_step(n, SUMS_BYTES / (m * kernel->lane_size), GEMM_CACHE_LINE);

    /* Sums are read back for every band of B, which is quickest from an aligned buffer. */
    bool buffers_c = problem->c.col_stride != 1 || (m > 1 && problem->k >= MIN_DEPTH_TO_BUFFER);
    bool is_cached =
        (double)n * (double)problem->k * (double)kernel->lane_size <= (double)worker->cache_bytes;
    struct gemm_dots dots = {.is_wide =
                                 gemm_flipped(problem->tuning, GEMM_OPTION_FLIP_WIDE, is_cached)};
    dots.c_row = buffers_c ? gemm_padded_stride(col_step * kernel->lane_size)
                           : problem->c.row_stride * kernel->lane_size;
    struct gemm_region region = {.rows = m};
    for (; region.item < problem->batch; region.item++) {
        for (region.col = 0; region.col < n; region.col += col_step) {
            region.cols = gemm_min(col_step, n - region.col);
            dots.c = buffers_c ? worker->workspace->sums
                               : gemm_c_at(kernel, problem, region.item, 0, region.col);
            for (size_t k = 0; k < problem->k; k += k_step) {
                struct gemm_block a = gemm_sub_block(&whole_a, 0, m, k, k_step);
                a.data += region.item * whole_a.batch_stride;
                struct gemm_rows lines = gemm_view_lanes(worker, &a, worker->workspace->a);
                dots.a = lines.data;
                dots.a_line = lines.stride;
                struct gemm_block b = gemm_sub_block(&whole_b, region.col, col_step, k, k_step);
                b.data += region.item * whole_b.batch_stride;
                dots.accumulate = k > 0;
                stream_block(worker, &dots, m, &b);
            }
            if (buffers_c)
                gemm_store_sums(worker, problem, region, dots.c, dots.c_row);
            if (gemm_needs_finish(problem))
                gemm_finish(worker, problem, region);
        }
    }
}
