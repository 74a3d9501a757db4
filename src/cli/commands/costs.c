#include "reports/views/views.h"

#include "base/data/json_writer.h"
#include "cli/analyzed_run.h"

struct settings {
    const char *id;
    int64_t top;
};

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "only this compile, such as 0/1", SETS(struct settings, id)},
    {"top", 0, "N", "in text, list this many modules and lines", SETS(struct settings, top),
     .preset = &(int64_t){25}, .least = 1},
    {0},
};

static enum outcome run_costs(struct cli *cli, void *given)
{
    struct settings *settings = given;
    struct analyzed_run analyzed;
    if (!analyzed_run_open(&analyzed, cli, &(struct analysis_settings){0},
                           NEED_OUTLINES | NEED_GUARD_TREES | NEED_SCHEDULES, NULL) ||
        !cli_compile_id(cli, &analyzed.run, &settings->id))
        return analyzed_run_close(&analyzed, cli);

    CLEANUP(attribution_free)
    struct attribution costs = attribution_create(&analyzed.run, settings->id);
    if (!costs.modules.count)
        error_set(&cli->error,
                  "%s holds no traced graph%s%s; give the logs of a run with TORCH_TRACE=logs, or "
                  "their summary without --compact",
                  cli->paths.items[0], settings->id ? " for compile " : "",
                  text_or(settings->id, ""));
    else if (cli_format_is(cli, "json"))
        json_put_object(&(struct json){.out = &cli->out, .lines_to_depth = 2}, NULL,
                        &ATTRIBUTION_SCHEMA, &costs);
    else
        costs_print(&cli->doc, cli->pool, &costs, (size_t)settings->top);
    return analyzed_run_close(&analyzed, cli);
}

const struct command COSTS_COMMAND = {
    .name = "costs",
    .summary = "compile time by module and source line",
    .usage = "[OPTIONS] PATH...",
    .description = "Shares graph nodes, guards, kernels and compile time out over the model's\n"
                   "modules and source lines.",
    .examples = "pt2scope costs logs\n"
                "pt2scope costs logs --id 0/0 --top 100",
    .formats = "text|json|markdown",
    .options = (const struct option_table[]){{OPTIONS, 0}, {0}},
    .settings_size = sizeof(struct settings),
    .run = run_costs,
};
