/* Time that goes to trying kernels out, and to recording CUDA graphs. On a GPU much of it comes
 * after the compile, at the first launches. */
#include "analysis/slow_compile/causes.h"
#include "base/data/quantity.h"

#include <inttypes.h>

/* What every compile, and the time outside compiles, lost to each kind of tuning. */
struct tunings {
    split_vec compiles;
    int64_t spans[LOSS_COUNT];
};

static enum loss kind_of(const char *name, enum stage stage)
{
    enum stage own = stage == STAGE_NONE ? stage_outside_compile(name) : stage;
    if (own == STAGE_CUDAGRAPHS)
        return span_has(name, SPAN_CUDAGRAPH_RECORDING) ? LOSS_RECORDING
               : span_has(name, SPAN_CUDAGRAPH_SETUP)   ? LOSS_RECORDING_SETUP
                                                        : LOSS_NONE;
    if (own != STAGE_AUTOTUNE)
        return LOSS_NONE;
    return span_has(name, SPAN_PADDING)         ? LOSS_PADDING
           : span_has(name, SPAN_DESCENT)       ? LOSS_DESCENT
           : span_has(name, SPAN_KERNEL_TUNING) ? LOSS_BLOCK_SIZES
                                                : LOSS_TEMPLATES;
}

/* All that runs inside a tuning span, such as the building of candidates, counts for it. */
static void add_tuning(struct tunings *tunings, struct compile_ref where)
{
    VEC_ADD(tunings->compiles)->where = where;
    micros *lost = VEC_LAST(tunings->compiles)->lost;
    enum loss kind = LOSS_NONE;
    size_t depth = 0;
    VEC_EACH (span, where.compile->spans) {
        if (kind == LOSS_NONE || span->depth <= depth) {
            kind = kind_of(span->name, span->stage);
            depth = span->depth;
            tunings->spans[kind] = add_known(tunings->spans[kind], 1);
        }
        lost[kind] = add_known(lost[kind], span->self);
    }
    VEC_EACH (phase, where.compile->phases) {
        kind = kind_of(phase->name, phase->stage);
        lost[kind] = add_known(lost[kind], phase->self);
        tunings->spans[kind] = add_known(tunings->spans[kind], phase->count);
    }
    if (where.compile == &where.process->outside_compiles)
        lost[LOSS_TEMPLATES] =
            add_known(lost[LOSS_TEMPLATES], process_printed_tuning(where.process));
}

static void find_templates(struct slow_search *search, const struct tunings *tunings)
{
    struct finding *finding = slow_stage_add(search, &tunings->compiles, LOSS_TEMPLATES);
    if (!finding)
        return;
    int64_t tables = 0;
    VEC_EACH (process, search->run->processes)
        if (process_printed_tuning(process))
            tables +=
                VEC_SUM(int64_t, each, process->printed_times, each->step == PRINTED_AUTOTUNING);
    bool tunes_templates =
        tables > 0 || VEC_ANY(phase, *search->phases, span_has(phase->name, SPAN_TEMPLATE_TUNING));
    finding->message =
        pool_format(search->pool, "Autotuning takes %s, with the building of its candidates",
                    time_text(finding->cost).text);
    const char *slowest = slowest_kernels_text(search, KERNEL_AUTOTUNE);
    if (tables)
        finding_format_detail(finding, search->pool,
                              "That is the sum of %" PRId64 " AUTOTUNE table%s, over all ranks.",
                              tables, plural(tables));
    else if (slowest)
        finding_format_detail(finding, search->pool, "Longest to time: %s", slowest);
    finding_advise(finding, search->pool,
                   tunes_templates ? ADVICE_MAX_AUTOTUNE : ADVICE_STAGE_AUTOTUNE, NULL);
    finding->saving = tunes_templates ? finding->cost : UNKNOWN;
}

static const struct cause {
    enum loss kind;
    enum advice_id advice;
    const char *work, *noun;
    bool can_go; /* the remedy removes all of it */
} CAUSES[] = {
    {LOSS_DESCENT, ADVICE_COORDINATE_DESCENT, "Coordinate descent tuning of", "kernel", true},
    {LOSS_BLOCK_SIZES, ADVICE_KERNEL_TUNING, "Autotuning the block sizes of", "kernel", false},
    {LOSS_PADDING, ADVICE_PADDING, "Deciding whether to pad", "matmul", true},
    {LOSS_RECORDING, ADVICE_CUDAGRAPH_RECORDING, "Recording", "CUDA graph", false},
};

/* PyTorch says nothing of this until its limit of 128 recordings. */
static void find_repeated_recording(struct slow_search *search, const struct tunings *tunings)
{
    enum {
        MANY_RECORDINGS = 16 /* of each graph and set of sizes */
    };
    int64_t recordings = tunings->spans[LOSS_RECORDING],
            graphs = tunings->spans[LOSS_RECORDING_SETUP];
    bool is_explained = VEC_ANY(each, *search->findings,
                                finding_has_advice(each, ADVICE_CUDAGRAPH_PENDING_BACKWARD) ||
                                    finding_has_advice(each, ADVICE_CUDAGRAPH_MOVED_INPUT));
    if (is_explained || !graphs || recordings / graphs < MANY_RECORDINGS)
        return;
    micros time = VEC_SUM_KNOWN(each, tunings->compiles, each->lost[LOSS_RECORDING]);
    struct finding *finding = finding_add(search->findings, FINDING_CUDAGRAPH_OVERHEAD);
    finding_count(finding, (struct compile_ref){0}, time);
    finding->message = pool_format(
        search->pool, "%" PRId64 " CUDA graphs were recorded for %" PRId64 " compiled graph%s",
        recordings, graphs, plural(graphs));
    finding_advise(finding, search->pool, ADVICE_CUDAGRAPH_RECORDED_AGAIN, NULL);
}

void find_tuning(struct slow_search *search)
{
    const micros *stages = search->totals.wait_stages;
    if (!stages[STAGE_AUTOTUNE] && !stages[STAGE_CUDAGRAPHS])
        return;
    struct tunings tunings = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, search->run)
        add_tuning(&tunings, where);
    find_templates(search, &tunings);
    find_repeated_recording(search, &tunings);
    for (const struct cause *cause = CAUSES; cause < CAUSES + COUNT_OF(CAUSES); cause++) {
        int64_t count = tunings.spans[cause->kind];
        struct finding *finding = slow_stage_add(search, &tunings.compiles, cause->kind);
        if (!finding)
            continue;
        finding->message =
            pool_format(search->pool, "%s %" PRId64 " %s%s takes %s", cause->work, count,
                        cause->noun, plural(count), time_text(finding->cost).text);
        finding->saving = cause->can_go ? finding->cost : UNKNOWN;
        finding_advise(finding, search->pool, cause->advice, NULL);
    }
    VEC_FREE(tunings.compiles);
}
