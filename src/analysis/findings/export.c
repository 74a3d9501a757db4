#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

static void add_issue(struct finder *finder, struct compile_ref where,
                      const struct export_issue *issue)
{
    struct pool *pool = finder->pool;
    enum advice_id advice = advice_for_cause(ADVICE_EXPORT_DATA_DEPENDENT, issue->kind);
    const char *message = pool_format(pool, "%s: %s", advice_row(advice)->title,
                                      text_or(issue->subject, "subject not logged"));
    struct finding *finding = finder_group(finder, FINDING_EXPORT_ISSUE, message, issue->where);
    if (!finding->count) {
        finding->message = message;
        finding_advise(finding, pool, advice, NULL);
        finding_add_detail(finding, pool, issue->reason);
    }
    finding_count(finding, where, UNKNOWN);
}

void find_export_issues(struct finder *finder)
{
    RUN_EACH_COMPILE_AND_OUTSIDE (where, finder->run)
        VEC_EACH (issue, where.compile->export_issues)
            add_issue(finder, where, issue);
}
