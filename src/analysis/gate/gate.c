#include "analysis/gate/gate.h"
#include "analysis/gate/steps.h"

#include <math.h>

bool gate_has_budget(const struct gate_options *options)
{
    return !isnan(options->max_time) || options->max_recompiles != UNKNOWN ||
           options->max_breaks != UNKNOWN;
}

static void warn_of_larger_graphs(struct verdict *verdict, const struct comparison *comparison)
{
    struct pool *pool = verdict->pool;
    VEC_EACH (change, comparison->sizes) {
        const struct function *function = change->function;
        const char *growth = size_change_text(pool, change, true);
        if (growth)
            VEC_PUSH(verdict->warnings,
                     (struct change){.message = pool_format(pool, "The graph of %s grew: %s.",
                                                            function_label(pool, function), growth),
                                     .file = function->file,
                                     .line = function->line});
    }
}

/* Returns whether a saving may be called one. */
static bool judge_sides(struct verdict *verdict, const struct comparison *comparison,
                        const struct gate_options *options, struct error *obstacle)
{
    const struct compared_runs *runs = &comparison->runs;
    verdict->rule = "counts";
    warn_of_setups(verdict, comparison);
    struct comparison_policy policy = policy_for(comparison, options, verdict);
    *obstacle = policy.obstacle;
    bool has_costs = policy.judges_costs && comparison->times.cells.count, has_counts = false;
    if (has_costs)
        judge_costs(verdict, comparison, &policy);
    else
        verdict_measure(verdict, TIME_METRIC, "compile time", NAN, NAN, NAN)->result =
            CHECK_SKIPPED;
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        has_counts |= judge_count(verdict, comparison, kind);
    if (has_costs && runs->typical[BEFORE]->digest.ranks > 1)
        judge_straggler(verdict, comparison, &policy);
    account_for_units(verdict, comparison, &policy, obstacle);
    if (runs->by_function && (!runs->are_benchmarks || !error_is_set(obstacle)))
        judge_missing(verdict, comparison, options->allow_missing, obstacle);
    warn_of_larger_graphs(verdict, comparison);
    if (!has_costs && !has_counts)
        error_set(obstacle, "%s and %s have no count in common; record both with TORCH_TRACE",
                  runs->all.items[0].path, VEC_LAST(runs->all)->path);
    return policy.may_improve;
}

/* What to do about a cost that grew depends on why it did, which `diff` tells. */
static void add_cost_remedies(struct verdict *verdict)
{
    VEC_EACH (change, verdict->regressions) {
        const char *metric = verdict->measures.items[change->measure].metric;
        if (change != verdict->regressions.items && change[-1].measure == change->measure)
            continue;
        if (text_equal(change->scope, "budget") && metric == TIME_METRIC)
            change->remedy = "`pt2scope summary` says where the time goes, and what would cut it.";
        else if (metric == TIME_METRIC || metric == WORK_METRIC)
            change->remedy = "`pt2scope diff` on the two runs shows what changed. If the cost is "
                             "intended, accept it with `check --baseline FILE --update`.";
    }
}

/* A compile that fails raises, so the program went on only if it is known to have. */
static bool ends_in_a_failure(const struct compared_run *run)
{
    VEC_EACH (process, run->run.processes) {
        const struct compile *last = process->compiles.count ? VEC_LAST(process->compiles) : NULL;
        if (last && last->status == COMPILE_FAILED && (!last->limit || last->failure.is_at_limit))
            return !run->digest.ended_well;
    }
    return false;
}

/* A run that stops early fits any budget. */
static void require_whole_for_budget(struct verdict *verdict, run_vec runs, struct error *obstacle)
{
    VEC_EACH (run, runs) {
        const char *flaw = run_flaw(verdict->pool, run);
        if (!flaw && ends_in_a_failure(run))
            flaw = pool_format(verdict->pool, "%s ends with a compile that failed", run->path);
        if (flaw)
            error_set(obstacle,
                      "%s, so a whole run may exceed the budget; mend it, and record it again",
                      flaw);
        else if (run->digest.totals.failures > 0)
            verdict_warn(verdict,
                         "%s has a compile that failed, so a working run may exceed the budget; "
                         "--fail-on failure makes that fail.",
                         run->path);
    }
}

bool gate_accepts_as_baseline(const struct compared_runs *runs, struct error *error)
{
    VEC_EACH (run, runs->sides[AFTER]) {
        const struct digest *digest = &run->digest;
        const char *flaw = run_flaw(runs->pool, run);
        if (!flaw && digest->failed)
            flaw = pool_format(runs->pool, "the program of %s %s", run->path,
                               recording_ending(runs->pool, digest->failed));
        if (!flaw && digest->was_warm)
            flaw =
                pool_format(runs->pool, "%s hit an earlier run's cache despite --cold", run->path);
        if (flaw)
            return FAIL(error, "%s, so it is no baseline; mend it, and record it again", flaw);
        if (digest->totals.work <= 0 &&
            (digest->lost_clock ||
             (runs->typical[BEFORE] && runs->typical[BEFORE]->digest.totals.work > 0)))
            return FAIL(error,
                        "the work of %s was not all counted, so it is no baseline; record it with "
                        "`pt2scope record`, on a Python without -I, -E or -S",
                        run->path);
        bool has_counts = digest->totals.time > 0;
        for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
            has_counts &= digest_site_count(digest, kind) != UNKNOWN;
        if (!has_counts)
            return FAIL(error,
                        "%s does not give every count and time that a baseline file holds; record "
                        "it with `pt2scope record`, or save it with `pt2scope summary --compact`",
                        run->path);
    }
    return true;
}

bool gate_judge(struct verdict *verdict, const struct comparison *comparison,
                const struct gate_options *options, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    verdict->baseline_runs = runs->sides[BEFORE].count;
    verdict->current_runs = runs->sides[AFTER].count;
    if (!require_whole_runs(verdict, comparison, options, error))
        return false;

    /* What keeps one check from being made does not hide another that failed. */
    struct error obstacle = {0};
    bool may_improve =
        verdict->baseline_runs && judge_sides(verdict, comparison, options, &obstacle);
    if (!verdict->baseline_runs && gate_has_budget(options))
        require_whole_for_budget(verdict, runs->all, &obstacle);
    judge_exits(verdict, runs);
    if (!isnan(options->max_time) && require_times(runs->sides[AFTER], &obstacle))
        judge_time_budget(verdict, comparison, options->max_time);
    judge_count_budget(verdict, comparison, SITE_RECOMPILE, options->max_recompiles, &obstacle);
    judge_count_budget(verdict, comparison, SITE_BREAK, options->max_breaks, &obstacle);
    if (error_is_set(&obstacle) && !verdict->regressions.count)
        return FAIL(error, "%s", obstacle.message);
    if (error_is_set(&obstacle))
        verdict_warn(verdict, "Not all was checked: %s.", obstacle.message);

    group_by_cause(verdict, comparison);
    add_cost_remedies(verdict);
    if (verdict->regressions.count || !may_improve)
        verdict->improvements.count = 0;
    VEC_EACH (change, verdict->improvements)
        verdict->measures.items[change->measure].result = CHECK_BETTER;
    if (verdict->improvements.count)
        verdict_note(verdict, "To keep the gain, save the current run as the new baseline: "
                              "pt2scope check --baseline FILE --update RUN");
    return true;
}
