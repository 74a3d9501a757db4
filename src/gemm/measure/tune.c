/* Chooses a problem's tuning by timing it: one option after another, each over all its values. */
#include <math.h>

#include "gemm/context.h"
#include "gemm/measure/clock.h"
#include "gemm/tuning.h"

enum {
    /* In one pass: the plan that it starts from, and one for each value of each option. */
    MAX_TRIED = 1 + GEMM_OPTION_COUNT * (GEMM_OPTION_MASK + 1),

    /* A candidate and the best so far take turns until one has been faster this often. */
    WINS = 3,
};

static const double min_sample_seconds = 20e-6;

/* A shorter call gains by a second thread only while the system keeps the two on close cores. */
static const double min_shared_seconds = 1.2e-6;

/* A candidate's time as a share of the best one's: to win a turn, and to get another. */
static const double winning_share = 0.99, promising_share = 1.1;

/* To win with another division among threads. What sharing a cache line costs changes whenever the
 * system moves a thread, and the planner's division shares the fewest. */
static const double redividing_share = 0.9;

/* For an untuned path, to be worth tuning. */
static const double tunable_share = 1.4;

static const unsigned last_value[GEMM_OPTION_COUNT] = {
    [GEMM_OPTION_PATH] = 2 * GEMM_PATH_COUNT,
    [GEMM_OPTION_THREADS] = GEMM_SHARE_K,
    [GEMM_OPTION_FLIP_WIDE] = 1,
    [GEMM_OPTION_VECS] = GEMM_MAX_TILE_VECS,
    [GEMM_OPTION_FLIP_EDGE] = 1,
    [GEMM_OPTION_FLIP_SHALLOW] = 1,
    [GEMM_OPTION_PACK_B] = GEMM_PACK_AHEAD,
    [GEMM_OPTION_FLIP_PACK_A] = 1,
    [GEMM_OPTION_DEPTH] = GEMM_SCALES,
    [GEMM_OPTION_COLS] = GEMM_SCALES,
    [GEMM_OPTION_ROWS] = GEMM_SCALES,
    [GEMM_OPTION_GROUP] = GEMM_GROUP_SIZES,
    [GEMM_OPTION_FLIP_PREFETCH_A] = 1,
    [GEMM_OPTION_FLIP_PREFETCH_B] = 1,
    [GEMM_OPTION_FLIP_PREFETCH_C] = 1,
    [GEMM_OPTION_FLIP_SLICES] = 1,
};

struct plan_search {
    struct gemm_context *context;
    struct gemm_problem problem;
    double deadline;
    size_t calls; /* in a sample */
    bool keeps_one_thread;
    uint64_t best;
    double best_seconds;       /* of its latest sample */
    uint64_t tried[MAX_TRIED]; /* fingerprints of plans */
    size_t tried_count;
};

static uint64_t mix(uint64_t hash, const size_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ hash >> 32 ^ values[i]) * 0x9e3779b97f4a7c15U;
    return hash;
}

/* Many tunings lead to the same plan, and so to the same fingerprint. */
static uint64_t fingerprint(const struct gemm_context *context, const struct gemm_problem *problem)
{
    struct gemm_worker worker = gemm_worker_for(context, problem, 0);
    struct gemm_plan plan;
    gemm_make_plan(&worker, context->threads, problem, &plan);
    size_t division[] = {(size_t)(plan.path - gemm_paths),
                         plan.is_transposed,
                         plan.grid_rows,
                         plan.grid_cols,
                         plan.groups,
                         plan.slices,
                         plan.splits_k};
    uint64_t hash = mix(1, division, sizeof(division) / sizeof(*division));
    struct gemm_problem cell = plan.problem;
    cell.m = gemm_ceil_div(cell.m, plan.grid_rows);
    if (plan.grid_cols > 1)
        cell.n -= gemm_plan_region(&plan, plan.grid_cols - 1, plan.slices - 1).col;
    if (plan.path->run == gemm_direct_path) {
        gemm_prepare_direct(plan.kernel, &cell, &plan.direct);
        return mix(hash + plan.direct.packs_a, &plan.direct.width, 1);
    }
    if (plan.path->run == gemm_stream_path || plan.path->run == gemm_outer_path)
        return hash + gemm_option(problem->tuning, GEMM_OPTION_FLIP_WIDE);
    if (plan.path->run != gemm_blocked_path)
        return hash;
    struct gemm_blocking own;
    gemm_choose_blocking(&worker, &cell, &own);
    size_t blocks[] = {own.region_rows, own.region_cols,  own.depth,        own.cols,
                       own.vecs,        own.group_rows,   own.edge_cols,    own.packs_a,
                       own.packs_b,     own.tiles_pack_b, own.prefetches_a, own.prefetches_b,
                       own.prefetches_c};
    return mix(hash, blocks, sizeof(blocks) / sizeof(*blocks));
}

static bool is_new_plan(struct plan_search *search, uint64_t tuning)
{
    search->problem.tuning = tuning;
    uint64_t plan = fingerprint(search->context, &search->problem);
    for (size_t i = 0; i < search->tried_count; i++) {
        if (search->tried[i] == plan)
            return false;
    }
    search->tried[search->tried_count++] = plan;
    return true;
}

static unsigned threads_of(const struct plan_search *search, uint64_t tuning)
{
    struct gemm_problem problem = search->problem;
    struct gemm_choice choice;
    problem.tuning = tuning;
    gemm_describe(search->context, &problem, &choice);
    return choice.threads;
}

/* While another process holds a core, fewer threads win. Only a short call truly gains by it. */
static bool has_allowed_threads(const struct plan_search *search, uint64_t tuning)
{
    if (search->keeps_one_thread)
        return threads_of(search, tuning) == 1;
    return search->calls > 1 || threads_of(search, tuning) >= threads_of(search, search->best);
}

static double time_calls(struct plan_search *search)
{
    double start = gemm_now();
    for (size_t i = 0; i < search->calls; i++)
        gemm_run(search->context, &search->problem);
    return gemm_now() - start;
}

/* Unless a call is long, the first one only plans and arranges the caches. */
static double take_sample(struct plan_search *search, uint64_t tuning)
{
    const double long_seconds = 4e-4, waking_seconds = 2e-3;
    search->problem.tuning = tuning;
    if (threads_of(search, tuning) > 1)
        gemm_pool_wake(search->context->pool, gemm_now() + waking_seconds);
    if (search->best_seconds < long_seconds)
        time_calls(search);
    return time_calls(search);
}

static bool has_time_for_a_pair(const struct plan_search *search)
{
    return gemm_now() + 4 * search->best_seconds < search->deadline;
}

/* Samples are compared in pairs, since a machine's speed drifts. Other work can only slow a sample
 * down, so the winner must also have the fastest of them all. */
static bool beats_the_best(struct plan_search *search, uint64_t tuning)
{
    unsigned sharing = gemm_option(tuning, GEMM_OPTION_THREADS);
    bool redivides = sharing > 0 && sharing != gemm_option(search->best, GEMM_OPTION_THREADS);
    double needed = redivides ? redividing_share : winning_share;
    double least = INFINITY, least_of_best = INFINITY;
    for (int wins = 0, losses = 0; losses < WINS - !wins && has_time_for_a_pair(search);) {
        search->best_seconds = take_sample(search, search->best);
        double seconds = take_sample(search, tuning), share = seconds / search->best_seconds;
        least = fmin(least, seconds);
        least_of_best = fmin(least_of_best, search->best_seconds);
        if (share < needed && ++wins == WINS)
            return least < least_of_best;
        if (share > promising_share && !wins)
            return false;
        losses += share >= needed;
    }
    return false;
}

static void challenge(struct plan_search *search, uint64_t tuning)
{
    if (has_allowed_threads(search, tuning) && beats_the_best(search, tuning))
        search->best = tuning;
}

/* Tries the options from `first` on. */
static void search_pass(struct plan_search *search, enum gemm_option first)
{
    search->tried_count = 0;
    is_new_plan(search, search->best);
    for (enum gemm_option option = first; option < GEMM_OPTION_COUNT; option++) {
        for (unsigned value = 0; value <= last_value[option]; value++) {
            uint64_t tuning = gemm_with_option(search->best, option, value);
            if (has_time_for_a_pair(search) && is_new_plan(search, tuning))
                challenge(search, tuning);
        }
    }
}

static bool is_on_path(struct plan_search *search, uint64_t tuning, unsigned path)
{
    search->problem.tuning = tuning;
    struct gemm_worker worker = gemm_worker_for(search->context, &search->problem, 0);
    struct gemm_plan plan;
    gemm_make_plan(&worker, search->context->threads, &search->problem, &plan);
    return path == 1 + 2 * (unsigned)(plan.path - gemm_paths) + plan.is_transposed;
}

/* The blocked path has most of the options, so it may lose untuned and win once it is tuned. */
static void search_blocked_paths(struct plan_search *search)
{
    uint64_t first_best = search->best;
    for (unsigned path = 1; path <= 2 && has_time_for_a_pair(search); path++) {
        uint64_t best = search->best, start = gemm_with_option(0, GEMM_OPTION_PATH, path);
        if (is_on_path(search, first_best, path) || !is_on_path(search, start, path) ||
            take_sample(search, start) > tunable_share * take_sample(search, best))
            continue;

        /* The last quarter of the time is kept for comparing the two. */
        double deadline = search->deadline;
        search->deadline -= (deadline - gemm_now()) / 4;
        search->best = start;
        search_pass(search, GEMM_OPTION_PATH + 1);
        uint64_t found = search->best;
        search->deadline = deadline;
        search->best = best;
        challenge(search, found);
    }
}

enum gemm_status gemm_tune(struct gemm_context *context, struct gemm_problem *problem,
                           double seconds)
{
    double start = gemm_now();
    enum gemm_status status = gemm_run(context, problem);
    if (status != GEMM_OK || gemm_problem_is_empty(problem) || problem->k == 0)
        return status;
    struct plan_search search = {.context = context,
                                 .problem = *problem,
                                 .deadline = start + seconds,
                                 .calls = 1,
                                 .best = problem->tuning,
                                 .best_seconds = gemm_now() - start};
    while (has_time_for_a_pair(&search) &&
           (search.best_seconds = take_sample(&search, search.best)) < min_sample_seconds)
        search.calls *= 2;
    uint64_t alone = gemm_with_option(search.best, GEMM_OPTION_THREADS, GEMM_SHARE_NOTHING);
    search.keeps_one_thread =
        search.calls > 1 && take_sample(&search, alone) < min_shared_seconds * (double)search.calls;
    if (search.keeps_one_thread && threads_of(&search, search.best) > 1)
        search.best = alone;

    /* A busy spell can favour a plan that is usually slower, so the first gets a last try. */
    search.deadline -= fmin((2 * WINS + 4) * search.best_seconds, seconds / 4);
    search_pass(&search, GEMM_OPTION_PATH);
    search_blocked_paths(&search);
    if (search.best != problem->tuning) {
        search_pass(&search, GEMM_OPTION_PATH);
        search.deadline = start + seconds;
        challenge(&search, problem->tuning);
    }
    problem->tuning = search.best;
    return GEMM_OK;
}
