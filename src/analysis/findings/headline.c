#include "analysis/findings/headline.h"

#include "analysis/findings/advice.h"
#include "base/data/quantity.h"

#include <inttypes.h>

/* A finding that would save less than this part of the compile time is not the main problem. */
enum {
    MAIN_PROBLEM_PERCENT = 10
};

#define OF(member, type) FIELD(struct headline, member, #member, type)

static const struct field HEADLINE_FIELDS[] = {
    {OF(severity, FIELD_CHOICE), .choices = SEVERITY_KEYS},
    {OF(label, FIELD_TEXT)},
    {OF(title, FIELD_TEXT)},
    {OF(detail, FIELD_TEXT)},
    {OF(remedy, FIELD_TEXT)},
    {OF(finding, FIELD_COUNT)},
};
const struct schema HEADLINE_SCHEMA = SCHEMA(struct headline, HEADLINE_FIELDS);

static double percent(micros part, micros whole)
{
    return 100 * (double)part / (double)whole;
}

static const char *share_text(struct pool *pool, micros part, micros whole)
{
    double share = percent(part, whole);
    return share > 0 && share < 0.5 ? "<1%" : pool_format(pool, "%.0f%%", share);
}

static size_t gravity(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR ? finding_gravity(finding->kind) : 0;
}

static const struct finding *main_problem(const finding_vec *findings, micros total)
{
    const struct finding *gravest = NULL;
    VEC_EACH (finding, *findings)
        if (finding->severity != SEVERITY_INFO && (finding->cause == UNKNOWN || gravity(finding)) &&
            (!gravest || gravity(finding) > gravity(gravest)))
            gravest = finding;
    bool matters = gravest && (gravest->severity == SEVERITY_ERROR || total <= 0 ||
                               percent(finding_weight(gravest), total) >= MAIN_PROBLEM_PERCENT);
    return matters ? gravest : NULL;
}

static const char *problem_label(struct pool *pool, const struct finding *finding, micros total)
{
    struct buf label = {0};
    buf_puts(&label, "Main problem: ");
    for (const char *key = FINDING_KEYS[finding->kind]; *key; key++)
        buf_putc(&label, (char)(*key == '-' ? ' ' : *key));
    if (finding->count > 1)
        buf_printf(&label, " ×%" PRId64, finding->count);
    if (finding->cost != UNKNOWN && total > 0)
        buf_printf(&label, " · %s, %s of compile time", time_text(finding->cost).text,
                   share_text(pool, finding->cost, total));
    return pool_take(pool, &label);
}

/* For logs without stages. */
static const char *plain_title(const struct run *run, micros total)
{
    int64_t executors = 0, optimized = 0;
    VEC_EACH (process, run->processes) {
        executors += (int64_t)process->executors.count;
        VEC_EACH (executor, process->executors)
            optimized += executor->optimized;
    }
    if (total > 0)
        return pool_format(run->pool, "Compiling took %s", time_text(total).text);
    if (!executors)
        return "These logs give no compile time";
    return pool_format(run->pool, "TorchScript ran %" PRId64 " executor%s, and optimized %s",
                       executors, plural(executors),
                       optimized ? pool_format(run->pool, "%" PRId64, optimized) : "none");
}

static bool uses_vllm(const struct run *run)
{
    VEC_EACH (process, run->processes)
        VEC_EACH (compile, process->compiles)
            if (compile->vllm_cache != OUTCOME_UNKNOWN)
                return true;
    return false;
}

enum advice_id stage_advice(const struct run *run, enum stage stage)
{
    switch (stage) {
    case STAGE_DYNAMO:
        return ADVICE_STAGE_GRAPH_SIZE;
    case STAGE_AOT_AUTOGRAD:
    case STAGE_INDUCTOR:
    case STAGE_CODEGEN:
    case STAGE_UNSPLIT:
        /* vLLM overwrites TORCHINDUCTOR_CACHE_DIR. */
        return uses_vllm(run) ? ADVICE_STAGE_VLLM : ADVICE_STAGE_INDUCTOR;
    case STAGE_KERNEL_COMPILE:
        return ADVICE_STAGE_KERNEL_COMPILE;
    case STAGE_AUTOTUNE:
        return ADVICE_STAGE_AUTOTUNE;
    default:
        return ADVICE_STAGE_NO_SETTING;
    }
}

enum stage largest_stage(const struct totals *totals)
{
    enum stage largest = STAGE_NONE + 1;
    for (enum stage stage = largest; stage < STAGE_COUNT; stage++)
        largest = totals->stages[stage] > totals->stages[largest] ? stage : largest;
    return largest;
}

static struct headline time_headline(const struct run *run, const struct totals *totals,
                                     const phase_vec *phases)
{
    enum stage slowest = largest_stage(totals);
    bool is_warm = totals->cache_hits > 0 && totals->cache_misses <= 0;
    if (totals->time <= 0 || !totals->stages[slowest])
        return (struct headline){
            .label = "Summary", .title = plain_title(run, totals->time), .finding = UNKNOWN};
    bool is_cold = totals->cache_misses > 0 && totals->cache_hits <= 0;
    struct headline headline = {
        .label = "Where the time goes",
        .title =
            pool_format(run->pool, "%s takes %s of the %s spent compiling%s", stage_label(slowest),
                        share_text(run->pool, totals->stages[slowest], totals->time),
                        time_text(totals->time).text, is_cold ? ", with a cold cache" : ""),
        .remedy = is_warm ? NULL : advice_row(stage_advice(run, slowest))->remedy,
        .finding = UNKNOWN};
    VEC_EACH (phase, *phases)
        if (phase->stage == slowest && !headline.detail)
            headline.detail = pool_format(run->pool, "Its heaviest phase is %s, at %s.",
                                          phase->name, time_text(phase->self).text);
    return headline;
}

struct headline headline_choose(const struct run *run, const struct totals *totals,
                                const finding_vec *findings, const phase_vec *phases)
{
    const struct finding *problem = main_problem(findings, totals->time);
    if (!problem)
        return time_headline(run, totals, phases);
    return (struct headline){.severity = problem->severity,
                             .label = problem_label(run->pool, problem, totals->time),
                             .title = problem->message,
                             .detail = texts_count(problem->details) > problem->hint_count
                                           ? problem->details->items[0]
                                           : NULL,
                             .remedy = problem->remedy,
                             .finding = problem - findings->items};
}
