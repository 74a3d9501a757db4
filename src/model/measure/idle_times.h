/* Gives each gap in a device's work to a cause, by what the host did meanwhile. */
#ifndef PT2SCOPE_MODEL_MEASURE_IDLE_TIMES_H
#define PT2SCOPE_MODEL_MEASURE_IDLE_TIMES_H

#include "model/runtime/events.h"

/* Fills the profile's `idle` and `breaks`. It must have its `devices` already. */
void measure_idle_time(const struct profile_events *events, struct profile *profile);

#endif
