/* Adds up the rows of all a run's profiles. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_SUMS_H
#define PT2SCOPE_ANALYSIS_RUNTIME_SUMS_H

#include "analysis/runtime/report.h"

/* Fills the totals and the lists of kernels, graphs, lines, idle time and breaks. */
void sum_profiles(struct runtime_report *report, const struct run *run, const char *id);

#endif
