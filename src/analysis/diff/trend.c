/* A step is where the gate's rules find that the cost rose or fell. */
#include "analysis/diff/trend.h"

#include "analysis/gate/rules/slowdown.h"

#include <math.h>

/* Runs on each side of a step in time. The smaller finds a level that did not last. */
static const size_t WINDOWS[] = {5, 3};

/* The runs from `start` to `end`, of which those from `split` on are the side after. It borrows
 * all but its values. */
static struct cost_table window_of(const struct cost_table *table, size_t start, size_t split,
                                   size_t end)
{
    struct cost_table window = *table;
    window.runs[BEFORE] = split - start;
    window.runs[AFTER] = end - split;
    window.one_time.count = 0;
    window.values.count = table->cells.count * (end - start);
    window.values.items = mem_zeroed(window.values.count, sizeof *window.values.items);
    for (size_t cell = 0; cell < table->cells.count; cell++)
        memcpy(costs_row(&window, cell), costs_row(table, cell) + start,
               (end - start) * sizeof(double));
    return window;
}

/* The sum of distances from the median. */
static double scatter(const double *values, size_t count)
{
    double median = median_of(values, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(values[i] - median);
    return sum;
}

/* A step also shows at the splits near it, so this finds the split that fits the part best. */
static size_t best_split(const struct parts *parts, const struct part *part)
{
    const struct cost_table *window = parts->table;
    size_t runs = costs_run_count(window), best = 0;
    CLEANUP(pointer_free) double *sums = mem_zeroed(runs, sizeof *sums);
    double least = INFINITY;
    const struct part *own = part_of(parts, part->scope, part->culprit.cell);
    for (size_t cell = 0; cell < window->cells.count; cell++)
        for (size_t run = 0; run < runs && part_of(parts, part->scope, cell) == own; run++)
            sums[run] += costs_row(window, cell)[run];
    for (size_t split = 1; split < runs; split++) {
        double misfit = scatter(sums, split) + scatter(sums + split, runs - split);
        best = misfit < least ? split : best;
        least = MIN(least, misfit);
    }
    return best;
}

/* The first run at a new level, if the runs around `split` show one, and else 0. */
static size_t step_near(const struct cost_table *table, size_t start, size_t split, size_t end,
                        bool has_work)
{
    struct cost_table window = window_of(table, start, split, end);
    size_t step = 0;
    for (int reversed = 0; reversed < 2 && !step && window.cells.count; reversed++) {
        CLEANUP(parts_free)
        struct parts parts = parts_measure(&window, GATE_DEFAULTS.limits.alpha, reversed);
        /* The order of the compiles is not followed, so only phases and the total count. */
        struct work_limits limits = GATE_DEFAULTS.work;
        limits.function_growth = INFINITY;
        struct time_limits times = GATE_DEFAULTS.limits;
        times.is_backstop = has_work;
        CLEANUP(slowdown_free)
        struct slowdown found = table->kind == COST_WORK ? extra_work_find(&parts, &limits)
                                                         : slowdown_find(&parts, &times);
        if (found.grown.count)
            step = start + best_split(&parts, found.grown.items);
    }
    free(window.values.items);
    return step;
}

struct trend trend_of(run_vec runs)
{
    VEC_SORT_BY(runs, run.recorded_at, ASCENDING);
    struct trend trend = {.comparison = compare_runs(runs, FOR_VERDICT)};
    const struct comparison *all = &trend.comparison;
    bool has_work = all->runs.has_work;
    CLEANUP(pointer_free) bool *is_step = mem_zeroed(runs.count, sizeof *is_step);
    for (size_t run = 1; run < runs.count && has_work; run++)
        is_step[run] = step_near(&all->costs[COST_WORK], run - 1, run, run + 1, true);
    for (size_t run = 1, level = 0; run < runs.count; run++) {
        for (size_t i = 0; i < COUNT_OF(WINDOWS) && !is_step[run]; i++) {
            size_t start = run - MIN(run - level, WINDOWS[i]), end = run + 1;
            while (end < MIN(run + WINDOWS[i], runs.count) && !is_step[end])
                end++;
            is_step[run] = step_near(&all->costs[COST_TIME], start, run, end, has_work) == run;
        }
        if (!is_step[run])
            continue;
        level = run;
        VEC_PUSH(trend.steps,
                 (struct trend_step){run, difference_of(&runs.items[run - 1], &runs.items[run])});
    }
    return trend;
}

void trend_free(struct trend *trend)
{
    VEC_EACH (step, trend->steps)
        difference_free(&step->difference);
    VEC_FREE(trend->steps);
    comparison_free(&trend->comparison);
}
