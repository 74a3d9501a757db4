/*
 * What one rank did, for each aspect that ranks are compared on. Facts come in units, such as one
 * graph's collectives, and two ranks are compared only on the units that both have logged.
 */
#ifndef PT2SCOPE_ANALYSIS_RANKS_RANK_FACTS_H
#define PT2SCOPE_ANALYSIS_RANKS_RANK_FACTS_H

#include "model/run.h"

enum aspect {
    ASPECT_COMPILES,
    ASPECT_CACHE,
    ASPECT_COLLECTIVES,
    ASPECT_TENSORS,
    ASPECT_EXECUTION,
    ASPECT_COUNT,
};

struct rank_fact {
    const char *unit;         /* interned */
    const char *value;        /* interned; a last fact with NULL ends each unit */
    struct compile_ref where; /* NULL members for a fact of no compile */
};

struct rank_facts {
    VEC(struct rank_fact) list;
    text_vec lacking; /* units that the rank has, but logs nothing about */
};

/* The facts of one rank, whose processes are the `count` at `processes`. */
struct rank_facts rank_facts_gather(struct pool *pool, const struct process *processes,
                                    size_t count, enum aspect aspect);
void rank_facts_free(struct rank_facts *facts);

/* A fact as the user reads it. */
const char *rank_fact_describe(struct pool *pool, const struct rank_fact *fact, enum aspect aspect);

#endif
