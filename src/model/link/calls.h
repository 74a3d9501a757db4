/* Ties what ran in one call of a graph to the calls in its generated code. */
#ifndef PT2SCOPE_MODEL_LINK_CALLS_H
#define PT2SCOPE_MODEL_LINK_CALLS_H

#include "model/link/call_table.h"

/* Whether the run made exactly the table's calls of generated kernels. */
bool calls_fit(struct call_table *table, const observed_vec *run);

/* Gives each operator its site, and each event of a replay an operator with its site. */
void calls_link(struct profile_events *events, struct call_table *table, observed_vec *run);

/* The same where the graph is unknown, and `table` has all graphs. Only a generated kernel is
 * joined, to what all the calls of its name share. */
void calls_link_by_name(struct profile_events *events, struct call_table *table, observed_vec *run);

#endif
