/* Sorts ranks into sets that agree in one aspect. */
#ifndef PT2SCOPE_ANALYSIS_RANKS_RANK_PARTITION_H
#define PT2SCOPE_ANALYSIS_RANKS_RANK_PARTITION_H

#include "analysis/ranks/rank_facts.h"

typedef VEC(int64_t) rank_vec;

struct rank_set {
    rank_vec ranks;          /* ascending */
    struct rank_facts facts; /* of the member that logged most */
    struct map unit_starts;  /* from a unit to the index of its first fact */
};

struct rank_partition {
    VEC(struct rank_set) sets; /* largest first */
    rank_vec missing;          /* logged nothing, and are in no set */
    rank_vec partial; /* agree with their set as far as they logged, but others logged more */
};

struct rank_partition rank_partition_create(const struct run *run, enum aspect aspect);
void rank_partition_free(struct rank_partition *partition);

struct first_difference {
    const struct rank_fact *own, *other; /* NULL if the sets do not differ */
    size_t step;                         /* within the unit, from 1 */
};

/* The first fact of `own` that `other` contradicts. */
struct first_difference rank_sets_first_difference(const struct rank_set *own,
                                                   const struct rank_set *other);

#endif
