#include "trial/experiment.h"

struct searching {
    struct runner *runner;
    struct controls *controls;
    int trials;
};

static const char *label_of(struct pool *pool, const struct candidate *candidate)
{
    if (candidate->description)
        return candidate->description;
    struct str rest = str_of(candidate->python), line = {0};
    while (str_next_line(&rest, &line) && str_starts(line, "import "))
        continue;
    return pool_text(pool, line);
}

static bool run_changes(void *context, const candidate_vec *changes, size_t waiting,
                        struct trial_run *run)
{
    struct searching *searching = context;
    struct pool *pool = searching->runner->pool;
    CLEANUP(vec_free) edit_vec edits = edits_of(pool, changes);
    text_vec pairs = {0};
    VEC_EACH (edit, edits) {
        VEC_PUSH(pairs, edit->site->key);
        VEC_PUSH(pairs, edit->probe_python);
    }
    struct run_request request = {
        pool_format(pool, "%d", 1 + ++searching->trials), label_of(pool, VEC_LAST(*changes)),
        waiting,
        .probe = {.fixes = candidates_settings(pool, changes), .edits = pool_texts(pool, &pairs)}};
    if (!runner_record(searching->runner, request, run))
        return false;
    controls_compare(searching->controls, pool, run);
    return true;
}

/* Steps are the same from warm caches, which makes that run much shorter. */
static bool repeat_run(void *context, struct trial_run *run, bool cold)
{
    struct searching *searching = context;
    struct runner *runner = searching->runner;
    struct run_request request = run->recording->request;
    request.name = pool_format(runner->pool, "%s-again-%zu", request.name, runner->runs + 1);
    request.label = pool_format(runner->pool, "%s, to time its %s again", request.label,
                                cold ? "start" : "steps");
    if (cold)
        request.probe.caches = NULL;
    struct trial_run repeat;
    if (!runner_record(runner, request, &repeat))
        return false;
    trial_run_lower(run, &repeat, cold);
    if (run->recording == searching->controls->first.recording)
        trial_run_lower(&searching->controls->first, &repeat, cold);
    return true;
}

bool experiment_run(struct experiment *experiment, struct runner *runner)
{
    struct controls *controls = &experiment->controls;
    if (!controls_run(runner, experiment->is_warm ? warm_artifacts_folder(runner) : NULL, controls))
        return false;
    experiment->trials.after = controls->first;
    if (controls->unrepeatable || error_is_set(runner->error))
        return true;
    size_t runs_left = runner->interruption ? 0 : runner->max_runs - runner->runs;
    struct judge judge = {runner->pool, controls->noise, experiment->job_steps};
    struct searching searching = {.runner = runner, .controls = controls};
    if (!experiment->is_warm)
        experiment->trials =
            trials_search(&judge, controls->first, runs_left,
                          (struct trial_runner){&searching, run_changes, repeat_run});
    else
        experiment->warm = warm_starts_measure(runner, controls);
    return true;
}

void experiment_free(struct experiment *experiment)
{
    trials_free(&experiment->trials);
    VEC_FREE(experiment->warm.list);
}
