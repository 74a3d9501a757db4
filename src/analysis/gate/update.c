/* Makes a baseline from the current runs, changing as few lines of the old one as it can. */
#include "analysis/gate/gate.h"

#include "model/digest/reduce.h"

#include <math.h>

static const double WORK_NOISE = 0.002; /* of a unit's own */

/* Whether every check of the metric was made, and found it neither higher nor lower. */
static bool holds(const struct verdict *verdict, const char *metric)
{
    return !VEC_ANY(each, verdict->measures, each->metric == metric && each->result != CHECK_OK);
}

/* Whether the old file's costs are of the same kind as the run's. */
static bool costs_carry_over(const struct comparison *comparison, const struct verdict *verdict)
{
    const struct compared_runs *runs = &comparison->runs;
    return runs->typical[BEFORE] && !runs->typical[BEFORE]->digest.is_unordered &&
           runs->same_torch && runs->same_python && runs->same_timing &&
           (runs->has_work || runs->typical[AFTER]->digest.totals.work <= 0) &&
           (runs->has_work || holds(verdict, TIME_METRIC));
}

bool baseline_still_holds(const struct comparison *comparison, const struct verdict *verdict)
{
    const struct compared_runs *runs = &comparison->runs;
    bool is_same =
        costs_carry_over(comparison, verdict) && !verdict->regressions.count &&
        !verdict->improvements.count && !comparison->sizes.count && !comparison->settings.count &&
        !runs->functions.renamed.count &&
        runs->typical[BEFORE]->digest.cache.hits == runs->typical[AFTER]->digest.cache.hits;
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        is_same &= !comparison->sites[kind].removed.count && !comparison->sites[kind].shared.count;
    const struct pairing *pairing = runs->typical[AFTER]->pairing;
    for (enum side side = BEFORE; side < SIDES; side++)
        VEC_EACH (pair, pairing->sides[side])
            is_same &= pair->unit->outside_compiles ||
                       (pair->other && pair->unit->test == pair->other->unit->test);
    /* A saving that was not reported, as after a change of order, would still loosen the gate. */
    const struct cost_table *work = &comparison->costs[COST_WORK];
    double saved = costs_total(work, 0) - costs_total(work, runs->typical[AFTER]->index);
    return is_same && !(saved > verdict->visible_work);
}

static bool keeps_costs(const struct comparison *comparison, const struct verdict *verdict,
                        const struct pair *pair)
{
    if (pair->result != PAIRED)
        return false;
    const struct unit *now = pair->unit, *old = pair->other->unit;
    if (now->sets_up != old->sets_up || now->hit_cache != old->hit_cache ||
        now->compiles != old->compiles || now->resumes != old->resumes ||
        now->backwards != old->backwards || memcmp(now->sizes, old->sizes, sizeof now->sizes) != 0)
        return false;
    struct cost_selection work = verdict_costs(comparison, COST_WORK);
    double own = unit_cost(&comparison->runs, now, work);
    return holds(verdict, TIME_METRIC) &&
           fabs(own - unit_cost(&comparison->runs, old, work)) <= WORK_NOISE * own;
}

/* Line numbers only tell the functions of a file apart. So they follow its edits only when it has
 * gained a function. */
static struct set files_with_new_functions(const struct pairing *pairing)
{
    struct set files = {0};
    VEC_EACH (pair, pairing->sides[AFTER])
        if (pair->function->first_run || pair->function->former_label ||
            (pair->other && !str_equal(str_basename(str_of(pair->unit->file)),
                                       str_basename(str_of(pair->other->unit->file)))))
            set_add(&files, MAP_KEY(pair->unit->file));
    return files;
}

/* Takes off what differs between checkouts: `directory`, or the way to the installed packages. */
static struct str inside(const char *file, const char *directory)
{
    struct str path = str_of(file), rest = path;
    if (str_cut(path, "-packages/", NULL, &rest))
        return rest;
    rest = path;
    return directory && str_eat(&rest, directory) && str_eat(&rest, "/") ? rest : path;
}

static bool is_absolute(struct str path)
{
    return str_starts(path, "/") || str_starts(str_skip(path, 1), ":\\");
}

/* Paths that are outside `directory` lose the folder that they have in common. */
static void make_paths_relative(struct pool *pool, struct digest *digest, const char *directory)
{
    CLEANUP(vec_free) VEC(const char **) files = {0};
    VEC_EACH (unit, digest->units) {
        VEC_PUSH(files, &unit->file);
        VEC_EACH (site, unit->sites)
            VEC_PUSH(files, &site->inner_file);
    }
    struct str folder = {0};
    VEC_EACH (file, files) {
        struct str path = inside(**file, directory);
        if (!is_absolute(path))
            continue;
        folder = folder.ptr ? folder : path;
        size_t same = 0;
        while (same < MIN(folder.len, path.len) && folder.ptr[same] == path.ptr[same])
            same++;
        folder.len = same - str_basename(str_head(path, same)).len;
    }
    VEC_EACH (file, files) {
        struct str path = inside(**file, directory);
        **file = pool_optional(pool, is_absolute(path) ? str_skip(path, folder.len) : path);
    }
}

struct digest baseline_update(const struct comparison *comparison, const struct verdict *verdict,
                              const char *directory)
{
    const struct compared_run *run = comparison->runs.typical[AFTER];
    const struct pairing *pairing = run->pairing;
    bool may_keep = costs_carry_over(comparison, verdict);
    CLEANUP(set_free) struct set edited = files_with_new_functions(pairing);
    CLEANUP(map_free) struct map old_lines = {0};
    VEC_EACH (pair, pairing->sides[BEFORE])
        *map_slot(&old_lines, MAP_KEY(pair->function)) = pair->unit->line;
    struct digest digest = digest_of_run(&run->run, true);
    VEC_EACH (pair, pairing->sides[AFTER]) {
        struct unit *unit = &digest.units.items[pair - pairing->sides[AFTER].items];
        if (may_keep && keeps_costs(comparison, verdict, pair)) {
            unit->time = pair->other->unit->time;
            unit->work = pair->other->unit->work;
            unit->phases.count = 0;
            VEC_APPEND(unit->phases, pair->other->unit->phases);
        }
        if (may_keep && !set_has(&edited, MAP_KEY(unit->file)))
            unit->line = MAX(map_get(&old_lines, MAP_KEY(pair->function)), 0);
    }
    if (run->run.recordings.count)
        directory = text_or(run->run.recordings.items[0].directory, directory);
    make_paths_relative(comparison->runs.pool, &digest, directory);
    return digest;
}
