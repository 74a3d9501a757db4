/* The runs of a comparison: those before a change, and those after it. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_RUNS_H
#define PT2SCOPE_ANALYSIS_COMPARE_RUNS_H

#include "analysis/compare/functions.h"
#include "model/run.h"

enum side {
    BEFORE,
    AFTER,
    SIDES,
};

/* The caller sets `path`, `run` and `side`. */
struct compared_run {
    const char *path;
    struct run run;
    enum side side;
    size_t index; /* among all the runs */
    struct digest digest;
    struct pairing *pairing; /* with the typical run before; compare_runs() sets it */
};

typedef VEC(struct compared_run) run_vec;

struct compared_runs {
    struct pool *pool;
    run_vec all, sides[SIDES]; /* copies of the caller's; the side before may be empty */
    const struct compared_run *typical[SIDES]; /* the run with the median time */
    struct functions functions;

    /* What all the runs have in common. */
    bool has_work, same_python, same_torch, same_timing;
    bool are_benchmarks; /* each function is a benchmark, and so a total of its own */
    bool by_function;    /* if not, only their totals compare */
};

/* `all` has the runs before, then at least one after. They outlive the result. */
struct compared_runs compared_runs_of(run_vec all, bool fold_resumes);
void compared_runs_free(struct compared_runs *runs);

/* Also frees the runs. */
void run_vec_free(run_vec *runs);

double cache_hit_share(struct cache_use use);

/* Whether more than `tolerance` of the lookups turned from hits into misses, or the cache was
 * turned off. Misses that are only added come from new graphs, and so from a change of code. */
bool cache_is_warmer(struct cache_use warm, struct cache_use cold, double tolerance);

#endif
