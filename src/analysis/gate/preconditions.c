/* Whether runs are whole enough, and alike enough, for a comparison to mean anything. */
#include "analysis/gate/steps.h"
#include "analysis/stats/median_difference.h"

#include <inttypes.h>
#include <math.h>

static bool has_compile_data(const struct compared_run *run)
{
    const struct totals *totals = &run->totals;
    return totals->compiles > 0 || totals->time > 0 || totals->failures > 0 ||
           totals->graph_breaks > 0;
}

/* These can hide whole compiles. The other kinds lose one record each. */
static bool is_unbounded(enum damage_kind kind)
{
    return kind == DAMAGE_TRUNCATED || kind == DAMAGE_CORRUPT || kind == DAMAGE_UNREADABLE ||
           kind == DAMAGE_BAD_ROW;
}

static bool require_little_damage(struct verdict *verdict, const struct compared_run *run,
                                  int64_t allowed, struct error *error)
{
    const struct damage *worst = NULL;
    int64_t count = 0;
    VEC_EACH (damage, run->run.damage) {
        if (damage->kind == DAMAGE_BAD_CHECKSUM)
            continue;
        count = add_known(count, damage->count);
        if (!worst || is_unbounded(damage->kind) ||
            (!is_unbounded(worst->kind) && damage->count > worst->count))
            worst = damage;
    }
    if (!worst)
        return true;
    if (allowed == UNKNOWN)
        allowed = is_unbounded(worst->kind) ? 0 : MAX(run->totals.compiles, 0);
    if (count > allowed)
        return FAIL(error,
                    "%s is too damaged to trust (%s in %s: %s); record it again, or pass "
                    "--max-damage %" PRId64,
                    run->path, DAMAGE_KEYS[worst->kind], worst->file, damage_meaning(worst->kind),
                    count);
    verdict_warn(verdict, "%s is damaged in %" PRId64 " place%s (%s).", run->path, count,
                 plural(count), DAMAGE_KEYS[worst->kind]);
    return true;
}

/* The most processes of one rank that compile the same functions in the same tests: more than one
 * for a folder of several runs, but not for the shards of a suite. */
static int64_t repeat_count(const struct run *run)
{
    struct map programs = {0};
    int64_t most = 1;
    VEC_EACH (process, run->processes) {
        uint64_t hash = (uint64_t)process->rank;
        VEC_EACH (compile, process->compiles) {
            uint64_t key[] = {hash, (uintptr_t)compile->function, (uint64_t)compile->line,
                              (uintptr_t)compile->test};
            hash = compile_is_recompile(compile) || compile->time == UNKNOWN
                       ? hash
                       : str_hash(MAP_KEY(key));
        }
        if (process->compiles.count && process->compiles.items[0].function && !process->benchmark) {
            int64_t earlier = ++*map_slot(&programs, MAP_KEY(hash));
            most = MAX(most, earlier + 1);
        }
    }
    map_free(&programs);
    return most;
}

static bool require_like_repeats(const struct compared_run *a, const struct compared_run *b,
                                 struct error *error)
{
    int64_t in_a = repeat_count(&a->run), in_b = repeat_count(&b->run);
    return in_a == in_b || a->run.processes.count == b->run.processes.count ||
           FAIL(error,
                "%s holds the same program %" PRId64 " times and %s %" PRId64
                ", so their totals do not compare; give each run as a PATH of its own, as in "
                "--baseline 'logs/*'",
                (in_a > in_b ? a : b)->path, MAX(in_a, in_b), (in_a > in_b ? b : a)->path,
                MIN(in_a, in_b));
}

bool require_whole_runs(struct verdict *verdict, const struct comparison *comparison,
                        const struct gate_options *options, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    const struct compared_run *first = runs->all.items;
    VEC_EACH (run, runs->all) {
        if (!require_little_damage(verdict, run, options->max_damage, error))
            return false;
        if (!has_compile_data(run))
            return FAIL(error,
                        "%s holds no compiles, so there is nothing to check; record a run that "
                        "calls a compiled function with `TORCH_TRACE=logs python train.py`",
                        run->path);
        if (run->totals.unfinished == UNKNOWN && run->run.processes.items[0].compiles.count)
            verdict_warn(verdict,
                         "%s leaves out some compiles or phases; TORCH_TRACE has them all.",
                         run->path);
        size_t ranks = run->ranks, expected = first->ranks;
        if (verdict->baseline_runs && ranks != expected)
            return FAIL(error,
                        "%s has %zu rank%s and %s has %zu, so their totals do not compare; "
                        "supply every rank's log, or pick one with --rank",
                        first->path, expected, plural((int64_t)expected), run->path, ranks);
        if (verdict->baseline_runs && !require_like_repeats(first, run, error))
            return false;
    }
    return true;
}

bool require_times(run_vec runs, struct error *error)
{
    VEC_EACH (run, runs) {
        bool all_failed =
            run->side == AFTER && run->totals.failures > 0 && run->totals.compiles <= 0;
        if (run->totals.time <= 0)
            return FAIL(error, "%s gives no compile time; %s", run->path,
                        all_failed ? "fix the failure that it records"
                                   : "record it with TORCH_TRACE, or check counts alone with "
                                     "--counts-only");
    }
    return true;
}

bool require_like_times(const struct comparison *comparison, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    const char *first = runs->all.items[0].path, *last = VEC_LAST(runs->all)->path;
    if (!comparison->times.cells.count && runs->benchmark_runs)
        return FAIL(
            error,
            "%s and %s have no benchmark in common that worked in every run; pass results of "
            "the same ones",
            first, last);
    VEC_EACH (absence, comparison->coverage.absences)
        if (!absence->function)
            return FAIL(
                error,
                "%s times a backward compile and %s has none, so their times do not compare; "
                "record both with `pt2scope record`, or pass --counts-only",
                first, absence->run->path);
    return true;
}

static struct cache_use usual_cache_use(run_vec side)
{
    VEC(double) hits = {0}, misses = {0};
    VEC_EACH (run, side) {
        if (run->cache.hits != UNKNOWN) {
            VEC_PUSH(hits, run->cache.hits);
            VEC_PUSH(misses, run->cache.misses);
        }
    }
    struct cache_use use = {NAN, NAN};
    if (hits.count)
        use = (struct cache_use){median_of(hits.items, hits.count),
                                 median_of(misses.items, misses.count)};
    VEC_FREE(hits);
    VEC_FREE(misses);
    return use;
}

bool require_like_caches(struct verdict *verdict, const struct compared_runs *runs,
                         const struct gate_options *options, struct error *error)
{
    double tolerance = options->cache_tolerance;
    struct cache_use before = usual_cache_use(runs->sides[BEFORE]),
                     after = usual_cache_use(runs->sides[AFTER]);
    VEC_EACH (run, runs->all) {
        struct cache_use own = run->cache;
        struct cache_use usual = run->side == BEFORE ? before : after;
        if (own.hits >= 0 &&
            (cache_is_warmer(own, usual, tolerance) || cache_is_warmer(usual, own, tolerance)))
            verdict_warn(verdict, "%s ran with a %s cache than the rest of its side.", run->path,
                         own.hits > usual.hits ? "warmer" : "colder");
    }
    if ((isnan(before.hits) && after.hits > 0) || (isnan(after.hits) && before.hits > 0))
        verdict_warn(verdict, "One side hit the cache, and the other's logs do not say.");
    bool was_warmer = cache_is_warmer(before, after, tolerance);
    if (!was_warmer && !cache_is_warmer(after, before, tolerance))
        return true;
    const char *mismatch = pool_format(
        verdict->pool, "%s ran with a warm cache and %s with a colder one (%.0f%% and %.0f%% hits)",
        runs->typical[was_warmer ? BEFORE : AFTER]->path,
        runs->typical[was_warmer ? AFTER : BEFORE]->path,
        100 * cache_hit_share(was_warmer ? before : after),
        100 * cache_hit_share(was_warmer ? after : before));
    if (!options->allow_cache_mismatch)
        return FAIL(error,
                    "%s, so their times do not compare; record both with "
                    "`pt2scope record --cold`, or pass --allow-cache-mismatch",
                    mismatch);
    verdict_warn(verdict, "%s.", mismatch);
    return true;
}

void warn_of_setups(struct verdict *verdict, const struct comparison *comparison)
{
    VEC_EACH (run, comparison->runs.sides[BEFORE])
        if (run->totals.unfinished > 0)
            verdict_warn(verdict, "%s ends inside a compile, which makes it a poor baseline.",
                         run->path);
    VEC_EACH (change, comparison->settings) {
        const char *before = setting_value_text(change, BEFORE);
        const char *after = setting_value_text(change, AFTER);
        if (change->version_of)
            verdict_warn(verdict, "%s differs: %s and %s.", change->version_of, before, after);
        else
            verdict_warn(verdict, "Config differs: %s was %s and is %s.", change->name, before,
                         after);
    }
    const struct compared_run *first = comparison->runs.all.items;
    struct map paths = {0};
    VEC_EACH (run, comparison->runs.all) {
        size_t processes = run->run.processes.count;
        if (processes != first->run.processes.count && !run->run.processes.items[0].benchmark &&
            !comparison->suite.is_suite && !comparison->runs.has_baseline_file)
            verdict_warn(verdict, "%s has %zu processes and %s has %zu; each PATH must be one run.",
                         first->path, first->run.processes.count, run->path, processes);
        int64_t *side = map_slot(&paths, str_of(run->path));
        if (*side == run->side)
            verdict_warn(verdict, "%s is given twice, which understates the noise.", run->path);
        *side = run->side;
    }
    map_free(&paths);
}
