#include "analysis/slow_compile/causes.h"

#include "base/data/quantity.h"
#include "base/data/wording.h"

#define MIN_CAUSE_TIME MICROS_PER_SECOND
#define MIN_CAUSE_SHARE 0.15

bool slow_stage_is_large(micros time, micros whole)
{
    return time >= MIN_CAUSE_TIME && (double)time >= MIN_CAUSE_SHARE * (double)whole;
}

struct finding *slow_stage_add(struct slow_search *search, const split_vec *compiles,
                               enum loss loss)
{
    if (!slow_stage_is_large(VEC_SUM_KNOWN(each, *compiles, each->lost[loss]), search->totals.wait))
        return NULL;
    struct finding *finding = finding_add(search->findings, FINDING_SLOW_STAGE);
    VEC_EACH (each, *compiles)
        if (each->lost[loss] > 0)
            finding_count(finding, each->where, each->lost[loss]);
    return finding;
}

const struct split_compile *slow_stage_worst(const struct slow_search *search, enum loss loss)
{
    const struct split_compile *worst = search->compiles.items;
    VEC_EACH (each, search->compiles)
        worst = each->lost[loss] > worst->lost[loss] ? each : worst;
    return worst;
}

enum {
    KERNELS_NAMED = 3,
    NAME_SHOWN = 48,
};

const char *slowest_kernels_text(const struct slow_search *search, enum kernel_activity activity)
{
    CLEANUP(vec_free) VEC(struct kernel_time) slowest = {0};
    VEC_EACH (each, search->compiles) {
        VEC_APPEND(slowest, each->where.compile->kernels);
        VEC_APPEND(slowest, each->split.cpp_builds);
    }
    VEC_KEEP(each, slowest, each->activity == activity && each->name && each->time > 0);
    VEC_SORT_BY(slowest, time, DESCENDING);
    CLEANUP(set_free) struct set seen = {0};
    VEC_KEEP(each, slowest,
             set_count(&seen) < KERNELS_NAMED && set_add(&seen, MAP_KEY(each->name)));
    CLEANUP(vec_free) text_vec named = {0};
    VEC_EACH (kernel, slowest) {
        /* A fused kernel's name lists its ops, and ends in the number that tells it apart. */
        struct str name = str_of(kernel->name);
        struct str end = name.len > NAME_SHOWN ? str_of(strrchr(name.ptr, '_')) : str_of("");
        VEC_PUSH(named,
                 pool_format(search->pool, "%.*s%s%.*s (%s)",
                             STR_ARG(end.len ? str_head(name, NAME_SHOWN - 8) : name),
                             end.len ? "…" : "", STR_ARG(end), time_text(kernel->time).text));
    }
    return named.count ? list_text(search->pool, &named) : NULL;
}

const char *config_value(const struct run *run, const struct process *process, const char *name)
{
    /* An entry's text starts with its name, which spares a lookup for each of the others. */
    TEXTS_EACH (entry, process->config)
        if (!strncmp(*entry, name, strlen(name)) &&
            text_equal(run_setting(run, *entry)->name, name))
            return run_setting(run, *entry)->value;
    return NULL;
}
