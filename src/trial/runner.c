#include "trial/runner.h"

#include "base/system/files.h"
#include "base/system/progress.h"
#include "parsers/load.h"
#include "parsers/text/secrets.h"
#include "parsers/text/traceback.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

/* A later run is stopped when it has taken this many times as long as the first, plus this. */
enum {
    TIME_LIMIT_FACTOR = 10,
    TIME_LIMIT_SECONDS = 60,
};

/* The end of a file of the recording, as far as it fits. */
static struct str read_tail(const struct record_folder *folder, const char *name, char *room,
                            size_t size)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", folder->path, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return str_of("");
    fseek(file, -(long)size, SEEK_END); /* fails, harmlessly, in a shorter file */
    struct str tail = {room, fread(room, 1, size, file)};
    fclose(file);
    return tail;
}

/* "ValueError: its message", if the console ends in a traceback. */
static const char *last_exception(struct pool *pool, const struct record_result *result)
{
    char room[1 << 14];
    struct str text = read_tail(&result->folder, CONSOLE_FILE_NAME, room, sizeof room), type,
               message;
    CLEANUP(regexes_free) struct regexes regexes = {0};
    struct text_context context = {.pool = pool, .regexes = &regexes};
    if (!traceback_exception(context, text, &type, &message))
        return NULL;
    return pool_format(
        pool, "%.*s: %.200s", STR_ARG(type),
        secrets_mask_output(pool, result->recording.command, pool_text(pool, message)));
}

static const char *crash_of(struct pool *pool, const struct record_result *result)
{
    if (result->timed_out)
        return "the program was stopped for taking far longer";
    if (!recording_failed(&result->recording))
        return result->has_trace ? NULL : COMPILED_NOTHING;
    const char *exception = last_exception(pool, result);
    return pool_format(pool, "the program %s%s%s", recording_ending(pool, &result->recording),
                       exception ? ": " : "", text_or(exception, ""));
}

static const char *why_not_applied(struct pool *pool, const struct trial_recording *recording)
{
    if (recording->survey.lost_setting)
        return pool_format(pool,
                           "the fix did not take effect: the program sets %s itself, or compiles "
                           "in another thread",
                           recording->survey.lost_setting);
    size_t edited = VEC_SUM(size_t, site, recording->survey.sites, (*site)->was_edited);
    if (recording->run.processes.count == 1 && recording->survey.sites.count &&
        edited < texts_count(recording->request.probe.edits) / 2)
        return "the edit did not take effect: the program did not reach that line";
    return NULL;
}

static void measure(struct runner *runner, struct trial_recording *recording, struct trial_run *run)
{
    struct analysis_options options = {.baseline = recording->request.baseline};
    recording->analysis = analysis_create(&recording->run, &options);
    run->recording = recording;
    run->candidates = &recording->candidates;
    run->totals = recording->analysis.totals;
    run->findings = &recording->analysis.findings;
    run->step = run->totals.steps.median;
    run->not_applied = why_not_applied(runner->pool, recording);
    recording->candidates = plan_candidates(runner->pool, run->findings, &recording->survey,
                                            run->step != UNKNOWN, runner->autotunes);
    VEC_EACH (process, recording->run.processes) {
        /* Ranks start side by side. */
        struct totals totals = process_totals(process);
        micros start = add_known(totals.time, totals.other_time);
        run->start = process->rank > 0 ? MAX(run->start, start) : add_known(run->start, start);
        VEC_EACH (compile, process->compiles)
            run->given_up += compile->limit || compile->status != COMPILE_OK;
        if (runner->runs == 1 && process->compiles.count && !process->python)
            error_set(runner->error,
                      "fixes cannot be applied: PyTorch is older than 2.5, or " PROBE_MISSING);
    }
    VEC_EACH (warning, recording->run.warnings)
        VEC_PUSH(runner->warnings, warning->message);
}

static bool load(struct runner *runner, const struct run_request *request, const char *folder,
                 const struct texts *command, struct trial_run *run)
{
    struct trial_recording *recording = pool_alloc(runner->pool, sizeof *recording);
    *recording = (struct trial_recording){.request = *request, .run = {.pool = runner->pool}};
    VEC_PUSH(runner->recordings, recording);
    recording->results = results_read(runner->pool, folder, command);
    struct load_options options = {.needs = NEED_ALL, .threads = runner->threads};
    if (!load_run(&recording->run, &folder, 1, &options, runner->error))
        return false;
    recording->survey = survey_read(&recording->run, folder);
    measure(runner, recording, run);
    return !error_is_set(runner->error);
}

static void announce(const struct runner *runner, const struct run_request *request)
{
    fprintf(stderr, "Run %zu: %s", runner->runs, request->label);
    size_t left = 1 + MIN(request->waiting, runner->max_runs - runner->runs);
    double seconds = ceil(runner->cold_seconds * (double)left);
    if (seconds > 90)
        fprintf(stderr, " (about %.0f min left)", seconds / 60);
    else if (seconds > 0)
        fprintf(stderr, " (about %.0f s left)", seconds);
    fputc('\n', stderr);
}

bool runner_record(struct runner *runner, struct run_request request, struct trial_run *run)
{
    runner->runs++;
    if (!runner->quiet)
        announce(runner, &request);
    bool cold = !request.probe.caches;
    if (cold)
        request.probe.caches = pool_path(runner->pool, "%s/%s", runner->caches, request.name);
    if (!file_make_parents(AT_FDCWD, pool_path(runner->pool, "%s/.", request.probe.caches)))
        return file_write_failed(runner->error, request.probe.caches, errno);
    request.probe.samples = true;
    const char *folder = pool_path(runner->pool, "%s/%s", runner->parent, request.name);
    struct record_options options = {.command = runner->command,
                                     .folder = folder,
                                     .cold = cold,
                                     .unattended = true,
                                     .variable = request.variable,
                                     .probe = request.probe,
                                     .time_limit = runner->time_limit};
    struct record_result result;
    double start = clock_seconds();
    if (!record_program(runner->pool, &options, &result, runner->error))
        return false;
    double seconds = clock_seconds() - start;
    if (runner->runs == 1)
        runner->time_limit = TIME_LIMIT_FACTOR * seconds + TIME_LIMIT_SECONDS;
    runner->interruption = (int)MAX(result.recording.interruption, 0);
    if (runner->interruption)
        return false;
    if (error_is_set(&result.write_error))
        return FAIL(runner->error, "%s", result.write_error.message);
    char room[1 << 20];
    *run = (struct trial_run){
        .crash = crash_of(runner->pool, &result),
        .start = UNKNOWN,
        .step = UNKNOWN,
        .compiled_share = NAN,
        .results = {RESULTS_UNKNOWN, NULL, NAN, NAN},
        .output_hash = str_hash(read_tail(&result.folder, STDOUT_FILE_NAME, room, sizeof room))};
    schema_init(&TOTALS_SCHEMA, &run->totals);
    if (cold && !request.probe.eager && !run->crash)
        runner->cold_seconds = seconds;
    return run->crash || load(runner, &request, folder, result.recording.command, run);
}

void runner_free(struct runner *runner)
{
    VEC_EACH (each, runner->recordings) {
        struct trial_recording *recording = *each;
        VEC_FREE(recording->candidates);
        VEC_FREE(recording->survey.sites);
        results_free(recording->results);
        analysis_free(&recording->analysis);
        run_free(&recording->run);
    }
    VEC_FREE(runner->recordings);
    VEC_FREE(runner->warnings);
}
