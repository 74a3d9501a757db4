/* What the finders of slow stages share. */
#ifndef PT2SCOPE_ANALYSIS_SLOW_COMPILE_CAUSES_H
#define PT2SCOPE_ANALYSIS_SLOW_COMPILE_CAUSES_H

#include "analysis/attribution/time_split.h"
#include "analysis/findings/advice.h"
#include "model/run.h"

struct split_compile {
    struct compile_ref where;
    struct time_split split;
};

struct slow_search {
    const struct run *run;
    struct pool *pool;
    finding_vec *findings;
    struct totals totals;
    VEC(struct split_compile) compiles; /* those whose time is known */
};

/* The time that one compile lost to a cause, or 0. */
typedef micros cause_time(const struct slow_search *search, const struct split_compile *compile);

/* Whether a cause that takes this long deserves a finding. */
bool slow_stage_is_large(micros time, micros whole);

/* Adds a slow-stage finding that costs the sum, if that is a large part of the wait. The
 * caller words it. It is valid until the next finding is added. */
struct finding *slow_stage_add(struct slow_search *search, cause_time *time_of);

/* The compile that lost most time to the cause. */
const struct split_compile *slow_stage_worst(const struct slow_search *search, cause_time *time_of);

/* "a (1.20 s), b (900 ms), c (400 ms)": the slowest kernels, or NULL if none is named. */
const char *slowest_kernels_text(const struct slow_search *search, enum kernel_activity activity);

/* A config entry's value, or NULL if it is false, null or not logged. */
const char *config_value(const struct run *run, const struct process *process, const char *name);

void find_slow_kernels(struct slow_search *search);
void find_tuning(struct slow_search *search, const phase_vec *phases);
void find_warm_start(struct slow_search *search);

#endif
