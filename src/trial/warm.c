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

static bool measure(struct warming *warming, const struct warm_recipe *recipe,
                    struct run_request request)
{
    struct pool *pool = warming->runner->pool;
    request.name = recipe->key;
    request.label = pool_format(pool, "a second start: %s", recipe->title);
    request.probe.artifacts = text_or(request.probe.artifacts, "");
    request.baseline = &warming->controls->first.recording->run;
    struct trial_run run;
    if (!runner_record(warming->runner, request, &run))
        return false;
    controls_compare(warming->controls, pool, &run);
    struct warm_start start = {.recipe = recipe, .problem = run.crash, .start = UNKNOWN};
    if (!run.crash) {
        start.problem = run.results.outcome == RESULTS_DIFFER ? run.results.reason : NULL;
        start.start = start_of(&run);
        start.misses = misses_of(pool, &run);
    }
    VEC_PUSH(warming->starts.list, start);
    return true;
}

/* Where it cannot be measured, the list says why. */
static bool can_measure(struct warming *warming, const struct warm_recipe *recipe, size_t runs,
                        int64_t first_version)
{
    int64_t version =
        process_torch_version(warming->controls->first.recording->run.processes.items);
    const char *problem = NULL;
    if (version != UNKNOWN && version < first_version)
        problem = "this version of PyTorch does not have it";
    else if (warming->runner->runs + runs > warming->runner->max_runs)
        problem = "no runs were left; see --max-runs";
    if (problem)
        VEC_PUSH(warming->starts.list,
                 (struct warm_start){.recipe = recipe, .problem = problem, .start = UNKNOWN});
    return !problem;
}

static bool measure_folder(struct warming *warming)
{
    return !can_measure(warming, &FOLDER, 1, 0) ||
           (move_caches(warming, FOLDER.key) &&
            measure(warming, &FOLDER, (struct run_request){.probe.caches = warming->caches}));
}

static bool measure_artifacts(struct warming *warming)
{
    const struct runner *runner = warming->runner;
    struct run_request request = {
        .probe = {.caches = pool_path(runner->pool, "%s/%s", runner->caches, ARTIFACTS.key),
                  .artifacts = warm_artifacts_folder(runner)}};
    return !can_measure(warming, &ARTIFACTS, 1, FIRST_WITH_ARTIFACTS) ||
           measure(warming, &ARTIFACTS, request);
}

static bool measure_precompile(struct warming *warming)
{
    if (!can_measure(warming, &PRECOMPILE, 2, FIRST_WITH_PRECOMPILE))
        return true;
    struct run_request request = {"precompile-first", "with precompile, to fill its cache", 1,
                                  .probe.caches = warming->caches,
                                  .variable = "TORCH_CACHING_PRECOMPILE=1"};
    /* Dynamo's results reach the cache folder only when the artifacts are saved. */
    request.probe.artifacts =
        pool_path(warming->runner->pool, "%s-precompiled", warm_artifacts_folder(warming->runner));
    struct trial_run filling;
    if (!runner_record(warming->runner, request, &filling))
        return false;
    if (filling.crash) {
        VEC_PUSH(
            warming->starts.list,
            (struct warm_start){.recipe = &PRECOMPILE, .problem = filling.crash, .start = UNKNOWN});
        return true;
    }
    if (!move_caches(warming, PRECOMPILE.key))
        return false;
    request.probe.caches = warming->caches;
    request.probe.artifacts = NULL;
    request.waiting = 0;
    return measure(warming, &PRECOMPILE, request);
}

struct warm_starts warm_starts_measure(struct runner *runner, const struct controls *controls)
{
    struct warming warming = {runner,
                              controls,
                              {.cold = start_of(&controls->first)},
                              controls->first.recording->request.probe.caches};
    if (measure_folder(&warming) && measure_artifacts(&warming))
        measure_precompile(&warming);
    struct warm_starts *starts = &warming.starts;
    VEC_EACH (each, starts->list) {
        micros best = starts->best ? starts->best->start : starts->cold;
        if (!each->problem && (double)each->start < (1 - WORTHWHILE) * (double)best)
            starts->best = each;
    }
    return *starts;
}
