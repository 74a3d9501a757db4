/* The checks of cost: time, work, the costliest rank and the budget for time. */
#include "analysis/gate/steps.h"

#include <math.h>

enum {
    PHASES_LISTED = 8
};

static void note_time_limits(const struct gate *gate, const struct slowdown *found)
{
    const char *total = pool_format(gate->pool, "%s", seconds_text(found->visible_total).text);
    if (found->baseline > 0)
        total = pool_format(gate->pool, "%s (%.0f%%)", total,
                            100 * found->visible_total / found->baseline);
    if (!found->few_runs && found->baseline > 0)
        verdict_note(gate->verdict,
                     "These runs could show a slowdown of about %s spread over all "
                     "phases, or of %s (%.0f%% of the total) in a typical phase.",
                     total, seconds_text(found->visible_cell).text,
                     100 * found->visible_cell / found->baseline);
    else if (!found->few_runs || gate->policy.time.min_runs == INT64_MAX)
        verdict_note(gate->verdict, "Only a slowdown above %s fails.", total);
    else
        verdict_note(
            gate->verdict,
            "With so few runs, only a slowdown above %s fails. More runs would see smaller "
            "ones: give %d or more a side, or record one a side with `pt2scope record`.",
            total, (int)gate->policy.time.min_runs);
}

/* Returns the warning for time that grew without failing the backstop, or NULL. */
static const char *judge_time(const struct gate *gate)
{
    struct verdict *verdict = gate->verdict;
    VEC_EACH (run, gate->runs->all)
        if (run->digest.timing != gate->runs->all.items[0].digest.timing)
            verdict_warn(verdict,
                         "Times come from %s and from %s, so phases are only told as dynamo and "
                         "backend, and other_s is left out.",
                         timing_label(gate->runs->all.items[0].digest.timing),
                         timing_label(run->digest.timing));
    CLEANUP(slowdown_free)
    struct slowdown found = judge_growth(gate, &gate->comparison->costs[COST_TIME], "compile time");
    verdict->rule = found.few_runs ? "few-runs" : "spread";
    verdict->visible_total = found.visible_total;
    verdict->visible_phase = found.visible_cell;
    if (!gate->policy.time.is_backstop) {
        note_time_limits(gate, &found);
        judge_savings(gate, &gate->comparison->costs[COST_TIME]);
    } else if (!found.grown.count && found.current - found.baseline > found.visible_total) {
        return pool_format(
            gate->pool,
            "Compile time went from %s to %s, but no phase slowed much more than the "
            "others, as on a slower or busier machine.",
            seconds_text(found.baseline).text, seconds_text(found.current).text);
    }
    return NULL;
}

static void note_work_by_phase(const struct gate *gate, const struct cost_table *table)
{
    CLEANUP(parts_free) struct parts parts = parts_measure(table, 0, false);
    part_vec phases = parts.scopes[SCOPE_PHASE];
    VEC_SORT_BY_KEY(phase, phases, fabs(rise(phase->measured)), DESCENDING);
    VEC_EACH_FIRST (phase, phases, PHASES_LISTED) {
        struct median_difference work = phase->measured;
        if (rise(work) != 0)
            verdict_note(gate->verdict, "The work of %s went from %s to %s (%s).",
                         costs_phase(table, phase->culprit.cell),
                         count_text(gate->pool, work.before), count_text(gate->pool, work.after),
                         text_or(percent_change(gate->pool, work.before, work.after), "new"));
    }
}

/* Medians ignore one odd run, but work has no noise that could explain it. */
static void warn_of_odd_runs(const struct gate *gate, const struct cost_table *table,
                             const struct slowdown *found)
{
    VEC_EACH (run, gate->runs->all) {
        double excess = -found->baseline;
        for (size_t cell = 0; cell < table->cells.count; cell++)
            excess += costs_row(table, cell)[run->index] - costs_one_time(table, cell)[run->index];
        if ((run->side == AFTER ? excess : fabs(excess)) > found->visible_total)
            verdict_warn(gate->verdict, "%s %s, so its side's runs may not be of the same code.",
                         run->path,
                         run->side == AFTER
                             ? "alone is over the limit on work"
                             : "differs from the baseline's median by more than the limit on work");
    }
}

static void judge_work(const struct gate *gate, const struct cost_table *table)
{
    struct verdict *verdict = gate->verdict;
    CLEANUP(slowdown_free) struct slowdown found = judge_growth(gate, table, "work");
    verdict->rule = gate->policy.clock == COST_WORK ? "work" : verdict->rule;
    verdict->visible_work = found.visible_total;
    if (!found.grown.count)
        warn_of_odd_runs(gate, table, &found);
    if (gate->runs->same_python)
        judge_savings(gate, table);
    const char *phase = pool_format(gate->pool, ", or %g%% of it added to one phase",
                                    100 * gate->policy.work.phase_share);
    verdict_note(verdict,
                 "More than %g%% more work fails%s. Wall time fails only where a phase takes %g "
                 "times as long as the machine's speed explains, or a compiler %.3g times.",
                 100 * gate->policy.work.total_growth, isnan(found.visible_cell) ? "" : phase,
                 gate->policy.time.backstop, gate->policy.time.compiler_backstop);
    if (isnan(found.visible_cell))
        note_work_by_phase(gate, table);
}

void judge_costs(const struct gate *gate)
{
    const char *warning = judge_time(gate);
    if (gate->comparison->costs[COST_WORK].cells.count)
        judge_work(gate, &gate->comparison->costs[COST_WORK]);
    /* More work explains the time better than the machine does. */
    if (warning && !gate->verdict->regressions.count)
        verdict_warn(gate->verdict, "%s", warning);
}

struct rank_cost {
    int64_t rank;
    double cost;
};

/* The costliest rank. With a baseline, it is the rank whose cost grew most. */
static int64_t costliest_rank(const struct comparison *comparison, const struct compared_run *run,
                              const struct compared_run *baseline, enum cost_kind kind)
{
    CLEANUP(keyed_free) KEYED_VEC(struct rank_cost) ranks = {0};
    const struct compared_run *runs[] = {run, baseline};
    for (size_t i = 0; i < COUNT_OF(runs) && runs[i]; i++)
        VEC_EACH (unit, runs[i]->digest.units)
            KEYED_ENTRY(ranks, MAP_KEY(unit->rank), (struct rank_cost){unit->rank, 0})->cost +=
                (i ? -1 : 1) * unit_cost(&comparison->runs, unit, verdict_costs(comparison, kind));
    VEC_SORT_BY(ranks, cost, DESCENDING);
    return ranks.count ? ranks.items[0].rank : UNKNOWN;
}

/* Which rank is slowest is partly chance, so each run gives its own. Work has no such noise, so one
 * rank is followed through all runs: the one whose work grew most. */
void judge_straggler(const struct gate *gate)
{
    const struct compared_runs *runs = gate->runs;
    const struct comparison *comparison = gate->comparison;
    CLEANUP(pointer_free) int64_t *ranks = mem_zeroed(runs->all.count, sizeof *ranks);
    for (enum cost_kind kind = COST_TIME; kind <= gate->policy.clock; kind++) {
        int64_t grown =
            costliest_rank(comparison, runs->typical[AFTER], runs->typical[BEFORE], kind);
        VEC_EACH (run, runs->all)
            ranks[run->index] =
                kind == COST_WORK ? grown : costliest_rank(comparison, run, NULL, kind);
        struct cost_selection selection = verdict_costs(comparison, kind);
        selection.ranks = ranks;
        CLEANUP(costs_free)
        struct cost_table table = costs_tabulate(runs, selection);
        if (!table.cells.count)
            continue;
        struct slowdown found =
            judge_growth(gate, &table, kind == COST_WORK ? "work of one rank" : "slowest rank");
        slowdown_free(&found);
    }
}

void judge_time_budget(const struct gate *gate)
{
    double budget = gate->options->max_time;
    CLEANUP(vec_free) VEC(double) times = {0};
    VEC_EACH (run, gate->runs->sides[AFTER])
        VEC_PUSH(times, run->digest.seconds);
    double median = median_of(times.items, times.count);
    verdict_measure(gate->verdict, TIME_METRIC, "budget for compile time", NAN, median, budget);
    if (median <= budget)
        return;
    struct change change = {.scope = OF_BUDGET, .baseline = budget, .current = median};
    const struct cost_table *table = &gate->comparison->costs[COST_TIME];
    size_t typical = gate->runs->typical[AFTER]->index, largest = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++)
        if (costs_row(table, cell)[typical] >= costs_row(table, largest)[typical])
            change_place_at(&change, table, largest = cell);
    change.message = pool_format(
        gate->pool, "Compile time is %s, over the budget of %s%s%s%s%s", seconds_text(median).text,
        seconds_text(budget).text, change.phase ? "; the largest phase is " : "",
        text_or(change.phase, ""), change.function ? " in " : "", text_or(change.function, ""));
    verdict_regress(gate->verdict, change);
}
