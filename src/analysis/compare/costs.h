/* What each phase of each function cost in each run. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_COSTS_H
#define PT2SCOPE_ANALYSIS_COMPARE_COSTS_H

#include "analysis/compare/runs.h"

enum cost_kind {
    COST_TIME, /* in seconds */
    COST_WORK, /* on the work clock */
};

/* Each part may be NULL, to leave nothing out. */
struct cost_filter {
    /* Compiles. With it, waiting and the benchmarks that a run lacks are left out too. */
    const struct map *left_out;
    const int64_t *ranks; /* for each run, the only rank to count */
};

/* One phase of one function, as indexes. */
struct cost_cell {
    size_t function, phase;
};

/* Set `runs` in a zeroed table before adding to it. */
struct cost_table {
    size_t runs[SIDES];
    enum cost_kind kind;
    bool independent; /* each function is a benchmark, and so a total of its own */
    VEC(const struct function *) functions; /* NULL stands for the whole run */
    text_vec phases;
    VEC(struct cost_cell) cells;
    VEC(double) values; /* for each cell, a value for each run */
    struct map function_numbers, phase_numbers, cell_numbers;
};

/* Self costs, as finely as all the runs' logs can tell them in the same terms. */
struct cost_table costs_tabulate(const struct compared_runs *runs, enum cost_kind kind,
                                 struct cost_filter filter);

/* The values of a cell, which is added if it is new. They are valid until the next call. */
double *costs_of(struct cost_table *table, const struct function *function, const char *phase);

static inline size_t costs_run_count(const struct cost_table *table)
{
    return table->runs[BEFORE] + table->runs[AFTER];
}

static inline double *costs_row(const struct cost_table *table, size_t cell)
{
    return table->values.items + cell * costs_run_count(table);
}

/* For each run, how slow its machine was: the median ratio of its cells to those of the side
 * before. A busy machine slows every cell, and a change of code only some. The caller frees it. */
double *costs_machine_factors(const struct cost_table *table);

/* "1.20 s", or for work "1,200,000". */
const char *cost_text(struct pool *pool, enum cost_kind kind, double cost);

void costs_free(struct cost_table *table);

#endif
