/* Turns each trace's events into a profile: joins them to the logs, and adds them up. */
#ifndef PT2SCOPE_MODEL_MEASURE_MEASURE_H
#define PT2SCOPE_MODEL_MEASURE_MEASURE_H

#include "model/run.h"

/* For a merged run whose traces have their launches linked. Adds to its `profiles` and
 * `measurements`, and frees the events. */
void run_measure(struct run *run);

#endif
