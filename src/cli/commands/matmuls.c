/* `matmuls`, and `replay`, which also times the shapes. */
#include "reports/views/views.h"

#include "cli/analyzed_run.h"
#include "reports/json/json.h"

static const struct option OPTIONS[] = {
    {"top", 0, "N", "rows in each table", SETS_SHARED(top), .preset = &(int64_t){30}, .least = 1},
    {0},
};

static enum outcome run_matmuls(struct cli *cli)
{
    struct analyzed_run analyzed;
    if (analyzed_run_open(&analyzed, cli, NEED_MATMULS, NULL)) {
        if (cli_format_is(cli, "json"))
            matmuls_write_json(&cli->out, &analyzed.analysis);
        else
            matmuls_print(&cli->doc, &analyzed.analysis, (size_t)cli->top);
    }
    return analyzed_run_close(&analyzed, cli);
}

static enum outcome run_replay(struct cli *cli)
{
    cli->replays = true;
    return cli_read_replay_options(cli) ? run_matmuls(cli) : EXIT_TROUBLE;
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
    .options = OPTION_TABLES(KEY_OPTIONS, BIND_OPTIONS, DEVICE_OPTIONS, OPTIONS),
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
    .options = OPTION_TABLES(KEY_OPTIONS, BIND_OPTIONS, DEVICE_OPTIONS, REPLAY_OPTIONS, OPTIONS),
    .run = run_replay,
};
