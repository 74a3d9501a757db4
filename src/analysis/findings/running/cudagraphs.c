/* Graphs that run without CUDA graphs, in pieces, or with CUDA graphs that are seldom replayed. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

static enum advice_id advice_for(const struct cudagraph_warning *warning)
{
    static const enum advice_id for_cause[] = {
        [CUDAGRAPH_OTHER] = ADVICE_CUDAGRAPH_SKIP,
        [CUDAGRAPH_MUTATED_INPUT] = ADVICE_CUDAGRAPH_MUTATED_INPUT,
        [CUDAGRAPH_CPU_TENSOR] = ADVICE_CUDAGRAPH_CPU_TENSOR,
        [CUDAGRAPH_SEVERAL_GPUS] = ADVICE_CUDAGRAPH_SEVERAL_GPUS,
        [CUDAGRAPH_NO_GPU_WORK] = ADVICE_CUDAGRAPH_NO_GPU_WORK,
        [CUDAGRAPH_READS_VALUE] = ADVICE_CUDAGRAPH_READS_VALUE,
        [CUDAGRAPH_CONTROL_FLOW] = ADVICE_CUDAGRAPH_CONTROL_FLOW,
        [CUDAGRAPH_UNSAFE_OP] = ADVICE_CUDAGRAPH_UNSAFE_OP,
        [CUDAGRAPH_OVERLAPPING_INPUT] = ADVICE_CUDAGRAPH_OVERLAPPING_INPUT,
        [CUDAGRAPH_MOVED_INPUT] = ADVICE_CUDAGRAPH_MOVED_INPUT,
        [CUDAGRAPH_ALLOCATOR] = ADVICE_CUDAGRAPH_ALLOCATOR,
        [CUDAGRAPH_BY_SETTING] = ADVICE_CUDAGRAPH_BY_SETTING,
    };
    switch (warning->effect) {
    case CUDAGRAPH_RECORDED_PER_SIZE:
        return ADVICE_CUDAGRAPH_MANY_SIZES;
    case CUDAGRAPH_NOT_REPLAYED:
        return ADVICE_CUDAGRAPH_PENDING_BACKWARD;
    case CUDAGRAPH_PARTITIONED:
        return warning->cause == CUDAGRAPH_UNSAFE_OP ? ADVICE_CUDAGRAPH_PARTITION_OP
                                                     : for_cause[warning->cause];
    default:
        return for_cause[warning->cause];
    }
}

/* These remedies change the line itself, which the user cannot do in a library. */
static enum advice_id advice_at(const struct cudagraph_warning *warning)
{
    enum advice_id advice = advice_for(warning);
    bool edits_line =
        advice == ADVICE_CUDAGRAPH_CPU_TENSOR || advice == ADVICE_CUDAGRAPH_READS_VALUE ||
        advice == ADVICE_CUDAGRAPH_CONTROL_FLOW || advice == ADVICE_CUDAGRAPH_UNSAFE_OP;
    return edits_line && frame_owner(str_of(warning->where.file)) != FRAME_USER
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
        finding_advise(finding, pool, advice_at(warning), NULL);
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
