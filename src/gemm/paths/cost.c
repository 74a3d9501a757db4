#include "gemm/paths/cost.h"

#include "gemm/paths/output.h"
#include "gemm/paths/tiles.h"

#include <math.h>

enum {
    /* Dot products read both operands at every step, which only few rows can afford. */
    CACHED_DOT_ROWS = 8,
    MAX_DOT_ROWS = 64,
};

/* Cycles for each vector, unless stated. */
static const double madd = 0.5, load = 0.55, store = 1.5, interleave = 1.5, transpose = 3.5;
static const double dot_madd = 0.55, uncached_dot_madd = 0.65;
static const double dot_store = 1.7; /* for each element of C */
static const double correction = 4;  /* for each row of A, to start correct_rows */
static const double setup = 60;      /* to start one more loop nest */
static const double segment_load = 0.6;

/* A factor for a path that can run a problem, but seldom best. Only timing should choose it. */
static const double unlikely = 1.3;

static double vectors(const struct gemm_kernel *kernel, size_t lanes)
{
    return (double)gemm_ceil_shift(lanes, kernel->vec_lanes);
}

static double transposition_cost(const struct gemm_kernel *kernel, size_t rows, size_t cols)
{
    /* A square with few rows or few columns takes fewer shuffles. */
    bool is_thin =
        4 * gemm_min(rows, cols) <= kernel->vec_lanes && gemm_max(rows, cols) >= kernel->vec_lanes;
    double squares = vectors(kernel, rows) * vectors(kernel, cols) * (is_thin ? 0.5 : 1);
    return setup + squares * (double)kernel->vec_lanes * transpose;
}

/* Of making some of a block's lines contiguous. */
static double lines_cost(const struct gemm_kernel *kernel, const struct gemm_block *block,
                         size_t lines)
{
    if (block->lines_are_contiguous)
        return 0;
    size_t depth = gemm_depth_in_lanes(kernel, block->depth);
    double cost = transposition_cost(kernel, depth, lines);
    if (kernel->k_per_lane > 1)
        cost += (double)depth * (vectors(kernel, lines) * interleave + (double)kernel->k_per_lane);
    return cost;
}

static double dots_cost(const struct gemm_kernel *kernel, size_t rows, size_t cols, size_t depth)
{
    /* One row loads a vector for each multiply-add. */
    double step =
        (double)gemm_max(rows, 2) * (rows > CACHED_DOT_ROWS ? uncached_dot_madd : dot_madd);
    return (double)gemm_round_up(cols, 2) *
           (step * vectors(kernel, depth) + ((double)rows + 0.5) * dot_store);
}

static double edge_cost(const struct gemm_kernel *kernel, const struct gemm_block *a,
                        const struct gemm_block *b, size_t edge)
{
    return 3 * setup + dots_cost(kernel, edge, a->lines, gemm_depth_in_lanes(kernel, a->depth)) +
           lines_cost(kernel, b, edge);
}

size_t gemm_edge_cols(const struct gemm_kernel *kernel, const struct gemm_block *a,
                      const struct gemm_block *b)
{
    size_t edge = b->lines & (kernel->vec_lanes - 1), depth = gemm_depth_in_lanes(kernel, a->depth);
    if (edge == 0 || edge == b->lines || !a->lines_are_contiguous)
        return 0;
    double as_vector = (double)a->lines * ((double)depth * madd + store);
    if (!b->rows_are_contiguous)
        as_vector += transposition_cost(kernel, kernel->vec_lanes, depth);
    return 1.1 * edge_cost(kernel, a, b, edge) < as_vector ? edge : 0;
}

static double tiles_cost(const struct gemm_kernel *kernel, const struct gemm_problem *problem,
                         size_t edge)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n - edge, lanes = gemm_depth_in_lanes(kernel, problem->k);
    double rows = (double)m, vecs = vectors(kernel, n), depth = (double)lanes;

    /* A step of a thin tile waits for its loads. */
    double madds = rows * vecs * madd;
    double loads = (rows + vecs * (1 + rows / GEMM_MAX_TILE_ROWS) + 1) * load;
    double cost = depth * (madds > loads ? madds : loads) + rows * vecs * store;
    if (edge > 0)
        cost += edge_cost(kernel, &a, &b, edge);
    if (kernel->correct_rows)
        cost += rows * (correction + vectors(kernel, lanes));

    if (!b.rows_are_contiguous)
        cost += transposition_cost(kernel, gemm_max(n, kernel->vec_lanes), lanes);
    else if (kernel->k_per_lane > 1)
        cost += setup + vecs * depth * interleave;
    if (!gemm_has_lanes(kernel, &a))
        cost += lines_cost(kernel, &a, m);
    else if (!a.lines_are_contiguous && m > 3 * kernel->vec_lanes)
        cost += vectors(kernel, m) * depth;
    if (problem->n > 1 && problem->c.col_stride != 1)
        cost += transposition_cost(kernel, m, problem->n);
    return cost;
}

double gemm_blocked_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    return 2 * setup + tiles_cost(kernel, problem, gemm_edge_cols(kernel, &a, &b));
}

/* Each tile interleaves its part of a row-major B again. */
static double unpacked_cost(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    size_t m = problem->m, n = problem->n, lanes = gemm_depth_in_lanes(kernel, problem->k);
    double rows = (double)m, vecs = vectors(kernel, n), depth = (double)lanes;
    double passes = lanes <= 4 ? 1 : (double)gemm_ceil_div(m, GEMM_MAX_TILE_ROWS);
    double cost = vecs * (depth * rows * (kernel->correct_rows ? 1.4 : 1.1) * madd + rows * store);
    if (problem->b.col_stride == 1 || n == 1)
        cost += vecs * depth * passes * (double)kernel->k_per_lane * load;
    else
        cost += transposition_cost(kernel, gemm_max(n, kernel->vec_lanes), lanes);
    if (problem->a.col_stride != 1 && problem->k > 1)
        cost +=
            fmin(rows * (double)problem->k * load, setup + vectors(kernel, m) * depth * interleave);
    if (n > 1 && problem->c.col_stride != 1)
        cost += transposition_cost(kernel, m, n);
    return cost;
}

double gemm_direct_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n, k = problem->k;
    size_t in_l1 = 2 * (size_t)GEMM_L1_SHARE_BYTES / kernel->lane_size;
    size_t in_l2 = GEMM_BUFFER_BYTES(sums) / kernel->lane_size;
    size_t padded_n = n + 2 * kernel->tile_vecs * kernel->vec_lanes + GEMM_CACHE_LINE / 2;
    bool is_readable = a.dtype == kernel->element && b.dtype == kernel->element &&
                       (kernel->k_per_lane == 1 || (kernel->unpacked && b.k_stride > 0));
    if (!is_readable || (m | n | k) >= in_l2 ||
        (!b.rows_are_contiguous && (!b.lines_are_contiguous || padded_n * k > in_l2)) ||
        (n > 1 && problem->c.col_stride != 1 && m * padded_n > in_l2) ||
        (gemm_needs_finish(problem) && !gemm_fuses_bias(problem)))
        return INFINITY;
    bool is_small =
        (n == 1 || problem->c.col_stride == 1 || m * (n + kernel->vec_lanes) <= in_l1) &&
        n * k <= in_l1 && m * (n + k) <= 4 * in_l1;
    double cost =
        kernel->unpacked ? unpacked_cost(kernel, problem) : tiles_cost(kernel, problem, 0);
    return cost * (is_small ? 1 : unlikely) + (is_small ? 0 : 2 * setup);
}

double gemm_stream_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    if (problem->m > GEMM_STREAM_ROWS || problem->b.col_stride != 1)
        return INFINITY;

    /* A B in L1 needs no prefetcher, and is quicker with the sums in registers, unless it needs
     * packing. */
    struct gemm_block b = gemm_whole_b(problem);
    double b_bytes = (double)problem->n * (double)problem->k * (double)kernel->lane_size;
    bool suits = problem->n >= 8 * kernel->vec_lanes &&
                 (!gemm_has_lanes(kernel, &b) || b_bytes > GEMM_L1_SHARE_BYTES);
    return gemm_blocked_cycles(kernel, problem) * (suits ? 0.99 : unlikely);
}

double gemm_dot_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n;
    if (m > MAX_DOT_ROWS)
        return INFINITY;
    double cycles = setup + dots_cost(kernel, m, n, gemm_depth_in_lanes(kernel, problem->k)) +
                    lines_cost(kernel, &a, m) + lines_cost(kernel, &b, n);
    return cycles * (m > n ? unlikely : 1);
}

double gemm_short_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    size_t m = problem->m, n = problem->n, k = problem->k;
    if (m > GEMM_SHORT_ROWS || n < kernel->vec_lanes || k > GEMM_MAX_DEPTH ||
        !kernel->short_dots[0] || !gemm_has_lines(kernel, &b))
        return INFINITY;
    double segments = (double)gemm_ceil_div(k * gemm_element_size(kernel), 16);
    double tile = segments * (double)kernel->vec_lanes * segment_load +
                  (double)m * ((double)gemm_depth_in_lanes(kernel, k) * madd + store);
    return setup + vectors(kernel, n) * tile + lines_cost(kernel, &a, m) +
           (problem->c.col_stride != 1 ? transposition_cost(kernel, m, n) : 0);
}

double gemm_outer_cycles(const struct gemm_kernel *kernel, const struct gemm_problem *problem)
{
    struct gemm_block a = gemm_whole_a(problem), b = gemm_whole_b(problem);
    size_t lanes = gemm_depth_in_lanes(kernel, problem->k);
    if (lanes > GEMM_OUTER_DEPTH || !kernel->outer[0] || a.dtype != kernel->element ||
        problem->c.col_stride != 1 ||
        (kernel->k_per_lane > 1 && !b.rows_are_contiguous && !b.lines_are_contiguous))
        return INFINITY;

    /* Beyond L1, stores that straddle cache lines slow the tiles down. */
    bool suits = problem->n >= 16 * kernel->vec_lanes && problem->m >= 4 * kernel->vec_lanes &&
                 lanes <= 2 && b.rows_are_contiguous && !gemm_needs_finish(problem);
    return gemm_blocked_cycles(kernel, problem) * (suits ? 0.9 : unlikely);
}
