/* The views of `check`, `diff` and `trend`. `top` is the most rows in a list. */
#ifndef PT2SCOPE_REPORTS_VIEWS_COMPARE_COMPARE_H
#define PT2SCOPE_REPORTS_VIEWS_COMPARE_COMPARE_H

#include "analysis/diff/trend.h"
#include "analysis/gate/gate.h"
#include "base/data/wording.h"
#include "reports/document/chart.h"
#include "reports/document/table.h"

/* A page also gets timelines, unless `runs` is NULL. */
void verdict_print(struct doc *doc, const struct verdict *verdict,
                   const struct compared_runs *runs);
void difference_print(struct doc *doc, const struct difference *difference, size_t top);
void difference_timelines_print(struct doc *doc, const struct difference *difference);
void trend_print(struct doc *doc, const struct trend *trend, size_t top);

/* A difference as a part of another view. A terminal gets only the main tables. */
void step_print(struct doc *doc, const struct difference *difference, size_t top);

/* A function to draw first, and a phase of it to outline, or NULL. */
struct mark {
    const struct function *function;
    const char *phase;
};

typedef VEC(struct mark) mark_vec;

/* On a page: each function's timeline in the typical run of each side. */
void timelines_print(struct doc *doc, const struct compared_runs *runs, const mark_vec *marks,
                     const char *const side_names[SIDES]);

/* Wording that CI formats share: "PASS: ..." or "FAIL: ...". */
const char *verdict_headline(const struct verdict *verdict);

/* "Compared 100% of the baseline's work and 83% of this run's.", or NULL without a baseline. */
const char *verdict_coverage(const struct verdict *verdict);

enum {
    EFFECTS_SHOWN = 4
};

/* Up to `most` effects of a regression, totals first, and how many more it has. The caller frees
 * the result. */
text_vec effect_lines(struct pool *pool, const struct change *change, size_t most);

/* Its label, or else its path. */
static inline const char *run_name(const struct compared_run *run)
{
    return text_or(run->run.label, run->path);
}

#endif
