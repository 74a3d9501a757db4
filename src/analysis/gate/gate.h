/* Judges a comparison of runs against limits and budgets. docs/gate.md gives the rules. */
#ifndef PT2SCOPE_ANALYSIS_GATE_GATE_H
#define PT2SCOPE_ANALYSIS_GATE_GATE_H

#include "analysis/compare/compare.h"
#include "analysis/gate/rules/options.h"
#include "analysis/gate/verdict.h"
#include "base/error.h"

/* Whether the current runs are whole, and give all that a baseline file holds. */
bool require_fit_for_file(const struct compared_runs *runs, struct error *error);

/* Adds to `verdict`. False when the runs give no verdict that can be trusted. */
bool gate_judge(struct verdict *verdict, const struct comparison *comparison,
                const struct gate_options *options, struct error *error);

#endif
