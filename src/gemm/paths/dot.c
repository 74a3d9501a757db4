/* The path for few rows, when B's columns are contiguous or there are too few for a vector. */
#include "gemm/paths/output.h"
#include "gemm/paths/pack.h"
#include "gemm/paths/tiles.h"

enum {
    /* Longer lines keep the hardware prefetcher running, and are added up less often. */
    MAX_LINE_BYTES = 16 << 10,

    /* Several tiles read the same lines of B, which should stay in L1. */
    MAX_SHARED_LINE_BYTES = 4 << 10,

    MAX_ROWS = 96,
    MIN_COLS_TO_ALIGN = 64,

    /* Columns that are a multiple of every tile's width, and of a transposed square's. */
    WIDE_STEP = 16,
};

_Static_assert(MAX_ROWS *(size_t)(MAX_LINE_BYTES + 2 * GEMM_CACHE_LINE) <= GEMM_BUFFER_BYTES(a),
               "the packed rows fit");

/* Multiply the rows of A in `dots` by a block of B, a few columns at a time. */
static void sweep_columns(const struct gemm_worker *worker, struct gemm_dots *dots, size_t rows,
                          const struct gemm_block *b, bool b_is_uncached)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t step = b->lines;
    bool in_place = gemm_has_lines(kernel, b);
    if ((!in_place || rows > kernel->dot_rows) && step > GEMM_DOT_COLS)
        step = gemm_round_up(gemm_ceil_div(GEMM_L1_SHARE_BYTES, dots->bytes + GEMM_CACHE_LINE),
                             b->lines_are_contiguous && rows > kernel->dot_rows ? GEMM_DOT_COLS
                                                                                : WIDE_STEP);
    for (size_t col = 0; col < b->lines; col += step) {
        struct gemm_block part = gemm_sub_block(b, col, step, 0, b->depth);
        struct gemm_rows lines = gemm_view_lines(worker, &part, worker->workspace->b);
        struct gemm_prefetch prefetch;
        dots->prefetch = NULL;
        if (b_is_uncached && col + step < b->lines) {
            struct gemm_block next = gemm_sub_block(b, col + step, step, 0, b->depth);
            prefetch = gemm_memory_of(&next);
            gemm_pace_prefetch(&prefetch,
                               gemm_ceil_div(rows, kernel->dot_rows) * (step / GEMM_DOT_COLS),
                               gemm_max(dots->bytes / (kernel->vec_lanes * kernel->lane_size), 1));
            dots->prefetch = &prefetch;
        }
        dots->b = lines.data;
        dots->b_stride = lines.stride;
        dots->cols = part.lines;
        gemm_run_dots(kernel, dots, rows);
        dots->c += part.lines * dots->c_col;
    }
    dots->prefetch = NULL;
}

static __attribute__((noinline)) void run_in_blocks(const struct gemm_worker *worker,
                                                    const struct gemm_problem *problem)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_block whole_a = gemm_whole_a(problem), whole_b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n;
    size_t line_bytes = m > kernel->dot_rows ? MAX_SHARED_LINE_BYTES : MAX_LINE_BYTES;
    size_t k_step = gemm_even_step(
        problem->k, gemm_ceil_shift(line_bytes, kernel->lane_size) * kernel->k_per_lane,
        GEMM_CACHE_LINE);
    double b_bytes = (double)n * (double)(problem->k * gemm_element_size(kernel));
    bool b_is_uncached = m > kernel->dot_rows && gemm_is_uncached(worker, b_bytes);

    /* Rows that start inside a cache line take two loads for each vector. */
    bool packs_a = n >= MIN_COLS_TO_ALIGN && m > 1 && whole_a.line_stride % GEMM_CACHE_LINE != 0;

    struct gemm_dots dots;
    dots.c_row = problem->c.row_stride * kernel->lane_size;
    dots.c_col = problem->c.col_stride * kernel->lane_size;
    for (size_t item = 0; item < problem->batch; item++) {
        for (size_t row = 0; row < m; row += MAX_ROWS) {
            for (size_t k = 0; k < problem->k; k += k_step) {
                struct gemm_block a = gemm_sub_block(&whole_a, row, MAX_ROWS, k, k_step);
                struct gemm_block b = gemm_sub_block(&whole_b, 0, n, k, k_step);
                a.data += item * whole_a.batch_stride;
                b.data += item * whole_b.batch_stride;
                struct gemm_rows rows = packs_a ? gemm_pack_lines(worker, &a, worker->workspace->a)
                                                : gemm_view_lines(worker, &a, worker->workspace->a);
                dots.a = rows.data;
                dots.a_line = rows.stride;
                dots.bytes = a.depth * gemm_element_size(kernel);
                dots.c = gemm_c_at(kernel, problem, item, row, 0);
                dots.accumulate = k > 0;
                sweep_columns(worker, &dots, a.lines, &b, b_is_uncached);
            }
        }
        if (gemm_needs_finish(problem))
            gemm_finish(worker, problem, (struct gemm_region){.item = item, .rows = m, .cols = n});
    }
}

void gemm_dot_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    /* A small product that needs no packing takes less time than working out its blocks. */
    const struct gemm_kernel *kernel = worker->kernel;
    const struct gemm_input *a = &problem->a, *b = &problem->b;
    size_t size = gemm_element_size(kernel), bytes = problem->k * size;
    if (a->dtype != kernel->element || b->dtype != kernel->element || a->col_stride != 1 ||
        b->row_stride != 1 || problem->n >= MIN_COLS_TO_ALIGN || bytes > GEMM_L1_SHARE_BYTES ||
        (problem->m > kernel->dot_rows && problem->n * bytes > GEMM_L1_SHARE_BYTES) ||
        gemm_needs_finish(problem)) {
        run_in_blocks(worker, problem);
        return;
    }
    struct gemm_dots dots = {.cols = problem->n,
                             .bytes = bytes,
                             .a_line = a->row_stride * size,
                             .b_stride = b->col_stride * size,
                             .c_row = problem->c.row_stride * kernel->lane_size,
                             .c_col = problem->c.col_stride * kernel->lane_size};
    for (size_t item = 0; item < problem->batch; item++) {
        dots.a = (const char *)a->data + item * a->batch_stride * size;
        dots.b = (const char *)b->data + item * b->batch_stride * size;
        dots.c = gemm_c_at(kernel, problem, item, 0, 0);
        gemm_run_dots(kernel, &dots, problem->m);
    }
}
