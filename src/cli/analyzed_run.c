#include "cli/analyzed_run.h"

#include "analysis/findings/stable_key.h"
#include "input/prefix.h"

#include <inttypes.h>

const struct option CACHE_BASELINE_OPTIONS[] = {
    {"baseline", 0, "PATH", "an earlier run, whose cache keys may explain misses",
     SETS(struct analysis_settings, baselines)},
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
    int64_t rank = cli->rank;
    text_vec patterns = cli->prefixes;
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
    bool loaded = !error_is_set(&cli->error) && load_run(run, paths, count, &options, &cli->error);
    free(prefix);
    if (loaded && rank != UNKNOWN && !run_keep_rank(run, rank))
        return FAIL(&cli->error,
                    "%s holds no logs of rank %" PRId64 "; leave out --rank to see all", paths[0],
                    rank);
    if (loaded)
        VEC_EACH (warning, run->warnings)
            cli_warn(cli, warning->message);
    return loaded;
}

bool analyzed_run_open(struct analyzed_run *analyzed, struct cli *cli,
                       const struct analysis_settings *settings, unsigned needs,
                       const struct sink *sink)
{
    *analyzed = (struct analyzed_run){.run.pool = cli->pool};
    text_vec baselines = settings->baselines, paths = cli->paths;
    struct analysis_options options = {.baseline = baselines.count ? &analyzed->baseline : NULL,
                                       .profiled_id = settings->profiled_id};
    /* A saved finding was made without these options. */
    if (options.baseline)
        saved_findings_drop(&analyzed->run.saved_findings, FINDING_CACHE_MISS);
    if (options.profiled_id)
        saved_findings_drop(&analyzed->run.saved_findings, FINDING_DEVICE_IDLE);
    bool has_only_keys = !paths.count && settings->matmuls.options.keys.count;
    bool loaded =
        cli_matmul_options(cli, &settings->matmuls, &options.matmuls) &&
        (!baselines.count ||
         cli_load(cli, &analyzed->baseline, baselines.items, baselines.count, NEED_CAUSES, NULL)) &&
        (has_only_keys || cli_load(cli, &analyzed->run, paths.items, paths.count, needs, sink));
    options.matmuls.expects_estimates =
        needs == NEED_MATMULS || cli->fail_on_kinds >> FINDING_ESTIMATE_MISSING & 1;
    if (loaded)
        analyzed->analysis = analysis_create(&analyzed->run, &options);
    VEC_FREE(options.matmuls.bindings);
    return loaded;
}

struct str compile_id_as_typed(const char *given)
{
    struct str id = str_before(str_before(str_of(given), "]"), "_");
    str_eat(&id, "[");
    return id;
}

bool cli_compile_id(struct cli *cli, const struct run *run, const char **id)
{
    enum {
        IDS_SUGGESTED = 12
    };
    const char *given = *id;
    if (!given)
        return true;
    struct str wanted = compile_id_as_typed(given);
    CLEANUP(buf_free) struct buf known = {0};
    size_t count = 0;
    *id = NULL;
    VEC_EACH (process, run->processes) {
        VEC_EACH (compile, process->compiles) {
            *id = str_is(wanted, compile->id) ? compile->id : *id;
            if (process == run->processes.items && count++ <= IDS_SUGGESTED)
                buf_printf(&known, " %s", count > IDS_SUGGESTED ? "..." : compile->id);
        }
    }
    if (!*id)
        error_set(&cli->error, "no compile in %s has the id '%s'; %s%s", cli->paths.items[0], given,
                  count ? "try one of" : "leave out --id", buf_text(&known));
    return *id != NULL;
}

static bool is_forbidden(const struct cli *cli, const struct finding *finding)
{
    if (!(cli->fail_on_kinds >> finding->kind & 1))
        return false;
    const char *key = finding_stable_key(cli->pool, finding);
    VEC_EACH (name, cli->fail_on_names)
        if (text_equal(*name, FINDING_KEYS[finding->kind]) || text_equal(*name, key))
            return true;
    return false;
}

enum outcome cli_judge(const struct cli *cli, const struct run *run, const finding_vec *findings)
{
    enum outcome outcome = EXIT_DONE;
    VEC_EACH (damage, run->damage) {
        if (!cli->strict)
            break;
        cli_complain(
            "--strict: %s x%" PRId64 ", first in %s: %s", DAMAGE_KEYS[damage->kind], damage->count,
            damage->line ? pool_format(run->pool, "%s:%" PRId64, damage->file, damage->line)
                         : damage->file,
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
