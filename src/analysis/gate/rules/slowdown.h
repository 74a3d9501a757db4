/* The gate's rules for time and for work, as docs/gate.md gives them. They know only numbers. */
#ifndef PT2SCOPE_ANALYSIS_GATE_RULES_SLOWDOWN_H
#define PT2SCOPE_ANALYSIS_GATE_RULES_SLOWDOWN_H

#include "analysis/gate/rules/options.h"
#include "analysis/gate/rules/parts.h"

struct slowdown {
    bool few_runs;
    double baseline, current; /* median totals */
    struct part_list grown;   /* any of these fails the gate */
    struct part_list moved;   /* cells that grew by no more than others shrank */
    /* The growth that would have failed: in the total, and in a typical cell. The second is NaN if
     * no cell was tested. */
    double visible_total, visible_cell;
};

struct slowdown slowdown_find(const struct parts *parts, const struct time_limits *limits);

struct slowdown extra_work_find(const struct parts *parts, const struct work_limits *limits);

void slowdown_free(struct slowdown *slowdown);

#endif
