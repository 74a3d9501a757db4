#include "analysis/gate/rules/parts.h"

#include <math.h>

static size_t part_index(const struct cost_table *table, enum scope scope, size_t cell)
{
    const struct cost_cell *place = &table->cells.items[cell];
    const size_t indexes[SCOPE_COUNT] = {cell, place->owner, place->phase, 0};
    return indexes[scope];
}

struct part *part_of(const struct parts *parts, enum scope scope, size_t cell)
{
    return &parts->scopes[scope].items[part_index(parts->table, scope, cell)];
}

static void measure_scope(struct parts *parts, const struct cost_table *table, enum scope scope,
                          const double *machine_factors)
{
    const size_t counts[SCOPE_COUNT] = {table->cells.count, table->owners.count,
                                        table->phases.count, 1};
    size_t runs = costs_run_count(table);
    CLEANUP(pointer_free) double *sums = mem_zeroed(counts[scope] * runs, sizeof *sums);
    CLEANUP(pointer_free) double *one_time = mem_zeroed(counts[scope] * runs, sizeof *one_time);
    for (size_t i = 0; i < table->values.count; i++) {
        size_t sum = part_index(table, scope, i / runs) * runs + i % runs;
        sums[sum] += table->values.items[i];
        one_time[sum] += table->one_time.count ? table->one_time.items[i] : 0;
    }
    for (size_t i = 0; i < counts[scope]; i++) {
        double *row = sums + i * runs;
        struct part part = {scope, median_difference_of(&parts->test, row),
                            .culprit.blame = -INFINITY};
        part.one_time = median_of(one_time + i * runs + table->runs[BEFORE], table->runs[AFTER]);
        for (size_t run = 0; run < runs; run++)
            row[run] /= machine_factors[run];
        part.adjusted = median_difference_of(&parts->test, row);
        VEC_PUSH(parts->scopes[scope], part);
    }
}

static void find_culprits(struct parts *parts)
{
    for (size_t cell = 0; cell < parts->table->cells.count; cell++) {
        double own = rise(part_of(parts, SCOPE_CELL, cell)->measured);
        /* Capped at the phase's growth, so that a cost which only moved between functions is not
         * blamed. */
        double blame = MIN(own, rise(part_of(parts, SCOPE_PHASE, cell)->measured));
        for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
            struct culprit *culprit = &part_of(parts, scope, cell)->culprit;
            if (blame > culprit->blame || (blame == culprit->blame && own > culprit->growth))
                *culprit = (struct culprit){cell, own, blame};
        }
    }
}

struct parts parts_measure(const struct cost_table *table, double alpha, bool reversed)
{
    struct cost_table turned = *table;
    size_t runs = costs_run_count(table), first = reversed ? table->runs[BEFORE] : 0;
    turned.runs[BEFORE] = table->runs[reversed];
    turned.runs[AFTER] = table->runs[!reversed];
    turned.values.items = mem_zeroed(table->values.count, sizeof *table->values.items);
    turned.one_time.count = reversed ? 0 : turned.one_time.count;
    for (size_t i = 0; i < table->values.count; i++)
        turned.values.items[i] = costs_row(table, i / runs)[(i + first) % runs] -
                                 (turned.one_time.count ? table->one_time.items[i] : 0);
    struct parts parts = {table,
                          .test = rank_test_for(turned.runs[BEFORE], turned.runs[AFTER], alpha)};
    CLEANUP(pointer_free) double *machine_factors = costs_machine_factors(&turned);
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        measure_scope(&parts, &turned, scope, machine_factors);
    find_culprits(&parts);
    free(turned.values.items);
    return parts;
}

void parts_add_once(struct part_list *list, const struct part *part)
{
    if (set_add(&list->culprits, MAP_KEY(part->culprit.cell)) || part->scope == SCOPE_TOTAL)
        VEC_PUSH(*list, *part);
}

void parts_sort_by_rise(struct part_list *list)
{
    VEC_SORT_BY_KEY(part, *list, rise(part->measured), DESCENDING);
}

void parts_free(struct parts *parts)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        VEC_FREE(parts->scopes[scope]);
}
