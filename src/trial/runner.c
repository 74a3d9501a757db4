#include "trial/runner.h"

#include "base/system/progress.h"
#include "parsers/load.h"
#include "parsers/text/secrets.h"
#include "parsers/text/traceback.h"
#include "record/recorder.h"

#include <stdio.h>

/* A run with fixes is stopped when it has taken this many times as long as the first, plus this. */
enum {
    TIME_LIMIT_FACTOR = 10,
    TIME_LIMIT_SECONDS = 60,
};

/* The end of a file of the recording, as far as it fits. */
static struct str read_tail(const struct record_folder *folder, const char *name, char *room,
                            size_t size)
{
    char *path = text_format("%s/%s", folder->path, name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return str_of("");
    fseek(file, -(long)size, SEEK_END); /* fails, harmlessly, in a shorter file */
    struct str tail = {room, fread(room, 1, size, file)};
    fclose(file);
    return tail;
}

/* "ValueError: its message", if the console ends in a traceback. */
static const char *last_exception(struct pool *pool, const struct record_folder *folder)
{
    char room[1 << 14];
    struct str text = read_tail(folder, CONSOLE_FILE_NAME, room, sizeof room), type, message;
    struct regexes regexes = {0};
    struct text_context context = {.pool = pool, .regexes = &regexes};
    const char *exception = NULL;
    if (traceback_exception(context, text, &type, &message))
        exception = pool_format(pool, "%.*s: %.200s", STR_ARG(type),
                                secrets_mask_message(context, pool_text(pool, message)));
    regexes_free(&regexes);
    return exception;
}

static const char *crash_of(struct pool *pool, const struct record_result *result)
{
    if (result->timed_out)
        return "the program was stopped for taking far longer";
    if (!recording_failed(&result->recording))
        return result->has_trace ? NULL : "the program compiled nothing";
    const char *exception = last_exception(pool, &result->folder);
    return pool_format(pool, "the program %s%s%s", recording_ending(pool, &result->recording),
                       exception ? ": " : "", text_or(exception, ""));
}

static bool measure(struct runner *runner, const char *folder, struct trial_run *measured)
{
    struct run run = {.pool = runner->pool};
    struct load_options options = {.needs = NEED_ALL, .threads = runner->threads};
    if (load_run(&run, &folder, 1, &options, runner->error)) {
        struct analysis analysis = analysis_create(&run, &(struct analysis_options){0});
        measured->totals = analysis.totals;
        measured->candidates = candidates_of(&analysis);
        analysis_free(&analysis);
    }
    VEC_EACH (process, run.processes) {
        VEC_EACH (compile, process->compiles)
            measured->given_up += compile->limit || compile->status != COMPILE_OK;
        if (runner->number == 1 && process->compiles.count && !process->python)
            error_set(runner->error,
                      "fixes cannot be applied: PyTorch is older than 2.5, or " PROBE_MISSING);
    }
    VEC_EACH (warning, run.warnings)
        VEC_PUSH(runner->warnings, warning->message);
    run_free(&run);
    return !error_is_set(runner->error);
}

/* Caches are always cold, or a second run would look better whatever the fix did. */
static bool run_once(void *context, const char *block, struct trial_run *run)
{
    struct runner *runner = context;
    const char *folder = pool_format(runner->pool, "%s/%d", runner->parent, ++runner->number);
    if (!runner->quiet)
        fprintf(stderr, "Run %d, %s...\n", runner->number, block ? "with fixes" : "as it is");
    struct record_options options = {.command = runner->command,
                                     .folder = folder,
                                     .cold = true,
                                     .unattended = true,
                                     .probe.fixes = block,
                                     .time_limit = runner->time_limit};
    struct record_result result;
    if (!record_program(runner->pool, &options, &result, runner->error))
        return false;
    runner->interruption = (int)MAX(result.recording.interruption, 0);
    if (runner->interruption)
        return false;
    if (error_is_set(&result.write_error))
        return FAIL(runner->error, "%s", result.write_error.message);
    char room[1 << 20];
    run->output_hash = str_hash(read_tail(&result.folder, STDOUT_FILE_NAME, room, sizeof room));
    schema_init(&TOTALS_SCHEMA, &run->totals);
    run->crash = crash_of(runner->pool, &result);
    return run->crash || measure(runner, folder, run);
}

bool runner_search(struct runner *runner, size_t limit, struct trials *trials)
{
    struct trial_run first = {0};
    double start = clock_seconds();
    if (!run_once(runner, NULL, &first)) {
        VEC_FREE(first.candidates);
        return false;
    }
    if (first.crash)
        return FAIL(runner->error, "without any fix, %s; `pt2scope record` shows its output",
                    first.crash);
    runner->time_limit = TIME_LIMIT_FACTOR * (clock_seconds() - start) + TIME_LIMIT_SECONDS;
    *trials = trials_search(runner->pool, first, limit, run_once, runner);
    return true;
}
