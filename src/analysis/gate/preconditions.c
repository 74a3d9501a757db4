/* Whether runs are whole enough, and alike enough, for a comparison to mean anything. */
#include "analysis/gate/gate.h"
#include "analysis/gate/steps.h"

#include <inttypes.h>

static bool has_compile_data(const struct compared_run *run)
{
    const struct totals *totals = &run->digest.totals;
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
        allowed = is_unbounded(worst->kind) ? 0 : MAX(run->digest.totals.compiles, 0);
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

/* How many times the logs hold the same program: the fewest processes of one rank that compile a
 * function in one test. It is above 1 for a folder of several runs, but not for shards. */
static int64_t repeat_count(const struct digest *digest)
{
    CLEANUP(keyed_free) KEYED_VEC(int64_t) counts = {0};
    VEC_EACH (unit, digest->units)
        if (!unit->outside_compiles && unit->function)
            ++*KEYED_ENTRY(counts, MAP_KEYS(unit->rank, unit->function, unit->line, unit->test), 0);
    VEC_SORT_VALUES(counts, ASCENDING);
    return counts.count ? counts.items[0] : 1;
}

static bool require_like_repeats(const struct compared_run *a, const struct compared_run *b,
                                 struct error *error)
{
    int64_t in_a = repeat_count(&a->digest), in_b = repeat_count(&b->digest);
    return in_a == in_b || a->digest.shards == b->digest.shards ||
           FAIL(error,
                "%s holds the same program %" PRId64 " times and %s %" PRId64
                ", so their totals do not compare; give each run as a PATH of its own, as in "
                "--baseline 'logs/*'",
                (in_a > in_b ? a : b)->path, MAX(in_a, in_b), (in_a > in_b ? b : a)->path,
                MIN(in_a, in_b));
}

/* As when each side has the logs of another machine of one job. */
static bool require_like_ranks(const struct compared_run *a, const struct compared_run *b,
                               struct error *error)
{
    CLEANUP(set_free) struct set ranks = {0};
    VEC_EACH (unit, a->digest.units)
        set_add(&ranks, MAP_KEY(unit->rank));
    VEC_EACH (unit, b->digest.units)
        if (b->digest.ranks > 1 && unit->rank != UNKNOWN && !set_has(&ranks, MAP_KEY(unit->rank)))
            error_set(error, "%s has rank %" PRId64 " and %s does not; supply every rank's log",
                      b->path, unit->rank, a->path);
    return !error_is_set(error);
}

/* How the run was cut short, such as "logs ends inside a compile"; or NULL. With `any_failure`, an
 * exit with an error counts too. */
static const char *flaw_of(struct pool *pool, const struct compared_run *run, bool any_failure)
{
    const struct digest *digest = &run->digest;
    if (digest->failed && (any_failure || !recording_exited(digest->failed)))
        return pool_format(pool, "the program of %s %s", run->path,
                           recording_ending(pool, digest->failed));
    return digest->totals.unfinished > 0 ? pool_format(pool, "%s ends inside a compile", run->path)
                                         : NULL;
}

static bool require_baseline(const struct compared_run *run, bool any_failure, struct error *error)
{
    const char *flaw = flaw_of(run->run.pool, run, any_failure);
    return !flaw || FAIL(error, "%s, so it is no baseline; mend it, and record it again", flaw);
}

static bool require_cold_caches(const struct compared_run *run, struct error *error)
{
    return !run->digest.was_warm ||
           FAIL(error,
                "%s hit the cache of an earlier run, though it was recorded with --cold; empty the "
                "cache folder that the program sets itself, and record it again",
                run->path);
}

bool require_fit_for_file(const struct compared_runs *runs, struct error *error)
{
    VEC_EACH (run, runs->sides[AFTER]) {
        bool has_counts = run->digest.totals.time > 0;
        for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
            has_counts &= digest_site_count(&run->digest, kind) != UNKNOWN;
        if (require_baseline(run, true, error) && require_cold_caches(run, error) &&
            require_clock(runs, run, error) && !has_counts)
            error_set(error,
                      "%s does not give every count and time that a baseline file holds; record "
                      "it with `pt2scope record`, or save it with `pt2scope summary --compact`",
                      run->path);
    }
    return !error_is_set(error);
}

void require_whole_for_budget(struct gate *gate)
{
    VEC_EACH (run, gate->runs->all) {
        const char *flaw = flaw_of(gate->pool, run, false);
        /* A compile that fails raises, so the program went on only if it is known to have. */
        VEC_EACH (process, run->run.processes) {
            const struct compile *last =
                process->compiles.count ? VEC_LAST(process->compiles) : NULL;
            if (last && last->status == COMPILE_FAILED && !run->digest.ended_well &&
                (!last->limit || last->failure.is_at_limit))
                flaw = pool_format(gate->pool, "%s ends with a compile that failed", run->path);
        }
        if (flaw)
            error_set(&gate->obstacle, "%s, so a whole run may exceed the budget; record one",
                      flaw);
        else if (run->digest.totals.failures > 0)
            verdict_warn(gate->verdict,
                         "%s has a compile that failed, so a working run may exceed the budget; "
                         "--fail-on failure makes that fail.",
                         run->path);
    }
}

bool require_whole_runs(const struct gate *gate, struct error *error)
{
    struct verdict *verdict = gate->verdict;
    const struct compared_run *first = gate->runs->all.items;
    VEC_EACH (run, gate->runs->all) {
        if (!require_little_damage(verdict, run, gate->options->max_damage, error) ||
            (!gate->options->counts_only && !gate->options->allow_cache_mismatch &&
             !require_cold_caches(run, error)) ||
            (run->side == BEFORE && !require_baseline(run, false, error)))
            return false;
        if (!has_compile_data(run))
            return FAIL(error,
                        "%s holds no compiles, so there is nothing to check; record a run that "
                        "calls a compiled function with `TORCH_TRACE=logs python train.py`",
                        run->path);
        if (run->digest.totals.unfinished == UNKNOWN && run->digest.shards)
            verdict_warn(verdict,
                         "%s leaves out some compiles or phases; TORCH_TRACE has them all.",
                         run->path);
        size_t ranks = run->digest.ranks, expected = first->digest.ranks;
        if (verdict->baseline_runs && ranks != expected)
            return FAIL(error,
                        "%s has %zu rank%s and %s has %zu, so their totals do not compare; "
                        "supply every rank's log, or pick one with --rank",
                        first->path, expected, plural((int64_t)expected), run->path, ranks);
        if (verdict->baseline_runs &&
            (!require_like_ranks(first, run, error) || !require_like_repeats(first, run, error)))
            return false;
    }
    return true;
}

void warn_of_setups(const struct gate *gate)
{
    VEC_EACH (change, gate->comparison->settings) {
        const char *before = setting_value_text(change, BEFORE);
        const char *after = setting_value_text(change, AFTER);
        if (change->version_of)
            verdict_warn(gate->verdict, "%s differs: %s and %s.", change->version_of, before,
                         after);
        else
            verdict_warn(gate->verdict, "Config differs: %s was %s and is %s.", change->name,
                         before, after);
    }
    CLEANUP(map_free) struct map paths = {0};
    VEC_EACH (run, gate->runs->all) {
        int64_t *side = map_slot(&paths, str_of(run->path));
        if (*side == run->side)
            verdict_warn(gate->verdict, "%s is given twice, which understates the noise.",
                         run->path);
        *side = run->side;
    }
}
