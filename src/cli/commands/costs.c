#include "reports/views/views.h"

#include "base/data/json_writer.h"
#include "cli/analyzed_run.h"

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "only this compile, such as 0/1", SETS_SHARED(id)},
    {"top", 0, "N", "in text, list this many modules and lines", SETS_SHARED(top),
     .preset = &(int64_t){25}, .least = 1},
    {0},
};

static enum outcome run_costs(struct cli *cli)
{
    struct analyzed_run analyzed;
    if (!analyzed_run_open(&analyzed, cli, NEED_OUTLINES | NEED_GUARD_TREES | NEED_SCHEDULES,
                           NULL) ||
        !cli_find_id(cli, &analyzed.run))
        return analyzed_run_close(&analyzed, cli);

    CLEANUP(attribution_free)
    struct attribution costs = attribution_create(&analyzed.run, cli->id);
    if (!costs.modules.count)
        error_set(&cli->error,
                  "%s holds no traced graph%s%s; give the logs of a run with TORCH_TRACE=logs, or "
                  "their summary without --compact",
                  cli->paths.items[0], cli->id ? " for compile " : "", text_or(cli->id, ""));
    else if (cli_format_is(cli, "json"))
        json_put_object(&(struct json){.out = &cli->out, .lines_to_depth = 2}, NULL,
                        &ATTRIBUTION_SCHEMA, &costs);
    else
        costs_print(&cli->doc, cli->pool, &costs, (size_t)cli->top);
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
    .options = OPTION_TABLES(OPTIONS),
    .run = run_costs,
};
