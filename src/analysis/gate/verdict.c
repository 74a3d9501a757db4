#include "analysis/gate/verdict.h"

#include <math.h>

const char *const CHECK_RESULT_KEYS[] = {"ok", "better", "failed", "skipped", "updated", NULL};
const char TIME_METRIC[] = "compile_s", WORK_METRIC[] = "work", MISSING_METRIC[] = "missing",
           EXIT_METRIC[] = "exit_status";

struct verdict verdict_create(struct pool *pool, const char *rule)
{
    return (struct verdict){.pool = pool,
                            .rule = rule,
                            .visible_total = NAN,
                            .visible_phase = NAN,
                            .visible_work = NAN,
                            .compared = {NAN, NAN}};
}

struct measure *verdict_measure(struct verdict *verdict, const char *metric, const char *label,
                                double baseline, double current, double limit)
{
    VEC_PUSH(verdict->measures,
             (struct measure){metric, label, baseline, current, limit, CHECK_OK});
    return VEC_LAST(verdict->measures);
}

void verdict_regress(struct verdict *verdict, struct change change)
{
    change.measure = verdict->measures.count - 1;
    VEC_LAST(verdict->measures)->result = CHECK_FAILED;
    VEC_PUSH(verdict->regressions, change);
}

void verdict_regress_in(struct verdict *verdict, const char *metric, const char *label,
                        struct change change)
{
    if (!verdict->measures.count || VEC_LAST(verdict->measures)->metric != metric)
        verdict_measure(verdict, metric, label, NAN, NAN, NAN);
    verdict_regress(verdict, change);
}

void verdict_improve(struct verdict *verdict, struct change change)
{
    change.measure = verdict->measures.count - 1;
    VEC_PUSH(verdict->improvements, change);
}

void verdict_remark(struct verdict *verdict, change_vec *list, const char *message)
{
    if (set_add(&verdict->messages_seen, MAP_KEY(message)))
        VEC_PUSH(*list, (struct change){.message = message});
}

void verdict_free(struct verdict *verdict)
{
    VEC_FREE(verdict->measures);
    VEC_EACH (change, verdict->regressions)
        VEC_FREE(change->effects);
    VEC_FREE(verdict->regressions);
    VEC_FREE(verdict->improvements);
    VEC_FREE(verdict->warnings);
    VEC_FREE(verdict->notes);
    VEC_FREE(verdict->unmatched);
    set_free(&verdict->messages_seen);
}
