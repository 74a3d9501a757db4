#include "base/system/files.h"
#include "cli/cli.h"
#include "record/folder.h"
#include "reports/json/json.h"
#include "reports/views/views.h"
#include "trial/experiment.h"

#include <signal.h>

struct settings {
    int64_t max_runs, job_steps;
    bool modes, warm;
};

static const struct option OPTIONS[] = {
    {"job-steps", 0, "N", "keep what makes a job of N steps shortest", SETS(job_steps), .least = 1},
    {"modes", 0, NULL, "also try autotuning", SETS(modes)},
    {"warm", 0, NULL, "measure ways to make a second start short, in place of changes", SETS(warm)},
    {"max-runs", 0, "N", "run COMMAND at most N times", SETS(max_runs), .preset = &(int64_t){14},
     .least = 2},
    {"output", 'o', "DIR", "keep the recordings, as DIR/1, DIR/2 and so on", SETS_SHARED(output)},
    {0},
};

static enum outcome run_try(struct cli *cli)
{
    const struct settings *settings = cli->settings;
    if (settings->warm && settings->modes) {
        error_set(&cli->error, "--warm tries no changes, so --modes does not apply; leave one out");
        return EXIT_TROUBLE;
    }
    char *temporary = temporary_folder_create("try", &cli->error);
    if (!temporary)
        return EXIT_TROUBLE;
    struct runner runner = {.pool = cli->pool,
                            .command = cli->paths.items,
                            .parent = text_or(cli->output, temporary),
                            .caches = pool_path(cli->pool, "%s/caches", temporary),
                            .threads = (size_t)cli->threads,
                            .max_runs = (size_t)settings->max_runs,
                            .autotunes = settings->modes,
                            .quiet = cli->quiet,
                            .error = &cli->error};
    struct experiment experiment = {.job_steps = MAX(settings->job_steps, 0),
                                    .is_warm = settings->warm};
    bool has_run = experiment_run(&experiment, &runner);
    if (has_run && cli_format_is(cli, "json"))
        experiment_write_json(&cli->out, &experiment);
    else if (has_run)
        experiment_print(&cli->doc, cli->pool, &experiment);
    buf_flush(&cli->out);
    VEC_EACH (warning, runner.warnings)
        cli_warn(cli, "%s", *warning);
    experiment_free(&experiment);
    runner_free(&runner);
    file_remove_tree(temporary);
    free(temporary);
    if (runner.interruption)
        raise(runner.interruption);
    return error_is_set(&cli->error) || runner.interruption ? EXIT_TROUBLE : EXIT_DONE;
}

const struct command TRY_COMMAND = {
    .name = "try",
    .summary = "find out whether compiling pays, and which changes help",
    .usage = "[OPTIONS] -- COMMAND...",
    .description =
        "Runs COMMAND twice as it is and once without compiling. Then tries each finding's\n"
        "fix and other ways to compile it. Drops the changes that alter its results, slow its\n"
        "steps or do not help, and prints the rest as lines to write. Your files are not\n"
        "edited. COMMAND runs several times, so give it a short job.",
    .examples = "pt2scope try -- python train.py --steps 20\n"
                "pt2scope try --job-steps 50000 --modes -- python train.py --steps 20\n"
                "pt2scope try --warm -- python generate.py",
    .formats = "text|json|markdown",
    .options = OPTION_TABLES(OPTIONS),
    .settings_size = sizeof(struct settings),
    .runs_a_command = true,
    .refuses_log_options = true,
    .run = run_try,
};
