#include "analysis/ranks/rank_partition.h"

struct first_difference rank_sets_first_difference(const struct rank_set *own,
                                                   const struct rank_set *other)
{
    const struct rank_fact *theirs = NULL;
    size_t step = 0;
    VEC_EACH (fact, own->facts.list) {
        if (!step++) {
            int64_t start = map_get(&other->unit_starts, MAP_KEY(fact->unit));
            theirs = start < 0 ? NULL : &other->facts.list.items[start];
        }
        if (theirs && theirs->value != fact->value)
            return (struct first_difference){fact, theirs, step};
        theirs = theirs ? theirs + 1 : NULL;
        step = fact->value ? step : 0;
    }
    return (struct first_difference){0};
}

static void index_units(struct rank_set *set, struct set *logged_units)
{
    const struct rank_fact *facts = set->facts.list.items;
    for (size_t i = set->facts.list.count; i--;) {
        if (i == 0 || !facts[i - 1].value) {
            *map_slot(&set->unit_starts, MAP_KEY(facts[i].unit)) = (int64_t)i;
            set_add(logged_units, MAP_KEY(facts[i].unit));
        }
    }
}

/* Ranks that logged exactly the same share a set, which is most of them in most runs. */
static void join_identical(struct rank_partition *partition, struct map *by_facts,
                           struct rank_facts facts, int64_t rank)
{
    CLEANUP(buf_free) struct buf key = {0};
    VEC_EACH (fact, facts.list) {
        buf_add(&key, MAP_KEY(fact->value));
        if (!fact->value)
            buf_add(&key, MAP_KEY(fact->unit));
    }
    VEC_EACH (unit, facts.lacking)
        buf_add(&key, MAP_KEY(*unit));
    struct rank_set *set =
        VEC_ENTRY(partition->sets, by_facts, buf_view(&key), (struct rank_set){.facts = facts});
    if (set->ranks.count)
        rank_facts_free(&facts);
    VEC_PUSH(set->ranks, rank);
}

static void rank_set_free(struct rank_set *set)
{
    VEC_FREE(set->ranks);
    rank_facts_free(&set->facts);
    map_free(&set->unit_starts);
}

/* Joins each set to the first one that it does not contradict, starting with those that logged
 * most. */
static void join_compatible(struct rank_partition *partition)
{
    CLEANUP(set_free) struct set logged_units = {0};
    VEC_EACH (set, partition->sets)
        index_units(set, &logged_units);
    VEC_SORT_BY(partition->sets, ranks.count, DESCENDING);
    VEC_SORT_BY(partition->sets, unit_starts.count, DESCENDING);
    size_t kept = 0;
    VEC_EACH (set, partition->sets) {
        if (VEC_ANY(unit, set->facts.lacking, set_has(&logged_units, MAP_KEY(*unit))))
            VEC_APPEND(partition->partial, set->ranks);
        struct rank_set *host = partition->sets.items;
        while (host < partition->sets.items + kept && rank_sets_first_difference(set, host).own)
            host++;
        if (host == partition->sets.items + kept) {
            partition->sets.items[kept++] = *set;
            continue;
        }
        VEC_APPEND(host->ranks, set->ranks);
        rank_set_free(set);
    }
    partition->sets.count = kept;
}

struct rank_partition rank_partition_create(const struct run *run, enum aspect aspect)
{
    struct rank_partition partition = {0};
    CLEANUP(map_free) struct map by_facts = {0};
    /* A rank may have several processes. The run keeps them together, and puts processes without a
     * rank last. */
    const struct process *processes = run->processes.items;
    for (size_t first = 0, end; first < run->processes.count && processes[first].rank != UNKNOWN;
         first = end) {
        int64_t rank = processes[first].rank;
        for (end = first; end < run->processes.count && processes[end].rank == rank;)
            end++;
        struct rank_facts facts =
            rank_facts_gather(run->pool, processes + first, end - first, aspect);
        if (facts.list.count) {
            join_identical(&partition, &by_facts, facts, rank);
        } else {
            VEC_PUSH(partition.missing, rank);
            rank_facts_free(&facts);
        }
    }
    join_compatible(&partition);
    VEC_EACH (set, partition.sets)
        VEC_SORT_VALUES(set->ranks, ASCENDING);
    VEC_SORT_VALUES(partition.partial, ASCENDING);
    VEC_SORT_BY(partition.sets, facts.list.count, ASCENDING);
    VEC_SORT_BY(partition.sets, ranks.count, DESCENDING);
    return partition;
}

void rank_partition_free(struct rank_partition *partition)
{
    VEC_EACH (set, partition->sets)
        rank_set_free(set);
    VEC_FREE(partition->sets);
    VEC_FREE(partition->missing);
    VEC_FREE(partition->partial);
}
