#include "analysis/findings/headline.h"

#include "base/data/quantity.h"

#include <inttypes.h>

enum {
    /* A finding that would save less than either is not the main problem. */
    MAIN_PROBLEM_PERCENT = 10,
    MAIN_PROBLEM_TIME = MICROS_PER_SECOND,
    /* A saving that counts for more than CUDA graphs that do not work, whose cost is not logged. */
    LONG_WAIT = 60 * MICROS_PER_SECOND,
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

/* The time that shares are of. */
struct whole {
    micros time;
    const char *name;
};

static struct whole whole_of(const struct totals *totals, micros server_start)
{
    if (server_start > 0)
        return (struct whole){server_start, "the start"};
    return totals_go_by_wait(totals) ? (struct whole){totals->wait, "the wait"}
                                     : (struct whole){totals->time, "compile time"};
}

/* Among findings of one urgency, the costliest leads. */
enum urgency {
    NEVER_LEADS,
    UNMEASURED,
    SAVES_TIME,
    SLOWS_EVERY_STEP,
    SAVES_MUCH_TIME,
    IS_ERROR, /* plus its finding_error_rank() */
    IS_CRASH = 100,
};

static size_t urgency_of(const struct finding *finding, micros whole)
{
    if (finding->is_crash)
        return IS_CRASH;
    if (finding->severity == SEVERITY_ERROR)
        return IS_ERROR + finding_error_rank(finding->kind);
    if (finding->severity == SEVERITY_INFO || finding->cause != UNKNOWN || finding->is_routine ||
        finding->never_leads)
        return NEVER_LEADS;
    if (finding->kind == FINDING_CUDAGRAPH_SKIP ||
        finding_has_advice(finding, ADVICE_CUDAGRAPH_PENDING_BACKWARD))
        return SLOWS_EVERY_STEP;
    /* A partition costs only a few launches, and recording for each size stops by itself. */
    if (finding->kind == FINDING_CUDAGRAPH_OVERHEAD || whole <= 0)
        return UNMEASURED;
    micros weight = finding_weight(finding);
    if (percent(weight, whole) < MAIN_PROBLEM_PERCENT)
        return NEVER_LEADS;
    /* Recompiles that grow have cost only a part of what they will. */
    if (weight >= LONG_WAIT || finding->course == COURSE_GROWS)
        return SAVES_MUCH_TIME;
    return weight >= MAIN_PROBLEM_TIME ? SAVES_TIME : NEVER_LEADS;
}

static const struct finding *main_problem(const finding_vec *findings, micros whole)
{
    const struct finding *problem = NULL;
    size_t most = NEVER_LEADS;
    VEC_EACH (finding, *findings) {
        size_t urgency = urgency_of(finding, whole);
        problem = urgency > most ? finding : problem;
        most = MAX(most, urgency);
    }
    return problem;
}

static const char *problem_label(struct pool *pool, const struct finding *finding,
                                 struct whole whole)
{
    struct buf label = {0};
    buf_puts(&label, "Main problem: ");
    for (const char *key = finding->is_crash ? "crash" : FINDING_KEYS[finding->kind]; *key; key++)
        buf_putc(&label, (char)(*key == '-' ? ' ' : *key));
    if (finding->count > 1)
        buf_printf(&label, " ×%" PRId64, finding->count);
    if (finding->cost != UNKNOWN && whole.time > 0)
        buf_printf(&label, " · %s", time_text(finding->cost).text);
    /* A cost is added up over ranks, which a server's start is not. */
    if (finding->cost != UNKNOWN && whole.time > 0 && finding->cost <= whole.time)
        buf_printf(&label, ", %s of %s", share_text(pool, finding->cost, whole.time), whole.name);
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
    if (run_is_eager(run))
        return "The program ran without compiling";
    if (!executors)
        return "These logs give no compile time";
    return pool_format(run->pool, "TorchScript ran %" PRId64 " executor%s, and optimized %s",
                       executors, plural(executors),
                       optimized ? pool_format(run->pool, "%" PRId64, optimized) : "none");
}

enum advice_id stage_advice(const struct run *run, enum stage stage)
{
    bool uses_vllm = false, has_caches = false;
    RUN_EACH_COMPILE (where, run) {
        const struct compile *compile = where.compile;
        uses_vllm |= compile->vllm_cache != OUTCOME_UNKNOWN;
        /* Without Inductor, as under aot_eager, nothing is cached. */
        has_caches |= compile->stages[STAGE_INDUCTOR] > 0 || compile->stages[STAGE_UNSPLIT] > 0 ||
                      compile->lookups.count;
    }
    switch (stage == STAGE_AOT_AUTOGRAD && !has_caches ? STAGE_DYNAMO : stage) {
    case STAGE_DYNAMO:
        return ADVICE_STAGE_GRAPH_SIZE;
    case STAGE_AOT_AUTOGRAD:
    case STAGE_INDUCTOR:
    case STAGE_CODEGEN:
    case STAGE_UNSPLIT:
        /* vLLM overwrites TORCHINDUCTOR_CACHE_DIR. */
        return uses_vllm ? ADVICE_STAGE_VLLM : ADVICE_STAGE_INDUCTOR;
    case STAGE_KERNEL_COMPILE:
        return ADVICE_STAGE_KERNEL_COMPILE;
    case STAGE_AUTOTUNE:
        return ADVICE_STAGE_AUTOTUNE;
    case STAGE_CUDAGRAPHS:
        return ADVICE_CUDAGRAPH_RECORDING;
    default:
        return ADVICE_STAGE_NO_SETTING;
    }
}

enum stage largest_stage(const micros *stages)
{
    enum stage largest = STAGE_NONE + 1;
    for (enum stage stage = largest; stage < STAGE_COUNT; stage++)
        largest = stages[stage] > stages[largest] ? stage : largest;
    return largest;
}

static struct headline time_headline(const struct run *run, const struct totals *totals,
                                     const phase_vec *phases)
{
    bool by_wait = totals_go_by_wait(totals);
    const micros *stages = by_wait ? totals->wait_stages : totals->stages;
    micros whole = by_wait ? totals->wait : totals->time;
    enum stage slowest = largest_stage(stages);
    bool is_warm = totals->cache_hits > 0 && totals->cache_misses <= 0;
    if (whole <= 0 || !stages[slowest])
        return (struct headline){
            .label = "Summary", .title = plain_title(run, totals->time), .finding = UNKNOWN};
    bool is_cold = totals->cache_misses > 0 && totals->cache_hits <= 0;
    const struct phase *phase = VEC_FIND(each, *phases, each->stage == slowest);
    return (struct headline){
        .label = "Where the time goes",
        .title =
            pool_format(run->pool, "%s takes %s of the %s spent %s%s", stage_label(slowest),
                        share_text(run->pool, stages[slowest], whole), time_text(whole).text,
                        by_wait ? "waiting" : "compiling", is_cold ? ", with a cold cache" : ""),
        .detail = phase ? pool_format(run->pool, "Its heaviest phase is %s, at %s.", phase->name,
                                      time_text(phase->self).text)
                        : NULL,
        .remedy = is_warm ? NULL : advice_row(stage_advice(run, slowest))->remedy,
        .finding = UNKNOWN};
}

struct headline headline_choose(const struct run *run, const struct totals *totals,
                                micros server_start, const finding_vec *findings,
                                const phase_vec *phases)
{
    struct whole whole = whole_of(totals, server_start);
    const struct finding *problem = main_problem(findings, whole.time);
    if (!problem)
        return time_headline(run, totals, phases);
    return (struct headline){.severity = problem->severity,
                             .label = problem_label(run->pool, problem, whole),
                             .title = problem->message,
                             .detail = texts_count(problem->details) > problem->hint_count
                                           ? problem->details->items[0]
                                           : NULL,
                             .remedy = problem->remedy,
                             .finding = problem - findings->items};
}

finding_refs findings_by_importance(const finding_vec *findings, const struct headline *headline)
{
    finding_refs chosen = {0};
    if (headline->finding != UNKNOWN)
        VEC_PUSH(chosen, &findings->items[headline->finding]);
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_INFO; severity--)
        VEC_EACH (finding, *findings)
            if ((int)finding->severity == severity && !finding->is_routine &&
                (finding->cause == UNKNOWN || severity == SEVERITY_ERROR) &&
                (int64_t)finding->index != headline->finding)
                VEC_PUSH(chosen, finding);
    return chosen;
}
