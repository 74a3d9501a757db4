#include "gemm/plan.h"

#include "gemm/tuning.h"

const struct gemm_path gemm_paths[GEMM_PATH_COUNT] = {
    {"blocked", gemm_blocked_path, gemm_blocked_cycles},
    {"direct", gemm_direct_path, gemm_direct_cycles},
    {"stream", gemm_stream_path, gemm_stream_cycles},
    {"dot", gemm_dot_path, gemm_dot_cycles},
    {"short", gemm_short_path, gemm_short_cycles},
    {"outer", gemm_outer_path, gemm_outer_cycles},
};

enum {
    /* Less work than this takes longer to hand to another thread than to do. */
    MIN_CYCLES_PER_THREAD = 2000,
    MIN_CYCLES_TO_TRY_A_THREAD = 700,

    /* Each slice packs again and starts with cold caches, which costs too much for less work. */
    MIN_CYCLES_PER_SLICE = 1000000,
    MAX_SLICES = 6,

    /* A side of C that is this many units long is cut in whole units. Its shares may then differ by
     * one. */
    MIN_UNITS = 32,
};

/* Of all paths, for the problem and for its transpose, take the one that should be fastest. */
static void choose_path(struct gemm_plan *plan, const struct gemm_problem *problem)
{
    /* The estimates are rough, and the caller's own order suits its memory. */
    const double margin = 1.03;

    /* A path that should take this many times as long is not worth timing. */
    const double hopeless = 3;
    const struct gemm_problem problems[] = {*problem, gemm_problem_transposed(problem)};
    double cycles[2 * GEMM_PATH_COUNT];
    size_t best = 0;
    for (size_t i = 0; i < 2 * (size_t)GEMM_PATH_COUNT; i++) {
        cycles[i] = gemm_paths[i / 2].cycles(plan->kernel, &problems[i % 2]) * (i % 2 ? margin : 1);
        best = cycles[i] < cycles[best] ? i : best;
    }
    size_t wanted = gemm_option(problem->tuning, GEMM_OPTION_PATH) - (size_t)1;
    plan->cycles = (double)problem->batch * cycles[best];
    if (wanted < 2 * (size_t)GEMM_PATH_COUNT && cycles[wanted] < hopeless * cycles[best])
        best = wanted;
    plan->path = &gemm_paths[best / 2];
    plan->is_transposed = best % 2;
    plan->problem = problems[best % 2];
}

static size_t row_unit(const struct gemm_plan *plan)
{
    return plan->problem.m >= MIN_UNITS * (size_t)GEMM_MAX_TILE_ROWS ? GEMM_MAX_TILE_ROWS : 2;
}

static size_t col_unit(const struct gemm_plan *plan)
{
    const struct gemm_kernel *kernel = plan->kernel;
    bool is_dot = plan->path->run == gemm_dot_path;
    size_t narrow = is_dot ? GEMM_DOT_COLS : kernel->vec_lanes;
    size_t wide = narrow * kernel->tile_vecs;
    return plan->problem.n >= MIN_UNITS * wide ? wide : narrow;
}

/* How many pieces of at least min_cycles the problem makes, from 1 to most. */
static size_t worthwhile_pieces(const struct gemm_plan *plan, double min_cycles, size_t most)
{
    double pieces = plan->cycles / min_cycles;
    if (pieces >= (double)most)
        return most;
    return pieces < 1 ? 1 : (size_t)pieces;
}

/* Cut each item into at most `cells` rectangles, so that the largest costs the least. */
static void choose_grid(struct gemm_plan *plan, size_t cells)
{
    /* Packing a line costs about as much as multiplying it by this many others. */
    const double a_line_cost = 8, b_line_cost = 16;

    /* Prefetchers run past a cut in a row of C and take the neighbour's cache lines. */
    const double shared_row_cost = 2000 / (double)plan->problem.k;
    size_t row_tiles = gemm_ceil_div(plan->problem.m, row_unit(plan));
    size_t col_tiles = gemm_ceil_div(plan->problem.n, col_unit(plan));
    unsigned sharing = gemm_option(plan->problem.tuning, GEMM_OPTION_THREADS);
    size_t most = sharing == GEMM_SHARE_COLS ? 1 : gemm_min(cells, row_tiles);
    size_t fewest = sharing == GEMM_SHARE_ROWS ? most : 1;
    double best = 0;
    for (size_t down = fewest; down <= most; down++) {
        size_t across = gemm_min(cells / down, col_tiles);
        double rows = (double)(gemm_ceil_div(row_tiles, down) * row_unit(plan));
        double cols = (double)(gemm_ceil_div(col_tiles, across) * col_unit(plan));
        double row_cost = a_line_cost + (across > 1 ? shared_row_cost : 0);
        double cost = rows * cols + row_cost * rows + b_line_cost * cols;
        if (down == fewest || cost < best) {
            best = cost;
            plan->grid_rows = down;
            plan->grid_cols = across;
        }
    }
}

/* The number of slices of 1/2, 1/4, ... of length, the last two equal and at least min_length. */
static size_t count_slices(size_t length, size_t min_length)
{
    size_t slices = 1;
    while (slices < MAX_SLICES && length >> slices >= min_length)
        slices++;
    return slices;
}

/* Each slice packs the uncut operand again, so slices have a minimum length. */
static void choose_slices(struct gemm_plan *plan)
{
    enum {
        MIN_LENGTH_TO_REPACK = 256,
        MIN_LENGTH_TO_REREAD = 64
    };
    const struct gemm_problem *problem = &plan->problem;
    bool a_in_place = problem->a.dtype == plan->kernel->element && problem->a.col_stride == 1;
    size_t by_rows = count_slices(problem->m / plan->grid_rows, MIN_LENGTH_TO_REPACK);
    size_t by_cols = count_slices(problem->n / plan->grid_cols,
                                  a_in_place ? MIN_LENGTH_TO_REREAD : MIN_LENGTH_TO_REPACK);
    size_t by_work = count_slices(
        worthwhile_pieces(plan, MIN_CYCLES_PER_SLICE, plan->groups << MAX_SLICES) / plan->groups,
        1);
    plan->slices_are_rows = by_rows > by_cols;
    size_t by_length = plan->slices_are_rows ? by_rows : by_cols;

    /* Few rows wait for B, which is read fastest in long rows and from the same cache each time. */
    plan->slices = problem->m <= GEMM_FEW_ROWS ? 1 : gemm_min(by_length, by_work);
    if (gemm_option(problem->tuning, GEMM_OPTION_FLIP_SLICES) == 1)
        plan->slices = plan->slices > 1 ? 1 : gemm_min(by_length, 2);
}

/* Then no operand is read twice, but the caller has to add up every thread's C. */
static bool is_better_split_along_k(const struct gemm_plan *plan, size_t threads)
{
    /* Each thread's share of the work falls as the adding grows. */
    enum {
        MIN_LANES = 256
    };
    const struct gemm_problem *problem = &plan->problem;
    size_t m = problem->m, n = problem->n, lanes = gemm_depth_in_lanes(plan->kernel, problem->k);
    if (problem->batch > 1 || m * n * plan->kernel->lane_size > GEMM_PARTIAL_BYTES ||
        problem->k < GEMM_CACHE_LINE * threads)
        return false;
    unsigned sharing = gemm_option(problem->tuning, GEMM_OPTION_THREADS);
    if (sharing > 0 || lanes < MIN_LANES * threads * threads)
        return sharing == GEMM_SHARE_K;

    /* With few rows, threads that share B's rows would prefetch each other's columns. */
    bool streams_b = problem->b.col_stride == 1 && m <= GEMM_MAX_TILE_ROWS;
    return lanes >= 4 * gemm_max(m, n) || (streams_b && lanes >= n / 2);
}

static void divide_among_threads(struct gemm_plan *plan, unsigned available)
{
    enum {
        ITEMS_THAT_EVEN_OUT = 8
    };
    size_t batch = plan->problem.batch;
    unsigned sharing = gemm_option(plan->problem.tuning, GEMM_OPTION_THREADS);
    size_t threads = worthwhile_pieces(
        plan, sharing > 0 ? MIN_CYCLES_TO_TRY_A_THREAD : MIN_CYCLES_PER_THREAD, available);
    if (threads == 1 || sharing == GEMM_SHARE_NOTHING)
        return;

    /* Batch items are split only as far as needed to give all threads equal shares. */
    if (batch >= ITEMS_THAT_EVEN_OUT * threads) {
        size_t work_shares = threads * ITEMS_THAT_EVEN_OUT;
        size_t rounds = worthwhile_pieces(plan, MIN_CYCLES_PER_SLICE, work_shares) / threads;
        plan->groups = threads == available && rounds > 1 ? threads * rounds : threads;
        return;
    }
    if (is_better_split_along_k(plan, threads)) {
        plan->splits_k = true;
        plan->groups = threads;
        return;
    }
    size_t cells = 1;
    while (batch * cells % threads != 0)
        cells++;
    choose_grid(plan, cells);
    plan->groups = gemm_min(threads, batch * plan->grid_rows * plan->grid_cols);
    if (plan->path->run == gemm_blocked_path && plan->groups == available)
        choose_slices(plan);
}

void gemm_make_plan(const struct gemm_worker *worker, unsigned threads,
                    const struct gemm_problem *problem, struct gemm_plan *plan)
{
    plan->kernel = worker->kernel;
    plan->grid_rows = plan->grid_cols = plan->groups = plan->slices = 1;
    plan->splits_k = false;
    choose_path(plan, problem);
    if (problem->k == 0 || gemm_problem_is_empty(problem))
        return;
    divide_among_threads(plan, threads);
    if (plan->groups == 1 && plan->path->run == gemm_blocked_path)
        gemm_choose_blocking(worker, &plan->problem, &plan->blocking);
    if (plan->groups == 1 && plan->path->run == gemm_direct_path)
        gemm_prepare_direct(plan->kernel, &plan->problem, &plan->direct);
}

/* Where share `index` of `shares` starts, when total is divided in multiples of unit. */
static size_t share_start(size_t total, size_t unit, size_t index, size_t shares)
{
    if (index == 0 || index == shares)
        return index == 0 ? 0 : total;
    size_t units = gemm_ceil_div(total, unit);
    return (units / shares * index + gemm_min(index, units % shares)) * unit;
}

static struct gemm_region cell_region(const struct gemm_plan *plan, size_t cell)
{
    size_t m = plan->problem.m, n = plan->problem.n;
    size_t tile_rows = row_unit(plan), tile_cols = col_unit(plan);
    size_t across = cell % plan->grid_cols;
    size_t down = cell / plan->grid_cols % plan->grid_rows;
    struct gemm_region region = {
        .item = cell / plan->grid_cols / plan->grid_rows,
        .row = share_start(m, tile_rows, down, plan->grid_rows),
        .col = share_start(n, tile_cols, across, plan->grid_cols),
    };
    region.rows = share_start(m, tile_rows, down + 1, plan->grid_rows) - region.row;
    region.cols = share_start(n, tile_cols, across + 1, plan->grid_cols) - region.col;
    return region;
}

size_t gemm_plan_first_cell(const struct gemm_plan *plan, size_t group)
{
    return share_start(plan->problem.batch * plan->grid_rows * plan->grid_cols, 1, group,
                       plan->groups);
}

size_t gemm_plan_first_k(const struct gemm_plan *plan, size_t group)
{
    return share_start(plan->problem.k, GEMM_CACHE_LINE, group, plan->groups);
}

/* Narrow a range to one of its slices. Slice 0 is its end, and so has any ragged tile. */
static void take_slice(size_t *start, size_t *length, size_t unit, size_t slice, size_t slices)
{
    size_t units = gemm_ceil_div(*length, unit);
    size_t begin = (units - gemm_ceil_div(units, (size_t)1 << (slices - 1 - slice))) * unit;
    size_t end =
        slice == 0 ? *length : (units - gemm_ceil_div(units, (size_t)1 << (slices - slice))) * unit;
    *start += begin;
    *length = end - begin;
}

struct gemm_region gemm_plan_region(const struct gemm_plan *plan, size_t cell, size_t slice)
{
    struct gemm_region region = cell_region(plan, cell);
    if (plan->slices == 1)
        return region;
    if (plan->slices_are_rows)
        take_slice(&region.row, &region.rows, row_unit(plan), slice, plan->slices);
    else
        take_slice(&region.col, &region.cols, col_unit(plan), slice, plan->slices);
    return region;
}
