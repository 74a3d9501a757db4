/* `matmuls`, and `replay`, which also times the shapes. */
#include "reports/views/views.h"

#include "cli/analyzed_run.h"
#include "reports/json/json.h"

struct settings {
    struct analysis_settings analysis;
    struct replay_settings replay;
    int64_t top;
};

static const struct option OPTIONS[] = {
    {"top", 0, "N", "rows in each table", SETS(struct settings, top), .preset = &(int64_t){30},
     .least = 1},
    {0},
};

/* `replay` is NULL if nothing is to be timed. */
static enum outcome list_shapes(struct cli *cli, const struct settings *settings,
                                const struct replay_options *replay)
{
    struct analyzed_run analyzed;
    if (analyzed_run_open(&analyzed, cli, &settings->analysis, NEED_MATMULS, NULL) &&
        (!replay || !analyzed.analysis.matmuls.shapes.count ||
         replay_run(&analyzed.analysis.matmuls, cli->pool, replay, &cli->error))) {
        if (cli_format_is(cli, "json"))
            matmuls_write_json(&cli->out, &analyzed.analysis);
        else
            matmuls_print(&cli->doc, &analyzed.analysis, (size_t)settings->top);
    }
    return analyzed_run_close(&analyzed, cli);
}

static enum outcome run_matmuls(struct cli *cli, void *settings)
{
    return list_shapes(cli, settings, NULL);
}

static enum outcome run_replay(struct cli *cli, void *given)
{
    const struct settings *settings = given;
    struct replay_options replay;
    return cli_replay_options(cli, &settings->replay, &replay) ? list_shapes(cli, settings, &replay)
                                                               : EXIT_TROUBLE;
}

const struct command MATMULS_COMMAND = {
    .name = "matmuls",
    .summary = "matmul shapes, and an audit of their runtime estimates",
    .usage = "[OPTIONS] PATH...\n[OPTIONS] --key KEY...",
    .description =
        "Lists each distinct matmul in the compiled graphs, and checks Inductor's\n"
        "estimates against the device's datasheet. Nothing is timed. Times from a\n"
        "torch.profiler trace, autotuning or a saved replay among the PATHs are shown too.",
    .examples = "pt2scope matmuls logs\n"
                "pt2scope matmuls logs profile.json --bind s97=512\n"
                "pt2scope matmuls logs --device H100 --fail-on estimate-implausible\n"
                "pt2scope matmuls --key aten._scaled_mm.default_16_64_32",
    .formats = "text|json|markdown",
    .options =
        (const struct option_table[]){{KEY_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {BIND_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {DEVICE_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {OPTIONS, 0},
                                      {0}},
    .settings_size = sizeof(struct settings),
    .run = run_matmuls,
};

const struct command REPLAY_COMMAND = {
    .name = "replay",
    .summary = "time the matmul shapes here, against their estimates",
    .usage = "[OPTIONS] PATH...\n[OPTIONS] --key KEY...",
    .description = "Runs each distinct matmul through the included GEMM or your own PyTorch,\n"
                   "heaviest first, and verifies the product. On the GPU that the logs name, the\n"
                   "estimates are judged in absolute terms; elsewhere, only by their order.",
    .examples = "pt2scope replay logs\n"
                "pt2scope replay logs --budget 60 --max-memory 4G --threads 1\n"
                "pt2scope replay logs --backend torch --format json > times.json\n"
                "pt2scope replay --key aten.bmm_12_128_128_64 --dtype bfloat16",
    .formats = "text|json|markdown",
    .options =
        (const struct option_table[]){{KEY_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {BIND_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {DEVICE_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {REPLAY_OPTIONS, offsetof(struct settings, replay)},
                                      {OPTIONS, 0},
                                      {0}},
    .settings_size = sizeof(struct settings),
    .run = run_replay,
};
