/* Where a run's profiles say that its time goes. Times are nanoseconds over whole profiles, added
 * up over ranks, and unknown numbers are NaN. */
#ifndef PT2SCOPE_ANALYSIS_RUNTIME_RUNTIME_H
#define PT2SCOPE_ANALYSIS_RUNTIME_RUNTIME_H

#include "analysis/matmul/matmuls.h"

#include <math.h>

/* A kernel under this time is mostly the cost of starting it, which no estimate includes. */
#define SMALL_KERNEL_NS 10000.0

struct runtime_totals {
    int64_t rank, calls, steps;
    double device_ns, busy_ns, window_ns;
    double compiled_ns; /* NaN if no profile has a range for a graph */
    double placed_ns;
    double collective_ns, exposed_ns;
};

struct kernel_row {
    struct timed_kernel timed; /* whose `graph` is among the report's */
    const char *module;        /* that its sites share */
    double roofline_ns;
    enum bound bound;
    tally_vec medians, op_medians; /* of each profile, only while those are added up */
};

struct graph_row {
    struct profiled_graph graph;
    double device_ns;
};

struct line_row {
    const char *file, *code, *module;
    int64_t line, calls;
    double device_ns, backward_ns;
};

struct time_sum {
    int64_t calls;
    double device_ns;
};

enum estimate_group {
    GROUP_TRITON,
    GROUP_MATMUL,
    GROUP_ATTENTION,
    GROUP_CONVOLUTION,
    GROUP_COLLECTIVE,
    GROUP_OTHER,
    GROUP_SMALL,
    GROUP_DYNAMIC,
    GROUP_ZERO,
    GROUP_COUNT,
};

/* How estimates agree with times, with each kernel weighted by its time. */
struct estimate_agreement {
    enum estimate_group group;
    int64_t calls;
    double measured_ns, estimated_ns;
    double median_ratio; /* measured over estimated */
    double close_share;  /* of the time, within a factor of two */
};

/* One step of one device. */
struct step_times {
    double count; /* over all ranks and devices, to divide totals by */
    double busy_ns, profiled_ns;
    double clock_ns;  /* without the profiler, from `record` */
    double likely_ns; /* that, or else what a faster host would give */
};

struct runtime_report {
    const struct profile *first; /* NULL if the run has no profile */
    struct audit_device device;  /* its choice is DEVICE_NONE if its peaks are unknown */
    struct runtime_totals totals;
    VEC(struct runtime_totals) ranks;
    struct step_times step;
    double step_total_ns; /* of all steps without the profiler, even if they cannot be counted */

    /* Each list has the longest first. */
    VEC(struct kernel_row) kernels;
    VEC(struct graph_row) graphs;
    VEC(struct line_row) lines;
    idle_vec idle;
    VEC(struct timed_break) breaks;
    struct time_sum kinds[WORK_KIND_COUNT], joins[JOIN_COUNT];
    VEC(struct estimate_agreement) agreements;
    text_vec notes;
};

/* Of all the kernels that its operator launches. */
static inline double row_op_total_ns(const struct kernel_row *row)
{
    return row->timed.op_ns * (double)row->timed.calls;
}

static inline const struct profiled_graph *row_graph(const struct runtime_report *report,
                                                     const struct kernel_row *row)
{
    return row->timed.graph == UNKNOWN ? NULL : &report->graphs.items[row->timed.graph].graph;
}

/* The roofline's time over the measured one. NaN above 1, where a slice, a gather or the cache
 * must have spared the kernel some of its bytes. */
static inline double row_roofline_share(const struct kernel_row *row)
{
    double share = row->roofline_ns / row->timed.op_ns;
    return share <= 1 ? share : NAN;
}

/* With an `id`, only that compile's kernels count, and the idle time before them. `findings` may be
 * NULL; else it must have the skips of CUDA graphs already, and the graph breaks, which gain their
 * cost. */
struct runtime_report runtime_analyze(const struct run *run, const struct audit_device *device,
                                      const char *id, finding_vec *findings);
void runtime_report_free(struct runtime_report *report);

extern const char *const ESTIMATE_GROUP_KEYS[];

/* Whether it is long enough to be judged, and its estimate is far off. */
bool kernel_is_misestimated(const struct timed_kernel *kernel);

/* Its operator with its shapes, or else its name. */
const char *kernel_title(struct pool *pool, const struct timed_kernel *kernel);

#endif
