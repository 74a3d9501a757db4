#include "analysis/compare/costs.h"

#include "analysis/stats/median_difference.h"
#include "base/data/quantity.h"
#include "base/data/wording.h"

/* A median over fewer cells, or over shorter ones, says little about the machine. */
enum {
    MIN_STEADY_CELLS = 5
};
static const double MIN_STEADY_LENGTH = 0.2; /* of the mean cell, or of 1% of the total if less */

size_t costs_cell(struct cost_table *table, struct cost_owner owner, const char *phase)
{
    struct cost_owner *known_owner = KEYED_ENTRY(table->owners, MAP_KEY(owner), owner);
    const char **known_phase = KEYED_ENTRY(table->phases, str_of(phase), phase);
    size_t key[] = {(size_t)(known_owner - table->owners.items),
                    (size_t)(known_phase - table->phases.items)};
    struct cost_cell *cell =
        KEYED_ENTRY(table->cells, MAP_KEY(key), (struct cost_cell){key[0], .phase = key[1]});
    while (table->values.count < table->cells.count * costs_run_count(table)) {
        VEC_PUSH(table->values, 0);
        VEC_PUSH(table->one_time, 0);
    }
    return (size_t)(cell - table->cells.items);
}

/* Named as the run after has it, so that a renamed test has one owner. */
static struct cost_owner owner_of(const struct compared_runs *runs, const struct pairing *pairing,
                                  const struct pair *pair, bool by_test)
{
    if (!runs->by_function)
        return (struct cost_owner){NULL, NULL};
    if (!by_test)
        return (struct cost_owner){pair->function, NULL};
    if (pair->result == NEW_FUNCTION)
        return (struct cost_owner){pair->function, pair->unit->test};
    const struct pair *pairs = runs->typical[AFTER]->pairing->sides[BEFORE].items;
    const struct pair *typical = &pairs[pair - pairing->sides[BEFORE].items];
    typical = typical->caller ? typical->caller : typical;
    return (struct cost_owner){typical->function,
                               (typical->other ? typical->other : typical)->unit->test};
}

struct cost_table costs_tabulate(const struct compared_runs *runs, struct cost_selection selection)
{
    struct cost_table table = {.runs = {runs->sides[BEFORE].count, runs->sides[AFTER].count},
                               .kind = selection.kind,
                               .ranks = selection.ranks,
                               .independent = runs->are_benchmarks};
    VEC_EACH (run, runs->all) {
        CLEANUP(vec_free) amount_vec amounts = amounts_of(runs, run, selection);
        VEC_EACH (amount, amounts) {
            struct cost_owner owner =
                owner_of(runs, run->pairing, amount->pair, selection.for_verdict);
            size_t index = costs_cell(&table, owner, amount->phase);
            struct cost_cell *cell = &table.cells.items[index];
            costs_row(&table, index)[run->index] += amount->costs[AFTER];
            costs_one_time(&table, index)[run->index] += amount->one_time;
            if (amount->largest_cost > cell->largest_cost) {
                cell->largest_phase = amount->largest_phase;
                cell->largest_cost = amount->largest_cost;
            }
        }
    }
    return table;
}

double costs_total(const struct cost_table *table, size_t run)
{
    double total = 0;
    for (size_t cell = 0; cell < table->cells.count; cell++)
        total += costs_row(table, cell)[run];
    return total;
}

double *costs_machine_factors(const struct cost_table *table)
{
    size_t runs = costs_run_count(table), cells = table->cells.count, used = 0;
    double total = VEC_SUM(double, value, table->values, *value / (double)runs);
    double *factors = mem_zeroed(runs, sizeof *factors);
    CLEANUP(pointer_free) double *ratios = mem_zeroed(table->values.count, sizeof *ratios);
    for (size_t cell = 0; cell < cells; cell++) {
        const double *row = costs_row(table, cell);
        double usual = median_of(row, table->runs[BEFORE]);
        bool is_steady = usual >= MIN_STEADY_LENGTH * total / (double)MAX(cells, 100);
        for (size_t run = 0; run < runs; run++)
            is_steady &= row[run] > 0;
        for (size_t run = 0; is_steady && run < runs; run++)
            ratios[run * cells + used] = row[run] / usual;
        used += is_steady;
    }
    for (size_t run = 0; run < runs; run++)
        factors[run] = used >= MIN_STEADY_CELLS ? median_of(ratios + run * cells, used) : 1;
    return factors;
}

const char *cost_text(struct pool *pool, enum cost_kind kind, double cost)
{
    return kind == COST_WORK ? count_text(pool, cost)
                             : pool_format(pool, "%s", seconds_text(cost).text);
}

void costs_free(struct cost_table *table)
{
    KEYED_FREE(table->owners);
    KEYED_FREE(table->phases);
    KEYED_FREE(table->cells);
    VEC_FREE(table->values);
    VEC_FREE(table->one_time);
}
