#include "analysis/diff/difference.h"

#include <math.h>

static struct cost_change *change_of(struct difference *difference, struct map *numbers,
                                     const struct function *function, const char *phase)
{
    double work = difference->comparison.runs.has_work ? 0 : NAN;
    phase = pool_text(difference->comparison.runs.pool, str_of(phase));
    return VEC_ENTRY(difference->changes, numbers, MAP_KEYS(function, phase),
                     (struct cost_change){function, phase, {{0, 0}, {work, work}}});
}

static void list_changes(struct difference *difference)
{
    CLEANUP(map_free) struct map numbers = {0};
    for (enum cost_kind kind = COST_TIME; kind <= COST_WORK; kind++) {
        const struct cost_table *table = &difference->comparison.costs[kind];
        for (size_t i = 0; i < table->cells.count; i++) {
            struct cost_change *change = change_of(
                difference, &numbers, costs_owner(table, i).function, costs_phase(table, i));
            memcpy(change->costs[kind], costs_row(table, i), sizeof change->costs[kind]);
        }
    }
    /* Between logs of different kinds, the table has no place for the time outside compile_s. */
    for (enum side side = BEFORE; side < SIDES; side++) {
        double rest = difference->comparison.runs.all.items[side].digest.seconds -
                      costs_total(&difference->comparison.costs[COST_TIME], side);
        if (from_seconds(rest) > 0)
            change_of(difference, &numbers, NULL, "other_s")->costs[COST_TIME][side] = rest;
    }
    VEC_SORT_BY_KEY(change, difference->changes, fabs(cost_rise(change, COST_TIME)), DESCENDING);
}

struct items {
    item_change_vec list;
    struct map numbers;
    bool on_side[SIDES];
};

static void add_item(struct items *items, enum side side, const char *name, const char *detail,
                     int64_t amount)
{
    struct item_change *item = VEC_ENTRY(items->list, &items->numbers, MAP_KEYS(name, detail),
                                         (struct item_change){name, detail, {0, 0}});
    item->amounts[side] = add_known(item->amounts[side], amount);
    items->on_side[side] = true;
}

/* Lists nothing if one run has no items at all, since it may just not have logged them. */
static item_change_vec changed_items(struct items *items)
{
    bool on_both = items->on_side[BEFORE] && items->on_side[AFTER];
    VEC_KEEP(item, items->list, on_both && item->amounts[BEFORE] != item->amounts[AFTER]);
    VEC_SORT_BY_KEY(item, items->list, llabs(item->amounts[AFTER] - item->amounts[BEFORE]),
                    DESCENDING);
    map_free(&items->numbers);
    return items->list;
}

static void list_items(struct difference *difference)
{
    struct items matmuls = {0}, kernels = {0};
    VEC_EACH (run, difference->comparison.runs.all) {
        RUN_EACH_COMPILE_AND_OUTSIDE (where, &run->run) {
            VEC_EACH (matmul, where.compile->matmuls)
                add_item(&matmuls, run->side, matmul->key, matmul->dtype, matmul->count);
            VEC_EACH (kernel, where.compile->kernels)
                add_item(&kernels, run->side, kernel->name,
                         kernel->activity == KERNEL_AUTOTUNE ? "autotune" : "compile",
                         kernel->time);
        }
    }
    difference->matmuls = changed_items(&matmuls);
    difference->kernels = changed_items(&kernels);
}

struct difference difference_of(const struct compared_run *before, const struct compared_run *after)
{
    struct compared_run runs[] = {{before->path, before->run, .side = BEFORE},
                                  {after->path, after->run, .side = AFTER}};
    struct difference difference = {.comparison =
                                        compare_runs((run_vec){runs, SIDES, 0}, FOR_EXPLAINING)};
    CLEANUP(pointer_free)
    double *factors = costs_machine_factors(&difference.comparison.costs[COST_TIME]);
    difference.machine_factor = factors[AFTER];
    list_changes(&difference);
    list_items(&difference);
    difference.causes = difference_causes(&difference.comparison, difference.machine_factor);
    return difference;
}

void difference_free(struct difference *difference)
{
    comparison_free(&difference->comparison);
    VEC_FREE(difference->changes);
    VEC_FREE(difference->matmuls);
    VEC_FREE(difference->kernels);
    VEC_FREE(difference->causes);
}
