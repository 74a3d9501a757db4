/* Why compiling kernels takes long: the number of workers, or one kernel. */
#include "analysis/slow_compile/causes.h"
#include "base/data/quantity.h"

#include <inttypes.h>

enum {
    DEFAULT_MOST_WORKERS = 32,
    MIN_PARALLEL_KERNELS = 3,
};

/* The kernels of one compile whose own times are logged. */
struct build_times {
    int64_t count;
    micros sum, longest;
};

static void add_build(struct build_times *builds, const struct kernel_time *kernel)
{
    if (kernel->activity != KERNEL_COMPILE || kernel->time == UNKNOWN)
        return;
    builds->count++;
    builds->sum = add_known(builds->sum, kernel->time);
    builds->longest = MAX(builds->longest, kernel->time);
}

/* Says what the workers did in the compile that waited longest for them. */
static enum advice_id judge_workers(struct slow_search *search, struct finding *finding,
                                    const struct split_compile *worst, int64_t workers)
{
    const struct compile *compile = worst->where.compile;
    struct build_times builds = {0};
    VEC_EACH (kernel, compile->kernels)
        add_build(&builds, kernel);
    micros longest_triton = builds.longest;
    VEC_EACH (kernel, worst->split.cpp_builds)
        add_build(&builds, kernel);
    /* The spans of workers cannot be paired with their ends, so only their sum is exact. */
    if (worst->split.cpp_builds.count && !worst->split.cpp_builds.items[0].name)
        builds.longest = longest_triton;
    micros wait = worst->split.kernels;
    if (builds.count > 1 && builds.longest >= wait / 2)
        return ADVICE_ONE_SLOW_KERNEL;
    if (workers == 1 && MAX(builds.count, compile->size.kernels) >= MIN_PARALLEL_KERNELS)
        return ADVICE_KERNELS_IN_TURN;
    /* Without every kernel's time, the workers would seem less busy than they were. */
    if (workers < 2 || !builds.count || compile->size.kernels == UNKNOWN ||
        builds.count < compile->size.kernels)
        return ADVICE_STAGE_KERNEL_COMPILE;
    double busy = (double)builds.sum / (double)wait;
    finding_format_detail(finding, search->pool,
                          "In compile %s, the kernels took %s in all, and it waited %s for %" PRId64
                          " workers.",
                          compile->id, time_text(builds.sum).text, time_text(wait).text, workers);
    if (busy >= 0.6 * (double)workers && workers < MIN(builds.count, DEFAULT_MOST_WORKERS))
        return ADVICE_TOO_FEW_WORKERS;
    return busy < 1 ? ADVICE_IDLE_WORKERS : ADVICE_STAGE_KERNEL_COMPILE;
}

void find_slow_kernels(struct slow_search *search)
{
    struct finding *finding = slow_stage_add(search, &search->compiles, LOSS_KERNELS);
    if (!finding)
        return;
    struct pool *pool = search->pool;
    const struct split_compile *worst = slow_stage_worst(search, LOSS_KERNELS);
    int64_t kernels = VEC_SUM_KNOWN(where, finding->compiles, where->compile->size.kernels);
    const char *slowest = slowest_kernels_text(search, KERNEL_COMPILE);
    if (slowest)
        finding_format_detail(finding, pool, "Slowest: %s", slowest);
    VEC_EACH_FIRST (stage, *search->triton_stages, 1)
        finding_format_detail(
            finding, pool, "Triton's slowest stage is %s, with %s of %s.", stage->stage,
            time_text(stage->time).text,
            time_text(VEC_SUM_KNOWN(each, *search->triton_stages, each->time)).text);
    int64_t workers = number_or(
        str_of(config_value(search->run, worst->where.process, "inductor.compile_threads")),
        UNKNOWN);
    enum advice_id advice = judge_workers(search, finding, worst, workers);
    const struct overheads *overheads = &worst->where.compile->overheads;
    if (overheads->longest_job != UNKNOWN)
        finding_format_detail(finding, pool,
                              "A worker reported a job that had run for %s, in phase %s.",
                              time_text(overheads->longest_job).text,
                              text_or(overheads->longest_job_phase, "unknown"));
    const char *cause = advice_row(advice)->title;
    finding->message = pool_format(
        pool, "Compiling %s takes %s%s%s",
        kernels > 0 ? pool_format(pool, "%" PRId64 " kernel%s", kernels, plural(kernels))
                    : "kernels",
        time_text(finding->cost).text, cause ? ", " : "", text_or(cause, ""));
    finding_advise(finding, pool, advice, NULL);
    /* A log does not say how many cores are free, so this counts on twice the workers. */
    if (advice == ADVICE_KERNELS_IN_TURN || advice == ADVICE_TOO_FEW_WORKERS)
        finding->saving = finding->cost / 2;
    else
        finding->severity = SEVERITY_INFO;
    finding_offer_fix(finding, pool, advice, worst->where.process, NULL);
}
