/* A table of costs added up at each scope, and how each sum differs between the sides. */
#ifndef PT2SCOPE_ANALYSIS_GATE_RULES_PARTS_H
#define PT2SCOPE_ANALYSIS_GATE_RULES_PARTS_H

#include "analysis/compare/costs.h"
#include "analysis/stats/median_difference.h"

enum scope {
    SCOPE_CELL,
    SCOPE_FUNCTION,
    SCOPE_PHASE,
    SCOPE_TOTAL,
    SCOPE_COUNT,
};

/* The cells of one function or test, of one phase, or of the whole table, added up; or just one. */
struct part {
    enum scope scope;
    struct median_difference measured, adjusted; /* adjusted: divided by machine factors */
    double one_time;                             /* what `measured.after` leaves out */
    struct culprit {
        size_t cell; /* the one in the part that grew most */
        double growth, blame;
    } culprit;
};

typedef VEC(struct part) part_vec;

struct parts {
    const struct cost_table *table;
    struct rank_test test;
    part_vec scopes[SCOPE_COUNT];
};

/* The table has cells, and runs on both sides. With `reversed` the sides change places, so that
 * growth is a saving, and one-time work stays in. */
struct parts parts_measure(const struct cost_table *table, double alpha, bool reversed);

/* The part of this scope that holds the cell. */
struct part *part_of(const struct parts *parts, enum scope scope, size_t cell);

static inline double rise(struct median_difference change)
{
    return change.after - change.before;
}

struct part_list {
    struct part *items;
    size_t count, capacity;
    struct set culprits;
};

/* Appends a part, unless it is no total and one with the same culprit is there. */
void parts_add_once(struct part_list *list, const struct part *part);
void parts_sort_by_rise(struct part_list *list);

void parts_free(struct parts *parts);

#endif
