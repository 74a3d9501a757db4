/* Walks each thread's events in time, and notes what is open around each operator and launch. */
#ifndef PT2SCOPE_MODEL_LINK_NESTING_H
#define PT2SCOPE_MODEL_LINK_NESTING_H

#include "model/runtime/events.h"

/* Older traces round to microseconds, so a launch can stick out of its operator at either end. */
static inline int64_t launch_moment(const struct launch *launch)
{
    return launch->start_ns + (launch->end_ns - launch->start_ns) / 2;
}

enum {
    OP_WANTED = -2
};

/* The launches must be in order of thread and moment. Each external id that `ops_by_id` maps to
 * OP_WANTED gets the row of its operator's call. */
void nest_threads(struct profile_events *events, struct map *ops_by_id);

#endif
