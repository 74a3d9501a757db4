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

static void keep_if_slow(struct kernel_time *slowest, struct kernel_time kernel)
{
    for (size_t i = 0; i < KERNELS_NAMED && kernel.name; i++) {
        struct kernel_time displaced = slowest[i];
        if (kernel.time > displaced.time)
            slowest[i] = kernel;
        if (displaced.name == kernel.name)
            return;
        if (kernel.time > displaced.time)
            kernel = displaced;
    }
}

const char *slowest_kernels_text(const struct slow_search *search, enum kernel_activity activity)
{
    struct kernel_time slowest[KERNELS_NAMED] = {0};
    VEC_EACH (compile, search->compiles) {
        VEC_EACH (kernel, compile->where.compile->kernels)
            if (kernel->activity == activity)
                keep_if_slow(slowest, *kernel);
        VEC_EACH (kernel, compile->split.cpp_builds)
            if (kernel->activity == activity)
                keep_if_slow(slowest, *kernel);
    }
    CLEANUP(vec_free) text_vec named = {0};
    for (size_t i = 0; i < KERNELS_NAMED && slowest[i].name; i++) {
        /* A fused kernel's name lists its ops, and ends in the number that tells it apart. */
        struct str name = str_of(slowest[i].name);
        struct str end = name.len > NAME_SHOWN ? str_of(strrchr(name.ptr, '_')) : str_of("");
        VEC_PUSH(named,
                 pool_format(search->pool, "%.*s%s%.*s (%s)",
                             STR_ARG(end.len ? str_head(name, NAME_SHOWN - 8) : name),
                             end.len ? "…" : "", STR_ARG(end), time_text(slowest[i].time).text));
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
