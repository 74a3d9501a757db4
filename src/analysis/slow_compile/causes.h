/* What the finders of slow stages share. */
#ifndef PT2SCOPE_ANALYSIS_SLOW_COMPILE_CAUSES_H
#define PT2SCOPE_ANALYSIS_SLOW_COMPILE_CAUSES_H

#include "analysis/attribution/time_split.h"
#include "analysis/findings/advice.h"
#include "model/run.h"

/* What a compile can lose time to. */
enum loss {
    LOSS_NONE,
    LOSS_CPU_PROBES,
    LOSS_HEADER,
    LOSS_KERNELS,
    LOSS_SYMBOLS,
    LOSS_GUARDS,
    LOSS_LOGGING,

    /* These are counted by their spans, which may be outside compiles too. */
    LOSS_TEMPLATES, /* and any autotuning of no other kind */
    LOSS_PADDING,
    LOSS_DESCENT,
    LOSS_BLOCK_SIZES,
    LOSS_RECORDING,
    LOSS_RECORDING_SETUP,
    LOSS_COUNT,
};

struct split_compile {
    struct compile_ref where;
    struct time_split split;
    micros lost[LOSS_COUNT];
};

typedef VEC(struct split_compile) split_vec;

struct slow_search {
    const struct run *run;
    struct pool *pool;
    finding_vec *findings;
    struct totals totals;
    const phase_vec *phases; /* of the run, heaviest first */
    const triton_stage_vec *triton_stages;
    split_vec compiles; /* those whose time is known */
};

/* Whether a cause that takes this long deserves a finding. */
bool slow_stage_is_large(micros time, micros whole);

/* Adds a finding for the caller to word, if the loss is a large part of the wait. Else NULL. */
struct finding *slow_stage_add(struct slow_search *search, const split_vec *compiles,
                               enum loss loss);

/* The compile that lost most time to the cause. */
const struct split_compile *slow_stage_worst(const struct slow_search *search, enum loss loss);

/* "a (1.20 s), b (900 ms), c (400 ms)": the slowest kernels, or NULL if none is named. */
const char *slowest_kernels_text(const struct slow_search *search, enum kernel_activity activity);

/* A config entry's value, or NULL if it is false, null or not logged. */
const char *config_value(const struct run *run, const struct process *process, const char *name);

void find_slow_kernels(struct slow_search *search);
void find_tuning(struct slow_search *search);
void find_warm_start(struct slow_search *search);

#endif
