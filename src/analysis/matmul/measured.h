/* Real times of the shapes, and how well the estimates agree with them. */
#ifndef PT2SCOPE_ANALYSIS_MATMUL_MEASURED_H
#define PT2SCOPE_ANALYSIS_MATMUL_MEASURED_H

#include "analysis/matmul/report.h"

/* Gives each shape the run's measurement that fits it best. */
void measured_join(struct matmul_report *report, const struct run *run);

/* After the audit: adds any saved results of a replay, and compares the estimates with both. */
void measured_validate(struct matmul_report *report, const struct run *run);

/* Compares the estimates with the replay, once the shapes have their results. */
void replay_validate(struct matmul_report *report);

/* A shape's estimate with its time on the user's device, and with its replayed time. */
typedef struct timing_pair shape_pairing(const struct shape *shape);
shape_pairing shape_measured_pair, shape_replay_pair;

/* Whether a time on the estimate's own device is over OUTLIER_FACTOR times longer or shorter. */
bool is_misestimated(const struct validation *validation, struct timing_pair pair);

#endif
