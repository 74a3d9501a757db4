#include "analysis/gate/rules/slowdown.h"

#include <math.h>

enum {
    RUNS_FOR_ORDER = 5
};

struct time_rule {
    const struct parts *parts;
    const struct time_limits *limits;
    struct slowdown found;
};

/* The growth above which a change is no noise: it must pass two of the rank test, the test of
 * standard errors and the gross limit. Where the runs are too few for the rank test to reach its
 * level, it takes 1.5 times as many standard errors. */
static double noise_bound(const struct time_rule *rule, struct median_difference change,
                          double total)
{
    const struct time_limits *limits = rule->limits;
    double gross = MAX(limits->gross_growth * total, limits->gross_seconds);
    double spread = limits->sigmas * change.error, order = change.rank_bound;
    if (rule->found.few_runs)
        return gross;
    if (!rule->parts->test.reaches_alpha)
        return MIN(MAX(order, 1.5 * spread), MAX(gross, spread));
    return MIN(MAX(order, spread), MAX(gross, MIN(order, spread)));
}

/* The same for a slowdown that a few of the current runs do not show. Leaving those out weakens the
 * rank test, so the growth must be gross or pass twice as many standard errors. */
static double noise_bound_of_most(const struct time_rule *rule, struct median_difference change)
{
    const struct time_limits *limits = rule->limits;
    double gross = MAX(limits->gross_growth * rule->found.baseline, limits->gross_seconds);
    return MAX(change.most.order_bound, MIN(gross, 2 * limits->sigmas * change.most.error));
}

static double total_bound(const struct time_rule *rule, struct median_difference change,
                          double growth)
{
    double matters = MAX(growth * change.before, rule->limits->min_seconds);
    double noise = noise_bound(rule, change, change.before);
    /* A total is not adjusted for the machine, so it needs enough runs for their order to count. */
    if (MIN(rule->parts->test.before, rule->parts->test.after) >= RUNS_FOR_ORDER &&
        !rule->found.few_runs)
        noise = MIN(noise, MAX(noise_bound_of_most(rule, change),
                               rule->limits->sigmas * change.most.error));
    return MAX(noise, rule->found.few_runs ? 0 : matters);
}

static double least_share(const struct time_rule *rule)
{
    return MAX(rule->limits->phase_share * rule->found.baseline, rule->limits->min_seconds);
}

static double least_growth(const struct time_rule *rule, struct median_difference change)
{
    return MAX(least_share(rule), rule->limits->phase_growth * change.before);
}

static double part_bound(const struct time_rule *rule, const struct part *part)
{
    return MAX(least_growth(rule, part->adjusted),
               MIN(noise_bound(rule, part->adjusted, rule->found.baseline),
                   noise_bound_of_most(rule, part->adjusted)));
}

/* When everything else got faster, a part has grown once adjusted, but not as measured. */
static bool has_grown(const struct time_rule *rule, const struct part *part)
{
    return rise(part->adjusted) > part_bound(rule, part) &&
           rise(part->measured) > least_growth(rule, part->adjusted) / 2;
}

/* Whether the part counts when growth is weighed against savings. That takes less than to fail. */
static bool has_changed(const struct time_rule *rule, const struct part *part)
{
    struct median_difference change = part->adjusted;
    return fabs(rise(change)) > MAX(rule->limits->sigmas / 3 * change.error,
                                    rule->limits->phase_growth * MIN(change.before, change.after));
}

/* Imports land on whichever function compiles first, and a garbage collection on whichever phase
 * is running. So only growth net of savings fails. */
static bool outweighs_savings(const struct time_rule *rule, enum scope scope)
{
    double grown = 0, saved = 0, variance = 0;
    VEC_EACH (part, rule->parts->scopes[scope]) {
        if (has_grown(rule, part) || has_changed(rule, part)) {
            *(rise(part->adjusted) > 0 ? &grown : &saved) += fabs(rise(part->adjusted));
            /* A pause that hits one part or another makes both noisy, but not their sum. */
            if (fabs(rise(part->adjusted)) > rule->limits->sigmas * part->adjusted.error)
                variance += part->adjusted.error * part->adjusted.error;
        }
    }
    /* A cost that moved may also have grown, by as much as any part is allowed to. */
    double net = grown - saved * (1 + rule->limits->phase_growth);
    return saved <= least_share(rule) / 2 ||
           net > MAX(least_share(rule), rule->limits->sigmas / 2 * sqrt(variance));
}

static void judge_parts(struct time_rule *rule, enum scope scope)
{
    bool fails = outweighs_savings(rule, SCOPE_CELL) && outweighs_savings(rule, scope);
    VEC_EACH (part, rule->parts->scopes[scope])
        if (has_grown(rule, part) && (fails || scope == SCOPE_CELL))
            parts_add_once(fails ? &rule->found.grown : &rule->found.moved, part);
}

static void judge_as_totals(struct time_rule *rule, enum scope scope, double growth)
{
    VEC_EACH (part, rule->parts->scopes[scope])
        if (rise(part->measured) > total_bound(rule, part->measured, growth))
            parts_add_once(&rule->found.grown, part);
}

/* The mean bound of the cells, weighted by their time. */
static double typical_bound(const struct time_rule *rule)
{
    double weighted = 0, weights = 0;
    VEC_EACH (part, rule->parts->scopes[SCOPE_CELL]) {
        weighted += part->adjusted.before * part_bound(rule, part);
        weights += part->adjusted.before;
    }
    return weights > 0 ? weighted / weights : least_share(rule);
}

static bool is_compiler(const struct time_rule *rule, const struct part *phase)
{
    return stage_of_phase(costs_phase(rule->parts->table, phase->culprit.cell)) ==
           STAGE_KERNEL_COMPILE;
}

/* A phase with less of the time says nothing about the machine's load. */
static const double LEAST_LOAD_SHARE = 0.02;

/* How many times as long Python's phases took, without `judged`: all together, and at worst. Load
 * comes in bursts, which only the worst shows. Each is at least 1. */
static void measure_load(const struct time_rule *rule, const struct part *judged, double *usual,
                         double *worst)
{
    double before = 0, after = 0;
    *worst = 1;
    VEC_EACH (phase, rule->parts->scopes[SCOPE_PHASE]) {
        if (phase == judged || is_compiler(rule, phase))
            continue;
        before += phase->measured.before;
        after += phase->measured.after;
        if (phase->measured.before > LEAST_LOAD_SHARE * rule->found.baseline)
            *worst = MAX(*worst, phase->measured.after / phase->measured.before);
    }
    *usual = before > 0 ? MAX(after / before, 1) : 1;
    *worst = MAX(*worst, *usual);
}

/* Whether the part grew grossly, and by `factor` beyond both the load and the machine factor. */
static bool takes_longer(const struct time_rule *rule, const struct part *part, double factor,
                         double load)
{
    return MIN(rise(part->measured), rise(part->adjusted)) > rule->found.visible_total &&
           part->measured.after > factor * load * part->measured.before &&
           part->adjusted.after > factor * part->adjusted.before;
}

/* With the work clock, time has only to show what is not Python's work, such as a compiler that
 * runs as a subprocess. That slows some phases and not the others. */
static void judge_as_backstop(struct time_rule *rule)
{
    struct slowdown *found = &rule->found;
    const struct time_limits *limits = rule->limits;
    const struct part *total = rule->parts->scopes[SCOPE_TOTAL].items;
    found->visible_total = MAX(limits->gross_growth * found->baseline, limits->gross_seconds);
    VEC_EACH (phase, rule->parts->scopes[SCOPE_PHASE]) {
        if (MIN(rise(total->measured), rise(phase->adjusted)) <= found->visible_total)
            continue;
        const struct part *cell = part_of(rule->parts, SCOPE_CELL, phase->culprit.cell);
        double usual_load, load;
        measure_load(rule, phase, &usual_load, &load);
        /* Time is all that can show a slower compiler, so its limit is the tighter one. */
        bool has_slowed = is_compiler(rule, phase)
                              ? takes_longer(rule, phase, limits->compiler_backstop, usual_load)
                              : takes_longer(rule, phase, limits->backstop, load);
        if ((has_slowed || limits->by_function) && takes_longer(rule, cell, limits->backstop, load))
            parts_add_once(&found->grown, cell);
        if (has_slowed)
            parts_add_once(&found->grown, phase);
    }
}

struct slowdown slowdown_find(const struct parts *parts, const struct time_limits *limits)
{
    struct time_rule rule = {.parts = parts, .limits = limits};
    struct slowdown *found = &rule.found;
    struct median_difference total = parts->scopes[SCOPE_TOTAL].items[0].measured;
    found->few_runs = (int64_t)MIN(parts->test.before, parts->test.after) < limits->min_runs;
    found->baseline = total.before;
    found->current = total.after;
    found->visible_total = total_bound(&rule, total, limits->total_growth);
    found->visible_cell = found->few_runs ? NAN : typical_bound(&rule);
    for (enum scope scope = 0; scope < SCOPE_TOTAL && !found->few_runs; scope++)
        judge_parts(&rule, scope);
    if (parts->table->independent && parts->table->owners.count > 1)
        judge_as_totals(&rule, SCOPE_FUNCTION, limits->phase_growth);
    if (limits->is_backstop)
        judge_as_backstop(&rule);
    parts_sort_by_rise(&found->grown);
    parts_sort_by_rise(&found->moved);
    if (!limits->is_backstop)
        judge_as_totals(&rule, SCOPE_TOTAL, limits->total_growth);
    return *found;
}

void slowdown_free(struct slowdown *slowdown)
{
    VEC_FREE(slowdown->grown);
    VEC_FREE(slowdown->moved);
    set_free(&slowdown->grown.culprits);
    set_free(&slowdown->moved.culprits);
}
