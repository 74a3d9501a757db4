#include "analysis/gate/gate.h"
#include "analysis/gate/steps.h"

#include <math.h>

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

/* Returns whether lower costs may be reported as improvements. */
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
    /* A run that is cheaper because it lacks a unit is no improvement. */
    VEC_EACH (unmatched, verdict->unmatched)
        policy.may_improve &=
            unmatched->unit->outside_compiles || unmatched->result == GONE_WITH_BREAK;
    return policy.may_improve;
}

/* What to do about a cost that grew depends on why it did, which `diff` tells. */
static void add_cost_remedies(struct verdict *verdict)
{
    VEC_EACH (change, verdict->regressions) {
        const char *metric = verdict->measures.items[change->measure].metric;
        if (change != verdict->regressions.items && change[-1].measure == change->measure)
            continue;
        if (change->scope == OF_BUDGET && metric == TIME_METRIC)
            change->remedy = "`pt2scope summary` says where the time goes, and what would cut it.";
        else if (metric == TIME_METRIC || metric == WORK_METRIC)
            change->remedy = "`pt2scope diff` on the two runs shows what changed. If the cost is "
                             "intended, accept it with `check --baseline FILE --update`.";
    }
}

bool gate_judge(struct verdict *verdict, const struct comparison *comparison,
                const struct gate_options *options, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    verdict->baseline_runs = runs->sides[BEFORE].count;
    verdict->current_runs = runs->sides[AFTER].count;
    if (!require_whole_runs(verdict, comparison, options, error))
        return false;

    /* A check that cannot be made must not hide another that failed. */
    struct error obstacle = {0};
    bool may_improve =
        verdict->baseline_runs && judge_sides(verdict, comparison, options, &obstacle);
    if (!verdict->baseline_runs &&
        (!isnan(options->max_time) || MAX(options->max_recompiles, options->max_breaks) != UNKNOWN))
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
