/* What differs between runs besides their code: versions and config. */
#ifndef PT2SCOPE_ANALYSIS_COMPARE_SETTINGS_H
#define PT2SCOPE_ANALYSIS_COMPARE_SETTINGS_H

#include "analysis/compare/runs.h"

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

#endif
