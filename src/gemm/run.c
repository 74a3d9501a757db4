/* Running a plan on the thread pool. */
#include <string.h>

#include "gemm/context.h"
#include "gemm/paths/output.h"

/* With k = 0 the sums are empty, but C still gets its zeros and its bias. */
static void write_empty_sums(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    const struct gemm_kernel *kernel = worker->kernel;
    struct gemm_region region = {.rows = problem->m, .cols = problem->n};
    for (; region.item < problem->batch; region.item++) {
        for (size_t row = 0; row < problem->m; row++) {
            for (size_t col = 0; col < problem->n; col++)
                memset(gemm_c_at(kernel, problem, region.item, row, col), 0, kernel->lane_size);
        }
        gemm_finish(worker, problem, region);
    }
}

struct gemm_worker gemm_worker_for(const struct gemm_context *context,
                                   const struct gemm_problem *problem, unsigned thread)
{
    return (struct gemm_worker){
        .kernel = gemm_family_kernel(&context->family, problem->a.dtype, problem->b.dtype),
        .converters = &context->converters,
        .workspace = &context->workspaces[thread],
        .cache_bytes = context->cache_bytes,
    };
}

/* The pool counts tasks down, so the largest slices start first. The caller gets the first group,
 * as in OpenMP, and so finds in its cache what other libraries left there. */
static void run_task(void *argument, size_t task, unsigned thread)
{
    const struct gemm_context *context = argument;
    const struct gemm_plan *plan = &context->plan;
    struct gemm_worker worker = gemm_worker_for(context, &plan->problem, thread);
    size_t group = plan->groups - 1 - task % plan->groups, slice = task / plan->groups;
    size_t end = gemm_plan_first_cell(plan, group + 1);
    for (size_t cell = gemm_plan_first_cell(plan, group); cell < end;) {
        struct gemm_region region = gemm_plan_region(plan, cell, slice);
        size_t items = plan->grid_rows * plan->grid_cols == 1 ? end - cell : 1;
        cell += items;
        if (region.rows == 0 || region.cols == 0)
            continue;
        struct gemm_problem part = gemm_problem_slice(&plan->problem, region);
        part.batch = items;
        plan->path->run(&worker, &part);
    }
}

/* The problem without its scales and bias. */
static struct gemm_problem plain_product(const struct gemm_problem *problem)
{
    struct gemm_problem plain = *problem;
    plain.bias.data = plain.scale_a.data = plain.scale_b.data = NULL;
    return plain;
}

/* Where a task puts its sums, in the same order as C. */
static struct gemm_output partial_sums(const struct gemm_context *context, size_t task)
{
    const struct gemm_problem *problem = &context->plan.problem;
    bool by_rows = problem->c.col_stride == 1 || problem->n == 1;
    return (struct gemm_output){.data = context->workspaces[task].partial,
                                .row_stride = by_rows ? problem->n : 1,
                                .col_stride = by_rows ? 1 : problem->m};
}

/* The last task is the caller's, and sums straight into C. */
static void run_range_of_k(void *argument, size_t task, unsigned thread)
{
    const struct gemm_context *context = argument;
    const struct gemm_plan *plan = &context->plan;
    struct gemm_problem part = plain_product(&plan->problem);
    size_t first = gemm_plan_first_k(plan, task);
    part.k = gemm_plan_first_k(plan, task + 1) - first;
    part.a.data = (const char *)part.a.data + first * gemm_whole_a(&part).k_stride;
    part.b.data = (const char *)part.b.data + first * gemm_whole_b(&part).k_stride;
    if (task + 1 < plan->groups)
        part.c = partial_sums(context, task);
    struct gemm_worker worker = gemm_worker_for(context, &part, thread);
    plan->path->run(&worker, &part);
}

static void run_split_along_k(struct gemm_context *context)
{
    const struct gemm_plan *plan = &context->plan;
    gemm_pool_run(context->pool, run_range_of_k, context, plan->groups);

    /* Each task's sums are added like a bias. */
    struct gemm_region whole = {.rows = plan->problem.m, .cols = plan->problem.n};
    struct gemm_problem sum = plain_product(&plan->problem);
    for (size_t task = 0; task + 1 < plan->groups; task++) {
        struct gemm_output partial = partial_sums(context, task);
        sum.bias = (struct gemm_input){.data = partial.data,
                                       .dtype = gemm_dtypes[sum.a.dtype].output,
                                       .row_stride = partial.row_stride,
                                       .col_stride = partial.col_stride};
        gemm_finish(&context->caller, &sum, whole);
    }
    if (gemm_needs_finish(&plan->problem))
        gemm_finish(&context->caller, &plan->problem, whole);
}

static inline void run_plan(struct gemm_context *context)
{
    const struct gemm_plan *plan = &context->plan;
    if (plan->groups == 1)
        plan->path->run(&context->caller, &plan->problem);
    else if (plan->splits_k)
        run_split_along_k(context);
    else
        gemm_pool_run(context->pool, run_task, context, plan->groups * plan->slices);
}

static size_t layouts_differ(const struct gemm_input *x, const struct gemm_input *y)
{
    return (x->dtype ^ y->dtype) | (x->row_stride ^ y->row_stride) |
           (x->col_stride ^ y->col_stride) | (x->batch_stride ^ y->batch_stride);
}

/* Whether the problems differ at most in where their data is. */
static bool have_same_shape(const struct gemm_problem *x, const struct gemm_problem *y)
{
    size_t differences = (x->batch ^ y->batch) | (x->m ^ y->m) | (x->n ^ y->n) | (x->k ^ y->k) |
                         layouts_differ(&x->a, &y->a) | layouts_differ(&x->b, &y->b) |
                         (x->c.row_stride ^ y->c.row_stride) | (x->c.col_stride ^ y->c.col_stride) |
                         (x->c.batch_stride ^ y->c.batch_stride) | (x->tuning ^ y->tuning);
    if (!gemm_needs_finish(x) && !gemm_needs_finish(y))
        return differences == 0;
    return (differences | layouts_differ(&x->bias, &y->bias) |
            (x->scale_a.stride ^ y->scale_a.stride) | (x->scale_b.stride ^ y->scale_b.stride)) ==
               0 &&
           !x->bias.data == !y->bias.data && x->scale_a.data == y->scale_a.data &&
           x->scale_b.data == y->scale_b.data;
}

/* Stores only on a change, since a store takes the plan out of the other threads' caches. */
static void point_plan_at(struct gemm_plan *plan, const struct gemm_problem *problem)
{
    struct gemm_problem *own = &plan->problem;
    const void *a = plan->is_transposed ? problem->b.data : problem->a.data;
    const void *b = plan->is_transposed ? problem->a.data : problem->b.data;
    if (own->a.data == a && own->b.data == b && own->c.data == problem->c.data &&
        own->bias.data == problem->bias.data)
        return;
    own->a.data = a;
    own->b.data = b;
    own->c.data = problem->c.data;
    own->bias.data = problem->bias.data;
}

/* Not inlined, so that a call that needs no new plan stays short. */
static __attribute__((noinline)) enum gemm_status plan_and_run(struct gemm_context *context,
                                                               const struct gemm_problem *problem)
{
    if (!gemm_problem_is_valid(problem) || !gemm_problem_has_data(problem))
        return GEMM_INVALID;
    if (gemm_problem_is_empty(problem))
        return GEMM_OK;
    struct gemm_worker caller = gemm_worker_for(context, problem, 0);
    if (problem->k == 0) {
        write_empty_sums(&caller, problem);
        return GEMM_OK;
    }
    context->planned = *problem;
    gemm_make_plan(&caller, context->threads, problem, &context->plan);
    context->caller = caller;
    context->caller.blocking = &context->plan.blocking;
    context->caller.direct = &context->plan.direct;
    run_plan(context);
    return GEMM_OK;
}

enum gemm_status gemm_run(struct gemm_context *context, const struct gemm_problem *problem)
{
    if (problem->batch == 0 || !have_same_shape(problem, &context->planned) || !problem->a.data ||
        !problem->b.data || !problem->c.data)
        return plan_and_run(context, problem);
    point_plan_at(&context->plan, problem);
    run_plan(context);
    return GEMM_OK;
}

enum gemm_status gemm_describe(const struct gemm_context *context,
                               const struct gemm_problem *problem, struct gemm_choice *choice)
{
    if (!gemm_problem_is_valid(problem))
        return GEMM_INVALID;
    struct gemm_plan plan;
    struct gemm_worker caller = gemm_worker_for(context, problem, 0);
    gemm_make_plan(&caller, context->threads, problem, &plan);
    *choice = (struct gemm_choice){
        .kernel = plan.kernel->name,
        .path = plan.path->name,
        .threads = (unsigned)gemm_min(plan.groups, gemm_threads(context)),
    };
    return GEMM_OK;
}
