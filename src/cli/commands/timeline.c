#include "reports/views/views.h"

#include "cli/analyzed_run.h"
#include "reports/json/json.h"

struct settings {
    double min_share;
};

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "only this compile, such as 0/1", SETS_SHARED(id)},
    {"min-share", 0, "PERCENT", "in text, fold phases below this share", SETS(min_share),
     .preset = &(double){0.005}, .most = 100, .is_percent = true},
    {0},
};

static enum outcome run_timeline(struct cli *cli)
{
    struct settings *settings = cli->settings;
    if (cli->id && !cli_was_given(cli, &settings->min_share))
        settings->min_share = 0;
    struct analyzed_run analyzed;
    if (!analyzed_run_open(&analyzed, cli, 0, NULL) || !cli_find_id(cli, &analyzed.run))
        return analyzed_run_close(&analyzed, cli);

    if (cli_format_is(cli, "perfetto")) {
        perfetto_write(&cli->out, &analyzed.run, cli->id);
        if (analyzed.run.damage.count)
            cli_warn(
                cli,
                "the logs are damaged, so spans may be missing; `pt2scope summary` says where");
    } else if (cli_format_is(cli, "json")) {
        timeline_write_json(&cli->out, &analyzed.run, cli->id);
    } else {
        timeline_print(&cli->doc, &analyzed.run, cli->id, settings->min_share);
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
    .options = OPTION_TABLES(OPTIONS),
    .settings_size = sizeof(struct settings),
    .run = run_timeline,
};
