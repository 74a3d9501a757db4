#include "reports/views/views.h"

#include "cli/analyzed_run.h"
#include "reports/json/json.h"

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "only this compile, such as 0/1", SETS(struct timeline_options, id)},
    {"min-share", 0, "PERCENT", "in text, fold phases below this share",
     SETS(struct timeline_options, min_share), .preset = &(double){0.005}, .most = 100,
     .is_percent = true},
    {0},
};

static enum outcome run_timeline(struct cli *cli, void *given)
{
    struct timeline_options *options = given;
    if (options->id && !cli_was_given(cli, &options->min_share))
        options->min_share = 0;
    struct analyzed_run analyzed;
    if (!analyzed_run_open(&analyzed, cli, &(struct analysis_settings){0}, 0, NULL) ||
        !cli_compile_id(cli, &analyzed.run, &options->id))
        return analyzed_run_close(&analyzed, cli);

    if (cli_format_is(cli, "perfetto")) {
        perfetto_write(&cli->out, &analyzed.run, options->id);
        if (analyzed.run.damage.count)
            cli_warn(
                cli,
                "the logs are damaged, so spans may be missing; `pt2scope summary` says where");
    } else if (cli_format_is(cli, "json")) {
        timeline_write_json(&cli->out, &analyzed.run, options->id);
    } else {
        timeline_print(&cli->doc, &analyzed.run, options);
    }
    return analyzed_run_close(&analyzed, cli);
}

const struct command TIMELINE_COMMAND = {
    .name = "timeline",
    .summary = "each compile's tree of phases",
    .usage = "[OPTIONS] PATH...",
    .description = "Prints each compile's phases as a tree, with total and self time. With --id,\n"
                   "every phase is shown, however short.",
    .examples = "pt2scope timeline logs --id 0/0\n"
                "pt2scope timeline logs --format perfetto > trace.json   # for ui.perfetto.dev",
    .formats = "text|json|markdown|perfetto",
    .options = (const struct option_table[]){{OPTIONS, 0}, {0}},
    .settings_size = sizeof(struct timeline_options),
    .run = run_timeline,
};
