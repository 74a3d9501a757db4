/* The median time of each matmul in a trace, for `matmuls`. */
#ifndef PT2SCOPE_MODEL_MEASURE_MATMUL_TIMES_H
#define PT2SCOPE_MODEL_MEASURE_MATMUL_TIMES_H

#include "model/run.h"
#include "model/runtime/events.h"

/* Adds to the run's measurements. */
void measure_matmuls(struct run *run, const struct profile_events *events);

#endif
