#ifndef PT2SCOPE_ANALYSIS_FINDINGS_BREAKS_ADVISE_H
#define PT2SCOPE_ANALYSIS_FINDINGS_BREAKS_ADVISE_H

#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

/* What the run's compiles show of one line that has a break. */
struct break_site {
    const char *function; /* the user's name for the function that it is in, or NULL */
    int64_t function_line;
    enum value_use later_use; /* of the break's result */
    bool gives_float;
};

struct break_finder {
    struct finder *common;
    struct pool *pool;
    struct set unfixable; /* networks with a break around them, in a library, that no fix removes */
    KEYED_VEC(struct break_site) sites;
    struct map moved;   /* by a library's function: the break whose call should be moved out */
    struct set skipped; /* functions that PyTorch gave up */
    bool cannot_reorder[BREAK_CLOCK + 1];
    bool has_inner_breaks;
    bool has_data_break, cannot_capture_scalars;
    bool shows_low_levels;  /* some logger shows the debug() or info() that it is given */
    bool needs_known_sizes; /* code after a break may not compile with sizes that depend on data */
};

/* Looks at every break of the run. */
struct break_finder break_finder_create(struct finder *common);
void break_finder_free(struct break_finder *finder);

struct break_site *site_at(struct break_finder *finder, const char *file, int64_t line);

void break_advise(struct finding *finding, struct break_finder *finder, struct compile_ref where,
                  const struct graph_break *found);

static inline bool skips_function(const struct compile *compile, const struct graph_break *found)
{
    return found == VEC_LAST(compile->breaks) && compile_is_skipped(compile);
}

static inline bool is_logging(const struct graph_break *found)
{
    return found->kind == BREAK_PRINT || found->kind == BREAK_WARNING ||
           found->kind == BREAK_LOGGER;
}

#endif
