#include "gemm/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "gemm/measure/clock.h"
#include "gemm/problem.h"

/* Waking a thread takes longer than a small product, so threads poll this long before sleeping. */
static const double spin_seconds = 500e-6;

/* After this long, the thread that is awaited may be waiting for this one's CPU. */
static const double yield_seconds = 20e-6;

/* A pair of cache lines, so that polling disturbs nothing that lies nearby. */
enum {
    POOL_ALIGNMENT = 128
};

struct worker {
    struct gemm_pool *pool;
    pthread_t thread;
    unsigned index;
};

struct gemm_pool {
    /* Published by the store to `unclaimed`, and constant until `unfinished` reaches 0. */
    _Alignas(POOL_ALIGNMENT) gemm_task_fn *run;
    void *argument;

    atomic_size_t unclaimed, unfinished;
    atomic_bool stopping;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint sleepers;

    unsigned worker_count;
    struct worker workers[];
};

typedef bool condition_fn(struct gemm_pool *pool);

static bool worker_is_needed(struct gemm_pool *pool)
{
    return atomic_load(&pool->unclaimed) > 0 || atomic_load(&pool->stopping);
}

static bool job_is_done(struct gemm_pool *pool)
{
    return atomic_load(&pool->unfinished) == 0;
}

static void relax_cpu(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool spin_until(struct gemm_pool *pool, condition_fn *holds)
{
    enum {
        POLLS_PER_CLOCK_READ = 32
    };
    double start = 0, waited = 0;
    while (waited < spin_seconds) {
        for (int poll = 0; poll < POLLS_PER_CLOCK_READ; poll++) {
            if (holds(pool))
                return true;
            relax_cpu();
        }
        double now = gemm_now();
        start = start > 0 ? start : now;
        waited = now - start;
        if (waited > yield_seconds)
            sched_yield();
    }
    return false;
}

/* A short job is over before a thread has woken for it, so that thread polls for the next. */
static void wait_until(struct gemm_pool *pool, condition_fn *holds)
{
    while (!spin_until(pool, holds)) {
        pthread_mutex_lock(&pool->lock);
        atomic_fetch_add(&pool->sleepers, 1);
        if (!holds(pool))
            pthread_cond_wait(&pool->changed, &pool->lock);
        atomic_fetch_sub(&pool->sleepers, 1);
        pthread_mutex_unlock(&pool->lock);
    }
}

/*
 * Call after making a condition true. The atomics are sequentially consistent, so either this sees
 * the sleeper or the sleeper sees the condition.
 */
static void wake_sleepers(struct gemm_pool *pool)
{
    if (atomic_load(&pool->sleepers) == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void run_unclaimed_tasks(struct gemm_pool *pool, unsigned thread)
{
    size_t left = atomic_load(&pool->unclaimed);
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        pool->run(pool->argument, left - 1, thread);
        if (atomic_fetch_sub(&pool->unfinished, 1) == 1 && thread != 0)
            wake_sleepers(pool);
        left = atomic_load(&pool->unclaimed);
    }
}

static void *worker_main(void *argument)
{
    struct worker *worker = argument;
    while (!atomic_load(&worker->pool->stopping)) {
        run_unclaimed_tasks(worker->pool, worker->index);
        wait_until(worker->pool, worker_is_needed);
    }
    return NULL;
}

struct gemm_pool *gemm_pool_create(unsigned threads)
{
    size_t bytes =
        gemm_round_up(sizeof(struct gemm_pool) + threads * sizeof(struct worker), POOL_ALIGNMENT);
    struct gemm_pool *pool = aligned_alloc(POOL_ALIGNMENT, bytes);
    if (!pool)
        return NULL;
    memset(pool, 0, bytes);
    if (pthread_mutex_init(&pool->lock, NULL) != 0) {
        free(pool);
        return NULL;
    }
    if (pthread_cond_init(&pool->changed, NULL) != 0) {
        pthread_mutex_destroy(&pool->lock);
        free(pool);
        return NULL;
    }
    for (unsigned index = 1; index < threads; index++) {
        struct worker *worker = &pool->workers[pool->worker_count];
        worker->pool = pool;
        worker->index = index;
        if (pthread_create(&worker->thread, NULL, worker_main, worker) != 0)
            break;
        pool->worker_count++;
    }
    return pool;
}

void gemm_pool_destroy(struct gemm_pool *pool)
{
    if (!pool)
        return;
    atomic_store(&pool->stopping, true);
    wake_sleepers(pool);
    for (unsigned i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned gemm_pool_threads(const struct gemm_pool *pool)
{
    return pool->worker_count + 1;
}

void gemm_pool_wake(struct gemm_pool *pool, double deadline)
{
    wake_sleepers(pool);
    while (atomic_load(&pool->sleepers) > 0 && gemm_now() < deadline)
        sched_yield();
}

void gemm_pool_run(struct gemm_pool *pool, gemm_task_fn *run, void *argument, size_t count)
{
    if (count == 0)
        return;
    if (count == 1) {
        run(argument, 0, 0);
        return;
    }

    /* Keeping the first task back gives the caller the same data, still cached, on every call. */
    pool->run = run;
    pool->argument = argument;
    atomic_store_explicit(&pool->unfinished, count - 1, memory_order_relaxed);
    atomic_store(&pool->unclaimed, count - 1);
    wake_sleepers(pool);
    run(argument, count - 1, 0);
    run_unclaimed_tasks(pool, 0);
    wait_until(pool, job_is_done);
}
