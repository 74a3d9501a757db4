/* The parts of run_measure(), in the order that they must run. Only this folder includes it. */
#ifndef PT2SCOPE_MODEL_MEASURE_PARTS_H
#define PT2SCOPE_MODEL_MEASURE_PARTS_H

#include "model/run.h"
#include "model/runtime/events.h"

/* Adds to the run's measurements. */
void measure_matmuls(struct run *run, const struct profile_events *events);

/* Fills the profile's `kernels`, `devices` and `exposed_ns`. */
void measure_kernels(struct pool *pool, const struct profile_events *events,
                     struct profile *profile);

/* Fills its `idle` and `breaks`. */
void measure_idle_time(const struct profile_events *events, struct profile *profile);

/* Fills its `steps` and `timeline`. */
void measure_steps(struct pool *pool, const struct profile_events *events, struct profile *profile);

#endif
