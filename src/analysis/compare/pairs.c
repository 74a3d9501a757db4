#include "analysis/compare/pairs.h"

#include <inttypes.h>

/* Dynamic sizes add ops to a graph, but no more than this. */
static const double DYNAMIC_OPS_FACTOR = 1.5, DYNAMIC_OPS = 4;

enum likeness {
    SAME_TEST = 1 << 0,
    SAME_TEST_NAME = 1 << 1, /* without its file */
    SAME_START = 1 << 2,     /* both follow another test's compile, or neither */
    SAME_SIZE = 1 << 3,
    COSTLIEST = 1 << 4, /* pairs the costliest units first, so that the cheapest are left out */
};

/* Closest first. Paired units always have the same function and rank. */
static const unsigned PASSES[] = {SAME_TEST | SAME_START | SAME_SIZE, SAME_TEST | SAME_START,
                                  SAME_TEST_NAME | SAME_START, SAME_START | SAME_SIZE, SAME_TEST};

struct candidate {
    struct pair *pair;
    size_t group;
    int64_t cost;
};

static size_t group_of(const struct pairing *pairing, struct map *groups, const struct pair *pair,
                       unsigned likeness)
{
    const struct unit *unit = pair->unit;
    /* A job of one process may or may not log a rank. */
    int64_t key[] = {(intptr_t)pair->function,
                     pairing->digests[BEFORE]->ranks > 1 ? unit->rank : UNKNOWN,
                     likeness & SAME_TEST ? (intptr_t)unit->test : 0,
                     likeness & SAME_TEST_NAME ? (int64_t)str_hash(test_name(unit->test)) : 0,
                     likeness & SAME_START && unit->follows_other_test,
                     likeness & SAME_SIZE ? unit->sizes[SIZE_OPS] : 0,
                     likeness & SAME_SIZE ? unit->sizes[SIZE_GUARDS] : 0};
    return map_index(groups, MAP_KEY(key));
}

static void pair_alike(struct pairing *pairing, unsigned likeness)
{
    VEC(struct candidate) sides[SIDES] = {{0}};
    CLEANUP(map_free) struct map groups = {0};
    for (enum side side = BEFORE; side < SIDES; side++) {
        VEC_EACH (pair, pairing->sides[side])
            if (!pair->other && pair->result != GONE_BY_ARRANGEMENT)
                VEC_PUSH(
                    sides[side],
                    (struct candidate){pair, group_of(pairing, &groups, pair, likeness),
                                       pair->unit->work > 0 ? pair->unit->work : pair->unit->time});
        VEC_SORT_BY(sides[side], cost, likeness & COSTLIEST ? DESCENDING : ASCENDING);
        VEC_SORT_BY(sides[side], group, ASCENDING);
    }
    for (size_t i = 0, j = 0; i < sides[BEFORE].count && j < sides[AFTER].count;) {
        struct candidate before = sides[BEFORE].items[i], after = sides[AFTER].items[j];
        if (before.group == after.group) {
            before.pair->other = after.pair;
            after.pair->other = before.pair;
            before.pair->result = after.pair->result = PAIRED;
        }
        i += before.group <= after.group;
        j += after.group <= before.group;
    }
    VEC_FREE(sides[BEFORE]);
    VEC_FREE(sides[AFTER]);
}

pair_vec take_process(pair_vec *rest)
{
    pair_vec process = {rest->items, 0, 0};
    for (; rest->count && units_share_process(process.items->unit, rest->items->unit);
         rest->count--)
        rest->items++, process.count++;
    return process;
}

/* What some units of one process are paired with. */
struct partners {
    const struct pair *last; /* the latest of them */
    bool is_split, lacks_one;
};

static void add_partner(struct partners *partners, const struct pair *pair)
{
    if (pair->unit->outside_compiles)
        return;
    partners->lacks_one |= pair->result != PAIRED;
    if (!pair->other)
        return;
    partners->is_split |=
        partners->last && !units_share_process(partners->last->unit, pair->other->unit);
    if (!partners->last || pair->other > partners->last)
        partners->last = pair->other;
}

/* Where the order is not known, any other unit of the process may have run earlier. But if only one
 * set PyTorch up, that one ran first. */
static void compare_process(struct pairing *pairing, pair_vec process)
{
    bool is_unordered = pairing->digests[BEFORE]->is_unordered;
    struct partners all = {0};
    size_t setups = 0;
    VEC_EACH (pair, process) {
        add_partner(&all, pair);
        setups += pair->unit->sets_up;
    }
    struct partners earlier = is_unordered ? all : (struct partners){0};
    VEC_EACH (pair, process) {
        pair->is_process_gone = !all.last;
        struct partners before = earlier;
        add_partner(&earlier, pair);
        if (!pair->other || pair->unit->outside_compiles)
            continue;
        bool comes_earlier = before.last && before.last > pair->other;
        pair->earlier = earlier.is_split ? EARLIER_SPLIT
                        : before.lacks_one || comes_earlier || (is_unordered && process.count > 1)
                            ? EARLIER_LOST
                            : EARLIER_KEPT;
        if (is_unordered && setups == 1 && pair->unit->sets_up && pair->other->unit->sets_up)
            pair->earlier = EARLIER_KEPT;
        pairing->is_regrouped |= earlier.is_split;
        pairing->is_rearranged |=
            is_unordered ? pair->unit->test && pair->unit->sets_up != pair->other->unit->sets_up
                         : comes_earlier;
    }
}

static void compare_order(struct pairing *pairing)
{
    const struct digest *before = pairing->digests[BEFORE], *after = pairing->digests[AFTER];
    /* Without the names of tests, nothing shows which process a compile moved to. */
    pairing->is_regrouped =
        before->shards != after->shards && !(before->names_tests && after->names_tests);
    pairing->is_rearranged = false;
    for (enum side side = BEFORE; side < SIDES; side++)
        for (pair_vec rest = pairing->sides[side]; rest.count;)
            compare_process(pairing, take_process(&rest));
    pairing->is_rearranged |= pairing->is_regrouped;
}

/* In another arrangement, a test may find its graph compiled already. */
static void find_served(struct pairing *pairing)
{
    CLEANUP(map_free) struct map groups = {0};
    VEC_EACH (pair, pairing->sides[AFTER])
        group_of(pairing, &groups, pair, 0);
    size_t functions = groups.count;
    VEC_EACH (pair, pairing->sides[AFTER])
        group_of(pairing, &groups, pair, SAME_SIZE);
    size_t graphs = groups.count;
    VEC_EACH (pair, pairing->sides[BEFORE]) {
        const struct unit *unit = pair->unit;
        if (pair->other || group_of(pairing, &groups, pair, 0) >= functions ||
            (!unit->follows_other_test && group_of(pairing, &groups, pair, SAME_SIZE) >= graphs))
            continue;
        pair->result = pairing->is_rearranged ? GONE_BY_ARRANGEMENT : GONE;
        pair->may_be_served = unit->sizes[SIZE_OPS] != UNKNOWN;
    }
}

/* Whether the two units compiled different graphs only because of what ran before them. */
static bool has_other_graph(const struct pairing *pairing, const struct pair *pair)
{
    const struct unit *before = pair->unit, *after = pair->other->unit;
    if ((double)after->sizes[SIZE_OPS] >
            DYNAMIC_OPS_FACTOR * (double)before->sizes[SIZE_OPS] + DYNAMIC_OPS &&
        before->sizes[SIZE_OPS] != UNKNOWN)
        return false;
    if (!before->test || !after->test) /* a process's compiles of a function are then one unit */
        return pairing->is_regrouped && before->compiles != after->compiles &&
               MAX(before->compiles, after->compiles) > 1;
    if (before->follows_other_test != after->follows_other_test)
        return pair_has_moved(pair);
    return before->follows_other_test && pair_has_moved(pair) &&
           (before->sizes[SIZE_GUARDS] == UNKNOWN
                ? pairing->is_rearranged
                : before->compiles != after->compiles ||
                      before->sizes[SIZE_GUARDS] != after->sizes[SIZE_GUARDS]);
}

static void explain_new(struct pairing *pairing, const struct compared_runs *runs)
{
    CLEANUP(set_free) struct set tests = {0};
    VEC_EACH (pair, pairing->sides[BEFORE])
        set_add(&tests, MAP_KEY(pair->unit->test));
    VEC_EACH (pair, pairing->sides[AFTER]) {
        const struct unit *unit = pair->unit;
        if (pair->other)
            continue;
        if (runs->are_benchmarks || (unit->test && pairing->digests[BEFORE]->names_tests &&
                                     !set_has(&tests, MAP_KEY(unit->test))))
            pair->result = NEW_TEST;
        else if ((unit->test || (pairing->is_rearranged && pairing->digests[AFTER]->is_suite)) &&
                 pair->function->first_run < runs->sides[BEFORE].count)
            pair->result = NEW_BY_ARRANGEMENT;
    }
}

static void find_incomparable(struct pairing *pairing, const struct compared_runs *runs)
{
    bool has_other_tests =
        pairing->is_regrouped || VEC_ANY(pair, pairing->sides[AFTER], pair->result == NEW_TEST);
    for (enum side side = BEFORE; side < SIDES; side++) {
        VEC_EACH (pair, pairing->sides[side]) {
            if (pair->unit->outside_compiles && !pair->unit->function && has_other_tests)
                pair->result = OTHER_TESTS;
            else if (pair->other && runs->are_benchmarks && pair->unit->sites.count)
                pair->result = pair->other->result = FAILED_BENCHMARK;
            else if (pair->other && side == BEFORE && has_other_graph(pairing, pair))
                pair->result = pair->other->result = OTHER_GRAPH;
        }
    }
}

/* A version 1 file has no count for a unit, but shows which breaks its function had. */
static bool has_mended_break(const struct pair *pair)
{
    const struct unit *before = pair->unit, *after = pair->other->unit;
    if (before->breaks != UNKNOWN)
        return after->breaks < before->breaks && (!after->breaks || after->resumes);
    return !after->breaks && unit_site_count(before, SITE_BREAK);
}

/* After a break in a called function, Dynamo compiles that function apart from its caller. */
static void find_inlined(struct pairing *pairing)
{
    struct pair *pairs = pairing->sides[BEFORE].items;
    /* By process and test: the latest unit with a mended break. */
    CLEANUP(map_free) struct map callers = {0};
    for (size_t round = 0; round <= pairing->digests[BEFORE]->is_unordered; round++) {
        VEC_EACH (pair, pairing->sides[BEFORE]) {
            const struct unit *unit = pair->unit;
            int64_t *caller = map_slot(&callers, MAP_KEYS(unit->rank, unit->shard, unit->test));
            if (pair->result == PAIRED && has_mended_break(pair))
                *caller = pair - pairs;
            if (pair->result == GONE && *caller >= 0 && !unit->outside_compiles) {
                pair->result = GONE_WITH_BREAK;
                pair->caller = &pairs[*caller];
            }
        }
    }
}

struct pairing *pairing_create(const struct compared_runs *runs, const struct digest *before,
                               const struct digest *after)
{
    struct pairing *pairing = MEM_COPY((struct pairing){.digests = {before, after}});
    for (enum side side = !before; side < SIDES; side++)
        VEC_EACH (unit, pairing->digests[side]->units)
            VEC_PUSH(pairing->sides[side],
                     (struct pair){unit, .function = function_of(&runs->functions, unit),
                                   .result = side == BEFORE ? GONE : NEW_FUNCTION});
    if (!before || !runs->by_function)
        return pairing;
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        pair_alike(pairing, PASSES[i]);
    compare_order(pairing);
    find_served(pairing);
    /* Pair the units still left of each function: their test may be both renamed and changed. */
    pair_alike(pairing, SAME_START | COSTLIEST);
    compare_order(pairing);
    explain_new(pairing, runs);
    find_incomparable(pairing, runs);
    compare_order(pairing);
    find_inlined(pairing);
    return pairing;
}

const char *unit_label(struct pool *pool, const struct pair *pair, size_t ranks)
{
    const struct unit *unit = pair->unit;
    return pool_format(pool, "%s%s%s%s", function_label(pool, pair->function),
                       unit->test ? " in " : "", text_or(unit->test, ""),
                       ranks > 1 ? pool_format(pool, " on rank %" PRId64, unit->rank) : "");
}

void pairing_free(struct pairing *pairing)
{
    VEC_FREE(pairing->sides[BEFORE]);
    VEC_FREE(pairing->sides[AFTER]);
    free(pairing);
}
