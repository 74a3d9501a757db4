/* The checks of cost: time, work, the costliest rank and the budget for time. */
#include "analysis/gate/growth.h"
#include "analysis/gate/steps.h"

#include <math.h>

enum {
    PHASES_LISTED = 8
};

static void note_time_limits(const struct judge *judge, const struct slowdown *found)
{
    struct verdict *verdict = judge->verdict;
    struct pool *pool = verdict->pool;
    const char *total = pool_format(pool, "%s", seconds_text(found->visible_total).text);
    if (found->baseline > 0)
        total =
            pool_format(pool, "%s (%.0f%%)", total, 100 * found->visible_total / found->baseline);
    if (!found->few_runs && found->baseline > 0)
        verdict_note(verdict,
                     "These runs could show a slowdown of about %s spread over all "
                     "phases, or of %s (%.0f%% of the total) in a typical phase.",
                     total, seconds_text(found->visible_cell).text,
                     100 * found->visible_cell / found->baseline);
    else if (!found->few_runs || judge->comparison->suite.redealt)
        verdict_note(verdict, "Only a slowdown above %s fails.", total);
    else
        verdict_note(
            verdict,
            "With so few runs, only a slowdown above %s fails. More runs would see smaller "
            "ones: give %d or more a side, or record one a side with `pt2scope record`.",
            total, (int)judge->options->limits.min_runs);
}

static void judge_time(const struct judge *judge)
{
    struct verdict *verdict = judge->verdict;
    const struct compared_runs *runs = &judge->comparison->runs;
    VEC_EACH (run, runs->all)
        if (run->timing != runs->all.items[0].timing)
            verdict_warn(verdict,
                         "Times come from %s and from %s, so phases are only told as dynamo and "
                         "backend, and other_s is left out.",
                         timing_label(runs->all.items[0].timing), timing_label(run->timing));
    struct slowdown found = judge_growth(judge, "compile time");
    verdict->rule = found.few_runs ? "few-runs" : "spread";
    verdict->visible_total = found.visible_total;
    verdict->visible_phase = found.visible_cell;
    if (!runs->has_work) {
        note_time_limits(judge, &found);
        judge_savings(judge);
    } else if (!found.grown.count && found.current - found.baseline > found.visible_total) {
        verdict_warn(verdict,
                     "Compile time went from %s to %s, but no phase slowed much more than the "
                     "others, as on a slower or busier machine.",
                     seconds_text(found.baseline).text, seconds_text(found.current).text);
    }
    slowdown_free(&found);
}

static int largest_change_first(const void *a, const void *b)
{
    return COMPARE(fabs(rise(((const struct part *)b)->measured)),
                   fabs(rise(((const struct part *)a)->measured)));
}

static void note_work_by_phase(const struct judge *judge)
{
    struct parts parts = parts_measure(judge->table, 0, false);
    part_vec phases = parts.scopes[SCOPE_PHASE];
    VEC_SORT(phases, largest_change_first);
    for (size_t i = 0; i < MIN(phases.count, PHASES_LISTED) && rise(phases.items[i].measured) != 0;
         i++) {
        struct change change = {0};
        struct median_difference work = phases.items[i].measured;
        struct pool *pool = judge->verdict->pool;
        change_place_at(&change, judge->table, phases.items[i].culprit.cell);
        verdict_note(judge->verdict, "The work of %s went from %s to %s (%s).", change.phase,
                     count_text(pool, work.before), count_text(pool, work.after),
                     text_or(percent_change(pool, work.before, work.after), "new"));
    }
    parts_free(&parts);
}

/* Medians ignore one odd run, but work has no noise that could explain it. */
static void warn_of_odd_runs(const struct judge *judge, const struct slowdown *found)
{
    const struct cost_table *table = judge->table;
    for (size_t i = 0; i < costs_run_count(table); i++) {
        const struct compared_run *run = &judge->comparison->runs.all.items[i];
        double excess = -found->baseline;
        for (size_t cell = 0; cell < table->cells.count; cell++)
            excess += costs_row(table, cell)[i];
        if (run->side == AFTER && excess > found->visible_total)
            verdict_warn(judge->verdict,
                         "%s alone is over the limit on work, so the current runs may not be of "
                         "the same code.",
                         run->path);
        if (run->side == BEFORE && fabs(excess) > found->visible_total)
            verdict_warn(judge->verdict,
                         "The work of %s differs from the baseline's median by more than the "
                         "limit, so the baseline's runs may not be of the same code.",
                         run->path);
    }
}

static void judge_work(const struct judge *judge)
{
    struct verdict *verdict = judge->verdict;
    const struct compared_runs *runs = &judge->comparison->runs;
    if (!runs->work_compares) {
        verdict_measure(verdict, WORK_METRIC, "work", (double)runs->typical[BEFORE]->totals.work,
                        (double)runs->typical[AFTER]->totals.work, NAN)
            ->result = CHECK_SKIPPED;
        verdict_warn(
            verdict,
            "Work is not judged, since each version of Python counts it differently, so only a "
            "phase that takes %g times as long can fail; record both sides with the same Python.",
            judge->options->limits.backstop);
        note_work_by_phase(judge);
        return;
    }
    struct slowdown found = judge_growth(judge, "work");
    verdict->rule = "work";
    verdict->visible_work = found.visible_total;
    if (!found.grown.count)
        warn_of_odd_runs(judge, &found);
    judge_savings(judge);
    const char *phase = pool_format(verdict->pool, ", or %g%% of it added to one phase",
                                    100 * judge->options->work.phase_share);
    verdict_note(verdict,
                 "More than %g%% more work fails%s. Wall time fails only where a phase "
                 "takes %g times as long as the machine's speed explains.",
                 100 * found.visible_total / found.baseline, isnan(found.visible_cell) ? "" : phase,
                 judge->options->limits.backstop);
    if (work_likeness(judge->comparison) == WORK_BY_TOTAL)
        note_work_by_phase(judge);
    slowdown_free(&found);
}

void judge_costs(struct verdict *verdict, const struct comparison *comparison,
                 const struct gate_options *options)
{
    struct judge judge = {verdict, comparison, options, &comparison->times, NULL};
    judge_time(&judge);
    judge.table = &comparison->work;
    if (comparison->work.cells.count)
        judge_work(&judge);
    VEC_EACH (run, comparison->runs.all)
        if (run->totals.work == UNKNOWN &&
            comparison->runs.typical[!run->side]->totals.work != UNKNOWN)
            verdict_warn(verdict,
                         "Work is not compared, since %s was not all recorded with the work "
                         "clock of `pt2scope record`.",
                         run->path);
}

/* The cost of each rank, by rank. */
static struct map costs_by_rank(const struct compared_run *run, enum cost_kind kind)
{
    struct map costs = {0};
    VEC_EACH (process, run->run.processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            int64_t *cost = map_slot(&costs, MAP_KEY(process->rank));
            *cost = add_known(MAX(*cost, 0), MAX(compile_cost(compile, kind), 0));
        }
    }
    return costs;
}

/* The rank that costs most beyond what it does in `base`, which may be empty. */
static int64_t costliest_rank(const struct compared_run *run, enum cost_kind kind,
                              const struct map *base)
{
    struct map costs = costs_by_rank(run, kind);
    int64_t rank = UNKNOWN, most = INT64_MIN;
    VEC_EACH (process, run->run.processes) {
        int64_t excess =
            map_get(&costs, MAP_KEY(process->rank)) - MAX(map_get(base, MAP_KEY(process->rank)), 0);
        rank = excess > most ? process->rank : rank;
        most = MAX(most, excess);
    }
    map_free(&costs);
    return rank;
}

/* Which rank is slowest is partly chance, so each run gives its own. Work has no such noise, so one
 * rank is followed through all runs: the one whose work grew most. */
void judge_straggler(struct verdict *verdict, const struct comparison *comparison,
                     const struct gate_options *options)
{
    const struct compared_runs *runs = &comparison->runs;
    int64_t *ranks = mem_zeroed(runs->all.count, sizeof *ranks);
    for (enum cost_kind kind = COST_TIME; kind <= (runs->work_compares ? COST_WORK : COST_TIME);
         kind++) {
        struct map base =
            kind == COST_WORK ? costs_by_rank(runs->typical[BEFORE], kind) : (struct map){0};
        int64_t grown = costliest_rank(runs->typical[AFTER], kind, &base);
        for (size_t run = 0; run < runs->all.count; run++)
            ranks[run] =
                kind == COST_WORK ? grown : costliest_rank(&runs->all.items[run], kind, &base);
        struct cost_table table =
            costs_tabulate(runs, kind, (struct cost_filter){&comparison->coverage.unlike, ranks});
        struct slowdown found = {0};
        if (table.cells.count)
            found = judge_growth(&(struct judge){verdict, comparison, options, &table, ranks},
                                 kind == COST_WORK ? "work of one rank" : "slowest rank");
        slowdown_free(&found);
        costs_free(&table);
        map_free(&base);
    }
    free(ranks);
}

void judge_time_budget(struct verdict *verdict, const struct comparison *comparison, double budget)
{
    const struct compared_runs *runs = &comparison->runs;
    struct pool *pool = verdict->pool;
    VEC(double) times = {0};
    VEC_EACH (run, runs->sides[AFTER])
        VEC_PUSH(times, run->seconds);
    double median = median_of(times.items, times.count);
    VEC_FREE(times);
    verdict_measure(verdict, TIME_METRIC, "budget for compile time", NAN, median, budget);
    if (median <= budget)
        return;
    struct change change = {.scope = "budget", .baseline = budget, .current = median};
    const struct cost_table *table = &comparison->times;
    size_t typical = (size_t)(runs->typical[AFTER] - runs->all.items), largest = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++)
        if (costs_row(table, cell)[typical] >= costs_row(table, largest)[typical])
            change_place_at(&change, table, largest = cell);
    change.message = pool_format(
        pool, "Compile time is %s, over the budget of %s%s%s%s%s", seconds_text(median).text,
        seconds_text(budget).text, change.phase ? "; the largest phase is " : "",
        text_or(change.phase, ""), change.function ? " in " : "", text_or(change.function, ""));
    verdict_regress(verdict, change);
}
