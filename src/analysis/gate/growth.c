/* Applies the rule for time or for work to one table of costs, and puts its answer into words. */
#include "analysis/gate/steps.h"

#include <inttypes.h>
#include <math.h>

void change_place_at(struct change *change, const struct cost_table *table, size_t cell)
{
    const struct function *function = change->subject = costs_owner(table, cell).function;
    change->phase = costs_phase(table, cell);
    change->test = costs_owner(table, cell).test;
    if (function) {
        change->function = function->name;
        change->file = function->file;
        change->line = function->line;
    }
}

/* A version 1 file has one value for all of a function's small phases. If one of them explains most
 * of the growth, the change names that phase, and has no value before. */
static void name_unlisted_phase(struct change *change, struct buf *text, struct pool *pool,
                                const struct cost_table *table, const struct part *part)
{
    const struct cost_cell *cell = &table->cells.items[part->culprit.cell];
    if (part->scope != SCOPE_CELL || !cell->largest_phase ||
        cell->largest_cost - change->baseline < rise(part->measured) / 2)
        return;
    buf_printf(text, "; %s alone is now %s", cell->largest_phase,
               cost_text(pool, table->kind, cell->largest_cost));
    change->phase = cell->largest_phase;
    change->baseline = NAN;
    change->current = cell->largest_cost;
}

static struct change describe(const struct gate *gate, const struct cost_table *table,
                              const struct part *part, bool reversed)
{
    static const enum change_scope scopes[] = {OF_FUNCTION_PHASE, OF_FUNCTION, OF_PHASE, OF_TOTAL};
    struct pool *pool = gate->pool;
    enum cost_kind kind = table->kind;
    struct median_difference medians = part->measured;
    struct change change = {scopes[part->scope], reversed ? medians.after : medians.before,
                            reversed ? medians.before : medians.after + part->one_time,
                            .message = NULL};
    change_place_at(&change, table, part->culprit.cell);
    const char *label = function_label(pool, change.subject);
    const char *both = pool_format(pool, "%s in %s", change.phase, label);
    const char *subjects[] = {both, label,
                              pool_format(pool, "%s, over all functions,", change.phase),
                              kind == COST_WORK ? "all compiles" : "Compile time"};
    const char *percent = percent_change(pool, change.baseline, change.current);
    struct buf text = {0};
    if (table->ranks)
        buf_printf(&text,
                   "On rank %" PRId64 "%s: ", table->ranks[gate->runs->typical[AFTER]->index],
                   kind == COST_TIME ? ", the slowest" : "");
    buf_printf(&text, "%s%s went from %s to %s", kind == COST_WORK ? "The work of " : "",
               subjects[part->scope], cost_text(pool, kind, change.baseline),
               cost_text(pool, kind, change.current));
    if (percent)
        buf_printf(&text, " (%s)", percent);
    if (fabs(part->one_time) > rise(medians) / 10)
        buf_printf(&text,
                   part->one_time > 0 ? ", of which %s is one-time setup"
                                      : ", though %s of one-time setup left it",
                   cost_text(pool, kind, fabs(part->one_time)));
    if (part->scope != SCOPE_CELL)
        buf_printf(&text, "%s %s, by %s",
                   part->culprit.growth < rise(medians) / 2 ? ", spread out; the most in"
                                                            : ", mostly in",
                   both, cost_text(pool, kind, MAX(part->culprit.growth, 0)));
    if (change.test)
        buf_printf(&text, ", in %s", change.test);
    if (!reversed)
        name_unlisted_phase(&change, &text, pool, table, part);
    change.message = pool_take(pool, &text);
    return change;
}

static struct slowdown find_growth(const struct gate *gate, const struct cost_table *table,
                                   bool reversed)
{
    CLEANUP(parts_free)
    struct parts parts = parts_measure(table, gate->policy.time.alpha, reversed);
    struct work_limits work = gate->policy.work;
    /* Without the order, a function's saving may be work that moved to another. */
    if (reversed && gate->runs->typical[BEFORE]->digest.is_unordered)
        work.function_growth = INFINITY;
    struct slowdown found = table->kind == COST_WORK ? extra_work_find(&parts, &work)
                                                     : slowdown_find(&parts, &gate->policy.time);
    found.current += parts.scopes[SCOPE_TOTAL].items[0].one_time;
    return found;
}

struct slowdown judge_growth(const struct gate *gate, const struct cost_table *table,
                             const char *label)
{
    struct slowdown found = find_growth(gate, table, false);
    verdict_measure(gate->verdict, table->kind == COST_WORK ? WORK_METRIC : TIME_METRIC, label,
                    found.baseline, found.current, NAN);
    VEC_EACH (part, found.grown)
        verdict_regress(gate->verdict, describe(gate, table, part, false));
    VEC_EACH (part, found.moved)
        if (!found.grown.count && !table->ranks)
            verdict_warn(gate->verdict, "%s, but other phases or functions saved about as much.",
                         describe(gate, table, part, false).message);
    return found;
}

void judge_savings(const struct gate *gate, const struct cost_table *table)
{
    CLEANUP(slowdown_free) struct slowdown saved = find_growth(gate, table, true);
    VEC_EACH (part, saved.grown)
        verdict_improve(gate->verdict, describe(gate, table, part, true));
}
