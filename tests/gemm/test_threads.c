/* The thread pool, the division of work, and products on several threads. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "gemm/context.h"
#include "gemm/measure/random.h"
#include "tests/gemm/reference.h"
#include "tests/gemm/unit.h"

enum {
    POOL_THREADS = 3,
    MAX_TASKS = 9
};

/* Longer than a waiting thread spins. */
static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* Plain counters, so that ThreadSanitizer sees any missing synchronization. */
struct tally {
    unsigned by_task[MAX_TASKS], by_thread[POOL_THREADS];
};

static void count_task(void *argument, size_t task, unsigned thread)
{
    struct tally *tally = argument;
    tally->by_task[task]++;
    tally->by_thread[thread]++;
}

static void pool_runs_each_task_once(void **state)
{
    (void)state;
    struct gemm_pool *pool = gemm_pool_create(POOL_THREADS);
    assert_non_null(pool);
    for (size_t job = 0; job < 2000; job++) {
        struct tally tally = {0};
        size_t tasks = job % (MAX_TASKS + 1);
        gemm_pool_run(pool, count_task, &tally, tasks);
        for (size_t task = 0; task < MAX_TASKS; task++)
            assert_int_equal(tally.by_task[task], task < tasks);
        assert_int_equal(tally.by_thread[0] + tally.by_thread[1] + tally.by_thread[2], tasks);
        if (job % 97 == 0)
            nap();
    }
    gemm_pool_destroy(pool);
}

/* Ends only if all threads take part. Workers then linger, so that the caller falls asleep. */
static void meeting_task(void *argument, size_t task, unsigned thread)
{
    (void)task;
    atomic_uint *arrived = argument;
    atomic_fetch_add(arrived, 1);
    while (atomic_load(arrived) < POOL_THREADS)
        nap();
    for (unsigned naps = 0; naps < 2 * thread; naps++)
        nap();
    atomic_fetch_add(arrived, 1);
}

static void pool_wakes_sleeping_threads(void **state)
{
    (void)state;
    struct gemm_pool *pool = gemm_pool_create(POOL_THREADS);
    assert_non_null(pool);
    assert_int_equal(gemm_pool_threads(pool), POOL_THREADS);
    for (int round = 0; round < 5; round++) {
        nap();
        atomic_uint arrived = 0;
        gemm_pool_run(pool, meeting_task, &arrived, POOL_THREADS);
        assert_int_equal(atomic_load(&arrived), 2 * POOL_THREADS);
    }
    gemm_pool_destroy(pool);
}

static bool overlap(const struct gemm_region *x, const struct gemm_region *y)
{
    return x->item == y->item && x->row < y->row + y->rows && y->row < x->row + x->rows &&
           x->col < y->col + y->cols && y->col < x->col + x->cols;
}

/* Regions that lie inside C, do not overlap and add up to its area cover it exactly. */
static void assert_plan_covers_c(const struct gemm_plan *plan)
{
    struct gemm_region regions[1024];
    size_t count = 0, area = 0;
    for (size_t cell = 0; cell < gemm_plan_first_cell(plan, plan->groups); cell++) {
        for (size_t slice = 0; slice < plan->slices; slice++) {
            struct gemm_region region = gemm_plan_region(plan, cell, slice);
            assert_true(region.item < plan->problem.batch);
            assert_true(region.rows <= plan->problem.m - region.row);
            assert_true(region.cols <= plan->problem.n - region.col);
            for (size_t i = 0; i < count; i++)
                assert_false(overlap(&regions[i], &region));
            assert_true(count < COUNT(regions));
            regions[count++] = region;
            area += region.rows * region.cols;
        }
    }
    assert_int_equal(area, plan->problem.batch * plan->problem.m * plan->problem.n);
}

static void assert_plan_covers_k(const struct gemm_plan *plan)
{
    assert_int_equal(gemm_plan_first_k(plan, 0), 0);
    for (size_t group = 0; group < plan->groups; group++)
        assert_true(gemm_plan_first_k(plan, group) < gemm_plan_first_k(plan, group + 1));
    assert_int_equal(gemm_plan_first_k(plan, plan->groups), plan->problem.k);
}

static size_t random_size(uint64_t *state)
{
    size_t most = (size_t)2 << gemm_random(state) % 14;
    return 1 + gemm_random(state) % most;
}

static void plans_cover_c_exactly(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (unsigned threads = 2; threads <= 7; threads++) {
        struct gemm_context *context;
        assert_int_equal(gemm_create(threads, NULL, &context), GEMM_OK);
        for (int round = 0; round < 300; round++) {
            size_t m = random_size(&random), n = random_size(&random), k = random_size(&random);
            enum gemm_dtype dtype = gemm_random(&random) % GEMM_I32;
            struct gemm_problem problem = {
                .batch = round % 2 ? 1 : 1 + gemm_random(&random) % 20,
                .tuning = round % 3 ? 0 : random_tuning(&random),
                .m = m,
                .n = n,
                .k = k,
                .a = {.dtype = dtype, .row_stride = k, .col_stride = 1},
                .b = {.dtype = dtype, .row_stride = n, .col_stride = 1},
                .c = {.row_stride = n, .col_stride = 1, .batch_stride = m * n},
            };
            struct gemm_worker worker = {.kernel =
                                             gemm_family_kernel(&context->family, dtype, dtype),
                                         .cache_bytes = context->cache_bytes};
            struct gemm_plan plan;
            gemm_make_plan(&worker, threads, &problem, &plan);
            if (plan.splits_k)
                assert_plan_covers_k(&plan);
            else
                assert_plan_covers_c(&plan);
        }
        gemm_destroy(context);
    }
}

static unsigned threads_used(struct gemm_context *context, struct sample_spec spec)
{
    struct sample sample = sample_create(spec);
    struct gemm_choice choice;
    assert_int_equal(gemm_describe(context, &sample.problem, &choice), GEMM_OK);
    sample_destroy(&sample);
    return choice.threads;
}

static void threaded_products_match(void **state)
{
    (void)state;
    static const struct sample_spec specs[] = {
        {.batch = 1, .m = 101, .n = 131, .k = 77},
        {.batch = 1, .m = 300, .n = 29, .k = 101, .dtype = GEMM_F64, .c = COL_MAJOR},
        {.batch = 1, .m = 1, .n = 701, .k = 300, .dtype = GEMM_BF16},
        {.batch = 1, .m = 5, .n = 701, .k = 300, .dtype = GEMM_F8_E4M3, .b = COL_MAJOR},
        {.batch = 3, .m = 65, .n = 70, .k = 67, .dtype = GEMM_I8},
        {.batch = 67, .m = 26, .n = 20, .k = 31, .dtype = GEMM_F16},
    };
    for (unsigned threads = 2; threads <= 4; threads++) {
        struct gemm_context *context;
        assert_int_equal(gemm_create(threads, NULL, &context), GEMM_OK);
        assert_int_equal(gemm_threads(context), threads);
        for (size_t i = 0; i < COUNT(specs); i++) {
            struct sample_spec spec = specs[i];
            spec.extras = threads > 2;
            spec.seed = i + 10 * (uint64_t)threads;
            assert_in_range(threads_used(context, spec), 2, threads);
            assert_true(spec_runs_correctly(context, spec));
        }
        struct sample_spec tiny = {.batch = 1, .m = 8, .n = 8, .k = 8};
        assert_int_equal(threads_used(context, tiny), 1);
        gemm_destroy(context);
    }
}

static void assert_runs_as_planned(struct sample_spec spec, bool splits_k)
{
    struct gemm_context *context;
    assert_int_equal(gemm_create(splits_k ? 3 : 2, NULL, &context), GEMM_OK);
    struct sample sample = sample_create(spec);
    assert_int_equal(gemm_run(context, &sample.problem), GEMM_OK);
    assert_true(splits_k ? context->plan.splits_k : context->plan.slices > 1);

    /* A product that is worth slicing is too large for the reference. */
    assert_true(splits_k ? sample_is_correct(&sample) : gemm_verify(&sample.problem, 1) == GEMM_OK);
    sample_destroy(&sample);
    gemm_destroy(context);
}

static void products_split_along_k_match(void **state)
{
    (void)state;
    static const enum gemm_dtype dtypes[] = {GEMM_F32, GEMM_F64, GEMM_BF16, GEMM_I8};
    for (unsigned i = 0; i < 12; i++) {
        struct sample_spec spec = {.batch = 1, .m = 5 + i, .n = 19, .k = 9301, .extras = i >= 4};
        spec.dtype = dtypes[i % COUNT(dtypes)];
        spec.b = i / 2 % 2;
        spec.c = i % LAYOUT_COUNT;
        spec.seed = i;
        assert_runs_as_planned(spec, true);
    }
}

static void sliced_products_match(void **state)
{
    (void)state;
    struct sample_spec spec = {.batch = 1, .m = 301, .n = 803, .k = 270, .dtype = GEMM_F64};
    assert_runs_as_planned(spec, false);
}

static void *use_own_context(void *result)
{
    struct gemm_context *context = NULL;
    struct sample_spec spec = {.batch = 1, .m = 90, .n = 90, .k = 90, .dtype = GEMM_F16};
    *(bool *)result =
        gemm_create(2, NULL, &context) == GEMM_OK && spec_runs_correctly(context, spec);
    gemm_destroy(context);
    return NULL;
}

static void contexts_share_nothing(void **state)
{
    (void)state;
    bool theirs = false, ours = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, use_own_context, &theirs), 0);
    use_own_context(&ours);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_true(theirs && ours);
}

static void probes_run_on_threads(void **state)
{
    (void)state;
    struct gemm_context *context;
    assert_int_equal(gemm_create(3, NULL, &context), GEMM_OK);
    double peak = gemm_probe_peak(context, GEMM_F32, 0.01);
    assert_true(isfinite(peak) && peak > 0);
    struct gemm_bandwidth bandwidth;
    assert_int_equal(gemm_probe_bandwidth(context, 0.01, 2 << 20, &bandwidth), GEMM_OK);
    assert_in_range(bandwidth.buffer_bytes, 1, 2 << 20);
    gemm_destroy(context);
}

/* Sizes reach past the workspace's buffers, which every tuning must respect. */
static void any_tuning_gives_the_product(void **state)
{
    (void)state;
    struct gemm_context *context;
    assert_int_equal(gemm_create(3, NULL, &context), GEMM_OK);
    uint64_t random = 1;
    for (int round = 0; round < 60;) {
        struct sample_spec spec = {.batch = 1, .extras = round % 2};
        spec.m = random_size(&random);
        spec.n = random_size(&random);
        spec.k = random_size(&random);
        if (spec.m * spec.n * spec.k > 1 << 21)
            continue;
        spec.dtype = round++ % 3 ? GEMM_F32 : gemm_random(&random) % GEMM_I32;
        spec.a = gemm_random(&random) % 2;
        spec.b = gemm_random(&random) % 2;
        spec.seed = gemm_random(&random);
        spec.tuning = round % 10 ? random_tuning(&random) : spec.seed;
        assert_true(spec_runs_correctly(context, spec));
    }
    gemm_destroy(context);
}

static void tuning_changes_only_the_tuning(void **state)
{
    (void)state;
    struct gemm_context *context;
    assert_int_equal(gemm_create(2, NULL, &context), GEMM_OK);
    for (size_t k = 0; k < 100; k += 33) {
        struct sample sample = sample_create((struct sample_spec){
            .batch = 2, .m = 21, .n = 70, .k = k, .dtype = GEMM_F32, .extras = true, .seed = k});
        assert_int_equal(gemm_tune(context, &sample.problem, k == 33 ? 0 : 0.05), GEMM_OK);
        assert_true(k > 33 || sample.problem.tuning == 0);
        assert_true(sample_is_correct(&sample));
        assert_int_equal(gemm_run(context, &sample.problem), GEMM_OK);
        assert_true(sample_is_correct(&sample));
        sample.problem.c.row_stride = 0;
        assert_int_equal(gemm_tune(context, &sample.problem, 1), GEMM_INVALID);
        sample_destroy(&sample);
    }
    gemm_destroy(context);
}

/* With more threads than cores, fewer would often be timed as faster. */
static void tuning_keeps_the_threads_of_a_long_product(void **state)
{
    (void)state;
    struct gemm_context *context;
    assert_int_equal(gemm_create(24, "portable", &context), GEMM_OK);
    struct sample sample =
        sample_create((struct sample_spec){.batch = 1, .m = 256, .n = 256, .k = 384});
    struct gemm_choice planned, tuned;
    assert_int_equal(gemm_describe(context, &sample.problem, &planned), GEMM_OK);
    assert_int_equal(gemm_tune(context, &sample.problem, 0.3), GEMM_OK);
    assert_int_equal(gemm_describe(context, &sample.problem, &tuned), GEMM_OK);
    assert_true(planned.threads > 1 && tuned.threads >= planned.threads);
    sample_destroy(&sample);
    gemm_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_runs_each_task_once),
        cmocka_unit_test(pool_wakes_sleeping_threads),
        cmocka_unit_test(plans_cover_c_exactly),
        cmocka_unit_test(threaded_products_match),
        cmocka_unit_test(products_split_along_k_match),
        cmocka_unit_test(sliced_products_match),
        cmocka_unit_test(any_tuning_gives_the_product),
        cmocka_unit_test(tuning_changes_only_the_tuning),
        cmocka_unit_test(tuning_keeps_the_threads_of_a_long_product),
        cmocka_unit_test(contexts_share_nothing),
        cmocka_unit_test(probes_run_on_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
