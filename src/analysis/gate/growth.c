#include "analysis/gate/growth.h"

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

/* A version 1 file has one value for a function's small phases. If one of them now outweighs the
 * growth of the others, the change is that phase's, and has no value before. */
static void name_unlisted_phase(struct change *change, struct buf *text, const struct judge *judge,
                                const struct part *part)
{
    const struct cost_cell *cell = &judge->table->cells.items[part->culprit.cell];
    if (part->scope != SCOPE_CELL || !cell->largest_phase ||
        cell->largest_cost - change->baseline < rise(part->measured) / 2)
        return;
    buf_printf(text, "; %s alone is now %s", cell->largest_phase,
               cost_text(judge->verdict->pool, judge->table->kind, cell->largest_cost));
    change->phase = cell->largest_phase;
    change->baseline = NAN;
    change->current = cell->largest_cost;
}

static struct change describe(const struct judge *judge, const struct part *part, bool reversed)
{
    static const enum change_scope scopes[] = {OF_FUNCTION_PHASE, OF_FUNCTION, OF_PHASE, OF_TOTAL};
    struct pool *pool = judge->verdict->pool;
    enum cost_kind kind = judge->table->kind;
    struct median_difference medians = part->measured;
    struct change change = {scopes[part->scope], reversed ? medians.after : medians.before,
                            reversed ? medians.before : medians.after + part->one_time,
                            .message = NULL};
    change_place_at(&change, judge->table, part->culprit.cell);
    const char *label = function_label(pool, change.subject);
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
        name_unlisted_phase(&change, &text, judge, part);
    change.message = pool_take(pool, &text);
    return change;
}

static struct slowdown find_growth(const struct judge *judge, bool reversed)
{
    const struct comparison_policy *policy = judge->policy;
    struct parts parts = parts_measure(judge->table, policy->time.alpha, reversed);
    struct slowdown found =
        judge->table->kind == COST_WORK
            ? extra_work_find(&parts, reversed ? &policy->work_savings : &policy->work)
            : slowdown_find(&parts, &policy->time);
    found.current += parts.scopes[SCOPE_TOTAL].items[0].one_time;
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
