/* Explains a cache miss by the nearest key that came before it, in the baseline or in the run. */
#include "analysis/findings/advice.h"
#include "analysis/findings/cache/keys.h"
#include "analysis/findings/finders.h"

enum {
    CANDIDATES_TRIED = 8
};

struct known_key {
    struct key key;
    const struct process *process;
};

struct cache_finder {
    struct finder *common;
    const struct run *run; /* that is being searched */
    struct pool *pool;
    bool is_cold; /* nothing suggests that the user expected a hit */
    VEC(struct known_key) keys;
    struct map by_key; /* 1 if the baseline has it, 0 if only this run does */
    struct set remembered;
    /* Keys, latest first. They hold the device's index, so each rank has its own lists. */
    struct chains of_graph, of_baseline_function;
};

static const char *graph_hash(struct key key)
{
    for (size_t i = 0; i < key.components->count; i++)
        if (text_equal(key_component(key, i)->name, "gm"))
            return key_component(key, i)->hash;
    return NULL;
}

static void remember(struct cache_finder *finder, struct compile_ref where,
                     const struct cache_lookup *lookup, bool in_baseline)
{
    int64_t *seen = map_slot(&finder->by_key, str_of(lookup->key));
    *seen = MAX(*seen, in_baseline);
    int64_t rank = where.process->rank;
    if (!lookup->components || !set_add(&finder->remembered, MAP_KEYS(rank, lookup->key)))
        return;
    struct key key = {finder->run, lookup->components};
    chains_prepend(&finder->of_graph, MAP_KEYS(rank, graph_hash(key)), finder->keys.count);
    if (in_baseline)
        chains_prepend(&finder->of_baseline_function, MAP_KEYS(rank, where.compile->function),
                       finder->keys.count);
    VEC_PUSH(finder->keys, (struct known_key){key, where.process});
}

/* Keys of the same graph come first; failing those, the baseline's keys for the same function. */
static text_vec nearest_differences(struct cache_finder *finder, struct compile_ref where,
                                    struct key own, bool *is_own)
{
    int64_t rank = where.process->rank;
    const struct chains *list = &finder->of_graph;
    int64_t index = map_get(&list->firsts, MAP_KEYS(rank, graph_hash(own)));
    if (index == UNKNOWN) {
        list = &finder->of_baseline_function;
        index = map_get(&list->firsts, MAP_KEYS(rank, where.compile->function));
    }
    text_vec best = {0};
    for (int tried = 0; (size_t)index < finder->keys.count && tried < CANDIDATES_TRIED; tried++) {
        const struct known_key *key = &finder->keys.items[index];
        text_vec found = key_changes(finder->pool, key->key, own);
        bool is_nearer = found.count && (!best.count || found.count < best.count);
        free(is_nearer ? best.items : found.items);
        best = is_nearer ? found : best;
        *is_own = is_nearer ? key->process == where.process : *is_own;
        index = chains_next(list, index);
    }
    return best;
}

/* Without a `message`, the advice's title is used. */
static struct finding *count(struct cache_finder *finder, enum advice_id advice,
                             const char *message, struct compile_ref where, micros cost)
{
    message = pool_text(finder->pool, str_of(text_or(message, advice_row(advice)->title)));
    struct finding *finding = finder_group(finder->common, FINDING_CACHE_MISS, message, NO_PLACE);
    if (!finding->count && cost != UNKNOWN)
        finding_place_at(finding, compile_frame(where.compile));
    finding->message = message;
    finding_advise(finding, finder->pool, advice, NULL);
    finding_count(finding, where, cost);
    return finding;
}

/* Within one process, another key for the same graph is a new compile, not a cache problem. */
static void add_changed_key(struct cache_finder *finder, struct compile_ref where,
                            text_vec *changes, bool is_own)
{
    const char *message = pool_format(
        finder->pool, "Cache miss, as the key differs from the nearest earlier one in %s",
        key_changes_text(finder->pool, changes));
    struct finding *finding =
        count(finder, is_own ? ADVICE_CACHE_NEW_VARIANT : ADVICE_CACHE_KEY_CHANGED, message, where,
              is_own ? UNKNOWN : compile_backend_time(where.compile));
    finding->details = key_changes_rest(finder->pool, changes);
}

static void add_miss(struct cache_finder *finder, struct compile_ref where,
                     const struct cache_lookup *lookup)
{
    int64_t same = lookup->key ? map_get(&finder->by_key, str_of(lookup->key)) : UNKNOWN;
    CLEANUP(vec_free) text_vec changes = {0};
    bool is_own = false;
    if (same == UNKNOWN && lookup->components)
        changes = nearest_differences(finder, where, (struct key){finder->run, lookup->components},
                                      &is_own);
    if (changes.count)
        add_changed_key(finder, where, &changes, is_own);
    else if (lookup->reason || same > 0)
        count(finder, lookup->reason ? ADVICE_CACHE_GUARD_MISS : ADVICE_CACHE_NOT_KEPT, NULL, where,
              compile_backend_time(where.compile));
    else
        count(finder, ADVICE_CACHE_COLD, NULL, where, UNKNOWN)->is_routine = finder->is_cold;
}

static void search_run(struct cache_finder *finder, const struct run *run, bool in_baseline)
{
    finder->run = run;
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        bool asked_fx = VEC_ANY(lookup, where.compile->lookups, lookup->cache == CACHE_FX_GRAPH);
        VEC_EACH (lookup, where.compile->lookups) {
            /* A miss in both caches is one problem, and the FX graph cache says more about it. */
            if (lookup->cache != CACHE_FX_GRAPH && (asked_fx || !lookup->components))
                continue;
            if (!in_baseline && lookup->result == CACHE_MISS)
                add_miss(finder, where, lookup);
            remember(finder, where, lookup, in_baseline);
        }
    }
}

/* Whether it hit an entry that it had not written itself. */
static bool has_earlier_entries(const struct run *run)
{
    CLEANUP(set_free) struct set missed = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        VEC_EACH (lookup, where.compile->lookups)
            if (lookup->result == CACHE_MISS)
                set_add(&missed, MAP_KEY(lookup->key));
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        VEC_EACH (lookup, where.compile->lookups)
            if (lookup->result == CACHE_HIT && !set_has(&missed, MAP_KEY(lookup->key)))
                return true;
    return false;
}

void find_cache_misses(struct finder *finder, const struct run *baseline)
{
    struct cache_finder misses = {finder, .pool = finder->pool,
                                  .is_cold = !baseline && !has_earlier_entries(finder->run)};
    if (baseline)
        search_run(&misses, baseline, true);
    search_run(&misses, finder->run, false);
    VEC_FREE(misses.keys);
    map_free(&misses.by_key);
    set_free(&misses.remembered);
    chains_free(&misses.of_graph);
    chains_free(&misses.of_baseline_function);
}
