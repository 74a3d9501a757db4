/* Records the program for `try`, and measures each recording. */
#ifndef PT2SCOPE_TRIAL_RUNNER_H
#define PT2SCOPE_TRIAL_RUNNER_H

#include "trial/search.h"

struct runner {
    struct pool *pool;
    const char *const *command; /* as for record_program() */
    const char *parent;         /* of the recordings */
    size_t threads;
    bool quiet;
    struct error *error;

    /* These start zeroed. */
    int number;
    double time_limit;
    int interruption;  /* the signal that stopped the search */
    text_vec warnings; /* about the recordings; the caller frees it */
};

/* Runs the program as it is, and then at most `limit` times with candidates. False, with the error
 * or the interruption set, if the first run gave nothing to compare with. */
bool runner_search(struct runner *runner, size_t limit, struct trials *trials);

#endif
