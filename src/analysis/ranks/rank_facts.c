#include "analysis/ranks/rank_facts.h"

#include <inttypes.h>

static void add_unit(struct rank_facts *facts, const char *unit, const char *const *values,
                     size_t count, struct compile_ref where)
{
    for (size_t i = 0; i <= count; i++)
        VEC_PUSH(facts->list, (struct rank_fact){unit, i < count ? values[i] : NULL, where});
}

static const char *unit_of(struct pool *pool, const struct compile *compile, size_t graph)
{
    return pool_format(pool, "%s %" PRId64 " %zu", compile->id, compile->epoch, graph);
}

static void add_graphs(struct rank_facts *facts, struct pool *pool, struct compile_ref where,
                       enum aspect aspect)
{
    const struct compile *compile = where.compile;
    for (size_t i = 0; i < MAX(compile->schedules.count, 1); i++) {
        const struct schedule *graph =
            compile->schedules.count ? &compile->schedules.items[i] : NULL;
        const struct texts *values = !graph                     ? NULL
                                     : aspect == ASPECT_TENSORS ? graph->tensors
                                                                : graph->collectives;
        if (values)
            add_unit(facts, unit_of(pool, compile, i), values->items, values->count, where);
        else
            VEC_PUSH(facts->lacking, unit_of(pool, compile, i));
    }
}

static void add_compile(struct rank_facts *facts, struct pool *pool, struct compile_ref where,
                        enum aspect aspect)
{
    const struct compile *compile = where.compile;
    const char *cache = pool_optional(pool, str_of(compile_cache_result(compile)));
    if (aspect == ASPECT_COMPILES) {
        /* A compile that is known only from a stray message would show on only some ranks. */
        if (!(where.process->knows & KNOWS_COMPILES) && !compile->function && !compile->guard &&
            !compile->breaks.count && compile->status == COMPILE_OK)
            return;
        const char *value =
            compile->status == COMPILE_OK
                ? compile->id
                : pool_format(pool, "%s (%s)", compile->id, COMPILE_STATUS_KEYS[compile->status]);
        VEC_PUSH(facts->list, (struct rank_fact){pool_text(pool, str_of("")), value, where});
    } else if (aspect != ASPECT_CACHE) {
        add_graphs(facts, pool, where, aspect);
    } else if (cache) {
        add_unit(facts, unit_of(pool, compile, 0), &cache, 1, where);
    } else {
        VEC_PUSH(facts->lacking, unit_of(pool, compile, 0));
    }
}

struct rank_facts rank_facts_gather(struct pool *pool, const struct process *processes,
                                    size_t count, enum aspect aspect)
{
    struct rank_facts facts = {0};
    const char *whole_run = pool_text(pool, str_of(""));
    const struct texts *order = NULL;
    bool lists_compiles = false;
    for (const struct process *process = processes; process < processes + count; process++) {
        order = process->execution_order ? process->execution_order : order;
        lists_compiles |= process->knows & KNOWS_COMPILES || process->compiles.count;
        if (aspect != ASPECT_EXECUTION)
            VEC_EACH (compile, process->compiles)
                add_compile(&facts, pool, (struct compile_ref){process, compile}, aspect);
    }
    if (aspect == ASPECT_COMPILES && lists_compiles)
        add_unit(&facts, whole_run, NULL, 0, (struct compile_ref){0});
    if (aspect == ASPECT_EXECUTION && order)
        add_unit(&facts, whole_run, order->items, order->count, (struct compile_ref){0});
    return facts;
}

void rank_facts_free(struct rank_facts *facts)
{
    VEC_FREE(facts->list);
    VEC_FREE(facts->lacking);
}

const char *rank_fact_describe(struct pool *pool, const struct rank_fact *fact, enum aspect aspect)
{
    const struct compile *compile = fact->where.compile;
    if (!fact->value || aspect != ASPECT_COMPILES)
        return text_or(fact->value, "nothing more");
    const struct guard *guard = compile->guard;
    return pool_format(pool, "%s %s of %s%s%s%s",
                       compile_is_recompile(compile) ? "recompile" : "compile", fact->value,
                       text_or(compile_own_name(compile), "an unknown function"), guard ? " (" : "",
                       guard ? guard->test : "", guard ? ")" : "");
}
