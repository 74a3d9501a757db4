/* Fixes: Python statements that remove a finding's cause when they run before the first compile. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_FIXES_H
#define PT2SCOPE_ANALYSIS_FINDINGS_FIXES_H

#include "model/finding.h"

/* One block, with the imports first and no line twice. NULL if every fix is NULL. */
const char *fixes_join(struct pool *pool, const text_vec *fixes);

/* From PyTorch 2.12 a setting holds only in the thread that assigns it. Where the process may have
 * compiled in another, this adds a line that makes each new value the default for all. */
const char *fix_for_all_threads(struct pool *pool, const struct process *process, const char *fix);

/* An input for torch.compiler.config.dynamic_sources. */
struct fix_source {
    const char *path;
    int64_t dimension;    /* UNKNOWN for all */
    bool with_parameters; /* every parameter under the path's variable is meant */
};

typedef VEC(struct fix_source) fix_source_vec;

/* Statements that add the sources to that setting, without an import. NULL if there are none that
 * the setting lacks. */
const char *dynamic_sources_fix(struct pool *pool, const struct process *process,
                                const fix_source_vec *sources);

#endif
