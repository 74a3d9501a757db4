/* The joins of a trace to the logs: each run of a graph to that graph, and then to its calls. */
#ifndef PT2SCOPE_MODEL_LINK_LOGS_H
#define PT2SCOPE_MODEL_LINK_LOGS_H

#include "model/run.h"
#include "model/runtime/events.h"

/* Call link_launches() first. Fills the profile's graphs and the events' sites and break places. */
void link_logs(const struct run *run, struct profile_events *events, struct profile *profile);

#endif
