/* Works out which clock and which limits apply to a comparison that has a baseline. */
#include "analysis/gate/steps.h"

#include <math.h>

/* Python 3.11 counts 28% more work than 3.12 for the same compile. */
static const double OTHER_PYTHON_GROWTH = 0.5;

/* The most that compiling kernels in the main process, and not in workers, may slow them. */
static const double MOST_SERIAL_SLOWDOWN = 2;

bool require_times(run_vec runs, struct error *error)
{
    VEC_EACH (run, runs) {
        bool all_failed = run->side == AFTER && run->digest.totals.failures > 0 &&
                          run->digest.totals.compiles <= 0;
        if (run->digest.totals.time <= 0)
            return FAIL(error, "%s gives no compile time; %s", run->path,
                        all_failed ? "fix the failure that it records"
                                   : "record it with TORCH_TRACE, or check counts alone with "
                                     "--counts-only");
    }
    return true;
}

/* Only spans show every backward that was compiled. */
static bool require_like_backwards(const struct compared_runs *runs, struct error *error)
{
    const struct compared_run *with = NULL, *without = NULL;
    VEC_EACH (run, runs->all) {
        if (VEC_ANY(unit, run->digest.units, unit->backwards > 0))
            with = run;
        else if (run->digest.timing != TIMING_SPANS && run->digest.timing != TIMING_REPORTED)
            without = run;
    }
    return !with || !without ||
           FAIL(error,
                "%s times a backward compile and %s has none, so their times do not compare; "
                "record both with `pt2scope record`, or pass --counts-only",
                with->path, without->path);
}

/* With `shares_entries`, tests may hit what earlier tests of the same run cached. A run then counts
 * as warm only if it has no miss. */
static bool require_like_caches(struct gate *gate, bool shares_entries)
{
    const struct compared_runs *runs = gate->runs;
    double tolerance = gate->options->cache_tolerance;
    struct cache_use before = runs->typical[BEFORE]->digest.cache,
                     after = runs->typical[AFTER]->digest.cache;
    VEC_EACH (run, runs->all) {
        struct cache_use own = run->digest.cache;
        struct cache_use usual = run->side == BEFORE ? before : after;
        if (MIN(own.hits, usual.hits) >= 0 && !shares_entries &&
            (cache_is_warmer(own, usual, tolerance) || cache_is_warmer(usual, own, tolerance)))
            verdict_warn(gate->verdict, "%s ran with a %s cache than the rest of its side.",
                         run->path, own.hits > usual.hits ? "warmer" : "colder");
    }
    if ((before.hits == UNKNOWN && after.hits > 0) || (after.hits == UNKNOWN && before.hits > 0))
        verdict_warn(gate->verdict, "One side hit the cache, and the other's logs do not say.");
    bool was_warmer = cache_is_warmer(before, after, tolerance);
    if ((!was_warmer && !cache_is_warmer(after, before, tolerance)) ||
        (shares_entries && (was_warmer ? before : after).misses > 0))
        return true;
    const char *mismatch = pool_format(
        gate->pool, "%s ran with a warm cache and %s with a colder one (%.0f%% and %.0f%% hits)",
        runs->typical[was_warmer ? BEFORE : AFTER]->path,
        runs->typical[was_warmer ? AFTER : BEFORE]->path,
        100 * cache_hit_share(was_warmer ? before : after),
        100 * cache_hit_share(was_warmer ? after : before));
    if (!gate->options->allow_cache_mismatch)
        return FAIL(&gate->obstacle,
                    "%s, so their times do not compare; record both with "
                    "`pt2scope record --cold`, or pass --allow-cache-mismatch",
                    mismatch);
    verdict_warn(gate->verdict, "%s.", mismatch);
    return true;
}

bool require_clock(const struct compared_runs *runs, const struct compared_run *run,
                   struct error *error)
{
    bool needs_it = runs->typical[BEFORE] && runs->typical[BEFORE]->digest.totals.work > 0;
    return (!run->digest.lost_clock && (run->digest.totals.work > 0 || !needs_it)) ||
           FAIL(error,
                "the work of %s was not all counted; record it with `pt2scope record`, on a Python "
                "without -I, -E or -S, or compare with --counts-only",
                run->path);
}

/* Kernels take longer if the main process compiles them instead of workers. Its work shows how many
 * it compiled. */
static double serial_slowdown(const struct pairing *pairing)
{
    double work[SIDES] = {0};
    for (enum side side = BEFORE; side < SIDES; side++)
        VEC_EACH (pair, pairing->sides[side])
            VEC_EACH (phase, pair->unit->phases)
                if (pair->other && phase->stage != STAGE_AUTOTUNE &&
                    work_depends_on_timing(phase->name, phase->stage))
                    work[side] += (double)MAX(phase->self_work, 0);
    return work[AFTER] > work[BEFORE] ? MIN(work[AFTER] / work[BEFORE], MOST_SERIAL_SLOWDOWN) : 1;
}

static void choose_clock(struct gate *gate)
{
    const struct compared_runs *runs = gate->runs;
    struct comparison_policy *policy = &gate->policy;
    bool has_many_runs =
        (int64_t)MIN(runs->sides[BEFORE].count, runs->sides[AFTER].count) >= policy->time.min_runs;
    policy->time.is_backstop = runs->has_work && (runs->same_python || !has_many_runs);
    policy->clock = policy->time.is_backstop ? COST_WORK : COST_TIME;
    /* Another version has other phases. */
    if (!runs->same_torch || !runs->same_python)
        policy->work.phase_share = policy->work.function_growth = INFINITY;
    if (runs->same_python || !runs->has_work)
        return;
    policy->work.total_growth = MAX(policy->work.total_growth, OTHER_PYTHON_GROWTH);
    if (policy->time.is_backstop)
        error_set(&gate->obstacle,
                  "%s ran on Python %s and %s on %s, which count work differently; record both on "
                  "the same one, or pass --counts-only",
                  runs->typical[BEFORE]->path, runs->typical[BEFORE]->digest.python,
                  runs->typical[AFTER]->path, runs->typical[AFTER]->digest.python);
}

void choose_policy(struct gate *gate)
{
    const struct compared_runs *runs = gate->runs;
    const struct digest *baseline = &runs->typical[BEFORE]->digest;
    struct comparison_policy *policy = &gate->policy;
    *policy = (struct comparison_policy){.time = gate->options->limits,
                                         .work = gate->options->work,
                                         .may_improve = !runs->functions.renamed.count};
    bool tests_moved = false;
    VEC_EACH (run, runs->all) {
        const struct pairing *pairing = run->pairing;
        const struct digest *own = &run->digest;
        tests_moved |= pairing->is_rearranged && (baseline->is_suite || own->is_suite);
        if (run->side == AFTER)
            policy->may_improve &= !own->failed && !(pairing->is_rearranged && runs->has_work) &&
                                   own->totals.unfinished <= 0 &&
                                   own->totals.failures <= MAX(baseline->totals.failures, 0);
    }
    /* A compile takes longer early in a process, and tests share kernels through the cache. So the
     * time of a test that moved changes in every run, which more runs cannot tell from growth. */
    if (tests_moved) {
        policy->time.min_runs = INT64_MAX;
        policy->time.by_function = policy->may_improve = false;
    }
    policy->time.compiler_backstop *= serial_slowdown(runs->typical[AFTER]->pairing);
    policy->judges_costs =
        !gate->options->counts_only && require_times(runs->all, &gate->obstacle) &&
        require_like_caches(gate, tests_moved) && require_like_backwards(runs, &gate->obstacle);
    if (!policy->judges_costs)
        return;
    VEC_EACH (run, runs->sides[AFTER])
        require_clock(runs, run, &gate->obstacle);
    if (!runs->has_work && runs->typical[AFTER]->digest.totals.work > 0)
        verdict_warn(gate->verdict,
                     "Work is not compared, since not every run has the work clock.");
    choose_clock(gate);
}
