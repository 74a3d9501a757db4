/* Explains a cache miss by the nearest key that came before it, in the baseline or in the run. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"
#include "analysis/findings/groups.h"
#include "analysis/findings/places.h"

enum {
    CANDIDATES_TRIED = 8,
    DIFFERENCES_IN_MESSAGE = 3,
    DIFFERENCES_LISTED = 40,
    LONG_VALUE = 100,
    VALUE_SHOWN = 160
};

struct key {
    const struct run *run;
    const struct texts *components;
};

static const struct setting *component(struct key key, size_t index)
{
    return run_setting(key.run, key.components->items[index]);
}

struct known_key {
    struct key key;
    int64_t previous_of_graph, previous_of_function;
    const struct process *process;
};

struct cache_finder {
    const struct run *run; /* that is being searched */
    struct pool *pool;
    finding_vec *findings;
    struct groups groups;
    VEC(struct known_key) keys;
    struct map by_key; /* 1 if the baseline has it, 0 if only this run does */
    struct set remembered;
    struct map latest_of_graph, latest_in_baseline;
};

/* Keys hold the device's index, so a key is only ever near those of the same rank. */
static int64_t *latest_slot(struct map *latest, int64_t rank, struct str name)
{
    uint64_t key[2] = {(uint64_t)rank, str_hash(name)};
    return map_slot(latest, MAP_KEY(key));
}

static struct str graph_hash(struct key key)
{
    for (size_t i = 0; i < key.components->count; i++)
        if (text_equal(component(key, i)->name, "gm"))
            return str_of(component(key, i)->hash);
    return str_of("");
}

static void remember(struct cache_finder *finder, struct compile_ref where,
                     const struct cache_lookup *lookup, bool in_baseline)
{
    int64_t *seen = map_slot(&finder->by_key, str_of(lookup->key));
    *seen = MAX(*seen, in_baseline);
    int64_t rank = where.process->rank, index = (int64_t)finder->keys.count;
    uintptr_t identity[2] = {(uintptr_t)rank, (uintptr_t)lookup->key};
    if (!lookup->components || !set_add(&finder->remembered, MAP_KEY(identity)))
        return;
    struct known_key key = {{finder->run, lookup->components}, UNKNOWN, UNKNOWN, where.process};
    int64_t *of_graph = latest_slot(&finder->latest_of_graph, rank, graph_hash(key.key));
    key.previous_of_graph = *of_graph;
    *of_graph = index;
    if (in_baseline) {
        int64_t *of_function =
            latest_slot(&finder->latest_in_baseline, rank, str_of(where.compile->function));
        key.previous_of_function = *of_function;
        *of_function = index;
    }
    VEC_PUSH(finder->keys, key);
}

/* Takes the next line, or the next field that is not nested in another, off a value. */
static struct str take_part(struct str *rest, bool by_lines, int *depth)
{
    size_t end = 0;
    for (; end < rest->len; end++) {
        char c = rest->ptr[end];
        *depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (by_lines ? c == '\n' : c == ',' && *depth <= 1)
            break;
    }
    struct str part = str_trim(str_head(*rest, end));
    *rest = str_skip(*rest, end + 1);
    return part;
}

/* Narrows two long values to the first line or field in which they differ. */
static void narrow(struct str *old, struct str *new)
{
    bool by_lines = str_contains(*old, "\n") || str_contains(*new, "\n");
    struct str rests[] = {*old, *new};
    int depths[] = {0, 0};
    do {
        *old = take_part(&rests[0], by_lines, &depths[0]);
        *new = take_part(&rests[1], by_lines, &depths[1]);
    } while (str_equal(*old, *new) && (rests[0].len || rests[1].len));
}

static struct str shown(struct str value)
{
    return value.len ? str_head(value, VALUE_SHOWN) : str_of("(nothing)");
}

/* Either may be NULL. */
static const char *describe_change(struct pool *pool, const struct setting *before,
                                   const struct setting *after)
{
    const char *name = after ? after->name : before->name;
    struct str old = str_of(before ? before->value : "(absent)");
    struct str new = str_of(after ? after->value : "(absent)");
    bool is_graph = text_equal(name, "gm");
    if (is_graph || (before && after && MAX(old.len, new.len) > LONG_VALUE))
        narrow(&old, &new);
    /* A hash of files, such as PyTorch's own, is logged as raw bytes. */
    if (str_equal(old, new) || str_contains(old, "\ufffd") || str_contains(new, "\ufffd"))
        return pool_format(pool, "%s: %s", name, is_graph ? "the graph itself" : "contents differ");
    if (is_graph)
        return pool_format(pool, "gm: the graph itself, first at %.*s → %.*s",
                           STR_ARG(shown(str_before(old, ";"))),
                           STR_ARG(shown(str_before(new, ";"))));
    return pool_format(pool, "%s: %.*s → %.*s", name, STR_ARG(shown(old)), STR_ARG(shown(new)));
}

static bool is_shared(struct key a, struct key b, size_t index)
{
    return index < MIN(a.components->count, b.components->count) &&
           a.components->items[index] == b.components->items[index];
}

static text_vec differences(struct pool *pool, struct key before, struct key after)
{
    text_vec found = {0};
    struct map unmatched = {0};
    for (size_t i = 0; i < before.components->count; i++)
        if (!is_shared(before, after, i))
            *map_slot(&unmatched, str_of(component(before, i)->name)) = (int64_t)i;
    for (size_t i = 0; i < after.components->count; i++) {
        if (is_shared(before, after, i))
            continue;
        const struct setting *now = component(after, i);
        int64_t *index = map_slot(&unmatched, str_of(now->name));
        const struct setting *then = *index >= 0 ? component(before, (size_t)*index) : NULL;
        *index = UNKNOWN;
        if (!then || !text_equal(then->hash, now->hash))
            VEC_PUSH(found, describe_change(pool, then, now));
    }
    for (size_t i = 0; i < before.components->count && unmatched.count; i++)
        if (!is_shared(before, after, i) &&
            map_get(&unmatched, str_of(component(before, i)->name)) == (int64_t)i)
            VEC_PUSH(found, describe_change(pool, component(before, i), NULL));
    map_free(&unmatched);
    return found;
}

/* Keys of the same graph come first; failing those, the baseline's keys for the same function. */
static text_vec nearest_differences(struct cache_finder *finder, struct compile_ref where,
                                    struct key own, bool *is_own)
{
    int64_t rank = where.process->rank;
    int64_t index = *latest_slot(&finder->latest_of_graph, rank, graph_hash(own));
    bool same_graph = index != UNKNOWN;
    if (!same_graph)
        index = *latest_slot(&finder->latest_in_baseline, rank, str_of(where.compile->function));
    text_vec best = {0};
    for (int tried = 0; index != UNKNOWN && tried < CANDIDATES_TRIED; tried++) {
        const struct known_key *key = &finder->keys.items[index];
        text_vec found = differences(finder->pool, key->key, own);
        bool is_nearer = found.count && (!best.count || found.count < best.count);
        free(is_nearer ? best.items : found.items);
        best = is_nearer ? found : best;
        *is_own = is_nearer ? key->process == where.process : *is_own;
        index = same_graph ? key->previous_of_graph : key->previous_of_function;
    }
    return best;
}

/* What a hit would have saved. */
static micros backend_time(const struct compile *compile)
{
    if (compile->time == UNKNOWN)
        return UNKNOWN;
    const micros *stages = compile->stages;
    return MAX(compile->time - stages[STAGE_DYNAMO] - stages[STAGE_GUARDS] - stages[STAGE_CACHE] -
                   stages[STAGE_OTHER],
               0);
}

/* What a hit in the AOTAutograd cache alone would have saved. */
static micros aot_autograd_time(const struct compile *compile)
{
    return compile->time == UNKNOWN ? UNKNOWN : compile->stages[STAGE_AOT_AUTOGRAD];
}

/* Without a `message`, the advice's title is used. */
static struct finding *count(struct cache_finder *finder, enum advice_id advice,
                             const char *message, struct compile_ref where, micros cost)
{
    enum finding_kind kind = advice == ADVICE_CACHE_BYPASS || advice == ADVICE_CACHE_NOT_SAVED
                                 ? FINDING_CACHE_BYPASS
                                 : FINDING_CACHE_MISS;
    struct group_key key = {
        .cause = pool_text(finder->pool, str_of(text_or(message, advice_row(advice)->title)))};
    struct group *group = groups_find(&finder->groups, finder->findings, kind, key);
    struct finding *finding = &finder->findings->items[group->finding];
    if (!finding->count && cost != UNKNOWN)
        finding_place_at_compile(finding, where.compile);
    finding->message = key.cause;
    finding_advise(finding, finder->pool, advice, NULL);
    finding_count(finding, where, cost);
    return finding;
}

/* Within one process, a second key for the same graph means a new compile, not a cache problem. */
static void add_changed_key(struct cache_finder *finder, struct compile_ref where,
                            text_vec *changes, bool is_own)
{
    struct buf message = {0};
    buf_puts(&message, "Cache miss, as the key differs from the nearest earlier one in ");
    for (size_t i = 0; i < MIN(changes->count, DIFFERENCES_IN_MESSAGE); i++)
        buf_printf(&message, "%s%s", i ? "; " : "", changes->items[i]);
    if (changes->count > DIFFERENCES_IN_MESSAGE)
        buf_printf(&message, "; and %zu more", changes->count - DIFFERENCES_IN_MESSAGE);
    struct finding *finding =
        count(finder, is_own ? ADVICE_CACHE_NEW_VARIANT : ADVICE_CACHE_KEY_CHANGED,
              buf_text(&message), where, is_own ? UNKNOWN : backend_time(where.compile));
    if (changes->count > DIFFERENCES_IN_MESSAGE) {
        text_vec rest = {0};
        for (size_t i = DIFFERENCES_IN_MESSAGE; i < MIN(changes->count, DIFFERENCES_LISTED); i++)
            VEC_PUSH(rest, changes->items[i]);
        finding->details = pool_texts(finder->pool, &rest);
    }
    buf_free(&message);
}

static void add_miss(struct cache_finder *finder, struct compile_ref where,
                     const struct cache_lookup *lookup)
{
    int64_t same = lookup->key ? map_get(&finder->by_key, str_of(lookup->key)) : UNKNOWN;
    text_vec changes = {0};
    bool is_own = false;
    if (same == UNKNOWN && lookup->components)
        changes = nearest_differences(finder, where, (struct key){finder->run, lookup->components},
                                      &is_own);
    if (changes.count)
        add_changed_key(finder, where, &changes, is_own);
    else if (lookup->reason || same > 0)
        count(finder, lookup->reason ? ADVICE_CACHE_GUARD_MISS : ADVICE_CACHE_NOT_KEPT, NULL, where,
              backend_time(where.compile));
    else
        count(finder, ADVICE_CACHE_COLD, NULL, where, UNKNOWN);
    VEC_FREE(changes);
}

static void add_bypass(struct cache_finder *finder, struct compile_ref where,
                       const struct cache_lookup *lookup)
{
    bool is_fx = lookup->cache == CACHE_FX_GRAPH;
    struct str reason =
        str_trim(str_before(str_of(text_or(lookup->reason, "reason not logged")), "\n"));
    const char *message = pool_format(finder->pool, "%s cache bypassed: %.*s",
                                      is_fx ? "FX graph" : "AOTAutograd", STR_ARG(reason));
    count(finder, ADVICE_CACHE_BYPASS, message, where,
          is_fx ? backend_time(where.compile) : aot_autograd_time(where.compile));
}

static void search_process(struct cache_finder *finder, const struct process *process,
                           bool in_baseline)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        struct compile_ref where = {process, compile};
        bool asked_fx = false;
        VEC_EACH (lookup, compile->lookups)
            asked_fx |= lookup->cache == CACHE_FX_GRAPH;
        VEC_EACH (lookup, compile->lookups) {
            /* A miss in both caches is one problem, and the FX graph cache says more about it. */
            bool speaks = lookup->cache == CACHE_FX_GRAPH || (!asked_fx && lookup->components);
            if (!in_baseline && lookup->result == CACHE_BYPASS)
                add_bypass(finder, where, lookup);
            else if (!in_baseline && speaks && lookup->result == CACHE_MISS)
                add_miss(finder, where, lookup);
            if (!in_baseline && lookup->not_saved)
                count(finder, ADVICE_CACHE_NOT_SAVED,
                      pool_format(finder->pool, "AOTAutograd cache could not store its entry: %s",
                                  lookup->not_saved),
                      where, aot_autograd_time(compile));
            if (speaks)
                remember(finder, where, lookup, in_baseline);
        }
    }
}

void find_cache_trouble(const struct run *run, const struct run *baseline, finding_vec *findings)
{
    struct cache_finder finder = {.run = baseline, .pool = run->pool, .findings = findings};
    if (baseline)
        VEC_EACH (process, baseline->processes)
            search_process(&finder, process, true);
    finder.run = run;
    VEC_EACH (process, run->processes)
        search_process(&finder, process, false);
    groups_free(&finder.groups);
    VEC_FREE(finder.keys);
    map_free(&finder.by_key);
    set_free(&finder.remembered);
    map_free(&finder.latest_of_graph);
    map_free(&finder.latest_in_baseline);
}
