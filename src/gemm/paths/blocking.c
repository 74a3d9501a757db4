#include "gemm/paths/blocking.h"

#include "gemm/paths/cost.h"
#include "gemm/paths/tiles.h"

enum {
    /* With fewer rows, prefetching takes longer than multiplying. */
    MIN_ROWS_TO_PREFETCH = 7,

    /* From this many rows or columns on, packing the other operand costs next to nothing. */
    MANY_LINES = 256,

    /* The usual depth of a block, in lanes. A shallow one spends much of its time storing C. */
    BLOCK_DEPTH = 512,
    SHALLOW_DEPTH = 64,
    MIN_BLOCK_WIDTH_BYTES = 256,
    CONFLICTING_STRIDE = 1024,

    /* Rows of A that stay in L3 from one block of B to the next. */
    REGION_ROWS = 1056,
};

/* A product, without the columns that are left to dot products. Sizes in bytes may be huge. */
struct shape {
    struct gemm_block a, b;
    size_t m, n, lanes;
    double a_bytes, b_bytes, c_bytes;
    bool exceeds_l2, is_uncached; /* the whole batch */
    uint64_t tuning;
};

static size_t panel_width(const struct gemm_kernel *kernel, const struct gemm_blocking *blocking)
{
    return blocking->vecs * kernel->vec_lanes;
}

static bool has_narrow_tiles(const struct gemm_kernel *kernel)
{
    return kernel->tile_vecs * kernel->vec_lanes * kernel->lane_size <= GEMM_CACHE_LINE;
}

/* In a large product, narrow tiles read A many times: best packed, and a tile at a time. */
static bool keeps_a_in_l1(const struct gemm_kernel *kernel, const struct shape *shape)
{
    return has_narrow_tiles(kernel) && shape->is_uncached && shape->lanes >= BLOCK_DEPTH &&
           gemm_min(shape->m, shape->n) >= 5 * (size_t)MANY_LINES;
}

/* Shallow blocks of a B that is stored by rows, so that it is read in the order in which it lies.
 */
static void choose_shallow_blocks(const struct gemm_worker *worker, const struct shape *shape,
                                  struct gemm_blocking *blocking)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t m = shape->m, size = kernel->lane_size;

    /* Widened, a block stays in L1. Hardware prefetchers want long rows, and not many at once. */
    size_t row_bytes = 1 << 10, lanes = 96;
    bool is_narrow = has_narrow_tiles(kernel);
    bool goes_across = false;
    if (shape->b.dtype != kernel->element) {
        row_bytes = 2 << 10;
        lanes = 16;
    } else if (!blocking->prefetches_b) {
        row_bytes = is_narrow ? 8 << 10 : 4 << 10;
        lanes = is_narrow ? 8 : 32;
    } else if (is_narrow) {
        /* A narrow tile meets a new page at every step, so the next block is on the same pages. */
        row_bytes = 256;
        lanes = 128;
        goes_across = true;
    }
    row_bytes =
        gemm_min(gemm_scaled(shape->tuning, GEMM_OPTION_COLS, row_bytes), GEMM_MAX_WIDTH_BYTES);
    lanes = gemm_min(gemm_scaled(shape->tuning, GEMM_OPTION_DEPTH, lanes),
                     GEMM_MAX_CACHE_BYTES / 4 / row_bytes);
    size_t width = panel_width(kernel, blocking);
    blocking->cols = gemm_even_step(shape->n, row_bytes / size, width);
    blocking->region_cols =
        goes_across ? gemm_even_step(shape->n, GEMM_MAX_WIDTH_BYTES / size, blocking->cols)
                    : blocking->cols;
    blocking->tiles_pack_b =
        goes_across && gemm_has_lanes(kernel, &shape->b) && m > GEMM_MAX_TILE_ROWS;
    blocking->depth =
        gemm_even_step(shape->b.depth, lanes * kernel->k_per_lane, 4 * kernel->k_per_lane);
    blocking->packs_b = kernel->k_per_lane > 1;
}

static void choose_deep_blocks(const struct gemm_worker *worker, const struct shape *shape,
                               struct gemm_blocking *blocking)
{
    const struct gemm_kernel *kernel = worker->kernel;
    const struct gemm_block *b = &shape->b;
    size_t size = kernel->lane_size, width = panel_width(kernel, blocking);

    /* A block fills half of L2, or leaves room for the next if that arrives all the while. */
    bool is_tall = shape->m >= 3 * MANY_LINES / 2;
    size_t block_bytes = worker->cache_bytes / (is_tall ? 2 : 4);

    /* Each block along k reads C again, which costs more than reading A for more blocks across. */
    size_t lanes = !is_tall || keeps_a_in_l1(kernel, shape) ? BLOCK_DEPTH
                   : shape->lanes <= GEMM_MAX_DEPTH         ? GEMM_MAX_DEPTH
                                                            : 2 * BLOCK_DEPTH;
    if (is_tall && shape->lanes > BLOCK_DEPTH)
        blocking->region_rows = gemm_even_step(
            shape->m, gemm_scaled(shape->tuning, GEMM_OPTION_ROWS, REGION_ROWS), GEMM_GROUP_ROWS);

    /* A narrow block can be deeper, and then A is read in longer runs. */
    lanes = gemm_max(gemm_min(lanes, block_bytes / MIN_BLOCK_WIDTH_BYTES),
                     block_bytes / (gemm_round_up(shape->n, width) * size));
    lanes = gemm_scaled(shape->tuning, GEMM_OPTION_DEPTH, gemm_min(lanes, shape->lanes));
    lanes = gemm_even_step(shape->lanes, gemm_min(lanes, GEMM_MAX_DEPTH), GEMM_CACHE_LINE / 4);
    block_bytes = gemm_min(gemm_scaled(shape->tuning, GEMM_OPTION_COLS, block_bytes),
                           GEMM_MAX_CACHE_BYTES / 2);
    blocking->depth = lanes * kernel->k_per_lane;
    size_t panels = gemm_min(block_bytes / lanes, GEMM_MAX_WIDTH_BYTES) / (width * size);
    blocking->cols = gemm_even_step(shape->n, gemm_max(panels, 1) * width, width);

    /* In place, a vector may straddle cache lines, and rows that lie far apart share cache sets. */
    size_t most_spread = shape->m < MANY_LINES ? block_bytes : 4 * (size_t)GEMM_L1_SHARE_BYTES;
    bool is_compact =
        b->k_stride % (kernel->vec_lanes * size) == 0 && b->k_stride <= most_spread / lanes;
    blocking->tiles_pack_b =
        !blocking->packs_b && !is_compact && shape->m > GEMM_FEW_ROWS && lanes > GEMM_MAX_TILE_ROWS;
}

/* A B that has to be packed is packed ahead, whatever the tuning says. */
static void tune_packing(const struct gemm_kernel *kernel, const struct shape *shape,
                         struct gemm_blocking *blocking)
{
    unsigned packing = gemm_option(shape->tuning, GEMM_OPTION_PACK_B);
    if (packing == 0 || blocking->packs_b)
        return;
    blocking->packs_b = packing == GEMM_PACK_AHEAD;
    blocking->tiles_pack_b = packing == GEMM_PACK_IN_TILES && gemm_has_lanes(kernel, &shape->b) &&
                             shape->m > GEMM_MAX_TILE_ROWS;
}

/* Limit a region to what the workspace holds of a packed A and of sums. */
static void fit_region(const struct gemm_worker *worker, const struct shape *shape,
                       struct gemm_blocking *blocking)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t size = kernel->lane_size;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every kernel has at least one k to a lane. */
    if (blocking->packs_a || shape->a.depth % kernel->k_per_lane != 0) {
        size_t row_bytes = gemm_padded_stride(gemm_depth_in_lanes(kernel, blocking->depth) * size);
        size_t rows_that_fit = sizeof(worker->workspace->a) / row_bytes;
        blocking->region_rows =
            gemm_even_step(blocking->region_rows, rows_that_fit, GEMM_GROUP_ROWS);
    }
    if (blocking->buffers_c) {
        blocking->region_cols =
            gemm_min(blocking->region_cols, gemm_max(blocking->cols, MANY_LINES));
        size_t row_bytes = gemm_padded_stride((blocking->region_cols + blocking->edge_cols) * size);
        blocking->region_rows = gemm_even_step(
            blocking->region_rows, worker->cache_bytes / 4 / row_bytes, GEMM_CACHE_LINE / 4);
    }
}

/* Each group takes time to start, but what it reads and writes should stay in cache. */
static size_t choose_group_rows(const struct gemm_worker *worker, const struct shape *shape,
                                const struct gemm_blocking *blocking)
{
    const struct gemm_kernel *kernel = worker->kernel;
    size_t lanes = gemm_depth_in_lanes(kernel, blocking->depth);
    size_t width = panel_width(kernel, blocking);
    if (shape->n <= width && !blocking->prefetches_a && !kernel->correct_rows) {
        size_t in_l1 = GEMM_L1_SHARE_BYTES / gemm_padded_stride(lanes * kernel->lane_size);
        return blocking->edge_cols ? gemm_round_up(in_l1 + 1, GEMM_GROUP_ROWS) : shape->m;
    }
    if (shape->m <= GEMM_FEW_ROWS)
        return GEMM_MAX_GROUP_ROWS;
    if (keeps_a_in_l1(kernel, shape))
        return kernel->tile_rows[blocking->vecs - 1];
    if (lanes >= SHALLOW_DEPTH)
        return GEMM_GROUP_ROWS;
    if (shape->c_bytes <= (double)worker->cache_bytes)
        return 2 * (size_t)GEMM_GROUP_ROWS;

    /* When storing is nearly all of the work, it is quickest along a few rows at a time. */
    return lanes <= 2 && shape->is_uncached ? kernel->tile_rows[blocking->vecs - 1]
                                            : GEMM_GROUP_ROWS;
}

static size_t tuned_group_rows(const struct gemm_worker *worker, const struct shape *shape,
                               const struct gemm_blocking *blocking)
{
    unsigned size = gemm_option(shape->tuning, GEMM_OPTION_GROUP);
    if (size > 0 && size <= GEMM_GROUP_SIZES) {
        size_t rows = worker->kernel->tile_rows[blocking->vecs - 1] << (size - 1);
        return gemm_min(worker->kernel->correct_rows ? gemm_min(rows, GEMM_MAX_GROUP_ROWS) : rows,
                        shape->m);
    }
    size_t rows = choose_group_rows(worker, shape, blocking);
    bool is_cached = shape->a_bytes + shape->c_bytes <= (double)worker->cache_bytes / 4 &&
                     shape->b_bytes <= GEMM_L1_SHARE_BYTES;
    return gemm_min(is_cached ? gemm_max(rows, GEMM_MAX_GROUP_ROWS) : rows, shape->m);
}

static size_t choose_edge_cols(const struct gemm_kernel *kernel, const struct shape *shape)
{
    size_t n = shape->b.lines, edge = n & (kernel->vec_lanes - 1);
    bool pays = gemm_edge_cols(kernel, &shape->a, &shape->b) > 0;
    bool is_possible = edge < n && shape->a.lines_are_contiguous;
    return is_possible && gemm_flipped(shape->tuning, GEMM_OPTION_FLIP_EDGE, pays) ? edge : 0;
}

static struct shape shape_of(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct shape shape = {.a = gemm_whole_a(problem),
                          .b = gemm_whole_b(problem),
                          .m = problem->m,
                          .lanes = gemm_depth_in_lanes(kernel, problem->k),
                          .tuning = problem->tuning};
    shape.n = problem->n - choose_edge_cols(kernel, &shape);
    double size = (double)kernel->lane_size, m = (double)shape.m, n = (double)shape.n;
    shape.a_bytes = m * (double)shape.lanes * size;
    shape.b_bytes = n * (double)shape.lanes * size;
    shape.c_bytes = m * n * size;
    double bytes = (shape.a_bytes + shape.b_bytes + shape.c_bytes) * (double)problem->batch;
    shape.exceeds_l2 = bytes > (double)worker->cache_bytes;
    shape.is_uncached = gemm_is_uncached(worker, bytes);
    return shape;
}

void gemm_choose_blocking(const struct gemm_worker *worker, const struct gemm_problem *problem,
                          struct gemm_blocking *blocking)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct shape shape = shape_of(worker, problem);
    size_t m = shape.m, n = shape.n;
    double cache = (double)worker->cache_bytes;
    bool has_many_rows = m > GEMM_FEW_ROWS,
         buffers_c = problem->c.col_stride != 1 && problem->n > 1;
    bool streams = has_many_rows && shape.is_uncached;
    bool streams_items = streams && shape.a_bytes + shape.b_bytes + shape.c_bytes < cache / 2;

    /* Wide tiles read whole cache lines down a deep block, unless its rows share cache sets. */
    bool reads_down_b = !has_narrow_tiles(kernel) && gemm_has_lanes(kernel, &shape.b) &&
                        shape.b.k_stride % CONFLICTING_STRIDE != 0;
    bool b_is_far = has_many_rows
                        ? shape.exceeds_l2
                        : shape.is_uncached && (m >= MIN_ROWS_TO_PREFETCH || reads_down_b);

    /* A by columns uses a fraction of each cache line that a tile reads, on every sweep. */
    bool a_is_scattered = !shape.a.lines_are_contiguous && has_many_rows && n >= MANY_LINES &&
                          shape.lanes >= kernel->vec_lanes;
    uint64_t tuning = problem->tuning;
    *blocking = (struct gemm_blocking){
        .region_rows = m,
        .region_cols = n,
        .vecs = gemm_panel_vecs(kernel, m, n, tuning),
        .edge_cols = problem->n - n,
        .packs_a = (!gemm_has_lanes(kernel, &shape.a) && !gemm_has_lines(kernel, &shape.a)) ||
                   gemm_flipped(tuning, GEMM_OPTION_FLIP_PACK_A,
                                a_is_scattered || keeps_a_in_l1(kernel, &shape)),
        .packs_b = !gemm_has_lanes(kernel, &shape.b) || !shape.b.rows_are_contiguous,
        .buffers_c = buffers_c,
        .prefetches_a = gemm_flipped(tuning, GEMM_OPTION_FLIP_PREFETCH_A,
                                     streams_items || (streams && shape.a_bytes > cache / 4)),
        .prefetches_b = gemm_flipped(tuning, GEMM_OPTION_FLIP_PREFETCH_B, b_is_far),
        .prefetches_c =
            !buffers_c && gemm_flipped(tuning, GEMM_OPTION_FLIP_PREFETCH_C,
                                       streams_items || (streams && shape.c_bytes > cache / 2)),
    };

    bool is_wide =
        shape.b.rows_are_contiguous && n * kernel->lane_size >= 8 * (size_t)GEMM_CACHE_LINE;
    bool streams_b =
        !has_many_rows && !reads_down_b && (shape.is_uncached || shape.b.dtype != kernel->element);
    if (is_wide && gemm_flipped(tuning, GEMM_OPTION_FLIP_SHALLOW, streams_b))
        choose_shallow_blocks(worker, &shape, blocking);
    else
        choose_deep_blocks(worker, &shape, blocking);
    tune_packing(kernel, &shape, blocking);
    fit_region(worker, &shape, blocking);
    blocking->prefetches_item = streams_items && blocking->prefetches_a &&
                                blocking->region_rows >= m && blocking->cols >= n &&
                                blocking->depth >= problem->k;
    blocking->group_rows = tuned_group_rows(worker, &shape, blocking);
}
