/* Applies the rule for time or for work to one table of costs, and puts its answer into words. */
#ifndef PT2SCOPE_ANALYSIS_GATE_GROWTH_H
#define PT2SCOPE_ANALYSIS_GATE_GROWTH_H

#include "analysis/compare/compare.h"
#include "analysis/gate/slowdown.h"
#include "analysis/gate/verdict.h"

struct judge {
    struct verdict *verdict;
    const struct comparison *comparison;
    const struct gate_options *options;
    const struct cost_table *table;
    const int64_t *ranks; /* the one rank of each run that the table has, or NULL for all */
};

/* Adds a check, with what grew. The caller frees the result. */
struct slowdown judge_growth(const struct judge *judge, const char *label);

/* Adds what shrank to the latest check. */
void judge_savings(const struct judge *judge);

enum work_likeness work_likeness(const struct comparison *comparison);

/* Work, or microseconds without the waiting for other ranks. */
int64_t compile_cost(const struct compile *compile, enum cost_kind kind);

/* Gives the change the phase and the function of a cell, and returns that function. */
const struct function *change_place_at(struct change *change, const struct cost_table *table,
                                       size_t cell);

#endif
