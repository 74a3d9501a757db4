/* Groups what compiles logged into findings. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_FINDERS_H
#define PT2SCOPE_ANALYSIS_FINDINGS_FINDERS_H

#include "analysis/findings/networks.h"
#include "analysis/findings/places.h"
#include "base/data/wording.h"

/* What every finder works on. Its maps start empty. */
struct finder {
    const struct run *run;
    struct pool *pool;
    finding_vec *findings; /* each finder appends to these */
    struct networks networks;
    struct map groups; /* the finding for each kind, cause and place */
    struct map breaks; /* the first finding of a graph break at each line */
};

void finder_free(struct finder *finder);

/* The finding of one cause at one place. The cause is interned, and any part may be unknown. A new
 * finding has that place, and its `count` is still 0. */
__attribute__((returns_nonnull)) struct finding *
finder_group(struct finder *finder, enum finding_kind kind, const char *cause, struct frame place);

/* Drops NULL and repeats from interned values, and lists the first few: "a, b, c and 2 more". */
const char *distinct_text(struct pool *pool, text_vec *values);

/* Call it first: recompiles and failures take the advice of the breaks that cause them. */
void find_graph_breaks(struct finder *finder);
void find_recompiles(struct finder *finder);
void find_failures(struct finder *finder);

/* Call it after those three: it takes the remedy of what left the code uncompiled. */
void find_uncompiled(struct finder *finder);

void find_export_issues(struct finder *finder);

/* `baseline` is an earlier run whose keys may explain misses, or NULL. */
void find_cache_misses(struct finder *finder, const struct run *baseline);
void find_vllm_misses(struct finder *finder, const struct run *baseline);
void find_cache_bypasses(struct finder *finder);

void find_cudagraph_trouble(struct finder *finder);
void find_wasted_profiling(struct finder *finder);

/* Call it after the finders of failures, as it also marks the one that ended the program. */
void find_crashes(struct finder *finder);

/* Call it after findings_rank(). The run's saved findings replace those of the same kinds. */
void findings_restore_saved(const struct run *run, finding_vec *findings);

/* Whether it resumes after a graph break, and its guard is on the break's result. */
static inline bool recompiles_for_break_result(const struct compile *compile)
{
    return compile->resumed_from && compile->guard && compile->guard->path && !compile->guard->name;
}

/* The finding of the graph break for which PyTorch gave the function up, or NULL. */
const struct finding *break_behind_skip(const struct finder *finder, const struct compile *compile);

#endif
