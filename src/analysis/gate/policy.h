/* Which clock and which limits apply to a comparison. It is worked out before any rule runs. */
#ifndef PT2SCOPE_ANALYSIS_GATE_POLICY_H
#define PT2SCOPE_ANALYSIS_GATE_POLICY_H

#include "analysis/compare/compare.h"
#include "analysis/gate/rules/options.h"
#include "analysis/gate/verdict.h"
#include "base/error.h"

struct comparison_policy {
    bool judges_costs;
    enum cost_kind clock; /* that decides */
    struct time_limits time;
    struct work_limits work, work_savings;
    bool may_improve;      /* a saving cannot come from work that moved */
    struct error obstacle; /* why these runs cannot pass, though they may fail */
};

/* The comparison has a baseline. What differs without being an obstacle becomes a warning. */
struct comparison_policy policy_for(const struct comparison *comparison,
                                    const struct gate_options *options, struct verdict *verdict);

/* Each is false, with the reason in `error`, if a run lacks what is compared. Time alone would hide
 * what the baseline's work clock shows. */
bool require_clock(const struct compared_runs *runs, const struct compared_run *run,
                   struct error *error);
bool require_times(run_vec runs, struct error *error);

#endif
