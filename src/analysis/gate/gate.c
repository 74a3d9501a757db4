#include "analysis/gate/gate.h"
#include "analysis/gate/steps.h"

#include <math.h>

static void warn_of_larger_graphs(const struct gate *gate)
{
    VEC_EACH (change, gate->comparison->sizes) {
        const struct function *function = change->function;
        const char *growth = size_change_text(gate->pool, change, true);
        if (growth)
            VEC_PUSH(gate->verdict->warnings,
                     (struct change){.message =
                                         pool_format(gate->pool, "The graph of %s grew: %s.",
                                                     function_label(gate->pool, function), growth),
                                     .file = function->file,
                                     .line = function->line});
    }
}

/* Returns whether lower costs may be reported as improvements. */
static bool judge_sides(struct gate *gate)
{
    struct verdict *verdict = gate->verdict;
    const struct compared_runs *runs = gate->runs;
    verdict->rule = "counts";
    warn_of_setups(gate);
    choose_policy(gate);
    bool has_costs = gate->policy.judges_costs && gate->comparison->costs[COST_TIME].cells.count;
    if (has_costs)
        judge_costs(gate);
    else
        verdict_measure(verdict, TIME_METRIC, "compile time", NAN, NAN, NAN)->result =
            CHECK_SKIPPED;
    bool has_counts = false;
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        has_counts |= judge_count(gate, kind);
    if (has_costs && runs->typical[BEFORE]->digest.ranks > 1)
        judge_straggler(gate);
    account_for_units(gate);
    if (runs->by_function && (!runs->are_benchmarks || !error_is_set(&gate->obstacle)))
        judge_missing(gate);
    warn_of_larger_graphs(gate);
    if (!has_costs && !has_counts)
        error_set(&gate->obstacle,
                  "%s and %s have no count in common; record both with TORCH_TRACE",
                  runs->all.items[0].path, VEC_LAST(runs->all)->path);
    /* A run that is cheaper because it lacks a unit is no improvement. */
    return gate->policy.may_improve &&
           !VEC_ANY(each, verdict->unmatched,
                    !each->unit->outside_compiles && each->result != GONE_WITH_BREAK);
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

/* One fix can have a line for each of thousands of sites, so a long one is given only once. */
static void drop_repeated_fix(struct change *change, struct set *given)
{
    if (change->fix && strnlen(change->fix, LONG_FIX) == LONG_FIX &&
        !set_add(given, MAP_KEY(change->fix))) {
        change->fix = NULL;
        change->remedy = "The fix of another regression covers this one too.";
    }
}

bool gate_judge(struct verdict *verdict, const struct comparison *comparison,
                const struct gate_options *options, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    verdict->baseline_runs = runs->sides[BEFORE].count;
    verdict->current_runs = runs->sides[AFTER].count;
    struct gate gate = {verdict, verdict->pool, comparison, runs, .options = options};
    if (!require_whole_runs(&gate, error))
        return false;

    bool may_improve = verdict->baseline_runs && judge_sides(&gate);
    if (!verdict->baseline_runs &&
        (!isnan(options->max_time) || MAX(options->max_recompiles, options->max_breaks) != UNKNOWN))
        require_whole_for_budget(&gate);
    judge_exits(&gate);
    if (!isnan(options->max_time) && require_times(runs->sides[AFTER], &gate.obstacle))
        judge_time_budget(&gate);
    judge_count_budget(&gate, SITE_RECOMPILE, options->max_recompiles);
    judge_count_budget(&gate, SITE_BREAK, options->max_breaks);
    /* A check that cannot be made must not hide another that failed. */
    if (error_is_set(&gate.obstacle) && !verdict->regressions.count)
        return FAIL(error, "%s", gate.obstacle.message);
    if (error_is_set(&gate.obstacle))
        verdict_warn(verdict, "Not all was checked: %s.", gate.obstacle.message);

    group_by_cause(verdict, comparison);
    add_cost_remedies(verdict);
    CLEANUP(set_free) struct set fixes = {0};
    VEC_EACH (change, verdict->regressions)
        drop_repeated_fix(change, &fixes);
    VEC_EACH (change, verdict->regressions)
        VEC_EACH (effect, change->effects)
            drop_repeated_fix(effect, &fixes);
    if (verdict->regressions.count || !may_improve)
        verdict->improvements.count = 0;
    VEC_EACH (change, verdict->improvements)
        verdict->measures.items[change->measure].result = CHECK_BETTER;
    if (verdict->improvements.count)
        verdict_note(verdict, "To keep the gain, save the current run as the new baseline: "
                              "pt2scope check --baseline FILE --update RUN");
    return true;
}
