/*
 * Places the library kernels of a CUDA graph's replay. No operator runs in a replay, but its
 * kernels keep the order of the generated code, and the generated ones keep their names. So a
 * library kernel belongs to one of the calls between its generated neighbours.
 */
#ifndef PT2SCOPE_MODEL_LINK_REPLAY_H
#define PT2SCOPE_MODEL_LINK_REPLAY_H

#include "model/link/call_table.h"

/* The generated kernels and the operators of the run must have their calls already. */
void replay_link(struct profile_events *events, struct call_table *table, observed_vec *run);

#endif
