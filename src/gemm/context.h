/* The inside of a context. */
#ifndef PT2SCOPE_GEMM_CONTEXT_H
#define PT2SCOPE_GEMM_CONTEXT_H

#include "gemm/plan.h"
#include "gemm/thread_pool.h"

struct gemm_context {
    struct gemm_family family;
    struct gemm_converters converters; /* the family's, with the gaps filled */
    size_t cache_bytes;                /* of one core's L2 */
    unsigned threads;
    struct gemm_pool *pool;
    struct gemm_workspace *workspaces; /* one for each thread */

    /* Planning takes longer than a tiny product, so a run of calls with one shape shares a plan. */
    struct gemm_problem planned; /* has batch 0 until there is a plan */
    struct gemm_plan plan;
    struct gemm_worker caller;
};

/* What this thread computes the problem with. The caller is thread 0. */
struct gemm_worker gemm_worker_for(const struct gemm_context *context,
                                   const struct gemm_problem *problem, unsigned thread);

/* gemm_create without the check that the CPU can run the family. */
enum gemm_status gemm_create_for_family(unsigned threads, const struct gemm_family *family,
                                        struct gemm_context **context);

#endif
