/* What each phase of each function cost in each run. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_COSTS_H
#define PT2SCOPE_ANALYSIS_COMPARE_COSTS_H

#include "analysis/compare/amounts.h"

/* A function, or in a verdict's table one of its tests. A NULL function is the whole run. */
struct cost_owner {
    const struct function *function;
    const char *test;
};

/* One phase of one owner, as indexes. */
struct cost_cell {
    size_t owner, phase;
    const char *largest_phase; /* as in struct amount */
    double largest_cost;
};

/* Set `runs` in a zeroed table before adding to it. */
struct cost_table {
    size_t runs[SIDES];
    enum cost_kind kind;
    const int64_t *ranks; /* as in struct cost_selection */
    bool independent;     /* each owner is a benchmark, and so a total of its own */
    KEYED_VEC(struct cost_owner) owners;
    KEYED_VEC(const char *) phases;
    KEYED_VEC(struct cost_cell) cells;
    VEC(double) values;   /* for each cell, a value for each run */
    VEC(double) one_time; /* the same, for the part of each value that is not judged */
};

/* Self costs, in as much detail as every run's logs give. */
struct cost_table costs_tabulate(const struct compared_runs *runs, struct cost_selection selection);

/* The index of a cell, which is added if it is new. */
size_t costs_cell(struct cost_table *table, struct cost_owner owner, const char *phase);

static inline size_t costs_run_count(const struct cost_table *table)
{
    return table->runs[BEFORE] + table->runs[AFTER];
}

static inline double *costs_row(const struct cost_table *table, size_t cell)
{
    return table->values.items + cell * costs_run_count(table);
}

static inline double *costs_one_time(const struct cost_table *table, size_t cell)
{
    return table->one_time.items + cell * costs_run_count(table);
}

static inline struct cost_owner costs_owner(const struct cost_table *table, size_t cell)
{
    return table->owners.items[table->cells.items[cell].owner];
}

static inline const char *costs_phase(const struct cost_table *table, size_t cell)
{
    return table->phases.items[table->cells.items[cell].phase];
}

double costs_total(const struct cost_table *table, size_t run);

/* For each run, how slow its machine was: the median ratio of its cells to those of the side
 * before. A busy machine slows every cell, and a change of code only some. The caller frees it. */
double *costs_machine_factors(const struct cost_table *table);

/* "1.20 s", or for work "1,200,000". */
const char *cost_text(struct pool *pool, enum cost_kind kind, double cost);

void costs_free(struct cost_table *table);

#endif
