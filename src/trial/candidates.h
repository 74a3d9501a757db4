/* The changes that `try` can make to a program. */
#ifndef PT2SCOPE_TRIAL_CANDIDATES_H
#define PT2SCOPE_TRIAL_CANDIDATES_H

#include "analysis/analysis.h"

struct candidate {
    const char *python;
    const char *finding; /* its message */
};

typedef VEC(struct candidate) candidate_vec;

/* The fixes of a run's findings, in their order. */
candidate_vec candidates_of(const struct analysis *analysis);

bool candidates_contain(const candidate_vec *candidates, const struct candidate *wanted);

/* One block of Python with all of both. */
const char *candidates_join(struct pool *pool, candidate_vec first, candidate_vec second);

#endif
