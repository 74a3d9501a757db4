/*
 * The general path. A block of B stays in L2, packed or in place, while groups of A's rows sweep it
 * to update C. The kernel prefetches what the next group or block needs as it multiplies.
 */
#include "gemm/paths/blocking.h"
#include "gemm/paths/output.h"
#include "gemm/paths/tiles.h"

enum {
    /* The next block of B arrives during this many of the last rows, so as not to crowd L2. */
    ROWS_THAT_PREFETCH_B = 256
};

/* The state of one call. */
struct sweep {
    const struct gemm_worker *worker;
    const struct gemm_problem *problem;
    const struct gemm_blocking *blocking;
    struct gemm_block whole_a, whole_b;

    struct gemm_region region; /* without the edge columns */
    char *sums;                /* where the region is summed: in C, or in a buffer */
    size_t k;
    const char *a; /* the lanes of the region's first row */
    struct gemm_tiles tiles;
    struct gemm_panels panels;
    struct gemm_dots edge;
};

static struct gemm_block block_of_b(const struct sweep *sweep, size_t item, size_t col, size_t cols,
                                    size_t k)
{
    struct gemm_block block = gemm_sub_block(&sweep->whole_b, col, cols, k, sweep->blocking->depth);
    block.data += item * sweep->whole_b.batch_stride;
    return block;
}

static size_t edge_cols_at(const struct sweep *sweep, size_t col)
{
    return col + sweep->blocking->edge_cols == sweep->problem->n ? sweep->blocking->edge_cols : 0;
}

static void prepare_a(struct sweep *sweep)
{
    const struct gemm_worker *worker = sweep->worker;
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_block a = gemm_sub_block(&sweep->whole_a, sweep->region.row, sweep->region.rows,
                                         sweep->k, sweep->blocking->depth);
    a.data += sweep->region.item * sweep->whole_a.batch_stride;
    sweep->tiles.depth = gemm_depth_in_lanes(kernel, a.depth);
    sweep->edge.bytes = a.depth * gemm_element_size(kernel);

    struct gemm_rows rows = {.data = a.data, .stride = a.line_stride};
    sweep->tiles.a_lane = a.lines_are_contiguous ? kernel->lane_size : a.k_stride;
    if (sweep->blocking->packs_a || sweep->tiles.depth * kernel->k_per_lane != a.depth) {
        rows = gemm_pack_lines(worker, &a, worker->workspace->a);
        sweep->tiles.a_lane = kernel->lane_size;
    }
    sweep->a = rows.data;
    sweep->tiles.a_row = rows.stride;
}

static void prepare_b(struct sweep *sweep, const struct gemm_block *b)
{
    const struct gemm_worker *worker = sweep->worker;
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_panels *panels = &sweep->panels;
    size_t width = panels->vecs * kernel->vec_lanes;
    panels->cols = b->lines;
    if (sweep->blocking->packs_b) {
        panels->stride = gemm_pack_panels(worker, b, width, worker->workspace->b);
        panels->padded_depth = sweep->tiles.depth;
        sweep->tiles.b = worker->workspace->b;
        sweep->tiles.b_row = width * kernel->lane_size;
    } else {
        struct gemm_rows rows = gemm_view_across(worker, b, worker->workspace->b);
        panels->stride = width * kernel->lane_size;
        panels->padded_depth = gemm_padded_depth(kernel, b->depth, rows.stride);
        sweep->tiles.b = rows.data;
        sweep->tiles.b_row = rows.stride;
    }
}

/* The edge is the transposed product: its few columns are the dot products' rows. */
static void prepare_edge(struct sweep *sweep, size_t col)
{
    const struct gemm_worker *worker = sweep->worker;
    struct gemm_block b =
        block_of_b(sweep, sweep->region.item, col, sweep->blocking->edge_cols, sweep->k);
    struct gemm_rows lines = gemm_view_lines(worker, &b, worker->workspace->edge);
    sweep->edge.a = lines.data;
    sweep->edge.a_line = lines.stride;
    sweep->edge.b_stride = sweep->tiles.a_row;
    sweep->edge.c_row = worker->kernel->lane_size;
    sweep->edge.c_col = sweep->tiles.c_row;
    sweep->edge.accumulate = sweep->k > 0;
    sweep->edge.prefetch = NULL;
}

static void pace(const struct sweep *sweep, struct gemm_prefetch *prefetch, size_t rows)
{
    const struct gemm_kernel *kernel = sweep->worker->kernel;
    const struct gemm_panels *panels = &sweep->panels;
    size_t tiles = gemm_ceil_div(rows, kernel->tile_rows[panels->vecs - 1]) *
                   gemm_ceil_div(panels->cols, panels->vecs * kernel->vec_lanes);
    gemm_pace_prefetch(prefetch, tiles, sweep->tiles.depth);
}

/* The block of B after the one that ends at this column, or no rows if there is none. */
static struct gemm_prefetch next_block_of_b(const struct sweep *sweep, size_t col)
{
    const struct gemm_region *region = &sweep->region;
    size_t item = region->item, k = sweep->k;
    if (col == region->col + region->cols) {
        col = region->col;
        k += sweep->blocking->depth;
    }
    if (k >= sweep->problem->k) {
        k = 0;
        col += region->cols + edge_cols_at(sweep, col + region->cols);
    }
    if (col == sweep->problem->n) {
        col = 0;
        item++;
    }
    if (item == sweep->problem->batch)
        return (struct gemm_prefetch){0};
    struct gemm_block next = block_of_b(sweep, item, col, sweep->blocking->cols, k);
    return gemm_memory_of(&next);
}

static struct gemm_prefetch rows_of_a(const struct sweep *sweep, size_t row, size_t rows)
{
    const struct gemm_tiles *tiles = &sweep->tiles;
    const struct gemm_kernel *kernel = sweep->worker->kernel;
    struct gemm_block lanes = {.data = sweep->a + row * tiles->a_row,
                               .dtype = gemm_dtypes[sweep->whole_a.dtype].output,
                               .lines = rows,
                               .depth = tiles->depth,
                               .line_stride = tiles->a_row,
                               .k_stride = tiles->a_lane,
                               .lines_are_contiguous = tiles->a_lane == kernel->lane_size,
                               .rows_are_contiguous = tiles->a_row == kernel->lane_size};
    return gemm_memory_of(&lanes);
}

/* Update some rows of the region, at the columns of the prepared block of B. */
static void update_group(struct sweep *sweep, size_t row, size_t rows, size_t col)
{
    const struct gemm_problem *problem = sweep->problem;
    const struct gemm_kernel *kernel = sweep->worker->kernel;
    const struct gemm_region *region = &sweep->region;
    struct gemm_tiles *tiles = &sweep->tiles;
    tiles->a = sweep->a + row * tiles->a_row;
    tiles->c = sweep->sums + row * tiles->c_row + (col - region->col) * kernel->lane_size;
    tiles->addend = sweep->k > 0 ? tiles->c : NULL;
    tiles->addend_row = tiles->c_row;
    bool fuses_bias = gemm_fuses_bias(problem) && !sweep->blocking->buffers_c;
    if (sweep->k == 0 && fuses_bias) {
        tiles->addend = gemm_bias_at(kernel, &problem->bias, region->item, region->row + row, col);
        tiles->addend_row = problem->bias.row_stride * kernel->lane_size;
    }
    int32_t corrections[2 * GEMM_MAX_GROUP_ROWS];
    if (kernel->correct_rows) {
        kernel->correct_rows(corrections, tiles->a, tiles->a_row, rows, sweep->edge.bytes);
        tiles->corrections = corrections;
    }
    if (sweep->blocking->tiles_pack_b && row == 0 && rows > GEMM_MAX_TILE_ROWS)
        gemm_run_tiles_packing(kernel, tiles, rows, &sweep->panels, sweep->worker->workspace->b);
    else
        gemm_run_tiles(kernel, tiles, rows, &sweep->panels);
    tiles->corrections = NULL;

    size_t cols = sweep->panels.cols, edge_cols = edge_cols_at(sweep, col + cols);
    if (edge_cols > 0) {
        sweep->edge.b = tiles->a;
        sweep->edge.cols = rows;
        sweep->edge.c = tiles->c + cols * kernel->lane_size;
        gemm_run_dots(kernel, &sweep->edge, edge_cols);
    }
    if (!gemm_needs_finish(problem) || sweep->blocking->buffers_c ||
        sweep->k + sweep->blocking->depth < problem->k)
        return;
    struct gemm_region unfinished = {.item = region->item,
                                     .row = region->row + row,
                                     .rows = rows,
                                     .col = fuses_bias ? col + cols : col,
                                     .cols = fuses_bias ? edge_cols : cols + edge_cols};
    if (unfinished.cols > 0)
        gemm_finish(sweep->worker, problem, unfinished);
}

/* The rows of the group that starts at this row. */
static size_t group_rows_at(const struct sweep *sweep, size_t row)
{
    /* A short last group would make short tiles, so it joins the one before. */
    size_t left = sweep->region.rows - row, step = sweep->blocking->group_rows;
    if (row == 0 && sweep->blocking->tiles_pack_b)
        step = gemm_max(step, GEMM_GROUP_ROWS);
    return left <= step + step / 2 ? left : step;
}

/* For an item that is one block: prefetches all of the next item, in the order in which it lies. */
static void update_item(struct sweep *sweep)
{
    const struct gemm_problem *problem = sweep->problem;
    struct gemm_block a = sweep->whole_a, b = sweep->whole_b;
    a.data += (sweep->region.item + 1) * a.batch_stride;
    b.data += (sweep->region.item + 1) * b.batch_stride;
    struct gemm_prefetch next_a = gemm_memory_of(&a), next_b = gemm_memory_of(&b);

    /* The first groups fetch B and the others A, each by its share of the two. */
    size_t m = problem->m, first = group_rows_at(sweep, 0), b_rows = 0;
    if (sweep->blocking->prefetches_b && first < m)
        b_rows = gemm_min(gemm_round_up(m * problem->n / (m + problem->n) + 1, first), m - first);
    else if (sweep->blocking->prefetches_b && problem->n > m)
        b_rows = m;
    pace(sweep, &next_a, gemm_max(m - b_rows, 1));
    pace(sweep, &next_b, gemm_max(b_rows, 1));
    sweep->tiles.c_ahead = sweep->blocking->prefetches_c
                               ? problem->c.batch_stride * sweep->worker->kernel->lane_size
                               : 0;
    for (size_t row = 0, rows; row < m; row += rows) {
        rows = group_rows_at(sweep, row);
        sweep->tiles.prefetch = row < b_rows ? &next_b : &next_a;
        update_group(sweep, row, rows, 0);
    }
    sweep->tiles.prefetch = NULL;
}

static void update_columns(struct sweep *sweep, size_t col)
{
    const struct gemm_blocking *blocking = sweep->blocking;
    const struct gemm_region *region = &sweep->region;
    struct gemm_block b =
        block_of_b(sweep, region->item, col,
                   gemm_min(blocking->cols, region->col + region->cols - col), sweep->k);
    prepare_b(sweep, &b);
    if (edge_cols_at(sweep, col + b.lines) > 0)
        prepare_edge(sweep, col + b.lines);
    if (blocking->prefetches_item && region->item + 1 < sweep->problem->batch) {
        update_item(sweep);
        return;
    }

    struct gemm_prefetch next_a, next_b;
    next_b.rows = 0;
    size_t b_rows = gemm_min(region->rows, ROWS_THAT_PREFETCH_B);
    if (blocking->prefetches_b) {
        next_b = next_block_of_b(sweep, col + b.lines);
        pace(sweep, &next_b, b_rows);
    }
    for (size_t row = 0, rows; row < region->rows; row += rows) {
        rows = group_rows_at(sweep, row);
        size_t left = region->rows - row - rows;
        sweep->tiles.c_ahead = blocking->prefetches_c && left > 0 ? rows * sweep->tiles.c_row : 0;
        sweep->tiles.prefetch = NULL;
        if (next_b.rows > 0 && left < b_rows) {
            sweep->tiles.prefetch = &next_b;
        } else if (blocking->prefetches_a && left > 0) {
            next_a = rows_of_a(sweep, row + rows, gemm_min(left, blocking->group_rows));
            pace(sweep, &next_a, rows);
            sweep->tiles.prefetch = &next_a;
        }
        update_group(sweep, row, rows, col);
    }
    sweep->tiles.prefetch = NULL;
}

static void compute_region(struct sweep *sweep)
{
    const struct gemm_worker *worker = sweep->worker;
    const struct gemm_problem *problem = sweep->problem;
    const struct gemm_region *region = &sweep->region;
    size_t end = region->col + region->cols, all_cols = region->cols + edge_cols_at(sweep, end);
    size_t size = worker->kernel->lane_size;
    if (sweep->blocking->buffers_c) {
        sweep->sums = worker->workspace->sums;
        sweep->tiles.c_row = gemm_padded_stride(all_cols * size);
    } else {
        sweep->sums = gemm_c_at(worker->kernel, problem, region->item, region->row, region->col);
        sweep->tiles.c_row = problem->c.row_stride * size;
    }
    for (sweep->k = 0; sweep->k < problem->k; sweep->k += sweep->blocking->depth) {
        prepare_a(sweep);
        for (size_t col = region->col; col < end; col += sweep->blocking->cols)
            update_columns(sweep, col);
    }
    if (sweep->blocking->buffers_c) {
        struct gemm_region whole = {region->item, region->row, region->col, region->rows, all_cols};
        gemm_store_sums(worker, problem, whole, sweep->sums, sweep->tiles.c_row);
        if (gemm_needs_finish(problem))
            gemm_finish(worker, problem, whole);
    }
}

void gemm_blocked_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    /* Clearing all of this would take as long as a tiny product. */
    struct sweep sweep;
    sweep.worker = worker;
    sweep.problem = problem;
    sweep.whole_a = gemm_whole_a(problem);
    sweep.whole_b = gemm_whole_b(problem);
    struct gemm_blocking own;
    if (!worker->blocking)
        gemm_choose_blocking(worker, problem, &own);
    sweep.blocking = worker->blocking ? worker->blocking : &own;
    sweep.panels.vecs = sweep.blocking->vecs;
    sweep.tiles.corrections = NULL;

    struct gemm_region *region = &sweep.region;
    size_t m = problem->m, n = problem->n - sweep.blocking->edge_cols;
    for (region->item = 0; region->item < problem->batch; region->item++) {
        for (region->row = 0; region->row < m; region->row += region->rows) {
            region->rows = gemm_min(sweep.blocking->region_rows, m - region->row);
            for (region->col = 0; region->col < n; region->col += region->cols) {
                region->cols = gemm_min(sweep.blocking->region_cols, n - region->col);
                compute_region(&sweep);
            }
        }
    }
}
