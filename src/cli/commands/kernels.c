#include "reports/json/json.h"

#include "base/data/wording.h"
#include "cli/analyzed_run.h"
#include "reports/views/views.h"

static const struct option OPTIONS[] = {
    {"id", 0, "ID", "only the kernels of this compile, such as 0/1", SETS_SHARED(profiled_id)},
    {"top", 0, "N", "in text, rows in each table", SETS_SHARED(top), .preset = &(int64_t){12},
     .least = 1},
    {0},
};

static bool has_profile(struct cli *cli, const struct analyzed_run *analyzed, const char *id)
{
    if (!analyzed->run.profiles.count)
        return FAIL(&cli->error,
                    "%s holds no profile; record one with `pt2scope record --profile -- python "
                    "train.py`, or add the file of torch.profiler's export_chrome_trace()",
                    cli->paths.items[0]);
    if (!id || analyzed->analysis.runtime.graphs.count)
        return true;
    CLEANUP(vec_free) text_vec known = {0};
    CLEANUP(set_free) struct set seen = {0};
    VEC_EACH (profile, analyzed->run.profiles)
        VEC_EACH (graph, profile->graphs)
            if (graph->id && set_add(&seen, MAP_KEY(graph->id)))
                VEC_PUSH(known, graph->id);
    return FAIL(&cli->error, "no graph that the profile ran has the id '%s'; %s%s", id,
                known.count ? "it ran " : "leave out --id", list_text(cli->pool, &known));
}

static enum outcome run_kernels(struct cli *cli)
{
    if (cli->profiled_id)
        cli->profiled_id = pool_text(cli->pool, compile_id_as_typed(cli->profiled_id));
    struct analyzed_run analyzed;
    if (analyzed_run_open(&analyzed, cli,
                          NEED_KERNELS | NEED_CAUSES | NEED_MATMULS | NEED_SCHEDULES, NULL) &&
        has_profile(cli, &analyzed, cli->profiled_id)) {
        if (cli_format_is(cli, "json"))
            kernels_write_json(&cli->out, &analyzed.analysis);
        else
            kernels_print(&cli->doc, &analyzed.analysis, (size_t)cli->top);
    }
    return analyzed_run_close(&analyzed, cli);
}

const struct command KERNELS_COMMAND = {
    .name = "kernels",
    .summary = "where a step's time goes: kernels, source lines and idle time",
    .usage = "[OPTIONS] PATH...",
    .description =
        "Reads a torch.profiler trace, and gives device time by kernel and graph, and idle\n"
        "time by cause. With the logs of the same run, each kernel also gets its source\n"
        "line, and Inductor's estimate is checked against its time.",
    .examples = "pt2scope kernels profile.json\n"
                "pt2scope kernels logs profile.json --top 30",
    .formats = "text|json|markdown",
    .options = OPTION_TABLES(OPTIONS, DEVICE_OPTIONS),
    .run = run_kernels,
};
