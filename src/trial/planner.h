/* Proposes the changes that may help a program, from what one run of it showed. */
#ifndef PT2SCOPE_TRIAL_PLANNER_H
#define PT2SCOPE_TRIAL_PLANNER_H

#include "trial/candidates.h"

struct plan_options {
    bool has_steps; /* were timed, so that a change to their speed would show */
    bool autotunes;
};

/* The most promising comes first. The caller frees the vector. */
candidate_vec plan_candidates(struct pool *pool, const finding_vec *findings,
                              const struct survey *survey, struct plan_options options);

#endif
