/* `diff` and `trend`, which differ only in how many runs they take. */
#include "reports/json/json.h"
#include "reports/views/compare/compare.h"
#include "reports/views/views.h"

#include "cli/compared_runs.h"

#include <dirent.h>
#include <unistd.h>

static const struct option OPTIONS[] = {
    {"output", 'o', "FILE", "write to FILE, whole or not at all", SETS_SHARED(output)},
    {"top", 0, "N", "rows in each list", SETS_SHARED(top), .preset = &(int64_t){8}, .least = 1},
    {0},
};

#define FORMATS "text|json|markdown|html"

/* `trend` gives a trend. `diff` gives a difference in compile time, in run time, or both. */
static void deliver(struct cli *cli, const struct difference *difference,
                    const struct runtime_change *run_time, const struct trend *trend)
{
    bool names_page = !cli_was_given(cli, &cli->format) && str_ends(str_of(cli->output), ".html");
    struct doc doc = cli_output_begin(cli, cli->output, str_of(names_page ? "html" : cli->format));
    size_t top = (size_t)cli->top;
    if (cli_format_is(cli, "json"))
        trend ? trend_write_json(doc.out, trend)
              : difference_write_json(doc.out, difference, run_time);
    else if (trend)
        trend_print(&doc, trend, top);
    else if (difference)
        difference_print(&doc, difference, top);
    if (run_time && !cli_format_is(cli, "json"))
        runtime_change_print(&doc, cli->pool, run_time, top);
    if (difference)
        difference_timelines_print(&doc, difference);
    cli_output_end(cli, cli->output, &doc);
}

/* Frees the runs. Neither command has a verdict, but both heed --strict and --fail-on. */
static enum outcome finish(struct cli *cli, run_vec *runs)
{
    buf_flush(&cli->out);
    enum outcome outcome = error_is_set(&cli->error) ? EXIT_TROUBLE : EXIT_DONE;
    VEC_EACH (run, *runs)
        if (outcome != EXIT_TROUBLE && cli_judge_run(cli, run) != EXIT_DONE)
            outcome = EXIT_CHECK_FAILED;
    run_vec_free(runs);
    return outcome;
}

static bool has_compile_time(const struct run *run)
{
    struct totals totals = run->baseline.count ? run->baseline.items->totals : run_totals(run);
    return add_known(totals.time, totals.other_time) > 0 || run_is_eager(run);
}

/* A run with no times would show as a fall to zero. */
static bool have_times(struct cli *cli, run_vec runs)
{
    VEC_EACH (run, runs)
        if (!has_compile_time(&run->run))
            return FAIL(&cli->error,
                        "%s gives no compile time to compare; record it with `pt2scope record`%s",
                        run->path,
                        run->run.profiles.count && runs.count == 2
                            ? ", or give a profile on both sides"
                            : "");
    return true;
}

static void compare_two(struct cli *cli, run_vec runs)
{
    const struct run *const both[] = {&runs.items[BEFORE].run, &runs.items[AFTER].run};
    bool has_profiles = both[0]->profiles.count && both[1]->profiles.count;
    bool has_compiles = has_compile_time(both[0]) && has_compile_time(both[1]);
    if (!has_profiles && !have_times(cli, runs))
        return;
    struct runtime_change run_time =
        has_profiles ? runtime_compare(both) : (struct runtime_change){0};
    CLEANUP(difference_free) struct difference difference = {0};
    if (has_compiles)
        difference = difference_of(&runs.items[BEFORE], &runs.items[AFTER]);
    deliver(cli, has_compiles ? &difference : NULL, has_profiles ? &run_time : NULL, NULL);
    VEC_FREE(run_time.changes);
}

static enum outcome run_diff(struct cli *cli)
{
    run_vec runs = {0};
    text_vec paths = cli->paths;
    if (paths.count == 2 &&
        cli_load_runs(cli, &runs, BEFORE, (text_vec){paths.items, 1, 0}, NEED_ALL | NEED_BASELINE))
        cli_load_runs(cli, &runs, AFTER, (text_vec){paths.items + 1, 1, 0}, NEED_ALL);
    if (runs.count != 2)
        cli_misuse(
            cli, "diff takes two runs, BEFORE and AFTER, and got %zu; `pt2scope trend` takes many",
            MAX(runs.count, paths.count));
    else if (!error_is_set(&cli->error))
        compare_two(cli, runs);
    return finish(cli, &runs);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* The saved summaries and the recordings in a folder. It is empty for anything else, such as the
 * folder of one recording. */
static text_vec runs_in_folder(struct pool *pool, const char *folder)
{
    text_vec paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, versionsort);
    bool is_recording = false;
    for (int i = 0; i < count; i++) {
        struct str name = str_of(entries[i]->d_name);
        const char *path =
            pool_path(pool, "%s%s%s", folder, str_ends(str_of(folder), "/") ? "" : "/", name.ptr);
        is_recording |= str_is(name, RECORDING_FILE_NAME);
        if (str_ends(name, ".json") || str_ends(name, ".json.gz") ||
            access(pool_path(pool, "%s/" RECORDING_FILE_NAME, path), F_OK) == 0)
            VEC_PUSH(paths, path);
        free(entries[i]);
    }
    free(entries);
    paths.count = is_recording ? 0 : paths.count;
    return paths;
}

static enum outcome run_trend(struct cli *cli)
{
    run_vec runs = {0};
    CLEANUP(vec_free)
    text_vec inside =
        cli->paths.count == 1 ? runs_in_folder(cli->pool, cli->paths.items[0]) : (text_vec){0};
    if (!cli->paths.count)
        cli_misuse(cli, "no runs given: pass a folder of saved summaries, or a PATH for each run");
    else if (cli_load_runs(cli, &runs, AFTER, inside.count ? inside : cli->paths, NEED_ALL) &&
             have_times(cli, runs)) {
        CLEANUP(trend_free) struct trend trend = trend_of(runs);
        if (runs.count == 1 && !inside.count)
            cli_warn(cli, "%s is read as one run; give a PATH for each run", runs.items[0].path);
        else if (!VEC_LAST(runs)->run.recorded_at && runs.items[0].run.recorded_at)
            cli_warn(cli, "runs that do not say when they were recorded, such as %s, come last",
                     VEC_LAST(runs)->path);
        deliver(cli, NULL, NULL, &trend);
    }
    return finish(cli, &runs);
}

const struct command DIFF_COMMAND = {
    .name = "diff",
    .summary = "what changed between two runs, and why",
    .usage = "[OPTIONS] BEFORE AFTER",
    .description =
        "Names the likeliest cause of a change in compile time, then lists what differs:\n"
        "versions, config, time and work by function and phase, sites, graphs and\n"
        "matmuls. With a profile on both sides, it also lists the kernels and the idle\n"
        "time that changed. Each run is logs, a profile or a saved summary. It gives no\n"
        "verdict.",
    .examples = "pt2scope diff yesterday.json logs\n"
                "pt2scope diff main new -o diff.html\n"
                "pt2scope diff profile.json later-profile.json",
    .formats = FORMATS,
    .options = OPTION_TABLES(OPTIONS),
    .run = run_diff,
};

const struct command TREND_COMMAND = {
    .name = "trend",
    .summary = "compile time over many runs, and where it stepped",
    .usage = "[OPTIONS] PATH...",
    .description =
        "Lists runs in the order that they were recorded, marks each step to a new level,\n"
        "and says what changed there. Each PATH is one run, but a folder of saved\n"
        "summaries or of recordings, given alone, stands for the runs in it.",
    .examples = "pt2scope summary logs --compact --label nightly-12 -o history/12.json\n"
                "pt2scope trend history\n"
                "pt2scope trend history -o trend.html",
    .formats = FORMATS,
    .options = OPTION_TABLES(OPTIONS),
    .run = run_trend,
};
