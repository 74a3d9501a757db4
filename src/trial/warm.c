#include "trial/warm.h"

#include "base/data/quantity.h"
#include "base/system/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define KEEP_FOLDER                                                                                \
    "Set TORCHINDUCTOR_CACHE_DIR to a folder, and TRITON_CACHE_DIR to its subfolder triton. Copy " \
    "the folder to each machine, or into the image, before the program starts."

static const struct warm_recipe
    FOLDER = {.key = "cache-folder", .title = "A copy of the cache folder", .steps = KEEP_FOLDER},
    ARTIFACTS = {"cache-artifacts", "save_cache_artifacts",
                 "Save the artifacts at the end of one run, and load them in the others before the "
                 "first compile.",
                 "from pathlib import Path\n"
                 "Path(\"artifacts.bin\").write_bytes(torch.compiler.save_cache_artifacts()[0])  # "
                 "at the end\n"
                 "torch.compiler.load_cache_artifacts(Path(\"artifacts.bin\").read_bytes())  # at "
                 "the start\n"},
    PRECOMPILE = {
        .key = "precompile",
        .title = "Precompile, with a copy of the cache folder",
        .steps = "Set TORCH_CACHING_PRECOMPILE=1 in every run, and call "
                 "torch.compiler.save_cache_artifacts() at the end of the first. " KEEP_FOLDER};

/* A recipe must save this share of the best start so far, so that of equals the simplest wins. */
static const double WORTHWHILE = 0.2;

enum {
    FIRST_WITH_ARTIFACTS = 207,
    FIRST_WITH_PRECOMPILE = 210,
    MISSES_SHOWN = 6, /* in lines */
};

struct warming {
    struct runner *runner;
    const struct controls *controls;
    struct warm_starts starts;
    const char *caches; /* what the runs so far have compiled */
};

const char *warm_artifacts_folder(const struct runner *runner)
{
    return pool_path(runner->pool, "%s/saved-artifacts", runner->caches);
}

static micros start_of(const struct trial_run *run)
{
    return add_known(MAX(run->start, 0), run->recording->survey.setup);
}

static const struct texts *misses_of(struct pool *pool, const struct trial_run *run)
{
    text_vec misses = {0};
    VEC_EACH (finding, *run->findings) {
        enum finding_kind kind = finding->kind;
        bool is_miss = kind == FINDING_CACHE_MISS || kind == FINDING_CACHE_BYPASS;
        if ((!is_miss && kind != FINDING_SLOW_STAGE) || misses.count >= MISSES_SHOWN)
            continue;
        VEC_PUSH(misses, finding->message);
        if (texts_count(finding->details))
            VEC_PUSH(misses, finding->details->items[0]);
    }
    if (!misses.count && run->totals.cache_misses > 0)
        VEC_PUSH(misses, pool_format(pool, "Graphs that missed the cache: %" PRId64,
                                     run->totals.cache_misses));
    const phase_vec *phases = &run->recording->analysis.phases;
    if (!misses.count && phases->count)
        VEC_PUSH(misses, pool_format(pool, "The longest phase is still %s, with %s",
                                     phases->items[0].name, time_text(phases->items[0].self).text));
    return pool_texts(pool, &misses);
}

/* The old path is gone afterwards, as on another machine. */
static bool move_caches(struct warming *warming, const char *name)
{
    const char *path = pool_path(warming->runner->pool, "%s/%s", warming->runner->caches, name);
    if (rename(warming->caches, path) != 0 && errno != ENOENT)
        return file_write_failed(warming->runner->error, path, errno);
    warming->caches = path;
    return true;
}

static void drop(struct warming *warming, const struct warm_recipe *recipe, const char *problem)
{
    VEC_PUSH(warming->starts.list, (struct warm_start){recipe, problem, .start = UNKNOWN});
}

/* Its caches are in the folder that is named after the recipe. */
static void measure(struct warming *warming, const struct warm_recipe *recipe,
                    const char *artifacts, const char *variable)
{
    struct pool *pool = warming->runner->pool;
    struct run_request request = {
        recipe->key, pool_format(pool, "a second start: %s", recipe->title),
        .probe = {.caches = pool_path(pool, "%s/%s", warming->runner->caches, recipe->key),
                  .artifacts = artifacts},
        .variable = variable, .baseline = &warming->controls->first.recording->run};
    struct trial_run run;
    if (!runner_record(warming->runner, request, &run))
        return;
    controls_compare(warming->controls, pool, &run);
    const char *difference = run.results.outcome == RESULTS_DIFFER ? run.results.reason : NULL;
    if (run.crash)
        drop(warming, recipe, run.crash);
    else
        VEC_PUSH(warming->starts.list,
                 (struct warm_start){recipe, difference, start_of(&run), misses_of(pool, &run)});
}

/* Where it cannot be measured, the list says why. */
static bool can_measure(struct warming *warming, const struct warm_recipe *recipe, size_t runs,
                        int64_t first_version)
{
    const struct runner *runner = warming->runner;
    int64_t version =
        process_torch_version(warming->controls->first.recording->run.processes.items);
    if (runner->interruption || error_is_set(runner->error))
        return false;
    if (version != UNKNOWN && version < first_version)
        drop(warming, recipe, "this version of PyTorch does not have it");
    else if (runner->runs + runs > runner->max_runs)
        drop(warming, recipe, "no runs were left; see --max-runs");
    else
        return true;
    return false;
}

static void measure_precompile(struct warming *warming)
{
    struct runner *runner = warming->runner;
    const char *variable = "TORCH_CACHING_PRECOMPILE=1";
    struct run_request request = {"precompile-first", "with precompile, to fill its cache", 1,
                                  .probe.caches = warming->caches, .variable = variable};
    /* Dynamo's results reach the cache folder only when the artifacts are saved. */
    request.probe.artifacts =
        pool_path(runner->pool, "%s-precompiled", warm_artifacts_folder(runner));
    struct trial_run filling;
    if (!runner_record(runner, request, &filling))
        return;
    if (filling.crash)
        drop(warming, &PRECOMPILE, filling.crash);
    else if (move_caches(warming, PRECOMPILE.key))
        measure(warming, &PRECOMPILE, "", variable);
}

struct warm_starts warm_starts_measure(struct runner *runner, const struct controls *controls)
{
    struct warming warming = {runner,
                              controls,
                              {.cold = start_of(&controls->first)},
                              controls->first.recording->request.probe.caches};
    if (can_measure(&warming, &FOLDER, 1, 0) && move_caches(&warming, FOLDER.key))
        measure(&warming, &FOLDER, "", NULL);
    if (can_measure(&warming, &ARTIFACTS, 1, FIRST_WITH_ARTIFACTS))
        measure(&warming, &ARTIFACTS, warm_artifacts_folder(runner), NULL);
    if (can_measure(&warming, &PRECOMPILE, 2, FIRST_WITH_PRECOMPILE))
        measure_precompile(&warming);
    struct warm_starts *starts = &warming.starts;
    VEC_EACH (each, starts->list) {
        micros best = starts->best ? starts->best->start : starts->cold;
        if (!each->problem && (double)each->start < (1 - WORTHWHILE) * (double)best)
            starts->best = each;
    }
    return *starts;
}
