/* One run's costs beside the baseline's, phase by phase, and how much of each difference is work
 * that PyTorch does once in a process. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_AMOUNTS_H
#define PT2SCOPE_ANALYSIS_COMPARE_AMOUNTS_H

#include "analysis/compare/pairs.h"

enum cost_kind {
    COST_TIME, /* in seconds */
    COST_WORK, /* on the work clock */
    COST_KINDS,
};

struct cost_selection {
    enum cost_kind kind;
    /* Leaves out waiting for other ranks and the work that depends on timing, and keeps the tests
     * of a function apart. */
    bool for_verdict;
    const struct set *left_out; /* the baseline's units that are not compared; or NULL for all */
    const int64_t *ranks;       /* for each run, the only rank to count; or NULL for all */
};

struct amount {
    const struct pair *pair; /* the baseline's, or else that of a new unit */
    const char *phase;
    double costs[SIDES];
    double earlier;  /* the most work of this phase in one of the units that ran before */
    double one_time; /* the part of the difference that only moved, or was repeated */
    /* If `phase` is UNLISTED_PHASE: the largest of those phases in the run. */
    const char *largest_phase;
    double largest_cost;
};

typedef VEC(struct amount) amount_vec;

/* The caller frees the result. */
amount_vec amounts_of(const struct compared_runs *runs, const struct compared_run *run,
                      struct cost_selection selection);

/* What amounts_of() would give for the unit, added up. */
double unit_cost(const struct compared_runs *runs, const struct unit *unit,
                 struct cost_selection selection);

/* Triton kernels are compiled in the main process until the workers have started, and a benchmark
 * repeats for a fixed time. */
bool work_depends_on_timing(const char *phase, enum stage stage);

#endif
