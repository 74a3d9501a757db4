/* Applies the rule for time or for work to one table of costs, and puts its answer into words. */
#ifndef PT2SCOPE_ANALYSIS_GATE_GROWTH_H
#define PT2SCOPE_ANALYSIS_GATE_GROWTH_H

#include "analysis/gate/policy.h"
#include "analysis/gate/rules/slowdown.h"

struct judge {
    struct verdict *verdict;
    const struct comparison *comparison;
    const struct comparison_policy *policy;
    const struct cost_table *table;
    const int64_t *ranks; /* the one rank of each run that the table has, or NULL for all */
};

/* Adds a check, with what grew. The caller frees the result. */
struct slowdown judge_growth(const struct judge *judge, const char *label);

/* Adds what shrank to the latest check. */
void judge_savings(const struct judge *judge);

/* Gives the change the phase, the function and the test of a cell. */
void change_place_at(struct change *change, const struct cost_table *table, size_t cell);

#endif
