/* A finding for each known cause that takes a large part of the compile time. */
#include "analysis/findings/headline.h"
#include "analysis/slow_compile/causes.h"
#include "analysis/slow_compile/slow_compile.h"
#include "base/data/quantity.h"

#include <inttypes.h>

enum {
    MIN_SHAPE_GUARDS = 10,
    MIN_OPS_FOR_RATE = 20,
    MANY_GUARDS = 1000,              /* with fewer, a long time may be a pause of the machine */
    LARGE_GUARD_LATENCY = 1000,      /* microseconds on each call */
    MIN_LARGEST_STAGE = 1500 * 1000, /* microseconds */
};

#define EXPLAINING_SHARE 0.25 /* a finding that costs this much explains the run */

static struct split_compile split_of(const struct run *run, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    struct split_compile each = {where, .split = time_split_of(compile)};
    const struct time_split *split = &each.split;
    /* Some tests remain even with the setting that the advice names. */
    if (split->cpu_probes && !config_value(run, where.process, "inductor.cpp.vec_isa_ok"))
        each.lost[LOSS_CPU_PROBES] = split->cpu_probes;
    each.lost[LOSS_HEADER] = split->header;
    /* After a cache hit this time goes to loading kernels, which the warm start accounts for. */
    if (compile_cache_outcome(compile) != OUTCOME_HIT)
        each.lost[LOSS_KERNELS] = split->kernels;
    /* A recompile's sizes are symbolic because they did change, so only first compiles count. */
    if (!compile_is_recompile(compile) && compile->size.shape_guards >= MIN_SHAPE_GUARDS)
        each.lost[LOSS_SYMBOLS] =
            compile->stages[STAGE_DYNAMO] + compile->stages[STAGE_AOT_AUTOGRAD] + split->guards;
    else
        each.lost[LOSS_GUARDS] = split->guards;
    each.lost[LOSS_LOGGING] = MIN(MAX(compile->overheads.logging, 0), compile->time);
    return each;
}

/* A loss that the title of its row names. `can_go` means that the remedy removes all of it. */
static void find_overhead(struct slow_search *search, enum loss loss, enum advice_id advice,
                          bool can_go)
{
    struct finding *finding = slow_stage_add(search, &search->compiles, loss);
    if (!finding)
        return;
    finding->message = pool_format(search->pool, "%s takes %s", advice_row(advice)->title,
                                   time_text(finding->cost).text);
    finding->saving = can_go ? finding->cost : UNKNOWN;
    finding_advise(finding, search->pool, advice, NULL);
}

static void find_symbolic_shapes(struct slow_search *search)
{
    struct finding *finding = slow_stage_add(search, &search->compiles, LOSS_SYMBOLS);
    if (!finding)
        return;
    int64_t guards = VEC_SUM_KNOWN(where, finding->compiles, where->compile->size.shape_guards);
    finding->message =
        pool_format(search->pool,
                    "Tracing with symbolic sizes takes %s, and leaves %" PRId64 " guards on shapes",
                    time_text(finding->cost).text, guards);
    finding->saving = finding->cost / 2;
    finding_advise(finding, search->pool, ADVICE_SYMBOLIC_SHAPES, NULL);
}

static bool has_guard_counts(const struct compile *compile)
{
    const struct outline *outline = &compile->outline;
    return outline->modules.count && outline->modules.items[0].counts.guards != UNKNOWN &&
           !outline->guards_are_extra;
}

/* Says which guards the compile has, or else another compile of its function. Returns whether most
 * of them are on modules. */
static bool describe_guards(struct finding *finding, const struct slow_search *search,
                            const struct compile *compile)
{
    finding_place_at(finding, compile_frame(compile));
    VEC_EACH (each, search->compiles) {
        const struct compile *other = each->where.compile;
        if (!has_guard_counts(compile) && other->file == compile->file &&
            other->line == compile->line)
            compile = other;
    }
    if (!has_guard_counts(compile))
        return false;
    int64_t all = VEC_SUM_KNOWN(each, compile->outline.modules, each->counts.guards);
    int64_t on_modules =
        VEC_SUM_KNOWN(each, compile->outline.modules, each->name ? each->counts.guards : 0);
    if (all)
        finding_format_detail(finding, search->pool,
                              "Compile %s checks %" PRId64 " guards, %" PRId64
                              " of them on modules.",
                              compile->id, all, on_modules);
    return on_modules > all / 2;
}

static void find_guards(struct slow_search *search)
{
    struct pool *pool = search->pool;
    struct finding *finding = slow_stage_add(search, &search->compiles, LOSS_GUARDS);
    if (finding) {
        finding->message =
            pool_format(pool, "Building guards takes %s", time_text(finding->cost).text);
        describe_guards(finding, search, slow_stage_worst(search, LOSS_GUARDS)->where.compile);
        finding_advise(finding, pool, ADVICE_MANY_GUARDS, NULL);
    }
    const struct compile *worst = NULL;
    VEC_EACH (each, search->compiles) {
        const struct compile *compile = each->where.compile;
        if (compile->overheads.guard_latency < LARGE_GUARD_LATENCY ||
            compile->size.guards < MANY_GUARDS)
            continue;
        finding = worst ? finding : finding_add(search->findings, FINDING_SLOW_STAGE);
        finding_count(finding, each->where, UNKNOWN);
        if (!worst || compile->overheads.guard_latency > worst->overheads.guard_latency)
            worst = compile;
    }
    if (!worst)
        return;
    finding->message =
        pool_format(pool, "Checking the guards of %s took %s the one time that PyTorch timed it",
                    text_or(compile_own_name(worst), "a function"),
                    time_text(worst->overheads.guard_latency).text);
    finding->severity = SEVERITY_INFO;
    bool on_modules = describe_guards(finding, search, worst);
    finding_advise(finding, pool, on_modules ? ADVICE_MODULE_GUARDS : ADVICE_GUARD_SAMPLE, NULL);
}

/* Whether the pass may have timed padding without a span. Only a GPU's matmuls are padded. */
static bool may_pad(const struct slow_search *search, const struct finding *finding)
{
    if (VEC_ANY(phase, *search->phases, span_has(phase->name, SPAN_PADDING)))
        return false;
    VEC_EACH (where, finding->compiles) {
        const struct compile *compile = where->compile;
        bool on_cpu = compile->matmuls.count ? matmul_device_kind(compile->matmuls.items) == ON_CPU
                                             : compile->outline.cpp_kernels != NULL;
        bool is_on = !where->process->config ||
                     config_value(search->run, where->process, "inductor.shape_padding");
        if (!on_cpu && is_on)
            return true;
    }
    return false;
}

static void find_slow_passes(struct slow_search *search)
{
    VEC_EACH (phase, *search->phases) {
        bool is_custom = span_has(phase->name, SPAN_CUSTOM);
        if (!slow_stage_is_large(phase->self, search->totals.time))
            return;
        if (!span_has(phase->name, SPAN_GRAPH_PASS))
            continue;
        struct finding *finding = finding_add(search->findings, FINDING_SLOW_STAGE);
        VEC_EACH (each, search->compiles) {
            CLEANUP(vec_free) phase_vec phases = compile_phases(each->where.compile);
            VEC_EACH (own, phases)
                if (own->name == phase->name && own->stage == phase->stage)
                    finding_count(finding, each->where, own->self);
        }
        finding->message = pool_format(search->pool, "The graph pass %s takes %s", phase->name,
                                       time_text(phase->self).text);
        finding->saving = is_custom ? phase->self : UNKNOWN;
        bool pads = span_has(phase->name, SPAN_PADDING_PASS) && may_pad(search, finding);
        finding_advise(finding, search->pool,
                       is_custom ? ADVICE_CUSTOM_PASS
                       : pads    ? ADVICE_PADDING_PASS
                                 : ADVICE_SLOW_PASS,
                       NULL);
    }
}

static void find_largest_stage(struct slow_search *search)
{
    const struct totals *totals = &search->totals;
    enum stage largest = largest_stage(totals->stages);
    const struct phase *phase = VEC_FIND(each, *search->phases, each->stage == largest);
    if (totals->stages[largest] < MIN_LARGEST_STAGE || !phase ||
        VEC_ANY(each, *search->findings,
                (double)each->cost >= EXPLAINING_SHARE * (double)totals->wait))
        return;
    struct finding *finding = finding_add(search->findings, FINDING_SLOW_STAGE);
    int64_t ops = UNKNOWN;
    VEC_EACH (each, search->compiles) {
        if (each->where.compile->stages[largest] > 0) {
            finding_count(finding, each->where, each->where.compile->stages[largest]);
            ops = add_known(ops, each->where.compile->size.ops);
        }
    }
    finding->severity = SEVERITY_INFO;
    finding->message = pool_format(search->pool, "%s takes %s, of which %s is in %s",
                                   stage_label(largest), time_text(totals->stages[largest]).text,
                                   time_text(phase->self).text, phase->name);
    if (ops >= MIN_OPS_FOR_RATE)
        finding_format_detail(finding, search->pool,
                              "That is %s for each of %" PRId64 " traced ops.",
                              time_text(totals->stages[largest] / ops).text, ops);
    finding_advise(finding, search->pool, stage_advice(search->run, largest), NULL);
}

void find_slow_stages(struct finder *finder, const struct totals *totals, const phase_vec *phases,
                      const triton_stage_vec *triton_stages)
{
    const struct run *run = finder->run;
    struct slow_search search = {run,     run->pool, finder->findings,
                                 *totals, phases,    .triton_stages = triton_stages};
    RUN_EACH_COMPILE (where, run)
        if (where.compile->time > 0)
            VEC_PUSH(search.compiles, split_of(run, where));
    find_tuning(&search);
    if (search.compiles.count) {
        find_slow_kernels(&search);
        find_overhead(&search, LOSS_CPU_PROBES, ADVICE_CPU_PROBES, false);
        find_overhead(&search, LOSS_HEADER, ADVICE_PRECOMPILED_HEADER, true);
        find_slow_passes(&search);
        find_symbolic_shapes(&search);
        find_guards(&search);
        find_overhead(&search, LOSS_LOGGING, ADVICE_LOGGING_OVERHEAD, true);
        find_warm_start(&search);
        find_largest_stage(&search);
    }
    VEC_EACH (compile, search.compiles)
        time_split_free(&compile->split);
    VEC_FREE(search.compiles);
}
