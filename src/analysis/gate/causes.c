/* One change of code often fails several checks. This leads with the cause. */
#include "analysis/gate/steps.h"

/* Maps each function to the new site that explains its growth, as an index into `added`. That is a
 * site in the function. For a function that only this run compiles, it may also be the latest break
 * before it in the same test. */
static struct map find_explained(const struct comparison *comparison, enum site_kind kind)
{
    const struct site_difference *found = &comparison->sites[kind];
    struct map explained = {0};
    VEC_EACH (each, found->all_added) {
        const struct unit *unit = each->pair->unit;
        const struct pair *end = VEC_LAST(found->run->pairing->sides[AFTER]) + 1;
        for (const struct pair *pair = each->pair; each->count && pair < end; pair++) {
            if (pair > each->pair && (kind != SITE_BREAK || pair->result != NEW_FUNCTION ||
                                      pair->unit->test != unit->test || pair->unit->breaks))
                break;
            *map_slot(&explained, MAP_KEY(pair->function)) = (int64_t)each->place;
        }
    }
    return explained;
}

/* The number of a regression's cause, which is a site, or else a check and a function. */
static size_t cause_of(const struct comparison *comparison, const struct map explained[SITE_KINDS],
                       const struct change *change, struct map *causes)
{
    const struct occurrence *site = change->site;
    /* A break makes recompiles only of functions and parts that did not exist before. */
    bool may_be_effect =
        change->scope != OF_BUDGET &&
        (!site || (site->site->kind != SITE_BREAK &&
                   (site->pair->result == NEW_FUNCTION || site->site->compile->resumed_from)));
    for (int kind = site ? SITE_BREAK : SITE_RECOMPILE; may_be_effect && kind <= SITE_BREAK;
         kind++) {
        int64_t place = map_get(&explained[kind], MAP_KEY(change->subject));
        site = place < 0 ? site : &comparison->sites[kind].added.items[place];
    }
    bool stands_alone = !change->subject || change->scope == OF_TOTAL || change->scope == OF_BUDGET;
    const void *cause = site && change->subject ? site
                        : stands_alone          ? (const void *)change
                                                : change->subject;
    return map_index(causes,
                     MAP_KEYS(cause, site ? NULL : change->test, site ? 0 : change->measure));
}

void group_by_cause(struct verdict *verdict, const struct comparison *comparison)
{
    /* Earlier ones explain later ones, and CI services show only the first few. */
    const char *const order[] = {EXIT_METRIC,
                                 SITE_WORDS[SITE_UNFINISHED].metric,
                                 SITE_WORDS[SITE_BREAK].metric,
                                 SITE_WORDS[SITE_RECOMPILE].metric,
                                 SITE_WORDS[SITE_FAILURE].metric,
                                 MISSING_METRIC,
                                 WORK_METRIC,
                                 TIME_METRIC};
    CLEANUP(map_free) struct map causes = {0};
    struct map explained[SITE_KINDS] = {find_explained(comparison, SITE_RECOMPILE),
                                        find_explained(comparison, SITE_BREAK)};
    CLEANUP(vec_free) change_vec all = verdict->regressions;
    verdict->regressions = (change_vec){0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        VEC_EACH (change, all) {
            if (verdict->measures.items[change->measure].metric != order[i])
                continue;
            size_t cause = cause_of(comparison, explained, change, &causes);
            if (cause < verdict->regressions.count)
                VEC_PUSH(verdict->regressions.items[cause].effects, *change);
            else
                VEC_PUSH(verdict->regressions, *change);
        }
    }
    map_free(&explained[SITE_RECOMPILE]);
    map_free(&explained[SITE_BREAK]);
}
