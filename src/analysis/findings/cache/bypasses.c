/* Work that a cache refused to keep, and what would let it. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

struct bypass {
    enum advice_id advice;
    const char *message, *function;
    micros cost;
};

static void count(struct finder *finder, struct compile_ref where, struct bypass bypass)
{
    struct pool *pool = finder->pool;
    const char *cause = fold_variable_parts(pool, str_of(bypass.message));
    struct finding *finding = finder_group(finder, FINDING_CACHE_BYPASS, cause, NO_PLACE);
    if (!finding->count) {
        finding->message = bypass.message;
        finding_place_at(finding, compile_frame(where.compile));
        finding_advise(finding, pool, bypass.advice,
                       SLOTS({"function", text_or(bypass.function, "MODULE.FUNCTION")}));
        finding_offer_fix(finding, pool, bypass.advice, where.process, NULL);
    }
    finding_count(finding, where, bypass.cost);
}

static micros stage_time(const struct compile *compile, enum stage stage)
{
    return compile->time == UNKNOWN ? UNKNOWN : compile->stages[stage];
}

static void add_refusal(struct finder *finder, struct compile_ref where,
                        const struct cache_lookup *lookup)
{
    bool is_fx = lookup->cache == CACHE_FX_GRAPH;
    struct str reason = str_before(str_of(text_or(lookup->reason, "reason not logged")), "\n");
    if (lookup->function)
        reason = str_of(pool_format(finder->pool, "the graph calls %s", lookup->function));
    reason = str_trim(str_before(reason, " To enable"));
    count(finder, where,
          (struct bypass){advice_for_cause(ADVICE_CACHE_BYPASS, lookup->cause),
                          pool_format(finder->pool, "%s cache bypassed: %.*s",
                                      is_fx ? "FX graph" : "AOTAutograd", STR_ARG(reason)),
                          lookup->function,
                          is_fx || lookup->cause == BYPASS_TURNED_OFF
                              ? compile_backend_time(where.compile)
                              : stage_time(where.compile, STAGE_AOT_AUTOGRAD)});
}

/* AOTAutograd's cache passes on the reasons of the FX graph cache, which loses more by them. */
static bool is_passed_on(const struct compile *compile, const struct cache_lookup *lookup)
{
    return lookup->cache == CACHE_AOT_AUTOGRAD && lookup->reason &&
           VEC_ANY(other, compile->lookups,
                   other->cache == CACHE_FX_GRAPH && other->result == CACHE_BYPASS &&
                       other->reason == lookup->reason);
}

static void search_compile(struct finder *finder, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    struct pool *pool = finder->pool;
    VEC_EACH (lookup, compile->lookups) {
        if (lookup->result == CACHE_BYPASS && !is_passed_on(compile, lookup))
            add_refusal(finder, where, lookup);
        if (lookup->not_saved)
            count(
                finder, where,
                (struct bypass){ADVICE_CACHE_NOT_SAVED,
                                pool_format(pool, "AOTAutograd cache could not store its entry: %s",
                                            lookup->not_saved),
                                .cost = stage_time(compile, STAGE_AOT_AUTOGRAD)});
    }
    if (compile->precompile_bypass)
        count(finder, where,
              (struct bypass){
                  ADVICE_PRECOMPILE_BYPASS,
                  pool_format(pool, "Precompile cache bypassed: %s", compile->precompile_bypass),
                  .cost = add_known(stage_time(compile, STAGE_DYNAMO),
                                    stage_time(compile, STAGE_GUARDS))});
    if (compile->vllm_cache == OUTCOME_BYPASS)
        count(finder, where,
              (struct bypass){ADVICE_VLLM_CACHE_OFF, advice_row(ADVICE_VLLM_CACHE_OFF)->title,
                              .cost = compile->time});
}

void find_cache_bypasses(struct finder *finder)
{
    RUN_EACH_COMPILE_AND_OUTSIDE (where, finder->run)
        search_compile(finder, where);
}
