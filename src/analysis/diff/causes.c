/* Picks the differences that explain a change of cost. */
#include "analysis/diff/difference.h"

#include "base/data/wording.h"

#include <math.h>

/* A phase's time stands out from the noise of one run a side if it changed by this share of the
 * total and by this factor; or by the large share and the small factor. Beside the work clock, it
 * takes the larger of each. */
static const double TIME_SHARE = 0.03, TIME_FACTOR = 2.5;
static const double LARGE_TIME_SHARE = 0.15, SMALL_TIME_FACTOR = 1.5;
static const double WORK_SHARE = 0.003; /* above the work clock's spread */

/* Of a graph's size, the machine's speed or the hit rate. */
static const double NOTABLE_CHANGE = 0.1;

enum {
    CAUSES_OF_A_KIND = 3
};

struct cause_finder {
    const struct comparison *comparison;
    struct pool *pool;
    double machine_factor;
    struct map weights; /* by function's base name: the largest, in millionths */
    struct set named_phases;
    cause_vec causes;
};

/* Each version of Python counts work differently. */
static bool work_compares(const struct comparison *comparison)
{
    return comparison->runs.has_work && comparison->runs.same_python;
}

static void raise_weight(struct cause_finder *finder, const struct function *function,
                         double weight)
{
    const char *name = function ? function->base : NULL;
    int64_t *slot = map_slot(&finder->weights, MAP_KEY(name));
    *slot = MAX(*slot, (int64_t)(MIN(weight, 1e6) * 1e6));
}

/* What happened to a function explains its phases, so it weighs a little more than they do. */
static double weight_of(const struct cause_finder *finder, const struct function *function)
{
    return (double)(map_get(&finder->weights, MAP_KEY(function->base)) + 2) / 1e6;
}

/* The cost after, clamped to the range that the machine explains: from the cost before to that cost
 * times the machine factor. */
static double expected_cost(const double *row, double machine_factor)
{
    double scaled = machine_factor * row[BEFORE];
    return MAX(MIN(scaled, row[BEFORE]), MIN(MAX(scaled, row[BEFORE]), row[AFTER]));
}

static bool stands_out(const struct cause_finder *finder, enum cost_kind kind, double share,
                       double expected, double actual)
{
    double factor = MAX(expected, actual) / MIN(expected, actual);
    if (kind == COST_WORK)
        return share > WORK_SHARE;
    if (work_compares(finder->comparison))
        return share > LARGE_TIME_SHARE && factor > TIME_FACTOR;
    return (share > TIME_SHARE && factor > TIME_FACTOR) ||
           (share > LARGE_TIME_SHARE && factor > SMALL_TIME_FACTOR);
}

/* Where there is a work clock it measures the Python part, and time only what lies beyond that. */
static void find_phases(struct cause_finder *finder, const struct cost_table *table)
{
    double factor = table->kind == COST_TIME ? finder->machine_factor : 1;
    double total = MIN(costs_total(table, BEFORE) * factor, costs_total(table, AFTER));
    CLEANUP(pointer_free) double *by_phase = mem_zeroed(table->phases.count, sizeof *by_phase);
    CLEANUP(pointer_free)
    double *by_function = mem_zeroed(table->owners.count, sizeof(double));
    for (size_t i = 0; i < table->cells.count; i++) {
        double excess = costs_row(table, i)[AFTER] - expected_cost(costs_row(table, i), factor);
        by_phase[table->cells.items[i].phase] += excess;
        by_function[table->cells.items[i].owner] += excess;
    }
    for (size_t i = 0; i < table->cells.count && total > 0; i++) {
        struct cost_cell cell = table->cells.items[i];
        const struct function *function = costs_owner(table, i).function;
        const char *phase = table->phases.items[cell.phase];
        const double *row = costs_row(table, i);
        double expected = expected_cost(row, factor), excess = row[AFTER] - expected;
        /* A cost that only moved to another function leaves its phase as it was. */
        double share = MIN(fabs(excess), copysign(1, excess) * by_phase[cell.phase]) / total;
        raise_weight(finder, function, fabs(by_function[cell.owner]) / total);
        if (!stands_out(finder, table->kind, share, expected, row[AFTER]) ||
            (table->kind == COST_WORK && work_depends_on_timing(phase, stage_of_phase(phase))) ||
            !set_add(&finder->named_phases, MAP_KEYS(function, phase)))
            continue;
        /* A larger phase has more noise, so a time is weighted by its relative change. */
        if (table->kind == COST_TIME)
            share *= pow(fabs(excess) / MAX(expected, row[AFTER]), 2);
        raise_weight(finder, function, share);
        VEC_PUSH(finder->causes,
                 (struct cause){"phase",
                                pool_format(finder->pool, "%s%s in %s went from %s to %s.",
                                            table->kind == COST_WORK ? "The work of " : "", phase,
                                            function_label(finder->pool, function),
                                            cost_text(finder->pool, table->kind, row[BEFORE]),
                                            cost_text(finder->pool, table->kind, row[AFTER])),
                                function, phase, share});
    }
}

static void add_about(struct cause_finder *finder, const char *kind,
                      const struct function *function, const char *message)
{
    VEC_PUSH(finder->causes,
             (struct cause){kind, message, function, NULL, weight_of(finder, function)});
}

static void add_general(struct cause_finder *finder, const char *kind, double weight,
                        const char *message)
{
    VEC_PUSH(finder->causes, (struct cause){kind, message, .weight = weight});
}

static void find_code_changes(struct cause_finder *finder)
{
    const struct comparison *comparison = finder->comparison;
    struct pool *pool = finder->pool;
    for (enum site_kind kind = SITE_KINDS; kind--;) {
        VEC_EACH (each, comparison->sites[kind].added)
            add_about(finder, "site", each->pair->function,
                      pool_format(pool, "New %s", occurrence_text(pool, each)));
        VEC_EACH (each, comparison->sites[kind].removed)
            add_about(finder, "site", each->pair->function,
                      pool_format(pool, "No more %s", occurrence_text(pool, each)));
    }
    VEC_EACH (function, comparison->runs.functions.list)
        if (function->name && function->runs == 1)
            add_about(finder, "function", function,
                      pool_format(pool, "%s is %s compiled.", function_label(pool, function),
                                  function->first_run ? "now" : "no longer"));
    VEC_EACH (change, comparison->sizes) {
        bool is_notable = false;
        for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
            is_notable |= (double)llabs(size_growth(change, kind)) >
                              NOTABLE_CHANGE * (double)change->sizes[kind][BEFORE] &&
                          size_growth(change, kind);
        if (is_notable)
            add_about(finder, "graph", change->function,
                      pool_format(pool, "The graph of %s changed: %s.",
                                  function_label(pool, change->function),
                                  size_change_text(pool, change, false)));
    }
}

static const char *cache_text(struct pool *pool, struct cache_use use)
{
    return MAX(use.hits, use.misses) > 0
               ? pool_format(pool, "%s of %s lookups hit", count_text(pool, (double)use.hits),
                             count_text(pool, (double)use.hits + (double)use.misses))
               : "it was not used";
}

/* These change every function, so they weigh more than any other cause. A changed setting can
 * explain a colder cache, but never a warmer one. */
static void find_setup_changes(struct cause_finder *finder)
{
    enum {
        COLDER = 1000,
        CONFIG,
        VERSION,
        WARMER,
        STOPPED
    };
    struct pool *pool = finder->pool;
    const struct compared_run *runs = finder->comparison->runs.all.items;
    for (enum side side = BEFORE; side < SIDES; side++) {
        const char *ending =
            runs[side].digest.totals.unfinished > 0 ? "ends inside a compile" : NULL;
        if (runs[side].digest.failed)
            ending = recording_ending(pool, runs[side].digest.failed);
        if (ending)
            add_general(finder, "stopped", STOPPED,
                        pool_format(pool, "The run %s %s, so it may not have compiled everything.",
                                    side == BEFORE ? "before" : "after", ending));
    }
    CLEANUP(vec_free) text_vec settings = {0};
    VEC_EACH (change, finder->comparison->settings) {
        const char *text =
            pool_format(pool, "%s went from %s to %s", text_or(change->version_of, change->name),
                        setting_value_text(change, BEFORE), setting_value_text(change, AFTER));
        if (change->version_of)
            add_general(finder, "version", VERSION, pool_format(pool, "%s.", text));
        else
            VEC_PUSH(settings, text);
    }
    if (settings.count)
        add_general(finder, "config", CONFIG,
                    pool_format(pool, "The config changed: %s.", list_text(pool, &settings)));
    for (enum side warm = BEFORE; warm < SIDES; warm++)
        if (runs[!warm].digest.cache.hits != UNKNOWN &&
            cache_is_warmer(runs[warm].digest.cache, runs[!warm].digest.cache, NOTABLE_CHANGE))
            add_general(finder, "cache", warm == AFTER ? WARMER : COLDER,
                        pool_format(pool, "The cache was %s: before, %s; after, %s.",
                                    warm == AFTER ? "cold, and then warm" : "warm, and then cold",
                                    cache_text(pool, runs[BEFORE].digest.cache),
                                    cache_text(pool, runs[AFTER].digest.cache)));
}

static void find_machine_change(struct cause_finder *finder)
{
    struct pool *pool = finder->pool;
    const struct compared_run *runs = finder->comparison->runs.all.items;
    double factor = finder->machine_factor;
    const char *work = "", *machine = factor > 1 ? "slower or busier" : "faster or less busy";
    if (work_compares(finder->comparison))
        work = pool_format(pool, "; the work changed by %s",
                           percent_change(pool, (double)runs[BEFORE].digest.totals.work,
                                          (double)runs[AFTER].digest.totals.work));
    if (fabs(log(factor)) > log(1 + NOTABLE_CHANGE))
        add_general(
            finder, "machine", 0,
            pool_format(pool,
                        "The typical phase took %.2f times as long, as it would on a %s machine%s.",
                        factor, machine, work));
}

cause_vec difference_causes(const struct comparison *comparison, double machine_factor)
{
    const struct compared_run *runs = comparison->runs.all.items;
    struct cause_finder finder = {comparison, comparison->runs.pool,
                                  .machine_factor = machine_factor};
    bool was_eager = run_is_eager(&runs[BEFORE].run);
    if (was_eager != run_is_eager(&runs[AFTER].run)) {
        add_general(&finder, "eager", 0,
                    was_eager ? "Compiling was off before." : "Compiling was off after.");
        return finder.causes;
    }
    if (work_compares(comparison))
        find_phases(&finder, &comparison->costs[COST_WORK]);
    find_phases(&finder, &comparison->costs[COST_TIME]);
    find_code_changes(&finder);
    size_t causes_in_code = finder.causes.count;
    find_setup_changes(&finder);
    /* Another setup changes most phases too. */
    if (finder.causes.count == causes_in_code)
        find_machine_change(&finder);
    VEC_SORT_BY(finder.causes, weight, DESCENDING);
    CLEANUP(map_free) struct map kinds = {0};
    VEC_KEEP(cause, finder.causes, map_increment(&kinds, str_of(cause->kind)) <= CAUSES_OF_A_KIND);
    map_free(&finder.weights);
    set_free(&finder.named_phases);
    return finder.causes;
}
