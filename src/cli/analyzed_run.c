#include "cli/analyzed_run.h"

#include "analysis/findings/stable_key.h"
#include "base/data/wording.h"
#include "input/prefix.h"

#include <inttypes.h>

const struct option CACHE_BASELINE_OPTIONS[] = {
    {"baseline", 0, "PATH", "an earlier run, whose cache keys may explain misses",
     SETS_SHARED(baselines)},
    {0},
};

bool cli_load(struct cli *cli, struct run *run, const char *const *paths, size_t count,
              unsigned needs, const struct sink *sink)
{
    *run = (struct run){.pool = cli->pool};
    if (!count)
        return cli_misuse(
            cli,
            "no PATH given; record logs with `TORCH_TRACE=logs python train.py` and pass `logs`");
    text_vec patterns = cli->prefixes;
    CLEANUP(pointer_free)
    char *prefix =
        patterns.count ? prefix_pattern(patterns.items, patterns.count, &cli->error) : NULL;
    struct load_options options = {.needs =
                                       cli->strict || cli->fail_on_kinds ? needs | NEED_ALL : needs,
                                   .verify_all = cli->strict,
                                   .threads = (size_t)cli->threads,
                                   .show_progress = !cli->quiet,
                                   .prefix = prefix,
                                   .sink = sink,
                                   .inputs = &cli->inputs};
    if (error_is_set(&cli->error) || !load_run(run, paths, count, &options, &cli->error))
        return false;
    if (cli->rank != UNKNOWN && !run_keep_rank(run, cli->rank))
        return FAIL(&cli->error,
                    "%s holds no logs of rank %" PRId64 "; leave out --rank to see all", paths[0],
                    cli->rank);
    VEC_EACH (warning, run->warnings)
        cli_warn(cli, "%s", warning->message);
    return true;
}

bool analyzed_run_open(struct analyzed_run *analyzed, struct cli *cli, unsigned needs,
                       const struct sink *sink)
{
    *analyzed = (struct analyzed_run){.run.pool = cli->pool};
    text_vec baselines = cli->baselines, paths = cli->paths;
    bool has_only_keys = !paths.count && cli->matmuls.keys.count;
    bool loaded =
        cli_read_matmul_options(cli) &&
        (!baselines.count ||
         cli_load(cli, &analyzed->baseline, baselines.items, baselines.count, NEED_CAUSES, NULL)) &&
        (has_only_keys || cli_load(cli, &analyzed->run, paths.items, paths.count, needs, sink));
    if (!loaded)
        return false;
    struct analysis_options options = {.baseline = baselines.count ? &analyzed->baseline : NULL,
                                       .matmuls = cli->matmuls,
                                       .profiled_id = cli->profiled_id};
    options.matmuls.expects_estimates =
        needs == NEED_MATMULS || cli->fail_on_kinds >> FINDING_ESTIMATE_MISSING & 1;
    analyzed->analysis = analysis_create(&analyzed->run, &options);
    struct matmul_report *matmuls = &analyzed->analysis.matmuls;
    return !cli->replays || !matmuls->shapes.count ||
           replay_run(matmuls, cli->pool, &cli->replay, &cli->error);
}

struct str compile_id_as_typed(const char *given)
{
    struct str id = str_before(str_before(str_of(given), "]"), "_");
    str_eat(&id, "[");
    return id;
}

bool cli_find_id(struct cli *cli, const struct run *run)
{
    enum {
        IDS_SUGGESTED = 12
    };
    if (!cli->id)
        return true;
    CLEANUP(buf_free) struct buf known = {0};
    size_t count = 0;
    struct str wanted = compile_id_as_typed(cli->id);
    RUN_EACH_COMPILE (where, run) {
        if (str_is(wanted, where.compile->id)) {
            cli->id = where.compile->id;
            return true;
        }
        if (where.process == run->processes.items && count++ <= IDS_SUGGESTED)
            buf_printf(&known, " %s", count > IDS_SUGGESTED ? "..." : where.compile->id);
    }
    return FAIL(&cli->error, "no compile in %s has the id '%s'; %s%s", cli->paths.items[0], cli->id,
                count ? "try one of" : "leave out --id", buf_text(&known));
}

static bool is_forbidden(const struct cli *cli, const struct finding *finding)
{
    if (!(cli->fail_on_kinds >> finding->kind & 1))
        return false;
    const char *key = finding_stable_key(cli->pool, finding);
    return VEC_ANY(name, cli->fail_on_names,
                   text_equal(*name, FINDING_KEYS[finding->kind]) || text_equal(*name, key));
}

enum outcome cli_judge(const struct cli *cli, const struct run *run, const finding_vec *findings)
{
    enum outcome outcome = EXIT_DONE;
    VEC_EACH (damage, run->damage) {
        if (!cli->strict)
            break;
        cli_complain("--strict: %s x%" PRId64 ", first in %s: %s", DAMAGE_KEYS[damage->kind],
                     damage->count, long_place(run->pool, damage->file, damage->line),
                     damage_meaning(damage->kind));
        outcome = EXIT_CHECK_FAILED;
    }
    VEC_EACH (finding, *findings) {
        if (is_forbidden(cli, finding)) {
            cli_complain("--fail-on %s: %s", FINDING_KEYS[finding->kind], finding->message);
            outcome = EXIT_CHECK_FAILED;
        }
    }
    return outcome;
}

enum outcome analyzed_run_close(struct analyzed_run *analyzed, struct cli *cli)
{
    buf_flush(&cli->out);
    enum outcome outcome = error_is_set(&cli->error)
                               ? EXIT_TROUBLE
                               : cli_judge(cli, &analyzed->run, &analyzed->analysis.findings);
    VEC_EACH (shape, analyzed->analysis.matmuls.shapes) {
        if (shape->replay.kernel && !shape->replay.verified) {
            cli_complain("kernel %s gave a wrong product for %s; %s", shape->replay.kernel,
                         shape->matmul.key,
                         analyzed->analysis.matmuls.machine.torch
                             ? "its time is not used"
                             : "try --kernel portable, and report it");
            outcome = MAX(outcome, EXIT_CHECK_FAILED);
        }
    }
    analysis_free(&analyzed->analysis);
    run_free(&analyzed->run);
    run_free(&analyzed->baseline);
    return outcome;
}
