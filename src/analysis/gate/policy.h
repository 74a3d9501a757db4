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
    bool time_is_backstop;
    struct time_limits time;
    struct work_limits work, work_savings;
    bool may_improve;      /* a saving cannot come from work that moved or was left out */
    struct error obstacle; /* why these runs cannot pass, though they may fail */
};

/* The comparison has a baseline. What differs without being an obstacle becomes a warning. */
struct comparison_policy policy_for(const struct comparison *comparison,
                                    const struct gate_options *options, struct verdict *verdict);

/* False, with the reason in `error`, if a run gives no time. */
bool require_times(run_vec runs, struct error *error);

#endif
