/* TorchScript profiling that led to nothing. */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

void find_wasted_profiling(struct finder *finder)
{
    struct pool *pool = finder->pool;
    VEC_EACH (process, finder->run->processes) {
        VEC_EACH (executor, process->executors) {
            if (!executor->profiled || executor->optimized)
                continue;
            struct frame place = {.file = executor->file, .line = executor->line};
            struct finding *finding = finder_group(finder, FINDING_WASTED_PROFILING, NULL, place);
            finding->message =
                pool_format(pool, "TorchScript profiled the graph at %s, but never optimized it",
                            text_or(short_place(pool, place.file, place.line), "an unknown place"));
            finding_advise(finding, pool, ADVICE_WASTED_PROFILING, NULL);
            finding_count(finding, (struct compile_ref){0}, UNKNOWN);
        }
    }
}
