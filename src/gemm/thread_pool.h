/*
 * A fork-join thread pool. The caller works too, and takes over any task that no worker has claimed
 * yet, so a sleeping or descheduled worker delays nothing that it has not started.
 */
#ifndef PT2SCOPE_GEMM_THREAD_POOL_H
#define PT2SCOPE_GEMM_THREAD_POOL_H

#include <stddef.h>

struct gemm_pool;

/* thread is below gemm_pool_threads, and no two running tasks share one. */
typedef void gemm_task_fn(void *argument, size_t task, unsigned thread);

/* threads counts the caller, and shrinks to what the system allows. NULL when out of memory. */
struct gemm_pool *gemm_pool_create(unsigned threads);

/* Accepts NULL. */
void gemm_pool_destroy(struct gemm_pool *pool);

unsigned gemm_pool_threads(const struct gemm_pool *pool);

/* Start tasks from count - 1 down to 0, and return when all are done. One call at a time. */
void gemm_pool_run(struct gemm_pool *pool, gemm_task_fn *run, void *argument, size_t count);

/* Returns when every thread is polling for work, or at this time of gemm_now. */
void gemm_pool_wake(struct gemm_pool *pool, double deadline);

#endif
