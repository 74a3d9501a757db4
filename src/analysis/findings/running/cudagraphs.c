/* Graphs that run without CUDA graphs, in pieces, or with CUDA graphs that are seldom replayed. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

static enum advice_id advice_for(const struct cudagraph_warning *warning)
{
    if (warning->effect == CUDAGRAPH_RECORDED_PER_SIZE)
        return ADVICE_CUDAGRAPH_MANY_SIZES;
    if (warning->effect == CUDAGRAPH_NOT_REPLAYED)
        return ADVICE_CUDAGRAPH_PENDING_BACKWARD;
    if (warning->effect == CUDAGRAPH_PARTITIONED && warning->cause == CUDAGRAPH_UNSAFE_OP)
        return ADVICE_CUDAGRAPH_PARTITION_OP;
    enum advice_id advice = advice_for_cause(ADVICE_CUDAGRAPH_SKIP, warning->cause);
    return advice_row(advice)->edit && frame_owner(str_of(warning->where.file)) != FRAME_USER
               ? ADVICE_CUDAGRAPH_IN_LIBRARY
               : advice;
}

static const char *message_for(struct pool *pool, const struct cudagraph_warning *warning,
                               const char *function)
{
    switch (warning->effect) {
    case CUDAGRAPH_PARTITIONED:
        return pool_format(pool, "A CUDA graph is split by %s", warning->reason);
    case CUDAGRAPH_RECORDED_PER_SIZE:
        return pool_format(pool, "A CUDA graph is recorded for each of at least %s",
                           warning->reason);
    case CUDAGRAPH_NOT_REPLAYED:
        return pool_format(pool, "CUDA graphs are not replayed, %s", warning->reason);
    default:
        return pool_format(pool, "CUDA graphs skipped%s%s: %s", function ? " in " : "",
                           text_or(function, ""), warning->reason);
    }
}

static void add_warning(struct finder *finder, struct compile_ref where,
                        const struct cudagraph_warning *warning)
{
    struct pool *pool = finder->pool;
    /* A skip at run time has no compile id, so where it names a line, only that tells it apart. */
    struct frame place = warning->where.file ? warning->where : compile_place(where.compile);
    bool is_skip = warning->effect == CUDAGRAPH_SKIPPED;
    struct finding *finding =
        finder_group(finder, is_skip ? FINDING_CUDAGRAPH_SKIP : FINDING_CUDAGRAPH_OVERHEAD,
                     fold_variable_parts(pool, str_of(warning->reason)), place);
    if (!finding->count) {
        finding->message = message_for(pool, warning, compile_own_name(where.compile));
        finding_advise(finding, pool, advice_for(warning), NULL);
        if (is_skip && finding->severity != SEVERITY_INFO)
            finding_add_detail(finding, pool,
                               "Every call launches this graph's kernels one by one.");
    }
    finding_count(finding, where, UNKNOWN);
}

void find_cudagraph_trouble(struct finder *finder)
{
    RUN_EACH_COMPILE_AND_OUTSIDE (where, finder->run) {
        VEC_EACH (skip, where.compile->cudagraph_skips)
            add_warning(finder, where, skip);
        if (where.compile == &where.process->outside_compiles)
            VEC_EACH (warning, where.process->cudagraph_warnings)
                add_warning(finder, where, warning);
    }
}
