/* What differs between two sets of runs. It has no limits and gives no verdict. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_COMPARE_H
#define PT2SCOPE_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/costs.h"
#include "analysis/compare/sites.h"

/* Each is the most in any paired unit of the function, or UNKNOWN. */
struct size_change {
    const struct function *function;
    int64_t sizes[SIZE_KINDS][SIDES];
};

typedef VEC(struct size_change) size_change_vec;

/* The functions whose size differs, largest growth in ops first. */
size_change_vec sizes_compare(const struct pairing *pairing);

static inline int64_t size_growth(const struct size_change *change, enum size_kind kind)
{
    const int64_t *sizes = change->sizes[kind];
    return sizes[BEFORE] == UNKNOWN || sizes[AFTER] == UNKNOWN ? 0 : sizes[AFTER] - sizes[BEFORE];
}

/* "ops from 8 to 24, guards from 10 to 12". NULL if nothing grew and `only_growth` is set. */
const char *size_change_text(struct pool *pool, const struct size_change *change, bool only_growth);

struct setting_change {
    const char *name; /* "torch", "python", or a config entry such as "inductor.freezing" */
    const char *values[SIDES]; /* NULL for a version that is not logged */
    const char *version_of;    /* "PyTorch" or "Python", or NULL for a config entry */
};

typedef VEC(struct setting_change) setting_change_vec;

static inline const char *setting_value_text(const struct setting_change *change, enum side side)
{
    return text_or(change->values[side], "a version that logs no number");
}

/* How each later run differs from the first. */
setting_change_vec settings_compare(const struct compared_runs *runs);

enum comparison_purpose {
    FOR_EXPLAINING, /* the costs add up to the runs' totals */
    FOR_VERDICT,    /* only the costs that both sides have, grouped as in a baseline file */
};

struct comparison {
    struct compared_runs runs;
    struct set left_out; /* the baseline's units that some run cannot be compared with */
    struct site_difference sites[SITE_KINDS];
    struct cost_table costs[COST_KINDS]; /* work is empty unless every run has the work clock */
    size_change_vec sizes;
    setting_change_vec settings;
};

/* `all` has the side before, which may be empty, then the side after. They outlive the result. */
struct comparison compare_runs(run_vec all, enum comparison_purpose purpose);
void comparison_free(struct comparison *comparison);

/* What a verdict's table of this kind holds. */
struct cost_selection verdict_costs(const struct comparison *comparison, enum cost_kind kind);

#endif
