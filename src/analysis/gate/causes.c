/* One change of code often fails several checks. This leads with the cause. */
#include "analysis/gate/steps.h"

/* Earlier ones explain later ones, and CI services show only the first few. */
static int order_of(const char *metric)
{
    const char *const order[] = {EXIT_METRIC,
                                 SITE_WORDS[SITE_UNFINISHED].metric,
                                 SITE_WORDS[SITE_BREAK].metric,
                                 SITE_WORDS[SITE_RECOMPILE].metric,
                                 SITE_WORDS[SITE_FAILURE].metric,
                                 MISSING_METRIC,
                                 WORK_METRIC};
    int position = 0;
    while (position < (int)COUNT_OF(order) && order[position] != metric)
        position++;
    return position;
}

struct ordered_change {
    struct change change;
    int order;
};

/* For each function, the new site that explains its growth, as an index into `added`: a site that
 * it has, or else the latest before it in its test, if only this run compiles it. */
static struct map find_explained(const struct comparison *comparison, enum site_kind kind)
{
    const struct site_difference *found = &comparison->sites[kind];
    struct map explained = {0}, in_unit = {0};
    VEC_EACH (each, found->all_added) {
        if (each->count) {
            *map_slot(&explained, MAP_KEY(each->pair->function)) = (int64_t)each->place;
            *map_slot(&in_unit, MAP_KEY(each->pair)) = (int64_t)each->place;
        }
    }
    int64_t latest = UNKNOWN;
    if (found->run && kind == SITE_BREAK) {
        const struct pairing *pairing = pairing_for(comparison, found->run);
        VEC_EACH (pair, pairing->sides[AFTER]) {
            if (pair > pairing->sides[AFTER].items &&
                (pair[-1].unit->test != pair->unit->test ||
                 !units_share_process(pair[-1].unit, pair->unit)))
                latest = UNKNOWN;
            if (map_get(&in_unit, MAP_KEY(pair)) >= 0)
                latest = map_get(&in_unit, MAP_KEY(pair));
            else if (pair->result == NEW_FUNCTION && latest != UNKNOWN)
                *map_slot(&explained, MAP_KEY(pair->function)) = latest;
        }
    }
    map_free(&in_unit);
    return explained;
}

/* After a break, only a function or a part of one that did not exist before can newly recompile. */
static bool follows_from_break(const struct comparison *comparison, enum site_kind kind,
                               size_t place)
{
    occurrence_vec added = comparison->sites[kind].added;
    return place < added.count && (added.items[place].pair->result == NEW_FUNCTION ||
                                   added.items[place].site->compile->resumed_from);
}

struct grouping {
    const struct comparison *comparison;
    struct map explained[SITE_KINDS];
    struct map leads; /* indexes of the regressions that stay: by site, or by check and function */
};

static int64_t *lead_slot(struct grouping *grouping, const void *kind, intptr_t subject,
                          const char *test)
{
    intptr_t key[] = {(intptr_t)kind, subject, (intptr_t)test};
    return map_slot(&grouping->leads, MAP_KEY(key));
}

static int64_t site_behind(struct grouping *grouping, enum site_kind kind,
                           const struct change *change)
{
    int64_t place = map_get(&grouping->explained[kind], MAP_KEY(change->subject));
    return place < 0 ? UNKNOWN : *lead_slot(grouping, &SITE_WORDS[kind], place, NULL);
}

/* The slot of the regression that this one goes beneath. An empty one is for this one to fill.
 * `place` counts the regressions of its check. */
static int64_t *cause_of(struct grouping *grouping, const struct verdict *verdict,
                         const struct change *change, size_t place)
{
    const struct measure *measure = &verdict->measures.items[change->measure];
    int64_t *slot = NULL, after_break = site_behind(grouping, SITE_BREAK, change);
    if (!change->subject || text_equal(change->scope, "budget"))
        return NULL;
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++) {
        if (measure->metric != SITE_WORDS[kind].metric)
            continue;
        slot = lead_slot(grouping, &SITE_WORDS[kind], (intptr_t)place, NULL);
        if (kind != SITE_BREAK && follows_from_break(grouping->comparison, kind, place))
            *slot = after_break;
        return slot;
    }
    int64_t site = after_break >= 0 ? after_break : site_behind(grouping, SITE_RECOMPILE, change);
    if (site < 0 && text_equal(change->scope, "total"))
        return NULL;
    slot = lead_slot(grouping, measure, (intptr_t)change->subject, change->test);
    *slot = site >= 0 ? site : *slot;
    return slot;
}

void group_by_cause(struct verdict *verdict, const struct comparison *comparison)
{
    VEC(struct ordered_change) all = {0};
    VEC_EACH (change, verdict->regressions)
        VEC_PUSH(all, (struct ordered_change){
                          *change, order_of(verdict->measures.items[change->measure].metric)});
    VEC_SORT_BY(all, order, ASCENDING);
    struct grouping grouping = {
        comparison, .explained = {[SITE_RECOMPILE] = find_explained(comparison, SITE_RECOMPILE),
                                  [SITE_BREAK] = find_explained(comparison, SITE_BREAK)}};
    verdict->regressions.count = 0;
    size_t place = 0;
    VEC_EACH (each, all) {
        place = each > all.items && each[-1].change.measure == each->change.measure ? place + 1 : 0;
        int64_t *cause = cause_of(&grouping, verdict, &each->change, place);
        if (cause && *cause >= 0) {
            VEC_PUSH(verdict->regressions.items[*cause].effects, each->change);
            continue;
        }
        if (cause)
            *cause = (int64_t)verdict->regressions.count;
        VEC_PUSH(verdict->regressions, each->change);
    }
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        map_free(&grouping.explained[kind]);
    map_free(&grouping.leads);
    VEC_FREE(all);
}
