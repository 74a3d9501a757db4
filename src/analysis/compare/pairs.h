/*
 * Pairs the units of a run with those of the baseline, and gives every other unit a reason.
 *
 * PyTorch does some work once in a process, in whichever unit first needs it. So a pair also says
 * how the units that ran before it differ between the sides.
 */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_PAIRS_H
#define PT2SCOPE_ANALYSIS_COMPARE_PAIRS_H

#include "analysis/compare/runs.h"

enum pairing_result {
    PAIRED,
    /* Only the run has these. The first adds to a test or a program that both sides have. */
    NEW_FUNCTION,
    NEW_TEST,
    NEW_BY_ARRANGEMENT, /* in the baseline, another test's compile served it */
    /* Only the baseline has these. */
    GONE,
    GONE_BY_ARRANGEMENT, /* another test's compile now serves it */
    GONE_WITH_BREAK,     /* it is inlined now that a graph break is mended */
    /* Both have it, but it did something else. */
    OTHER_GRAPH, /* on one side it recompiles another test's graph */
    OTHER_TESTS, /* it is outside compiles, where the costs of all tests add up */
    FAILED_BENCHMARK,
};

static inline bool is_new_unit(enum pairing_result result)
{
    return result >= NEW_FUNCTION && result <= NEW_BY_ARRANGEMENT;
}

/* What became, on the other side, of the units that ran before this one in its process. */
enum earlier_units {
    EARLIER_KEPT,
    EARLIER_LOST,  /* some come later, or are not there */
    EARLIER_SPLIT, /* some are in another process */
};

struct pair {
    const struct unit *unit;
    struct pair *other; /* or NULL */
    const struct function *function;
    enum pairing_result result;
    enum earlier_units earlier;
    bool is_process_gone;      /* the other side has nothing of its process */
    bool may_be_served;        /* it is gone, but the run compiles the same graph */
    const struct pair *caller; /* for GONE_WITH_BREAK: what it is inlined into */
};

typedef VEC(struct pair) pair_vec;

struct pairing {
    const struct digest *digests[SIDES];
    pair_vec sides[SIDES]; /* in the order of the digests' units */
    bool is_regrouped;     /* units that shared a process on one side do not on the other */
    bool is_rearranged;    /* regrouped, or in another order */
};

/* Without a baseline, `before` is NULL. */
struct pairing *pairing_create(const struct compared_runs *runs, const struct digest *before,
                               const struct digest *after);
void pairing_free(struct pairing *pairing);

/* Takes the pairs of one process off the front of `rest`. */
pair_vec take_process(pair_vec *rest);

/* "forward (model.py:30) in a.py::test_b on rank 2". A job of one rank does not name it. */
const char *unit_label(struct pool *pool, const struct pair *pair, size_t ranks);

static inline bool pair_has_moved(const struct pair *pair)
{
    return pair->other && (pair->earlier || pair->other->earlier);
}

#endif
