#include "cli/analyzed_run.h"
#include "record/recorder.h"
#include "reports/views/views.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct option OPTIONS[] = {
    {"output", 'o', "DIR", "record into DIR (default: a new pt2scope-DATE-TIME)",
     SETS_IN(struct record_options, folder)},
    {"overwrite", 0, NULL, "replace an earlier recording in DIR",
     SETS_IN(struct record_options, overwrite)},
    {"cold", 0, NULL, "give the program empty compile caches",
     SETS_IN(struct record_options, cold)},
    {"profile", 0, NULL, "also profile a few steady steps; implies --cold",
     SETS_IN(struct record_options, probe.profile)},
    {"eager", 0, NULL, "turn compiling off, to time the same steps without it",
     SETS_IN(struct record_options, probe.eager)},
    {0},
};

static void warn_of_missing_probe(const struct cli *cli, const struct run *run)
{
    size_t missing = VEC_SUM(size_t, process, run->processes, process_lacks_probe(process));
    if (missing)
        cli_warn(cli, "work was not counted in %zu of %zu processes: " PROBE_MISSING, missing,
                 run->processes.count);
}

/* On standard error, since standard output is the program's. */
static enum outcome summarize(struct cli *cli, const char *folder)
{
    cli->paths.count = 0;
    VEC_PUSH(cli->paths, folder);
    struct analyzed_run analyzed;
    CLEANUP(buf_free) struct buf out = buf_to_fd(STDERR_FILENO);
    struct doc doc = cli_doc(cli, &out);
    if (analyzed_run_open(&analyzed, cli, NEED_ALL, NULL) && !cli->quiet) {
        warn_of_missing_probe(cli, &analyzed.run);
        buf_putc(&out, '\n');
        summary_print_brief(&doc, &analyzed.analysis);
        buf_putc(&out, '\n');
        doc_line(&doc, STYLE_FAINT, "Recorded in %s. For the report: pt2scope %s", folder, folder);
    }
    buf_flush(&out);
    return analyzed_run_close(&analyzed, cli);
}

static enum outcome run_record(struct cli *cli)
{
    struct record_options *options = cli->settings;
    struct record_result result;
    options->command = cli->paths.items;
    options->cold |= options->probe.profile; /* a cache hit logs no estimates */
    if (!record_program(cli->pool, options, &result, &cli->error))
        return EXIT_TROUBLE;
    if (result.recording.left_running)
        cli_complain("the program left %s running, so the recording may be incomplete; let the "
                     "command wait for its background jobs",
                     result.leftovers);
    else if (result.leftovers)
        cli_warn(cli, "the program left %s running, so `record` waited", result.leftovers);
    const char *folder = result.folder.name;
    enum outcome outcome = EXIT_DONE;
    if (result.has_trace)
        outcome = summarize(cli, folder);
    else if (options->probe.eager && !cli->strict && !cli->fail_on_kinds)
        cli_warn(cli,
                 "no step was timed: the program called no compiled function, or " PROBE_MISSING);
    else if (cli->strict || cli->fail_on_kinds)
        error_set(&cli->error, "nothing was checked, as %s holds no trace: " TRACE_MISSING, folder);
    else
        cli_warn(cli, "%s holds no trace: " TRACE_MISSING, folder);
    if (error_is_set(&result.write_error))
        cli_complain("%s", result.write_error.message);
    if (error_is_set(&result.write_error) || error_is_set(&cli->error))
        outcome = EXIT_TROUBLE;
    /* A shell stops a script on Ctrl-C only if the command died of it. */
    if (result.recording.signal != UNKNOWN) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal((int)result.recording.signal, SIG_DFL);
        raise((int)result.recording.signal);
    }
    return result.recording.exit_status ? (enum outcome)result.recording.exit_status : outcome;
}

const struct command RECORD_COMMAND = {
    .name = "record",
    .summary = "run a program with tracing, and time its steps",
    .usage = "[OPTIONS] -- COMMAND...",
    .description =
        "Runs COMMAND with PyTorch's trace on, counts the work of each phase, and times\n"
        "the steps. The folder that it writes is a PATH for every other command. Prints\n"
        "a brief summary on standard error, and exits as COMMAND does.",
    .examples = "pt2scope record -- python train.py\n"
                "pt2scope record -o run --cold -- pytest tests/compile\n"
                "pt2scope record -o run --profile -- python train.py --steps 20\n"
                "pt2scope record -o eager --eager -- python train.py --steps 20\n"
                "pt2scope record -o run -- torchrun --nproc-per-node 8 train.py",
    .formats = "text|markdown",
    .options = OPTION_TABLES(OPTIONS),
    .settings_size = sizeof(struct record_options),
    .runs_a_command = true,
    .run = run_record,
};
