/* The one sentence that says what a run's main problem is, or else where its time goes. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_HEADLINE_H
#define PT2SCOPE_ANALYSIS_FINDINGS_HEADLINE_H

#include "analysis/findings/advice.h"
#include "model/run.h"

struct headline {
    enum severity severity;
    const char *label; /* "Main problem: recompile ×3 · 4.10 s, 21% of compile time" */
    const char *title;
    const char *detail, *remedy; /* optional */
    int64_t finding;             /* the index of the main problem, or UNKNOWN */
};

extern const struct schema HEADLINE_SCHEMA;

enum stage largest_stage(const micros *stages);

/* The advice for a stage that is slow for no more particular reason. */
enum advice_id stage_advice(const struct run *run, enum stage stage);

/* `findings` and `phases` are costliest first. `server_start` is its length, or UNKNOWN. */
struct headline headline_choose(const struct run *run, const struct totals *totals,
                                micros server_start, const finding_vec *findings,
                                const phase_vec *phases);

typedef VEC(const struct finding *) finding_refs;

/* What a reader should see: the main problem, and then the others by severity. Routine findings
 * are left out, and so are effects of others, unless they are errors. The caller frees it. */
finding_refs findings_by_importance(const finding_vec *findings, const struct headline *headline);

#endif
