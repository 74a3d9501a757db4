/* The gate's rules for time and for work, as docs/gate.md gives them. They know only numbers. */
#ifndef PT2SCOPE_ANALYSIS_GATE_SLOWDOWN_H
#define PT2SCOPE_ANALYSIS_GATE_SLOWDOWN_H

#include "analysis/gate/options.h"
#include "analysis/gate/parts.h"

struct slowdown {
    bool few_runs;
    double baseline, current; /* median totals */
    part_vec grown;           /* any of these fails the gate */
    part_vec moved;           /* cells that grew by no more than others shrank */
    /* The growth that would have failed: in the total, and in a typical cell. The second is NaN if
     * no cell was tested. */
    double visible_total, visible_cell;
};

/* `work` may be NULL. With it, time is only a backstop, and a slower machine passes. */
struct slowdown slowdown_find(const struct parts *parts, const struct time_limits *limits,
                              const struct cost_table *work);

/* How closely the work of the two sides can be compared. */
enum work_likeness {
    WORK_IN_ORDER,  /* the same functions, compiled in the same order */
    WORK_REORDERED, /* what PyTorch does once may fall on another function */
    WORK_BY_TOTAL,  /* another version has other phases */
    WORK_REDEALT,   /* each compile finds PyTorch's caches in another state */
};

struct slowdown extra_work_find(const struct parts *parts, const struct work_limits *limits,
                                enum work_likeness likeness);

void slowdown_free(struct slowdown *slowdown);

#endif
