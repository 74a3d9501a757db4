/* TorchScript profiling that led to nothing. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"
#include "analysis/findings/groups.h"

static void search_process(struct pool *pool, const struct process *process, struct groups *groups,
                           finding_vec *findings)
{
    VEC_EACH (executor, process->executors) {
        if (!executor->profiled || executor->optimized)
            continue;
        struct group_key key = {.file = executor->file, .line = executor->line};
        struct group *group = groups_find(groups, findings, FINDING_WASTED_PROFILING, key);
        struct finding *finding = &findings->items[group->finding];
        finding->message =
            pool_format(pool, "TorchScript profiled the graph at %s, but never optimized it",
                        text_or(short_place(pool, key.file, key.line), "an unknown place"));
        finding_advise(finding, pool, ADVICE_WASTED_PROFILING, NULL);
        finding_count(finding, (struct compile_ref){0}, UNKNOWN);
    }
}

void find_wasted_profiling(const struct run *run, finding_vec *findings)
{
    struct groups groups = {0};
    VEC_EACH (process, run->processes)
        search_process(run->pool, process, &groups, findings);
    groups_free(&groups);
}
