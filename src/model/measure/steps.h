/* Counts a trace's steps, and keeps the timeline of a typical one. */
#ifndef PT2SCOPE_MODEL_MEASURE_STEPS_H
#define PT2SCOPE_MODEL_MEASURE_STEPS_H

#include "model/runtime/events.h"

/* Fills the profile's `steps` and `timeline`. It must have its graphs already. */
void measure_steps(struct pool *pool, const struct profile_events *events, struct profile *profile);

#endif
