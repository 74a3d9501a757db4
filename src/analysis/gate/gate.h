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

/* Whether the old baseline describes the runs as well as a new one would. `verdict` is the gate's
 * on the comparison. */
bool baseline_still_holds(const struct comparison *comparison, const struct verdict *verdict);

/* The digest to save. Paths are made relative to the folder that the run was recorded in, or else
 * to `directory`. The caller frees the result with schema_free(). */
struct digest baseline_update(const struct comparison *comparison, const struct verdict *verdict,
                              const char *directory);

#endif
