#include "analysis/compare/sites.h"

#include <inttypes.h>

const struct site_words SITE_WORDS[] = {
    [SITE_RECOMPILE] = {"recompiles", "recompiles", "recompile of"},
    [SITE_BREAK] = {"graph_breaks", "graph breaks", "graph break in"},
    [SITE_FAILURE] = {"failures", "failures", "failure in"},
    [SITE_UNFINISHED] = {"unfinished", "unfinished compiles", "unfinished compile of"},
};

enum likeness {
    SAME_FUNCTION = 1 << 0, /* that was being compiled */
    SAME_OWNER = 1 << 1,
    SAME_CAUSE = 1 << 2,
    SAME_CODE = 1 << 3,
    SAME_OFFSET = 1 << 4,
    SAME_REASON = 1 << 5,
};

/* Closest first. A break in a called function is logged for each caller, and the line of a known
 * one may be edited. */
static const unsigned BREAK_PASSES[] = {
    SAME_FUNCTION | SAME_OWNER | SAME_CAUSE | SAME_CODE | SAME_OFFSET,
    SAME_FUNCTION | SAME_OWNER | SAME_CAUSE | SAME_CODE,
    SAME_OWNER | SAME_CAUSE | SAME_CODE,
    SAME_FUNCTION | SAME_OWNER | SAME_CAUSE | SAME_OFFSET,
    0,
};
static const unsigned OTHER_PASSES[] = {SAME_FUNCTION | SAME_REASON, SAME_FUNCTION | SAME_CAUSE, 0};

/* For when reasons cannot be told apart: another version words them anew, or a log lacks them. */
static const unsigned LOOSE_PASSES[] = {SAME_FUNCTION | SAME_CODE, SAME_FUNCTION | SAME_OFFSET,
                                        SAME_FUNCTION, 0};

static occurrence_vec occurrences_of(const struct compared_runs *runs,
                                     const struct pairing *pairing, enum site_kind kind)
{
    occurrence_vec found = {0};
    VEC_EACH (pair, pairing->sides[AFTER]) {
        VEC_EACH (site, pair->unit->sites) {
            if (site->kind != kind)
                continue;
            const char *inner = site->inner_function;
            const char *owner =
                inner ? functions_latest_name(&runs->functions, inner) : pair->function->base;
            VEC_PUSH(found, (struct occurrence){site, pair, owner, .count = site->count});
        }
    }
    return found;
}

/* Groups the unmatched occurrences by place, and gives each the index of its group. */
static occurrence_vec list_by_place(occurrence_vec occurrences)
{
    occurrence_vec places = {0};
    CLEANUP(map_free) struct map numbers = {0};
    VEC_EACH (each, occurrences) {
        const struct compile_site *site = each->site;
        if (!each->count)
            continue;
        struct occurrence *place = VEC_ENTRY(
            places, &numbers, MAP_KEYS(site->name, site->cause, site->file, site->line, site->code),
            (struct occurrence){site, each->pair, each->owner, .count = 0});
        place->count = add_known(place->count, each->count);
        place->place = each->place = (size_t)(place - places.items);
    }
    return places;
}

occurrence_vec sites_of(const struct compared_runs *runs, const struct compared_run *run,
                        enum site_kind kind)
{
    CLEANUP(vec_free) occurrence_vec all = occurrences_of(runs, run->pairing, kind);
    return list_by_place(all);
}

struct site_key {
    intptr_t parts[6];
};

static struct site_key key_of(const struct occurrence *occurrence, unsigned likeness)
{
    const struct compile_site *site = occurrence->site;
    return (struct site_key){{likeness & SAME_FUNCTION ? (intptr_t)occurrence->pair->function : 0,
                              likeness & SAME_OWNER ? (intptr_t)occurrence->owner : 0,
                              likeness & SAME_CAUSE ? (intptr_t)site->cause : 0,
                              likeness & SAME_CODE ? (intptr_t)site->code : 0,
                              likeness & SAME_OFFSET ? site->offset : 0,
                              likeness & SAME_REASON ? (intptr_t)site->reason : 0}};
}

static struct chains index_sites(occurrence_vec occurrences, unsigned likeness)
{
    struct chains index = {0};
    for (size_t i = occurrences.count; i--;) {
        struct site_key key = key_of(&occurrences.items[i], likeness);
        chains_prepend(&index, MAP_KEY(key), i);
    }
    return index;
}

static int64_t *first_alike(struct chains *index, const struct occurrence *like, unsigned likeness)
{
    struct site_key key = key_of(like, likeness);
    return map_slot(&index->firsts, MAP_KEY(key));
}

/* Matches occurrences that agree in `likeness`, and lowers their counts in both lists. */
static void match_alike(occurrence_vec before, occurrence_vec after, unsigned likeness)
{
    CLEANUP(chains_free) struct chains index = index_sites(before, likeness);
    VEC_EACH (own, after) {
        int64_t *first = first_alike(&index, own, likeness);
        while (own->count && (size_t)*first < before.count) {
            int64_t *left = &before.items[*first].count, both = MIN(*left, own->count);
            own->count -= both;
            *left -= both;
            *first = *left ? *first : chains_next(&index, *first);
        }
    }
}

/* Whether the reasons can be compared. A name in one is masked if the command line has that name
 * too, which may be so in only one of the runs. */
static bool has_reasons(occurrence_vec occurrences)
{
    return !VEC_ANY(each, occurrences,
                    !each->site->cause ||
                        (each->count &&
                         str_contains(str_before(str_of(each->site->cause), " == "), SECRET_MASK)));
}

/* Whether a unit that both sides have, from the same start, met more sites of this kind. */
static bool has_more(const struct pairing *pairing, const struct pair *pair, enum site_kind kind)
{
    if (pair->result != PAIRED)
        return pair->result == NEW_FUNCTION && kind != SITE_BREAK;
    const struct unit *before = pair->other->unit, *after = pair->unit;
    if (before->breaks == UNKNOWN)
        return kind != SITE_BREAK && !pairing->is_rearranged;
    if (kind == SITE_BREAK)
        return after->breaks > before->breaks && after->compiles <= before->compiles;
    if (kind != SITE_RECOMPILE)
        return !pairing->is_rearranged;
    return after->compiles + after->resumes > before->compiles + before->resumes &&
           !(pair_has_moved(pair) && (before->follows_other_test || after->follows_other_test));
}

/* In a suite, how often a site is hit depends on the tests. So a known site counts as new only in a
 * unit that has more sites of that kind than before. It counts as gone only if no test hits it. */
static void match_in_suite(const struct pairing *pairing, enum site_kind kind,
                           occurrence_vec before, occurrence_vec after)
{
    unsigned likeness =
        kind == SITE_BREAK ? SAME_OWNER | SAME_CAUSE | SAME_CODE : SAME_FUNCTION | SAME_CAUSE;
    CLEANUP(chains_free) struct chains known = index_sites(before, likeness);
    CLEANUP(chains_free) struct chains met = index_sites(after, likeness);
    CLEANUP(vec_free) occurrence_vec usual = {0};
    VEC_EACH (own, after) {
        if (*first_alike(&known, own, likeness) < 0 || has_more(pairing, own->pair, kind))
            continue;
        if (own->pair->result == PAIRED)
            VEC_PUSH(usual, *own);
        own->count = 0;
    }
    match_alike(before, usual, likeness);
    match_alike(before, after, likeness);
    VEC_EACH (other, before)
        other->count = *first_alike(&met, other, likeness) < 0 ? other->count : 0;
}

/* Returns a copy of `known` with the counts that are left. */
static occurrence_vec match(const struct compared_runs *runs, const struct pairing *pairing,
                            enum site_kind kind, occurrence_vec known, occurrence_vec own)
{
    occurrence_vec left = {0};
    VEC_APPEND(left, known);
    if (pairing->digests[BEFORE]->is_suite || pairing->digests[AFTER]->is_suite)
        match_in_suite(pairing, kind, left, own);
    for (const unsigned *pass = kind == SITE_BREAK ? BREAK_PASSES : OTHER_PASSES; *pass; pass++)
        match_alike(left, own, *pass);
    /* A compile that fails or stops is one site, whatever it says. */
    if (kind >= SITE_FAILURE || !runs->same_timing || !runs->same_torch || !has_reasons(left) ||
        !has_reasons(own))
        for (const unsigned *pass = LOOSE_PASSES; *pass; pass++)
            match_alike(left, own, *pass);
    return left;
}

/* Takes out the recompiles that arise because another test now compiles the function first. In logs
 * without test names, these are of functions that several processes used to compile. */
static occurrence_vec take_shared(const struct pairing *pairing, occurrence_vec own)
{
    CLEANUP(set_free) struct set served = {0};
    VEC_EACH (pair, pairing->sides[BEFORE])
        if (pair->result == GONE_BY_ARRANGEMENT && !pair->unit->test)
            set_add(&served, MAP_KEY(pair->function));
    CLEANUP(vec_free) occurrence_vec taken = {0};
    VEC_EACH (each, own) {
        const struct pair *pair = each->pair;
        if (each->site->kind == SITE_RECOMPILE &&
            (each->site->follows_other_test ? !pair->other || pair_has_moved(pair)
                                            : set_has(&served, MAP_KEY(pair->function)))) {
            VEC_PUSH(taken, *each);
            each->count = 0;
        }
    }
    return list_by_place(taken);
}

static struct site_range range_of(run_vec side, enum site_kind kind)
{
    struct site_range range = {INT64_MAX, UNKNOWN, NULL, NULL};
    VEC_EACH (run, side) {
        int64_t count = digest_site_count(&run->digest, kind);
        if (count == UNKNOWN) {
            range.silent = run;
            continue;
        }
        range.worst = count > range.most ? run : range.worst;
        range.least = MIN(range.least, count);
        range.most = MAX(range.most, count);
    }
    return range;
}

/* The baseline's sites, each with the highest count that any of its runs has. */
static occurrence_vec known_sites(const struct compared_runs *runs, enum site_kind kind,
                                  bool *varies)
{
    occurrence_vec known = {0};
    VEC_EACH (run, runs->sides[BEFORE]) {
        CLEANUP(vec_free) occurrence_vec own = occurrences_of(runs, run->pairing, kind);
        CLEANUP(vec_free) occurrence_vec left = match(runs, run->pairing, kind, known, own);
        VEC_EACH (each, own) {
            if (each->count)
                VEC_PUSH(known, *each);
            *varies |= each->count && run->index;
        }
    }
    return known;
}

struct site_difference sites_compare(const struct compared_runs *runs, enum site_kind kind)
{
    struct site_difference found = {
        .ranges = {range_of(runs->sides[BEFORE], kind), range_of(runs->sides[AFTER], kind)}};
    if (!found.ranges[BEFORE].worst || !found.ranges[AFTER].worst)
        return found;
    found.varies = !runs->typical[BEFORE]->digest.is_suite &&
                   found.ranges[BEFORE].least != found.ranges[BEFORE].most;
    CLEANUP(vec_free) occurrence_vec known = known_sites(runs, kind, &found.varies);
    VEC_EACH (run, runs->sides[AFTER]) {
        if (digest_site_count(&run->digest, kind) == UNKNOWN)
            continue;
        struct site_difference next = found;
        next.run = run;
        next.all_added = occurrences_of(runs, run->pairing, kind);
        CLEANUP(vec_free)
        occurrence_vec left = match(runs, run->pairing, kind, known, next.all_added);
        next.shared = take_shared(run->pairing, next.all_added);
        next.added = list_by_place(next.all_added);
        next.removed = list_by_place(left);
        bool adds = next.added.count > 0;
        bool is_worse =
            !found.run || next.added.count > found.added.count ||
            (next.added.count == found.added.count && next.removed.count < found.removed.count);
        site_difference_free(is_worse ? &found : &next);
        found = is_worse ? next : found;
        found.runs_matched++;
        found.runs_adding += adds;
    }
    return found;
}

void site_difference_free(struct site_difference *difference)
{
    VEC_FREE(difference->added);
    VEC_FREE(difference->removed);
    VEC_FREE(difference->shared);
    VEC_FREE(difference->all_added);
}

const char *occurrence_text(struct pool *pool, const struct occurrence *occurrence)
{
    const struct compile_site *site = occurrence->site;
    const char *test = site->compile ? site->compile->test : NULL;
    struct function place = {.name = site->name, .file = site->file, .line = site->line};
    if (site->compile && site->file == site->compile->file && site->line == site->compile->line)
        place.name = text_or(site->compile->name, place.name);
    return pool_format(
        pool, "%s %s%s%s%s: %s", SITE_WORDS[site->kind].noun, function_label(pool, &place),
        occurrence->count > 1 ? pool_format(pool, ", %" PRId64 " times", occurrence->count) : "",
        test ? ", in " : "", text_or(test, ""), text_or(site->reason, "reason not logged"));
}
