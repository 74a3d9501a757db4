/* A name for a finding that is the same in the next run, whatever its time, count or line. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_STABLE_KEY_H
#define PT2SCOPE_ANALYSIS_FINDINGS_STABLE_KEY_H

#include "model/finding.h"

enum {
    STABLE_KEY_DIGITS = 8
};

/* "recompile:5d41402a". Findings of one cause in one function have the same. */
const char *finding_stable_key(struct pool *pool, const struct finding *finding);

#endif
