/* What differs between two sets of runs. It has no limits and gives no verdict. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_COMPARE_H
#define PT2SCOPE_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/costs.h"
#include "analysis/compare/settings.h"
#include "analysis/compare/sites.h"
#include "analysis/compare/sizes.h"

enum comparison_purpose {
    FOR_EXPLAINING, /* the costs add up to the runs' totals */
    FOR_VERDICT,    /* only the costs that both sides have, grouped as in a baseline file */
};

struct comparison {
    struct compared_runs runs;
    VEC(struct pairing) pairings; /* of each run with the typical run before */
    struct set left_out; /* that run's units whose costs some run cannot be compared with */
    struct site_difference sites[SITE_KINDS];
    struct cost_table times;
    struct cost_table work; /* empty unless every run has the work clock */
    size_change_vec sizes;
    setting_change_vec settings;
};

/* `all` has the side before, which may be empty, then the side after. They outlive the result. */
struct comparison compare_runs(run_vec all, enum comparison_purpose purpose);
void comparison_free(struct comparison *comparison);

static inline const struct pairing *pairing_for(const struct comparison *comparison,
                                                const struct compared_run *run)
{
    return &comparison->pairings.items[run->index];
}

/* What a verdict's table of this kind holds. */
struct cost_selection verdict_costs(const struct comparison *comparison, enum cost_kind kind);

#endif
