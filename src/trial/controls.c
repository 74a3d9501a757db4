#include "trial/controls.h"

#include "base/data/wording.h"
#include "base/system/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>

/* Identical runs differ by up to 2% on a GPU, and by far less on a CPU. */
static const double MOST_WORK_NOISE = 0.10;

static double spread(int64_t a, int64_t b)
{
    return a > 0 && b > 0 ? (double)MAX(a, b) / (double)MIN(a, b) - 1 : 0;
}

/* A checkpoint or a cache is the usual reason why a second run differs. */
static const char *files_written(const struct runner *runner, struct timespec since)
{
    struct pool *pool = runner->pool;
    CLEANUP(vec_free) text_vec names = {0};
    CLEANUP(file_list_free) struct file_list list = file_list(AT_FDCWD, ".");
    for (int i = 0; i < list.count; i++) {
        const char *name = list.items[i]->d_name;
        struct stat status;
        if (stat(name, &status) == 0 && !text_equal(name, "__pycache__") &&
            !file_is_same(name, runner->parent) &&
            (status.st_mtim.tv_sec == since.tv_sec ? status.st_mtim.tv_nsec > since.tv_nsec
                                                   : status.st_mtim.tv_sec > since.tv_sec))
            VEC_PUSH(names, pool_text(pool, str_of(name)));
    }
    return names.count ? list_text(pool, &names) : NULL;
}

static const char *difference_of(struct pool *pool, const struct trial_run *first,
                                 const struct trial_run *repeat)
{
    const struct totals *a = &first->totals, *b = &repeat->totals;
    if (repeat->crash)
        return pool_format(pool, "the second time, %s", repeat->crash);
    if (a->compiles != b->compiles || a->graph_breaks != b->graph_breaks)
        return pool_format(pool,
                           "its compiles went from %" PRId64 " to %" PRId64
                           ", and its graph breaks from %" PRId64 " to %" PRId64,
                           a->compiles, b->compiles, a->graph_breaks, b->graph_breaks);
    if (run_was_warm_under_cold(&repeat->recording->run))
        return "the second run found compiled code in a cache of the program's own";
    if (spread(a->work, b->work) > MOST_WORK_NOISE)
        return pool_format(pool, "the work of its compiles changed by %s",
                           percent_change(pool, (double)a->work, (double)b->work));
    struct results_verdict results =
        results_repeat(pool, first->recording->results, repeat->recording->results);
    return results.outcome == RESULTS_DIFFER ? results.reason : NULL;
}

static bool run_repeat(struct runner *runner, const char *written, struct controls *controls)
{
    struct trial_run *first = &controls->first, repeat;
    struct run_request request = {
        .name = "repeat", .label = "as it is, again", .waiting = 1 + first->candidates->count};
    if (!runner_record(runner, request, &repeat))
        return false;
    const char *difference = difference_of(runner->pool, first, &repeat);
    if (difference) {
        controls->unrepeatable =
            written
                ? pool_format(runner->pool, "%s; the first run wrote to %s", difference, written)
                : difference;
        return false;
    }
    controls->repeat_results = repeat.recording->results;
    controls->noise =
        (struct noise){spread(first->totals.work, repeat.totals.work),
                       spread(first->start, repeat.start), spread(first->step, repeat.step)};
    /* The first run on a machine also builds PyTorch's precompiled headers. */
    trial_run_lower(first, &repeat, true);
    return true;
}

static void run_eager(struct runner *runner, struct controls *controls)
{
    struct trial_run eager;
    struct run_request request = {"eager", "without compiling", controls->first.candidates->count,
                                  .probe.eager = true};
    if (!runner_record(runner, request, &eager))
        return;
    controls->eager_problem = eager.crash;
    controls->eager_step = eager.step;
    if (!eager.crash)
        controls->eager_results =
            results_against_eager(runner->pool, controls->first.recording->results,
                                  controls->repeat_results, eager.recording->results);
}

bool controls_run(struct runner *runner, const char *artifacts, struct controls *controls)
{
    *controls = (struct controls){.eager_step = UNKNOWN,
                                  .eager_problem = "no run was left for it",
                                  .eager_results = {RESULTS_UNKNOWN, NULL, NAN, NAN}};
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    struct run_request request = {"1", "as it is", .probe.artifacts = artifacts};
    if (!runner_record(runner, request, &controls->first))
        return false;
    if (text_equal(controls->first.crash, COMPILED_NOTHING))
        return FAIL(runner->error, COMPILED_NOTHING
                    ". Up to PyTorch 2.13, Module.compile() does "
                    "that to a class of torch.nn; call torch.compile(module) in its place");
    if (controls->first.crash)
        return FAIL(runner->error, "without any fix, %s; `pt2scope record` shows its output",
                    controls->first.crash);
    controls->first.compiled_share = controls->first.recording->survey.operators > 0 ? 1 : NAN;
    if (runner->max_runs > 2 && run_repeat(runner, files_written(runner, start), controls) &&
        runner->max_runs > 3)
        run_eager(runner, controls);
    return true;
}

static bool calls_function(const struct run *run, const struct function_calls *wanted)
{
    return VEC_ANY(
        process, run->processes,
        VEC_ANY(each, process->calls, each->file == wanted->file && each->line == wanted->line));
}

/* A program that runs for a set time makes more calls when it is faster. Only those of the
 * unchanged program's functions count, since an edit can compile a part that others call too. */
static double operators_per_call(const struct trial_recording *recording, const struct run *first)
{
    int64_t calls = 0;
    VEC_EACH (process, recording->run.processes)
        VEC_EACH (function, process->calls)
            calls += calls_function(first, function) ? MAX(function->count, 0) : 0;
    int64_t operators = recording->survey.operators;
    return operators == UNKNOWN ? NAN : (double)operators / (double)MAX(calls, 1);
}

void controls_compare(const struct controls *controls, struct pool *pool, struct trial_run *run)
{
    const struct trial_recording *first = controls->first.recording;
    if (run->crash)
        return;
    run->results =
        results_judge(pool, first->results, controls->repeat_results, run->recording->results);
    if (first->survey.operators > 0)
        run->compiled_share = operators_per_call(run->recording, &first->run) /
                              operators_per_call(first, &first->run);
}
