/* What changed between two runs, and its likely causes. It gives no verdict. */
#ifndef PT2SCOPE_ANALYSIS_DIFF_DIFFERENCE_H
#define PT2SCOPE_ANALYSIS_DIFF_DIFFERENCE_H

#include "analysis/compare/compare.h"

struct cause {
    const char *kind; /* stopped, version, cache, config, site, function, graph, phase or machine */
    const char *message; /* one sentence */
    const struct function *function;
    const char *phase;
    double weight; /* about the share of the total that it explains */
};

typedef VEC(struct cause) cause_vec;

/* Likeliest first. The comparison has one run a side. */
cause_vec difference_causes(const struct comparison *comparison, double machine_factor);

/* One phase of one function. */
struct cost_change {
    const struct function *function; /* NULL for the whole run */
    const char *phase;
    double costs[COST_KINDS][SIDES]; /* work is NaN unless both runs have the clock */
};

/* Matmuls of one key and dtype, by their call sites; or one kernel, by its microseconds. */
struct item_change {
    const char *name, *detail;
    int64_t amounts[SIDES];
};

typedef VEC(struct item_change) item_change_vec;

struct difference {
    struct comparison comparison;
    VEC(struct cost_change) changes;  /* largest change of time first; they add up to the totals */
    double machine_factor;            /* how many times as long the typical phase took after */
    item_change_vec matmuls, kernels; /* those that differ, most first */
    cause_vec causes;                 /* likeliest first */
};

/* The runs outlive the result. */
struct difference difference_of(const struct compared_run *before,
                                const struct compared_run *after);
void difference_free(struct difference *difference);

static inline double cost_rise(const struct cost_change *change, enum cost_kind kind)
{
    return change->costs[kind][AFTER] - change->costs[kind][BEFORE];
}

#endif
