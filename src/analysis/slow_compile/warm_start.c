/* What the caches saved, what still ran after their hits, and why. */
#include "analysis/slow_compile/causes.h"
#include "base/data/quantity.h"

#include <inttypes.h>

/* A hit in AOTAutograd's cache includes those in the FX graph cache. UNKNOWN if not logged. */
static micros time_saved(const struct compile *compile)
{
    micros saved[] = {[CACHE_FX_GRAPH] = UNKNOWN, [CACHE_AOT_AUTOGRAD] = UNKNOWN};
    VEC_EACH (lookup, compile->lookups)
        if (lookup->result == CACHE_HIT)
            saved[lookup->cache] = add_known(saved[lookup->cache], lookup->saved);
    return MAX(saved[CACHE_FX_GRAPH], saved[CACHE_AOT_AUTOGRAD]);
}

enum remainder {
    TRACING,
    BACKEND,
    LOADING,
    KEYS,
    REMAINDER_COUNT,
};

static const char *const REMAINDERS[] = {
    [TRACING] = "tracing and guards, as Dynamo runs before the caches are asked",
    [BACKEND] = "AOTAutograd and Inductor, for what their caches did not hold",
    [LOADING] = "loading kernels and checking the compiler",
    [KEYS] = "computing cache keys and reading entries",
};

static void add_remainders(micros *remainders, const struct split_compile *each)
{
    const micros *stages = each->where.compile->stages;
    const struct time_split *split = &each->split;
    micros parts[] = {[TRACING] = stages[STAGE_DYNAMO] + split->guards,
                      [BACKEND] = split->nodes + split->autotune - stages[STAGE_DYNAMO] -
                                  stages[STAGE_BACKEND],
                      [LOADING] = split->kernels + split->cpu_probes + split->header,
                      [KEYS] = split->cache + stages[STAGE_BACKEND]};
    for (enum remainder part = 0; part < REMAINDER_COUNT; part++)
        remainders[part] = add_known(remainders[part], parts[part]);
}

/* Returns the largest. */
static enum remainder list_remainders(struct finding *finding, struct pool *pool,
                                      const micros *remainders)
{
    CLEANUP(vec_free) VEC(enum remainder) parts = {0};
    for (enum remainder part = 0; part < REMAINDER_COUNT; part++)
        VEC_PUSH(parts, part);
    VEC_SORT_BY_KEY(part, parts, remainders[*part], DESCENDING);
    VEC_EACH (part, parts)
        if (remainders[*part] > finding->cost / 50)
            finding_format_detail(finding, pool, "%s: %s", time_text(remainders[*part]).text,
                                  REMAINDERS[*part]);
    return parts.items[0];
}

static enum advice_id advice_for(const struct run *run, struct compile_ref first,
                                 enum remainder largest)
{
    enum {
        PRECOMPILE_SINCE = 210,
        LAST_TO_PROBE_AGAIN = 214
    };
    int64_t version = first.process->torch_at_least;
    if (largest == TRACING && version >= PRECOMPILE_SINCE && !first.compile->precompile_bypass)
        return ADVICE_WARM_TRACING;
    if (largest == LOADING && version <= LAST_TO_PROBE_AGAIN &&
        first.compile->outline.cpp_kernels &&
        !config_value(run, first.process, "inductor.cpp.vec_isa_ok"))
        return ADVICE_WARM_CPU_PROBES;
    return largest == BACKEND ? ADVICE_WARM_BACKEND : ADVICE_WARM_REST;
}

/* A hit on what this run has compiled itself is no warm start. `missed` gathers those keys. */
static bool is_warm(const struct compile *compile, struct set *missed)
{
    bool warm = compile_cache_outcome(compile) == OUTCOME_HIT;
    VEC_EACH (lookup, compile->lookups) {
        if (lookup->key && lookup->result == CACHE_MISS)
            set_add(missed, MAP_KEY(lookup->key));
        warm &= lookup->result != CACHE_HIT || !set_has(missed, MAP_KEY(lookup->key));
    }
    return warm;
}

static bool is_precompiled(const struct compile *compile)
{
    if (compile_cache_outcome(compile) != OUTCOME_HIT)
        return false;
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    return VEC_ANY(phase, phases, span_has(phase->name, SPAN_PRECOMPILE_LOAD));
}

static void find_precompiled(struct slow_search *search)
{
    struct finding *finding = NULL;
    VEC_EACH (each, search->compiles) {
        if (!is_precompiled(each->where.compile))
            continue;
        finding = finding ? finding : finding_add(search->findings, FINDING_SLOW_STAGE);
        finding_count(finding, each->where, each->where.compile->time);
    }
    if (!finding)
        return;
    finding->message = pool_format(
        search->pool, "Warm start: %" PRId64 " function%s came from the precompile cache, in %s",
        finding->count, plural(finding->count), time_text(finding->cost).text);
    finding_advise(finding, search->pool, ADVICE_WARM_PRECOMPILED, NULL);
}

void find_warm_start(struct slow_search *search)
{
    find_precompiled(search);
    struct finding *finding = NULL;
    micros saved = UNKNOWN, remainders[REMAINDER_COUNT] = {0};
    CLEANUP(set_free) struct set missed = {0};
    VEC_EACH (each, search->compiles) {
        if (!is_warm(each->where.compile, &missed) || is_precompiled(each->where.compile))
            continue;
        finding = finding ? finding : finding_add(search->findings, FINDING_SLOW_STAGE);
        finding_count(finding, each->where, each->where.compile->time);
        saved = add_known(saved, time_saved(each->where.compile));
        add_remainders(remainders, each);
    }
    if (!finding)
        return;
    struct pool *pool = search->pool;
    finding->severity = SEVERITY_INFO;
    finding->message =
        saved == UNKNOWN
            ? pool_format(pool, "Warm start: %s still ran in the compiles that hit the cache",
                          time_text(finding->cost).text)
            : pool_format(pool,
                          "Warm start: cache hits saved %s, and %s still ran in those compiles",
                          time_text(saved).text, time_text(finding->cost).text);
    enum remainder largest = list_remainders(finding, pool, remainders);
    finding_advise(finding, pool, advice_for(search->run, finding->compiles.items[0], largest),
                   NULL);
}
