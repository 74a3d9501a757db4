#include "analysis/gate/growth.h"

#include <inttypes.h>
#include <math.h>

const struct function *change_place_at(struct change *change, const struct cost_table *table,
                                       size_t cell)
{
    const struct function *function = table->functions.items[table->cells.items[cell].function];
    change->phase = table->phases.items[table->cells.items[cell].phase];
    if (function) {
        change->function = function->name;
        change->file = function->file;
        change->line = function->line;
    }
    return function;
}

int64_t compile_cost(const struct compile *compile, enum cost_kind kind)
{
    if (kind == COST_WORK)
        return MAX(compile->work, 0);
    return MAX(compile->time, 0) - compile->stages[STAGE_WAITING] + MAX(compile->other_time, 0);
}

/* The test in which the function's cost grew most, or NULL. */
static const char *test_that_grew(const struct judge *judge, const struct function *function)
{
    const struct compared_runs *runs = &judge->comparison->runs;
    struct map growths = {0};
    const char *test = NULL;
    for (enum side side = BEFORE; side < SIDES && function && function->test; side++) {
        VEC_EACH (process, runs->typical[side]->run.processes) {
            VEC_EACH (compile, process->compiles) {
                if (function_of(&runs->functions, compile) != function ||
                    map_get(&judge->comparison->coverage.unlike, MAP_KEY(compile)) >= 0)
                    continue;
                int64_t cost = compile_cost(compile, judge->table->kind);
                int64_t most = test ? map_get(&growths, MAP_KEY(test)) : INT64_MIN;
                int64_t *growth = map_slot(&growths, MAP_KEY(compile->test));
                __builtin_add_overflow(*growth, side == AFTER ? cost : -cost, growth);
                test = side == AFTER && *growth > most ? compile->test : test;
            }
        }
    }
    map_free(&growths);
    return test;
}

static struct change describe(const struct judge *judge, const struct part *part, bool reversed)
{
    static const char *const scopes[] = {"function-phase", "function", "phase", "total"};
    struct pool *pool = judge->verdict->pool;
    enum cost_kind kind = judge->table->kind;
    struct median_difference medians = part->measured;
    struct change change = {scopes[part->scope], reversed ? medians.after : medians.before,
                            reversed ? medians.before : medians.after, .message = NULL};
    const struct function *function = change_place_at(&change, judge->table, part->culprit.cell);
    const char *label = function_label(pool, function);
    const char *both = pool_format(pool, "%s in %s", change.phase, label);
    const char *subjects[] = {both, label,
                              pool_format(pool, "%s, over all functions,", change.phase),
                              kind == COST_WORK ? "all compiles" : "Compile time"};
    const char *percent = percent_change(pool, change.baseline, change.current);
    struct buf text = {0};
    if (judge->ranks) {
        const struct compared_runs *runs = &judge->comparison->runs;
        buf_printf(&text,
                   "On rank %" PRId64 "%s: ", judge->ranks[runs->typical[AFTER] - runs->all.items],
                   kind == COST_TIME ? ", the slowest" : "");
    }
    buf_printf(&text, "%s%s went from %s to %s", kind == COST_WORK ? "The work of " : "",
               subjects[part->scope], cost_text(pool, kind, change.baseline),
               cost_text(pool, kind, change.current));
    if (percent)
        buf_printf(&text, " (%s)", percent);
    if (part->scope != SCOPE_CELL)
        buf_printf(&text, "%s %s, by %s",
                   part->culprit.growth < rise(medians) / 2 ? ", spread out; the most in"
                                                            : ", mostly in",
                   both, cost_text(pool, kind, MAX(part->culprit.growth, 0)));
    change.test = reversed ? NULL : test_that_grew(judge, function);
    if (change.test)
        buf_printf(&text, ", in %s", change.test);
    change.message = pool_text(pool, buf_view(&text));
    buf_free(&text);
    return change;
}

enum work_likeness work_likeness(const struct comparison *comparison)
{
    const struct compared_runs *runs = &comparison->runs;
    if (comparison->suite.redealt)
        return WORK_REDEALT;
    VEC_EACH (run, runs->all)
        if (run->torch != runs->all.items[0].torch)
            return WORK_BY_TOTAL;
    return comparison->coverage.is_in_order ? WORK_IN_ORDER : WORK_REORDERED;
}

static struct slowdown find_growth(const struct judge *judge, bool reversed)
{
    struct time_limits limits = judge->options->limits;
    /* The same compile takes longer early in a process, in every run alike. */
    if (judge->comparison->suite.redealt)
        limits.min_runs = INT64_MAX;
    struct parts parts = parts_measure(judge->table, limits.alpha, reversed);
    struct slowdown found =
        judge->table->kind == COST_WORK
            ? extra_work_find(&parts, &judge->options->work, work_likeness(judge->comparison))
            : slowdown_find(&parts, &limits,
                            judge->comparison->runs.has_work ? &judge->comparison->work : NULL);
    parts_free(&parts);
    return found;
}

struct slowdown judge_growth(const struct judge *judge, const char *label)
{
    struct verdict *verdict = judge->verdict;
    struct slowdown found = find_growth(judge, false);
    verdict_measure(verdict, judge->table->kind == COST_WORK ? WORK_METRIC : TIME_METRIC, label,
                    found.baseline, found.current, NAN);
    VEC_EACH (part, found.grown)
        verdict_regress(verdict, describe(judge, part, false));
    VEC_EACH (part, found.moved)
        if (!found.grown.count && !judge->ranks)
            verdict_warn(verdict, "%s, but other phases or functions saved about as much.",
                         describe(judge, part, false).message);
    return found;
}

void judge_savings(const struct judge *judge)
{
    struct slowdown saved = find_growth(judge, true);
    VEC_EACH (part, saved.grown)
        verdict_improve(judge->verdict, describe(judge, part, true));
    slowdown_free(&saved);
}
