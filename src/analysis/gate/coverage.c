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
static void name_unmatched(const struct gate *gate)
{
    struct verdict *verdict = gate->verdict;
    text_vec labels[COUNT_OF(UNMATCHED)] = {{0}};
    CLEANUP(set_free) struct set named = {0};
    VEC_EACH (run, gate->runs->sides[AFTER]) {
        for (enum side side = BEFORE; side < SIDES; side++) {
            VEC_EACH (pair, run->pairing->sides[side]) {
                const struct unit *unit = pair->unit;
                bool is_counted =
                    unit->outside_compiles && !unit->function && pair->result != OTHER_TESTS;
                if (pair->result == PAIRED || is_counted || (side == AFTER && pair->other))
                    continue;
                const char *label = unit->outside_compiles && !unit->function
                                        ? "the time outside compiles"
                                        : unit_label(gate->pool, pair, run->digest.ranks);
                if (!set_add(&named, MAP_KEYS(pair->result, label)))
                    continue;
                VEC_PUSH(labels[pair->result], label);
                VEC_PUSH(verdict->unmatched,
                         (struct unmatched){UNMATCHED[pair->result].change,
                                            UNMATCHED[pair->result].reason, pair->result, unit});
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        bool is_warning = UNMATCHED[i].is_warning || (i == NEW_TEST && gate->runs->are_benchmarks);
        if (labels[i].count)
            verdict_remark(verdict, is_warning ? &verdict->warnings : &verdict->notes,
                           pool_format(gate->pool, "%s %s.", UNMATCHED[i].sentence,
                                       list_text(gate->pool, &labels[i])));
        VEC_FREE(labels[i]);
    }
}

static void name_renamed(const struct gate *gate)
{
    VEC_EACH (function, gate->runs->functions.list)
        if (function->former_label)
            verdict_warn(gate->verdict,
                         "Only the baseline compiles %s; %s is taken to be the same function.",
                         function->former_label, function_label(gate->pool, function));
    CLEANUP(vec_free) text_vec renamed = {0};
    CLEANUP(set_free) struct set named = {0};
    VEC_EACH (pair, gate->runs->typical[AFTER]->pairing->sides[BEFORE]) {
        const char *tests[] = {pair->unit->test, pair->other ? pair->other->unit->test : NULL};
        if (tests[0] && tests[1] && tests[0] != tests[1] && set_add(&named, MAP_KEY(tests)))
            VEC_PUSH(renamed, pool_format(gate->pool, "%s with %s", tests[1], tests[0]));
    }
    if (renamed.count)
        verdict_note(gate->verdict, "Compared under other names: %s.",
                     list_text(gate->pool, &renamed));
}

/* Sets the share of each side's cost that was compared. Returns the share of the baseline's cost
 * without what has gone. New tests may be old ones renamed, so they offset what has gone. */
static double measure_shares(const struct gate *gate)
{
    const struct compared_runs *runs = gate->runs;
    const struct comparison *comparison = gate->comparison;
    struct verdict *verdict = gate->verdict;
    const struct cost_table *table = &comparison->costs[verdict->clock];
    const struct pairing *pairing = runs->typical[AFTER]->pairing;
    double compared[SIDES] = {0}, whole[SIDES] = {0}, gone = 0, added = 0, one_time = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++) {
        double moved = costs_one_time(table, cell)[runs->typical[AFTER]->index];
        one_time += moved;
        /* A time with any one-time part is not compared at all. */
        for (enum side side = BEFORE; side < SIDES && (verdict->clock == COST_WORK || !moved);
             side++)
            compared[side] += costs_row(table, cell)[runs->typical[side]->index];
    }
    if (verdict->clock == COST_WORK)
        compared[AFTER] -= MAX(one_time, 0);
    for (enum side side = BEFORE; side < SIDES; side++) {
        VEC_EACH (pair, pairing->sides[side]) {
            double cost = unit_cost(runs, pair->unit, verdict_costs(comparison, verdict->clock));
            whole[side] += cost;
            added += pair->result == NEW_TEST ? cost : 0;
            if (side == BEFORE && (pair->result == GONE || pair->result == GONE_BY_ARRANGEMENT ||
                                   pair->result == FAILED_BENCHMARK))
                gone += cost;
        }
        verdict->compared[side] = whole[side] > 0 ? MIN(compared[side] / whole[side], 1) : 0;
    }
    if (verdict->clock == COST_WORK && one_time > 0.005 * whole[AFTER])
        verdict_note(
            verdict,
            "%s of this run's work is taken for what PyTorch does once in a process, which "
            "the baseline did in fewer processes or in other tests.",
            count_text(gate->pool, one_time));
    gone = MAX(gone - added, 0);
    return compared[BEFORE] > 0 ? compared[BEFORE] / MAX(whole[BEFORE] - gone, compared[BEFORE])
                                : 0;
}

void account_for_units(struct gate *gate)
{
    const struct compared_runs *runs = gate->runs;
    struct verdict *verdict = gate->verdict;
    const char *before = runs->typical[BEFORE]->path, *after = runs->typical[AFTER]->path;
    if (runs->by_function) {
        name_unmatched(gate);
        name_renamed(gate);
    }
    verdict->clock = gate->policy.clock;
    verdict->compared[BEFORE] = verdict->compared[AFTER] = 0;
    double share = gate->policy.judges_costs ? measure_shares(gate) : 1;
    if (!share && runs->are_benchmarks)
        error_set(&gate->obstacle,
                  "%s and %s have no benchmark in common that worked in every run; pass results of "
                  "the same ones",
                  before, after);
    else if (share < LEAST_COMPARED)
        error_set(
            &gate->obstacle,
            "only %.0f%% of the cost of %s can be compared with %s; run the same tests in the "
            "same order and processes, update the baseline, or pass --counts-only",
            floor(100 * share), before, after);
    /* A baseline whose program failed may lack what looks new. */
    const struct recording *failed = runs->typical[BEFORE]->digest.failed;
    if (failed && VEC_ANY(unit, verdict->unmatched, is_new_unit(unit->result)))
        error_set(&gate->obstacle,
                  "the program of %s %s and compiled less than %s; record a whole run", before,
                  recording_ending(gate->pool, failed), after);
}
