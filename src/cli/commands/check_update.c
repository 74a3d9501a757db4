/* check --baseline FILE --update */
#include "analysis/gate/gate.h"
#include "base/system/files.h"
#include "cli/commands/check.h"
#include "cli/destination.h"
#include "reports/check/verdict.h"

#include <sys/stat.h>
#include <unistd.h>

/* Loads the file if it is a baseline. A saved summary is replaced unread, and logs never are. */
static bool load_old(struct cli *cli, run_vec *runs, text_vec paths)
{
    const char *path = paths.items[0];
    struct stat status;
    if (stat(path, &status) != 0 || (!S_ISDIR(status.st_mode) && !status.st_size))
        return true;
    /* A formatter that sorts keys puts the config before the format. */
    char head[64 << 10];
    struct str start = file_head(path, head, sizeof head);
    if (str_contains(start, "\"" BASELINE_FORMAT "\""))
        return cli_load_runs(cli, runs, BEFORE, paths, CHECK_NEEDS | NEED_BASELINE);
    return str_contains(start, "\"" SUMMARY_FORMAT "\"") ||
           FAIL(&cli->error,
                "%s is not a baseline file, so --update will not replace it; give --baseline a new "
                "name, such as baseline.json",
                path);
}

/* Missing compiles may come from a crash, so --update does not accept them. */
static bool is_acceptable(const struct verdict *verdict, struct error *error)
{
    VEC_EACH (change, verdict->regressions)
        if (verdict->measures.items[change->measure].metric == MISSING_METRIC)
            return FAIL(error, "%s; if it did not crash, add --allow-missing", change->message);
    return true;
}

static void accept_changes(struct verdict *verdict, const char *path, const char *action)
{
    VEC_EACH (measure, verdict->measures)
        if (measure->result == CHECK_FAILED || measure->result == CHECK_BETTER)
            measure->result = CHECK_UPDATED;
    verdict->notes.count = 0;
    VEC_EACH (change, verdict->regressions) {
        verdict_note(verdict, "Accepted: %s", change->message);
        VEC_FREE(change->effects);
    }
    verdict->regressions.count = 0;
    verdict->headline = pool_format(verdict->pool, "%s the baseline %s", action, path);
    if (verdict->current_runs > 1)
        verdict_note(verdict, "The file has the costs of the median run. To keep the runs' spread, "
                              "save each with `pt2scope summary --compact`.");
}

static bool write_baseline(struct cli *cli, const char *path, const struct comparison *comparison,
                           const struct verdict *verdict)
{
    CLEANUP(pointer_free) char *here = getcwd(NULL, 0);
    CLEANUP(buf_free) struct buf contents = {0};
    struct digest baseline = baseline_update(comparison, verdict, here);
    baseline_write(&contents, &baseline);
    schema_free(&DIGEST_SCHEMA, &baseline);
    return cli_save(cli, path, buf_view(&contents), AS_UPDATE);
}

/* An old baseline that cannot be compared with the runs is replaced whole, unless the runs lack
 * some of its units. */
static void update_from(struct cli *cli, const struct settings *settings, run_vec runs)
{
    const char *path = cli->baselines.items[0];
    bool is_new = runs.items[0].side == AFTER;
    CLEANUP(comparison_free) struct comparison comparison = compare_runs(runs, FOR_VERDICT);
    CLEANUP(verdict_free) struct verdict verdict = verdict_create(cli->pool, "budgets");
    struct error obstacle = {0};
    if (require_fit_for_file(&comparison.runs, &cli->error) &&
        gate_judge(&verdict, &comparison, &settings->gate, is_new ? &cli->error : &obstacle) &&
        is_acceptable(&verdict, &cli->error)) {
        bool holds = baseline_still_holds(&comparison, &verdict);
        if (holds || write_baseline(cli, path, &comparison, &verdict)) {
            accept_changes(&verdict, path,
                           is_new  ? "Wrote"
                           : holds ? "Nothing to update in"
                                   : "Updated");
            check_deliver(cli, settings, &verdict, &comparison.runs);
        }
    }
    bool lacks_a_unit = VEC_ANY(pair, comparison.runs.typical[AFTER]->pairing->sides[BEFORE],
                                pair->result == GONE && !pair->unit->outside_compiles);
    if (!error_is_set(&obstacle))
        return;
    const char *cause = pool_text(cli->pool, str_before(str_of(obstacle.message), ";"));
    if (lacks_a_unit && !settings->gate.allow_missing) {
        error_set(
            &cli->error,
            "%s, and the run lacks some of what %s has; if nothing was lost, add --allow-missing",
            cause, path);
        return;
    }
    update_from(cli, settings, (run_vec){runs.items + 1, runs.count - 1, 0});
    if (!error_is_set(&cli->error))
        cli_warn(cli, "%s is written anew: %s", path, cause);
}

enum outcome check_update(struct cli *cli, const struct settings *settings)
{
    CLEANUP(run_vec_free) run_vec runs = {0};
    if (cli->baselines.count != 1 || text_equal(cli->baselines.items[0], "-"))
        cli_misuse(cli, "--update needs one --baseline FILE to write");
    else if (load_old(cli, &runs, cli->baselines) &&
             cli_load_runs(cli, &runs, AFTER, cli->paths, CHECK_NEEDS))
        update_from(cli, settings, runs);
    return error_is_set(&cli->error) ? EXIT_TROUBLE : EXIT_DONE;
}
