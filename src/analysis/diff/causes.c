#include "analysis/diff/causes.h"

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

struct search {
    const struct comparison *comparison;
    struct pool *pool;
    double machine_factor;
    struct map weights; /* by function's base name: the largest, in millionths */
    cause_vec causes;
};

static void raise_weight(struct search *search, const struct function *function, double weight)
{
    const char *name = function ? function->base : NULL;
    int64_t *slot = map_slot(&search->weights, MAP_KEY(name));
    *slot = MAX(*slot, (int64_t)(MIN(weight, 1e6) * 1e6));
}

/* What happened to a function explains its phases, so it weighs a little more than they do. */
static double weight_of(const struct search *search, const struct function *function)
{
    return (double)(map_get(&search->weights, MAP_KEY(function->base)) + 2) / 1e6;
}

static double total_of(const struct cost_table *table, enum side side)
{
    double total = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++)
        total += costs_row(table, cell)[side];
    return total;
}

/* The cost after, held between the cost before and that times the machine factor. Only what lies
 * outside this range needs a cause. */
static double expected_cost(const double *row, double machine_factor)
{
    double scaled = machine_factor * row[BEFORE];
    return MAX(MIN(scaled, row[BEFORE]), MIN(MAX(scaled, row[BEFORE]), row[AFTER]));
}

static bool stands_out(const struct search *search, enum cost_kind kind, double share,
                       double expected, double actual)
{
    double factor = MAX(expected, actual) / MIN(expected, actual);
    if (kind == COST_WORK)
        return share > WORK_SHARE;
    if (search->comparison->runs.work_compares)
        return share > LARGE_TIME_SHARE && factor > TIME_FACTOR;
    return (share > TIME_SHARE && factor > TIME_FACTOR) ||
           (share > LARGE_TIME_SHARE && factor > SMALL_TIME_FACTOR);
}

static bool names_phase(const cause_vec *causes, const struct function *function, const char *phase)
{
    VEC_EACH (cause, *causes)
        if (cause->function == function && text_equal(cause->phase, phase))
            return true;
    return false;
}

/* Where there is a work clock it measures the Python part, and time only what lies beyond that. */
static void find_phases(struct search *search, const struct cost_table *table)
{
    double factor = table->kind == COST_TIME ? search->machine_factor : 1;
    double total = MIN(total_of(table, BEFORE) * factor, total_of(table, AFTER));
    double *by_phase = mem_zeroed(table->phases.count, sizeof *by_phase);
    double *by_function = mem_zeroed(table->functions.count, sizeof *by_function);
    for (size_t i = 0; i < table->cells.count; i++) {
        double excess = costs_row(table, i)[AFTER] - expected_cost(costs_row(table, i), factor);
        by_phase[table->cells.items[i].phase] += excess;
        by_function[table->cells.items[i].function] += excess;
    }
    for (size_t i = 0; i < table->cells.count && total > 0; i++) {
        struct cost_cell cell = table->cells.items[i];
        const struct function *function = table->functions.items[cell.function];
        const char *phase = table->phases.items[cell.phase];
        const double *row = costs_row(table, i);
        double expected = expected_cost(row, factor), excess = row[AFTER] - expected;
        /* A cost that only moved to another function leaves its phase as it was. */
        double share = MIN(fabs(excess), copysign(1, excess) * by_phase[cell.phase]) / total;
        raise_weight(search, function, fabs(by_function[cell.function]) / total);
        if (!stands_out(search, table->kind, share, expected, row[AFTER]) ||
            names_phase(&search->causes, function, phase))
            continue;
        /* A larger phase has more noise, so a time is weighted by its relative change. */
        if (table->kind == COST_TIME)
            share *= pow(fabs(excess) / MAX(expected, row[AFTER]), 2);
        raise_weight(search, function, share);
        VEC_PUSH(search->causes,
                 (struct cause){"phase",
                                pool_format(search->pool, "%s%s in %s went from %s to %s.",
                                            table->kind == COST_WORK ? "The work of " : "", phase,
                                            function_label(search->pool, function),
                                            cost_text(search->pool, table->kind, row[BEFORE]),
                                            cost_text(search->pool, table->kind, row[AFTER])),
                                function, phase, share});
    }
    free(by_phase);
    free(by_function);
}

static void add_about(struct search *search, const char *kind, const struct function *function,
                      const char *message)
{
    VEC_PUSH(search->causes,
             (struct cause){kind, message, function, NULL, weight_of(search, function)});
}

static void find_code_changes(struct search *search)
{
    const struct comparison *comparison = search->comparison;
    struct pool *pool = search->pool;
    for (enum event_kind kind = EVENT_KINDS; kind--;) {
        VEC_EACH (event, comparison->events[kind].added)
            add_about(search, "site", event->function,
                      pool_format(pool, "New %s", event_text(pool, event, kind)));
        VEC_EACH (event, comparison->events[kind].removed)
            add_about(search, "site", event->function,
                      pool_format(pool, "No more %s", event_text(pool, event, kind)));
    }
    VEC_EACH (function, comparison->runs.functions.list)
        if (function->name && function->runs == 1)
            add_about(search, "function", function,
                      pool_format(pool, "%s is %s compiled.", function_label(pool, function),
                                  function->first_run ? "now" : "no longer"));
    VEC_EACH (change, comparison->sizes) {
        bool is_notable = false;
        for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
            is_notable |= (double)llabs(size_growth(change, kind)) >
                              NOTABLE_CHANGE * (double)change->sizes[kind][BEFORE] &&
                          size_growth(change, kind);
        if (is_notable)
            add_about(search, "graph", change->function,
                      pool_format(pool, "The graph of %s changed: %s.",
                                  function_label(pool, change->function),
                                  size_change_text(pool, change, false)));
    }
}

static const char *cache_text(struct pool *pool, struct cache_use use)
{
    return use.hits + use.misses > 0
               ? pool_format(pool, "%.0f of %.0f lookups hit", use.hits, use.hits + use.misses)
               : "it was not used";
}

/* These act on everything, so they come before what they cause. A changed setting is why a warm
 * cache misses, but never why a cold one hits. */
static void find_setup_changes(struct search *search)
{
    enum {
        COLDER = 1000,
        CONFIG,
        VERSION,
        WARMER,
        STOPPED
    };
    struct pool *pool = search->pool;
    const struct compared_run *runs = search->comparison->runs.all.items;
    for (enum side side = BEFORE; side < SIDES; side++) {
        const char *ending = runs[side].totals.unfinished > 0 ? "ends inside a compile" : NULL;
        VEC_EACH (recording, runs[side].run.recordings)
            ending = recording_failed(recording) ? recording_ending(pool, recording) : ending;
        if (ending)
            VEC_PUSH(search->causes,
                     (struct cause){
                         "stopped",
                         pool_format(pool, "The run %s %s, so it may not have compiled everything.",
                                     side == BEFORE ? "before" : "after", ending),
                         .weight = STOPPED});
    }
    text_vec settings = {0};
    VEC_EACH (change, search->comparison->settings) {
        const char *text =
            pool_format(pool, "%s went from %s to %s", text_or(change->version_of, change->name),
                        setting_value_text(change, BEFORE), setting_value_text(change, AFTER));
        if (change->version_of)
            VEC_PUSH(search->causes,
                     (struct cause){"version", pool_format(pool, "%s.", text), .weight = VERSION});
        else
            VEC_PUSH(settings, text);
    }
    if (settings.count)
        VEC_PUSH(search->causes, (struct cause){"config",
                                                pool_format(pool, "The config changed: %s.",
                                                            list_text(pool, &settings)),
                                                .weight = CONFIG});
    VEC_FREE(settings);
    for (enum side warm = BEFORE; warm < SIDES; warm++)
        if (runs[!warm].cache.hits != UNKNOWN &&
            cache_is_warmer(runs[warm].cache, runs[!warm].cache, NOTABLE_CHANGE))
            VEC_PUSH(search->causes,
                     (struct cause){
                         "cache",
                         pool_format(pool, "The cache was %s: before, %s; after, %s.",
                                     warm == AFTER ? "cold, and then warm" : "warm, and then cold",
                                     cache_text(pool, runs[BEFORE].cache),
                                     cache_text(pool, runs[AFTER].cache)),
                         .weight = warm == AFTER ? WARMER : COLDER});
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(((const struct cause *)b)->weight, ((const struct cause *)a)->weight);
}

cause_vec difference_causes(const struct comparison *comparison, double machine_factor)
{
    const struct compared_run *runs = comparison->runs.all.items;
    bool work_compares = comparison->runs.work_compares;
    struct search search = {comparison, comparison->runs.pool, machine_factor, {0}, {0}};
    if (work_compares)
        find_phases(&search, &comparison->work);
    find_phases(&search, &comparison->times);
    find_code_changes(&search);
    size_t causes_in_code = search.causes.count;
    find_setup_changes(&search);
    /* Another setup changes most phases too. */
    if (search.causes.count == causes_in_code &&
        fabs(log(machine_factor)) > log(1 + NOTABLE_CHANGE))
        VEC_PUSH(
            search.causes,
            (struct cause){
                "machine",
                pool_format(
                    search.pool,
                    "The typical phase took %.2f times as long, as it would on a %s machine%s.",
                    machine_factor, machine_factor > 1 ? "slower or busier" : "faster or less busy",
                    work_compares
                        ? pool_format(search.pool, "; the work changed by %s",
                                      percent_change(search.pool, (double)runs[BEFORE].totals.work,
                                                     (double)runs[AFTER].totals.work))
                        : ""),
                .weight = 0});
    VEC_SORT(search.causes, heaviest_first);
    struct map kinds = {0};
    size_t kept = 0;
    VEC_EACH (cause, search.causes)
        if (++*map_slot(&kinds, str_of(cause->kind)) < CAUSES_OF_A_KIND)
            search.causes.items[kept++] = *cause;
    search.causes.count = kept;
    map_free(&kinds);
    map_free(&search.weights);
    return search.causes;
}
