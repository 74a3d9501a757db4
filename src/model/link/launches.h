/*
 * The joins that need only the trace itself. Work on a device runs later than its operator, so
 * times do not tie them. It shares a correlation id with the call that launched it, and that call
 * lies inside the operator, the graph and the region, on one thread.
 */
#ifndef PT2SCOPE_MODEL_LINK_LAUNCHES_H
#define PT2SCOPE_MODEL_LINK_LAUNCHES_H

#include "model/runtime/events.h"

/* Fills the calls, runs and ranges, and frees the threads' events. In a trace without a device,
 * the outermost operators and the C++ kernels become the work. Events may be in any order. */
void link_launches(struct profile_events *events);

#endif
