/* Finds which of the findings' fixes help, by running the program with them. */
#ifndef PT2SCOPE_TRIAL_SEARCH_H
#define PT2SCOPE_TRIAL_SEARCH_H

#include "trial/judge.h"

struct trials {
    struct totals before, after;
    VEC(struct trial) list;
    candidate_vec untried;
    const char *block; /* the fixes that were kept, or NULL */
};

/* Runs the program with `block` of Python before its first compile. False ends the search. */
typedef bool trial_runner(void *context, const char *block, struct trial_run *run);

/* `first` is the run without fixes, and is consumed. At most `limit` more runs are made. */
struct trials trials_search(struct pool *pool, struct trial_run first, size_t limit,
                            trial_runner *runner, void *context);
void trials_free(struct trials *trials);

#endif
