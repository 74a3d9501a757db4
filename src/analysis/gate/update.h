/* Makes a baseline from the current runs, changing as few lines of the old one as it can. */
#ifndef PT2SCOPE_ANALYSIS_GATE_UPDATE_H
#define PT2SCOPE_ANALYSIS_GATE_UPDATE_H

#include "analysis/compare/compare.h"
#include "analysis/gate/verdict.h"

/* Whether the old baseline describes the runs as well as a new one would. `verdict` is the gate's
 * on the comparison. */
bool baseline_still_holds(const struct comparison *comparison, const struct verdict *verdict);

/* The digest to save. Paths are made relative to the folder that the run was recorded in, or else
 * to `directory`. The caller frees the result with schema_free(). */
struct digest baseline_update(const struct comparison *comparison, const struct verdict *verdict,
                              const char *directory);

#endif
