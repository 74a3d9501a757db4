#include "base/system/files.h"
#include "base/system/progress.h"
#include "cli/analyzed_run.h"
#include "parsers/text/traceback.h"
#include "record/recorder.h"
#include "reports/json/trials.h"
#include "reports/text/trials.h"

#include <signal.h>
#include <stdio.h>

struct settings {
    const char *output;
    int64_t max_runs;
};

static const struct option OPTIONS[] = {
    {"max-runs", 0, "N", "run COMMAND at most N times", SETS(struct settings, max_runs),
     .preset = &(int64_t){10}, .least = 2},
    {"output", 'o', "DIR", "keep the recordings, as DIR/1, DIR/2 and so on",
     SETS(struct settings, output)},
    {0},
};

/* A run with fixes is stopped when it has taken this many times as long as the first, plus this. */
enum {
    TIME_LIMIT_FACTOR = 10,
    TIME_LIMIT_SECONDS = 60,
};

struct runner {
    struct cli *cli;
    const char *parent; /* of the recordings */
    int number;
    double time_limit;
    int interruption;
    bool lacks_probe;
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
    bool found = traceback_exception((struct text_context){.pool = pool, .regexes = &regexes}, text,
                                     &type, &message);
    regexes_free(&regexes);
    return found ? pool_format(pool, "%.*s: %.*s", STR_ARG(type), STR_ARG(str_head(message, 200)))
                 : NULL;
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
    struct cli *cli = runner->cli;
    struct run run;
    bool loaded = cli_load(cli, &run, &folder, 1, NEED_ALL, NULL);
    if (loaded) {
        struct analysis analysis = analysis_create(&run, &(struct analysis_options){0});
        *measured = trial_run_measure(&analysis);
        analysis_free(&analysis);
        VEC_EACH (process, run.processes)
            runner->lacks_probe |= process->compiles.count && !process->python;
    }
    run_free(&run);
    return loaded;
}

/* Caches are always cold, or a second run would look better whatever the fix did. */
static bool run_once(void *context, const char *block, struct trial_run *run)
{
    struct runner *runner = context;
    struct cli *cli = runner->cli;
    char *folder = text_format("%s/%d", runner->parent, ++runner->number);
    if (!cli->quiet)
        fprintf(stderr, "Run %d, %s...\n", runner->number, block ? "with fixes" : "as it is");
    struct record_options options = {.command = cli->paths.items,
                                     .folder = folder,
                                     .cold = true,
                                     .unattended = true,
                                     .fixes = block,
                                     .time_limit = runner->time_limit};
    struct record_result result;
    bool done = record_program(cli->pool, &options, &result, &cli->error) &&
                !(runner->interruption = (int)MAX(result.recording.interruption, 0));
    if (done && error_is_set(&result.write_error))
        done = FAIL(&cli->error, "%s", result.write_error.message);
    if (done) {
        schema_init(&TOTALS_SCHEMA, &run->totals);
        run->crash = crash_of(cli->pool, &result);
        done = run->crash || measure(runner, folder, run);
        char room[1 << 20];
        run->output_hash = str_hash(read_tail(&result.folder, STDOUT_FILE_NAME, room, sizeof room));
    }
    free(folder);
    return done;
}

static bool can_try_fixes(const struct runner *runner, const struct trial_run *first)
{
    struct error *error = &runner->cli->error;
    if (first->crash)
        return FAIL(error, "without any fix, %s; `pt2scope record` shows its output", first->crash);
    if (runner->lacks_probe)
        return FAIL(error, "fixes cannot be applied: PyTorch is older than 2.5, or " PROBE_MISSING);
    return true;
}

static void search(struct runner *runner, const struct settings *settings)
{
    struct cli *cli = runner->cli;
    struct trial_run first = {0};
    double start = clock_seconds();
    if (!run_once(runner, NULL, &first) || !can_try_fixes(runner, &first)) {
        VEC_FREE(first.offers);
        return;
    }
    runner->time_limit = TIME_LIMIT_FACTOR * (clock_seconds() - start) + TIME_LIMIT_SECONDS;
    struct trials trials =
        trials_search(cli->pool, first, (size_t)settings->max_runs - 1, run_once, runner);
    if (cli_format_is(cli, "json"))
        trials_write_json(&cli->out, &trials);
    else
        trials_print(&cli->doc, cli->pool, &trials);
    buf_flush(&cli->out);
    trials_free(&trials);
}

static enum outcome run_try(struct cli *cli, void *given)
{
    const struct settings *settings = given;
    char *temporary = settings->output ? NULL : temporary_folder_create("try", &cli->error);
    struct runner runner = {.cli = cli, .parent = text_or(settings->output, temporary)};
    if (runner.parent)
        search(&runner, settings);
    if (temporary)
        file_remove_tree(temporary);
    free(temporary);
    if (runner.interruption)
        raise(runner.interruption);
    return error_is_set(&cli->error) || runner.interruption ? EXIT_TROUBLE : EXIT_DONE;
}

const struct command TRY_COMMAND = {
    .name = "try",
    .summary = "run a program with each finding's fix, and keep what helps",
    .usage = "[OPTIONS] -- COMMAND...",
    .description =
        "Records COMMAND, and then again with the fix of each finding. Drops the fixes that\n"
        "crash or do not help, and prints the rest as a block to paste. Your files are not\n"
        "edited. COMMAND runs several times, so give it a short job.",
    .examples = "pt2scope try -- python train.py --steps 10\n"
                "pt2scope try --max-runs 4 -o runs -- python generate.py",
    .formats = "text|json|markdown",
    .options = (const struct option_table[]){{OPTIONS, 0}, {0}},
    .settings_size = sizeof(struct settings),
    .runs_a_command = true,
    .refuses_log_options = true,
    .run = run_try,
};
