/* Time that goes to trying kernels out, and to recording CUDA graphs. On a GPU much of it comes
 * after the compile, at the first launches. */
#include "analysis/findings/groups.h"
#include "analysis/slow_compile/causes.h"
#include "base/data/quantity.h"

#include <inttypes.h>

enum tuning_kind {
    NO_TUNING,
    TEMPLATES, /* and any autotuning of no other kind */
    PADDING,
    DESCENT,
    BLOCK_SIZES,
    RECORDING,
    RECORDING_SETUP,
    KIND_COUNT,
};

struct tuning {
    struct compile_ref where;
    micros times[KIND_COUNT];
    int64_t counts[KIND_COUNT];
};

typedef VEC(struct tuning) tuning_vec;

static enum tuning_kind kind_of(const char *name, enum stage stage)
{
    enum stage own = stage == STAGE_NONE ? stage_outside_compile(name) : stage;
    if (own == STAGE_CUDAGRAPHS)
        return span_has(name, SPAN_CUDAGRAPH_RECORDING) ? RECORDING
               : span_has(name, SPAN_CUDAGRAPH_SETUP)   ? RECORDING_SETUP
                                                        : NO_TUNING;
    if (own != STAGE_AUTOTUNE)
        return NO_TUNING;
    return span_has(name, SPAN_PADDING)         ? PADDING
           : span_has(name, SPAN_DESCENT)       ? DESCENT
           : span_has(name, SPAN_KERNEL_TUNING) ? BLOCK_SIZES
                                                : TEMPLATES;
}

/* All that runs inside a tuning span, such as the building of candidates, counts for it. */
static struct tuning tuning_of(struct compile_ref where)
{
    struct tuning tuning = {.where = where};
    enum tuning_kind kind = NO_TUNING;
    size_t depth = 0;
    VEC_EACH (span, where.compile->spans) {
        if (kind == NO_TUNING || span->depth <= depth) {
            kind = kind_of(span->name, span->stage);
            depth = span->depth;
            if (kind == NO_TUNING)
                continue;
            tuning.counts[kind]++;
        }
        tuning.times[kind] = add_known(tuning.times[kind], span->self);
    }
    VEC_EACH (phase, where.compile->phases) {
        kind = kind_of(phase->name, phase->stage);
        if (kind != NO_TUNING) {
            tuning.times[kind] = add_known(tuning.times[kind], phase->self);
            tuning.counts[kind] = add_known(tuning.counts[kind], phase->count);
        }
    }
    return tuning;
}

/* Returns NULL if it is no large part of the wait. `count` gets the number of spans. */
static struct finding *add_finding(struct slow_search *search, const tuning_vec *tunings,
                                   enum tuning_kind kind, int64_t *count)
{
    micros sum = 0;
    *count = 0;
    VEC_EACH (tuning, *tunings) {
        sum = add_known(sum, tuning->times[kind]);
        *count = add_known(*count, tuning->counts[kind]);
    }
    if (!slow_stage_is_large(sum, search->totals.wait))
        return NULL;
    struct finding *finding = finding_add(search->findings, FINDING_SLOW_STAGE);
    VEC_EACH (tuning, *tunings)
        if (tuning->times[kind] > 0)
            finding_count(finding, tuning->where, tuning->times[kind]);
    return finding;
}

static void find_templates(struct slow_search *search, const tuning_vec *tunings,
                           const phase_vec *phases)
{
    int64_t count;
    struct finding *finding = add_finding(search, tunings, TEMPLATES, &count);
    if (!finding)
        return;
    int64_t tables = 0;
    VEC_EACH (process, search->run->processes)
        if (process_printed_tuning(process))
            VEC_EACH (printed, process->printed_times)
                tables += printed->step == PRINTED_AUTOTUNING;
    bool tunes_templates = tables > 0;
    VEC_EACH (phase, *phases)
        tunes_templates |= span_has(phase->name, SPAN_TEMPLATE_TUNING);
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
    enum tuning_kind kind;
    enum advice_id advice;
    const char *work, *noun;
    bool can_go; /* the remedy removes all of it */
} CAUSES[] = {
    {DESCENT, ADVICE_COORDINATE_DESCENT, "Coordinate descent tuning of", "kernel", true},
    {BLOCK_SIZES, ADVICE_KERNEL_TUNING, "Autotuning the block sizes of", "kernel", false},
    {PADDING, ADVICE_PADDING, "Deciding whether to pad", "matmul", true},
    {RECORDING, ADVICE_CUDAGRAPH_RECORDING, "Recording", "CUDA graph", false},
};

/* PyTorch says nothing of this until its limit of 128 recordings. */
static void find_repeated_recording(struct slow_search *search, const tuning_vec *tunings)
{
    enum {
        MANY_RECORDINGS = 16 /* of each graph and set of sizes */
    };
    int64_t recordings = 0, graphs = 0;
    micros time = 0;
    VEC_EACH (tuning, *tunings) {
        recordings = add_known(recordings, tuning->counts[RECORDING]);
        graphs = add_known(graphs, tuning->counts[RECORDING_SETUP]);
        time = add_known(time, tuning->times[RECORDING]);
    }
    VEC_EACH (finding, *search->findings)
        if (finding->advice == advice_row(ADVICE_CUDAGRAPH_PENDING_BACKWARD)->key ||
            finding->advice == advice_row(ADVICE_CUDAGRAPH_MOVED_INPUT)->key)
            return;
    if (!graphs || recordings / graphs < MANY_RECORDINGS)
        return;
    struct finding *finding = finding_add(search->findings, FINDING_CUDAGRAPH_OVERHEAD);
    finding_count(finding, (struct compile_ref){0}, time);
    finding->message = pool_format(
        search->pool, "%" PRId64 " CUDA graphs were recorded for %" PRId64 " compiled graph%s",
        recordings, graphs, plural(graphs));
    finding_advise(finding, search->pool, ADVICE_CUDAGRAPH_RECORDED_AGAIN, NULL);
}

void find_tuning(struct slow_search *search, const phase_vec *phases)
{
    const micros *stages = search->totals.wait_stages;
    if (!stages[STAGE_AUTOTUNE] && !stages[STAGE_CUDAGRAPHS])
        return;
    tuning_vec tunings = {0};
    VEC_EACH (process, search->run->processes) {
        VEC_EACH (compile, process->compiles)
            VEC_PUSH(tunings, tuning_of((struct compile_ref){process, compile}));
        struct tuning outside =
            tuning_of((struct compile_ref){process, &process->outside_compiles});
        outside.times[TEMPLATES] =
            add_known(outside.times[TEMPLATES], process_printed_tuning(process));
        VEC_PUSH(tunings, outside);
    }
    find_templates(search, &tunings, phases);
    find_repeated_recording(search, &tunings);
    for (const struct cause *cause = CAUSES; cause < CAUSES + COUNT_OF(CAUSES); cause++) {
        int64_t count;
        struct finding *finding = add_finding(search, &tunings, cause->kind, &count);
        if (!finding)
            continue;
        finding->message =
            pool_format(search->pool, "%s %" PRId64 " %s%s takes %s", cause->work, count,
                        cause->noun, plural(count), time_text(finding->cost).text);
        finding->saving = cause->can_go ? finding->cost : UNKNOWN;
        finding_advise(finding, search->pool, cause->advice, NULL);
    }
    VEC_FREE(tunings);
}
