/* Counts a call's bytes and FLOPs, from the arguments that record_shapes=True logs. */
#ifndef PT2SCOPE_PARSERS_PROFILE_WORKLOAD_H
#define PT2SCOPE_PARSERS_PROFILE_WORKLOAD_H

#include "model/runtime/events.h"

/* JSON lists with an item for each argument. Any may be empty. */
struct logged_inputs {
    struct str sizes, strides, types;
    struct str values; /* only of attention and convolutions, whose flags matter */
};

/* False for an operator that only makes a view or allocates, whatever its sizes. */
bool operator_moves_data(struct str name);

const struct workload *workload_read(struct pool *pool, const struct label *label,
                                     const struct logged_inputs *inputs);

#endif
