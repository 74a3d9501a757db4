/* The path for few rows and a small k, when B's columns are contiguous. */
#include "gemm/paths/output.h"
#include "gemm/paths/pack.h"

enum {
    /* Columns whose sums stay in L1 on their way to a C whose rows are not contiguous. */
    BUFFERED_COLS = 512
};

/* Computes a region of at least a vector's worth of columns, and at most GEMM_SHORT_ROWS rows. */
static void compute_region(const struct gemm_worker *worker, const struct gemm_problem *problem,
                           struct gemm_region region)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t size = kernel->lane_size;
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    a.data += region.item * a.batch_stride;
    struct gemm_rows lines = gemm_view_lanes(worker, &a, worker->workspace->a);
    bool buffers_c = problem->c.col_stride != 1;
    struct gemm_dots dots = {
        .cols = region.cols,
        .bytes = problem->k * gemm_element_size(kernel),
        .a = lines.data,
        .b = b.data + region.item * b.batch_stride + region.col * b.line_stride,
        .c = buffers_c ? worker->workspace->sums
                       : gemm_c_at(kernel, problem, region.item, 0, region.col),
        .a_line = lines.stride,
        .b_stride = b.line_stride,
        .c_row = buffers_c ? gemm_padded_stride(region.cols * size) : problem->c.row_stride * size,
    };
    kernel->short_dots[region.rows - 1](&dots);
    if (buffers_c)
        gemm_store_sums(worker, problem, region, dots.c, dots.c_row);
    if (gemm_needs_finish(problem))
        gemm_finish(worker, problem, region);
}

void gemm_short_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    /* One thread's share may be narrower than the problem that the path was chosen for. */
    size_t n = problem->n;
    if (n < worker->kernel->vec_lanes) {
        gemm_dot_path(worker, problem);
        return;
    }
    size_t step = problem->c.col_stride == 1 ? n : BUFFERED_COLS;
    struct gemm_region region = {.rows = problem->m};
    for (; region.item < problem->batch; region.item++) {
        for (region.col = 0; region.col < n; region.col += region.cols) {
            region.cols = n - region.col < 2 * step ? n - region.col : step;
            compute_region(worker, problem, region);
        }
    }
}
