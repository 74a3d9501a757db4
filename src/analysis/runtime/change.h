/* What changed between the profiles of two runs. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_CHANGE_H
#define PT2SCOPE_ANALYSIS_RUNTIME_CHANGE_H

#include "analysis/runtime/runtime.h"

/* A kernel, a cause of idle time, or the overlap of streams, which is negative. Each pair has the
 * value before and the value after. */
struct time_change {
    const char *name;
    const char *kind; /* of work, "idle" or "overlap" */
    const char *op, *file;
    int64_t line;
    double calls[2], ns[2];
    double size_ns; /* of the change, whatever its sign */
};

/* If the numbers of steps differ, all that is after is scaled to the number before. */
struct runtime_change {
    const char *devices[2];
    int64_t steps[2];
    double step_count; /* to divide by for one step of one device, or NaN */
    double scale;      /* that was applied */
    double window_ns[2], busy_ns[2];
    double clock_ns[2];              /* of a step without the profiler, or NaN */
    VEC(struct time_change) changes; /* largest first; they add up to the windows */
};

/* Both runs must have a profile. The caller frees `changes`. */
struct runtime_change runtime_compare(const struct run *const runs[2]);

#endif
