/* A pass means that the work was compared. This says how much was, and names all the rest. */
#include "analysis/gate/steps.h"

#include <math.h>

static const double LEAST_COMPARED = 0.25; /* of what the baseline has that has not gone */

static const struct {
    const char *change, *reason, *sentence;
    bool is_warning;
} UNMATCHED[] = {
    [NEW_FUNCTION] = {"new", "function", "The baseline does not compile", true},
    [NEW_TEST] = {"new", "test", "Not compared, as the baseline lacks them:", false},
    [NEW_BY_ARRANGEMENT] = {"new", "arrangement",
                            "Not compared, as in the baseline they use another test's compile:",
                            false},
    [GONE] = {"gone", "absent", "Only the baseline compiles", true},
    [GONE_BY_ARRANGEMENT] = {"gone", "arrangement",
                             "Not compared, as they now use another test's compile:", false},
    [GONE_WITH_BREAK] = {"gone", "inlined",
                         "Compared as part of their callers, now that a graph break is mended:",
                         false},
    [OTHER_GRAPH] = {"incomparable", "other-graph",
                     "Not compared, as on one side they recompile another test's graph:", false},
    [OTHER_TESTS] = {"incomparable", "other-tests",
                     "Not compared, as the tests or their processes differ:", false},
    [FAILED_BENCHMARK] = {"incomparable", "failed",
                          "Not timed, as they failed in some run:", false},
};

/* A pair is named once, from the side before. */
static void name_unmatched(struct verdict *verdict, const struct comparison *comparison)
{
    struct pool *pool = verdict->pool;
    text_vec labels[COUNT_OF(UNMATCHED)] = {{0}};
    struct set named = {0};
    VEC_EACH (run, comparison->runs.sides[AFTER]) {
        for (enum side side = BEFORE; side < SIDES; side++) {
            VEC_EACH (pair, pairing_for(comparison, run)->sides[side]) {
                const struct unit *unit = pair->unit;
                bool is_counted =
                    unit->outside_compiles && !unit->function && pair->result != OTHER_TESTS;
                if (pair->result == PAIRED || is_counted || (side == AFTER && pair->other))
                    continue;
                const char *label = unit->outside_compiles && !unit->function
                                        ? "the time outside compiles"
                                        : unit_label(pool, pair, run->digest.ranks);
                intptr_t key[] = {pair->result, (intptr_t)label};
                if (!set_add(&named, MAP_KEY(key)))
                    continue;
                VEC_PUSH(labels[pair->result], label);
                VEC_PUSH(verdict->unmatched,
                         (struct unmatched){UNMATCHED[pair->result].change,
                                            UNMATCHED[pair->result].reason, pair->result, unit});
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        bool is_warning =
            UNMATCHED[i].is_warning || (i == NEW_TEST && comparison->runs.are_benchmarks);
        if (labels[i].count)
            verdict_remark(
                verdict, is_warning ? &verdict->warnings : &verdict->notes,
                pool_format(pool, "%s %s.", UNMATCHED[i].sentence, list_text(pool, &labels[i])));
        VEC_FREE(labels[i]);
    }
    set_free(&named);
}

static void name_renamed(struct verdict *verdict, const struct comparison *comparison)
{
    struct pool *pool = verdict->pool;
    VEC_EACH (function, comparison->runs.functions.list)
        if (function->former_label)
            verdict_warn(verdict,
                         "Only the baseline compiles %s; %s is taken to be the same function.",
                         function->former_label, function_label(pool, function));
    text_vec renamed = {0};
    struct set named = {0};
    VEC_EACH (pair, pairing_for(comparison, comparison->runs.typical[AFTER])->sides[BEFORE]) {
        const char *tests[] = {pair->unit->test, pair->other ? pair->other->unit->test : NULL};
        if (tests[0] && tests[1] && tests[0] != tests[1] && set_add(&named, MAP_KEY(tests)))
            VEC_PUSH(renamed, pool_format(pool, "%s with %s", tests[1], tests[0]));
    }
    if (renamed.count)
        verdict_note(verdict, "Compared under other names: %s.", list_text(pool, &renamed));
    VEC_FREE(renamed);
    set_free(&named);
}

/* Sets the share of each side's cost that was compared. Returns the share of the baseline's cost
 * that was, not counting what has gone, unless new tests may be that under other names. */
static double measure_shares(struct verdict *verdict, const struct comparison *comparison)
{
    const struct compared_runs *runs = &comparison->runs;
    const struct cost_table *table =
        verdict->clock == COST_WORK ? &comparison->work : &comparison->times;
    const struct pairing *pairing = pairing_for(comparison, runs->typical[AFTER]);
    size_t after = (size_t)(runs->typical[AFTER] - runs->all.items);
    double compared[SIDES] = {0}, whole[SIDES] = {0}, gone = 0, added = 0, one_time = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++) {
        double moved = table->one_time.items[cell * runs->all.count + after];
        one_time += moved;
        /* A time with any one-time part is not compared at all. */
        for (enum side side = BEFORE; side < SIDES && (verdict->clock == COST_WORK || !moved);
             side++)
            compared[side] += costs_row(table, cell)[runs->typical[side] - runs->all.items];
    }
    if (verdict->clock == COST_WORK)
        compared[AFTER] -= MAX(one_time, 0);
    for (enum side side = BEFORE; side < SIDES; side++) {
        VEC_EACH (pair, pairing->sides[side]) {
            double cost = unit_cost(runs, pair->unit, verdict_costs(comparison, verdict->clock));
            whole[side] += cost;
            added += pair->result == NEW_TEST ? cost : 0;
            gone += pair->result == GONE || pair->result == GONE_BY_ARRANGEMENT ||
                            pair->result == FAILED_BENCHMARK
                        ? cost * (side == BEFORE)
                        : 0;
        }
        verdict->compared[side] = whole[side] > 0 ? MIN(compared[side] / whole[side], 1) : 0;
    }
    if (verdict->clock == COST_WORK && one_time > 0.005 * whole[AFTER])
        verdict_note(
            verdict,
            "%s of this run's work is taken for what PyTorch does once in a process, which "
            "the baseline did in fewer processes or in other tests.",
            count_text(verdict->pool, one_time));
    gone = MAX(gone - added, 0);
    return compared[BEFORE] > 0 ? compared[BEFORE] / MAX(whole[BEFORE] - gone, compared[BEFORE])
                                : 0;
}

void account_for_units(struct verdict *verdict, const struct comparison *comparison,
                       const struct comparison_policy *policy, struct error *error)
{
    const struct compared_runs *runs = &comparison->runs;
    const char *before = runs->typical[BEFORE]->path, *after = runs->typical[AFTER]->path;
    if (runs->by_function) {
        name_unmatched(verdict, comparison);
        name_renamed(verdict, comparison);
    }
    verdict->clock = policy->clock;
    verdict->compared[BEFORE] = verdict->compared[AFTER] = 0;
    double share = policy->judges_costs ? measure_shares(verdict, comparison) : 1;
    if (!share && runs->are_benchmarks)
        error_set(error,
                  "%s and %s have no benchmark in common that worked in every run; pass results of "
                  "the same ones",
                  before, after);
    else if (share < LEAST_COMPARED)
        error_set(
            error,
            "only %.0f%% of the cost of %s can be compared with %s; run the same tests in the "
            "same order and processes, update the baseline, or pass --counts-only",
            floor(100 * share), before, after);
    /* A baseline whose program failed may lack what looks new. */
    VEC_EACH (unmatched, verdict->unmatched)
        if (runs->typical[BEFORE]->digest.failed && is_new_unit(unmatched->result))
            error_set(error, "the program of %s %s and compiled less than %s; record a whole run",
                      before, recording_ending(verdict->pool, runs->typical[BEFORE]->digest.failed),
                      after);
}
