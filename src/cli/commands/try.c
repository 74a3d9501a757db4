#include "base/system/files.h"
#include "cli/cli.h"
#include "record/folder.h"
#include "reports/json/trials.h"
#include "reports/views/trials.h"
#include "trial/runner.h"

#include <signal.h>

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

static enum outcome run_try(struct cli *cli, void *given)
{
    const struct settings *settings = given;
    char *temporary = settings->output ? NULL : temporary_folder_create("try", &cli->error);
    struct runner runner = {.pool = cli->pool,
                            .command = cli->paths.items,
                            .parent = text_or(settings->output, temporary),
                            .threads = (size_t)cli->threads,
                            .quiet = cli->quiet,
                            .error = &cli->error};
    struct trials trials;
    if (runner.parent && runner_search(&runner, (size_t)settings->max_runs - 1, &trials)) {
        if (cli_format_is(cli, "json"))
            trials_write_json(&cli->out, &trials);
        else
            trials_print(&cli->doc, cli->pool, &trials);
        buf_flush(&cli->out);
        trials_free(&trials);
    }
    VEC_EACH (warning, runner.warnings)
        cli_warn(cli, *warning);
    VEC_FREE(runner.warnings);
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
