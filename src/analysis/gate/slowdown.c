#include "analysis/gate/slowdown.h"

#include <math.h>

enum {
    RUNS_FOR_ORDER = 5
};

struct search {
    const struct parts *parts;
    const struct time_limits *limits;
    struct slowdown found;
};

/* The growth above which a change is no noise: it must pass two of the rank test, the test of
 * standard errors and the gross limit. Where the runs are too few for the rank test to reach its
 * level, it takes half as many standard errors again. */
static double noise_bound(const struct search *search, struct median_difference change,
                          double total)
{
    const struct time_limits *limits = search->limits;
    double gross = MAX(limits->gross_growth * total, limits->gross_seconds);
    double spread = limits->sigmas * change.error, order = change.rank_bound;
    if (search->found.few_runs)
        return gross;
    if (!search->parts->test.reaches_alpha)
        return MIN(MAX(order, 1.5 * spread), MAX(gross, spread));
    return MIN(MAX(order, spread), MAX(gross, MIN(order, spread)));
}

/* The same for a slowdown that missed a few of the current runs. Once those are set aside the order
 * of the runs says less, so the growth must be gross or pass twice as many standard errors. */
static double noise_bound_of_most(const struct search *search, struct median_difference change)
{
    const struct time_limits *limits = search->limits;
    double gross = MAX(limits->gross_growth * search->found.baseline, limits->gross_seconds);
    return MAX(change.most.order_bound, MIN(gross, 2 * limits->sigmas * change.most.error));
}

static double total_bound(const struct search *search, struct median_difference change,
                          double growth)
{
    double matters = MAX(growth * change.before, search->limits->min_seconds);
    double noise = noise_bound(search, change, change.before);
    /* A total is not adjusted for the machine, so it needs enough runs for their order to count. */
    if (MIN(search->parts->test.before, search->parts->test.after) >= RUNS_FOR_ORDER &&
        !search->found.few_runs)
        noise = MIN(noise, MAX(noise_bound_of_most(search, change),
                               search->limits->sigmas * change.most.error));
    return MAX(noise, search->found.few_runs ? 0 : matters);
}

static double least_share(const struct search *search)
{
    return MAX(search->limits->phase_share * search->found.baseline, search->limits->min_seconds);
}

static double least_growth(const struct search *search, struct median_difference change)
{
    return MAX(least_share(search), search->limits->phase_growth * change.before);
}

static double part_bound(const struct search *search, const struct part *part)
{
    return MAX(least_growth(search, part->adjusted),
               MIN(noise_bound(search, part->adjusted, search->found.baseline),
                   noise_bound_of_most(search, part->adjusted)));
}

/* When everything else got faster, a part has grown once adjusted, but not as measured. */
static bool has_grown(const struct search *search, const struct part *part)
{
    return rise(part->adjusted) > part_bound(search, part) &&
           rise(part->measured) > least_growth(search, part->adjusted) / 2;
}

/* For the balance of growth and savings, which needs less proof than a failure does. */
static bool has_changed(const struct search *search, const struct part *part)
{
    struct median_difference change = part->adjusted;
    return fabs(rise(change)) >
           MAX(search->limits->sigmas / 3 * change.error,
               search->limits->phase_growth * MIN(change.before, change.after));
}

/* Imports land on whichever function compiles first, and a garbage collection on whichever phase
 * is running. So only growth net of savings fails. */
static bool outweighs_savings(const struct search *search, enum scope scope)
{
    double grown = 0, saved = 0, variance = 0;
    VEC_EACH (part, search->parts->scopes[scope]) {
        if (has_grown(search, part) || has_changed(search, part)) {
            *(rise(part->adjusted) > 0 ? &grown : &saved) += fabs(rise(part->adjusted));
            /* A pause in another part in each run is noise in both, and cancels out. */
            if (fabs(rise(part->adjusted)) > search->limits->sigmas * part->adjusted.error)
                variance += part->adjusted.error * part->adjusted.error;
        }
    }
    /* A cost that moves is a part like any other, which may grow a little and is noisy. */
    double net = grown - saved * (1 + search->limits->phase_growth);
    return saved <= least_share(search) / 2 ||
           net > MAX(least_share(search), search->limits->sigmas / 2 * sqrt(variance));
}

static void judge_parts(struct search *search, enum scope scope)
{
    bool fails = outweighs_savings(search, SCOPE_CELL) && outweighs_savings(search, scope);
    VEC_EACH (part, search->parts->scopes[scope])
        if (has_grown(search, part) && (fails || scope == SCOPE_CELL))
            parts_add_once(fails ? &search->found.grown : &search->found.moved, part);
}

static void judge_as_totals(struct search *search, enum scope scope, double growth)
{
    VEC_EACH (part, search->parts->scopes[scope])
        if (rise(part->measured) > total_bound(search, part->measured, growth))
            parts_add_once(&search->found.grown, part);
}

/* The mean bound of the cells, weighted by their time. */
static double typical_bound(const struct search *search)
{
    double weighted = 0, weights = 0;
    VEC_EACH (part, search->parts->scopes[SCOPE_CELL]) {
        weighted += part->adjusted.before * part_bound(search, part);
        weights += part->adjusted.before;
    }
    return weights > 0 ? weighted / weights : least_share(search);
}

/* The least share of the work that makes a phase a measure of the machine. */
static const double WITNESS_SHARE = 0.02;

/* Load comes in bursts, which the median of all phases misses. Any phase with much of the work
 * shows how slow the machine was, so this gives the worst of those, `suspect` apart. */
static double worst_load(const struct search *search, const double *work_shares,
                         const struct part *suspect)
{
    part_vec phases = search->parts->scopes[SCOPE_PHASE];
    double worst = 1;
    VEC_EACH (phase, phases)
        if (phase != suspect && work_shares[phase - phases.items] > WITNESS_SHARE &&
            phase->measured.before > 0)
            worst = MAX(worst, phase->measured.after / phase->measured.before);
    return worst;
}

/* For each phase of `times`. The caller frees the result. */
static double *shares_of_work(const struct cost_table *times, const struct cost_table *work)
{
    double *shares = mem_zeroed(times->phases.count, sizeof *shares), total = 0;
    for (size_t cell = 0; cell < work->cells.count; cell++)
        total += costs_row(work, cell)[0];
    for (size_t cell = 0; cell < work->cells.count; cell++) {
        int64_t phase = map_get(&times->phase_numbers,
                                str_of(work->phases.items[work->cells.items[cell].phase]));
        if (phase >= 0)
            shares[phase] += costs_row(work, cell)[0] / total;
    }
    return shares;
}

/* With the work clock, time has only to show what is not Python's work, such as a compiler that
 * runs as a subprocess. That slows some phases and not the others. */
static void judge_as_backstop(struct search *search, const struct cost_table *work)
{
    double *work_shares = shares_of_work(search->parts->table, work);
    struct slowdown *found = &search->found;
    const struct time_limits *limits = search->limits;
    const struct part *total = search->parts->scopes[SCOPE_TOTAL].items;
    found->visible_total = MAX(limits->gross_growth * found->baseline, limits->gross_seconds);
    VEC_EACH (phase, search->parts->scopes[SCOPE_PHASE]) {
        const struct part *cell = part_of(search->parts, SCOPE_CELL, phase->culprit.cell);
        const struct part *candidates[] = {cell, phase};
        for (size_t i = 0; i < COUNT_OF(candidates); i++) {
            struct median_difference measured = candidates[i]->measured,
                                     adjusted = candidates[i]->adjusted;
            if (MIN(rise(total->measured), rise(phase->adjusted)) > found->visible_total &&
                MIN(rise(measured), rise(adjusted)) > found->visible_total &&
                measured.after >
                    limits->backstop * measured.before * worst_load(search, work_shares, phase) &&
                adjusted.after > limits->backstop * adjusted.before)
                parts_add_once(&found->grown, candidates[i]);
        }
    }
    free(work_shares);
}

struct slowdown slowdown_find(const struct parts *parts, const struct time_limits *limits,
                              const struct cost_table *work)
{
    struct search search = {.parts = parts, .limits = limits};
    struct slowdown *found = &search.found;
    struct median_difference total = parts->scopes[SCOPE_TOTAL].items[0].measured;
    found->few_runs = (int64_t)MIN(parts->test.before, parts->test.after) < limits->min_runs;
    found->baseline = total.before;
    found->current = total.after;
    found->visible_total = total_bound(&search, total, limits->total_growth);
    found->visible_cell = found->few_runs ? NAN : typical_bound(&search);
    for (enum scope scope = 0; scope < SCOPE_TOTAL && !found->few_runs; scope++)
        judge_parts(&search, scope);
    if (parts->table->independent && parts->table->functions.count > 1)
        judge_as_totals(&search, SCOPE_FUNCTION, limits->phase_growth);
    if (work)
        judge_as_backstop(&search, work);
    parts_sort_by_rise(found->grown);
    parts_sort_by_rise(found->moved);
    if (!work)
        judge_as_totals(&search, SCOPE_TOTAL, limits->total_growth);
    return *found;
}

void slowdown_free(struct slowdown *slowdown)
{
    VEC_FREE(slowdown->grown);
    VEC_FREE(slowdown->moved);
}
