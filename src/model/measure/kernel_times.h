/* Adds up a trace's work by kernel, graph, operator, shapes and source line. */
#ifndef PT2SCOPE_MODEL_MEASURE_KERNEL_TIMES_H
#define PT2SCOPE_MODEL_MEASURE_KERNEL_TIMES_H

#include "model/runtime/events.h"

/* Fills the profile's `kernels`, `devices` and `exposed_ns`. */
void measure_kernels(struct pool *pool, const struct profile_events *events,
                     struct profile *profile);

#endif
