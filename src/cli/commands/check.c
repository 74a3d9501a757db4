#include "cli/commands/check.h"

#include <math.h>

#define LIMIT(member) SETS(gate.member), .preset = &GATE_DEFAULTS.member
#define PERCENT .is_percent = true, .most = 1e6
#define SECONDS .most = 1e7

/* Each table holds options that apply under the same conditions. */
static const struct option RUN_OPTIONS[] = {
    {"baseline", 0, "PATH", "a baseline run, or a quoted pattern of runs; repeatable",
     SETS_SHARED(baselines)},
    {"max-damage", 0, "N", "damaged places that a run may have", SETS(gate.max_damage)},
    {0},
};

static const struct option UPDATE_OPTIONS[] = {
    {"update", 0, NULL, "write the baseline file, or the expected file, from the results",
     SETS(expected.update)},
    {0},
};

static const struct option BUDGET_OPTIONS[] = {
    {"max-compile-time", 0, "SECS", "budget for the median run", SETS(gate.max_time), SECONDS},
    {"max-recompiles", 0, "N", "budget for every run", SETS(gate.max_recompiles)},
    {"max-graph-breaks", 0, "N", "budget for every run", SETS(gate.max_breaks)},
    {0},
};

static const struct option BASELINE_OPTIONS[] = {
    {"counts-only", 0, NULL, "compare counts with the baseline, and not time or work",
     SETS(gate.counts_only)},
    {"allow-missing", 0, NULL, "pass a run that lacks some of the baseline's compiles",
     SETS(gate.allow_missing)},
    {0},
};

static const struct option COST_OPTIONS[] = {
    {"allow-cache-mismatch", 0, NULL, "compare the costs of a cold and a warm cache",
     SETS(gate.allow_cache_mismatch)},
    {"cache-tolerance", 0, "PCT", "hit rates may differ by this", LIMIT(cache_tolerance),
     .is_percent = true, .most = 100},
    {"min-runs", 0, "N", "runs a side needed to use the spread", LIMIT(limits.min_runs),
     .least = 2},
    {"gross-growth", 0, "PCT", "with fewer, time fails above this growth",
     LIMIT(limits.gross_growth), PERCENT},
    {"gross-seconds", 0, "SECS", "if it is also above this", LIMIT(limits.gross_seconds), SECONDS},
    {0},
};

static const struct option WORK_OPTIONS[] = {
    {"work-growth", 0, "PCT", "growth of the total work that fails", LIMIT(work.total_growth),
     PERCENT},
    {"work-share", 0, "PCT", "share of it that fails in one phase", LIMIT(work.phase_share),
     PERCENT},
    {"function-growth", 0, "PCT", "growth of a function's work that fails",
     LIMIT(work.function_growth), PERCENT},
    {"backstop", 0, "FACTOR", "slowdown of a phase's time that fails", LIMIT(limits.backstop),
     .least = 1, .most = 1e6},
    {"compiler-backstop", 0, "FACTOR", "the same for the C++ and Triton compilers",
     LIMIT(limits.compiler_backstop), .least = 1, .most = 1e6},
    {0},
};

static const struct option SPREAD_OPTIONS[] = {
    {"total-growth", 0, "PCT", "least growth of the total that fails", LIMIT(limits.total_growth),
     PERCENT},
    {"phase-growth", 0, "PCT", "the same for a phase or function", LIMIT(limits.phase_growth),
     PERCENT},
    {"phase-share", 0, "PCT", "which must be this much of the total", LIMIT(limits.phase_share),
     PERCENT},
    {"min-seconds", 0, "SECS", "least growth in seconds that fails", LIMIT(limits.min_seconds),
     SECONDS},
    {"alpha", 0, "P", "level of the rank test", LIMIT(limits.alpha), .most = 0.5},
    {"sigmas", 0, "N", "standard errors that growth must pass", LIMIT(limits.sigmas), .most = 1000},
    {0},
};

static const struct option EXPECTED_OPTIONS[] = {
    {"expected", 0, "CSV", "check instruction counts against this file", SETS(expected.path)},
    {"allow-wins", 0, NULL, "pass a count that is below its margin", SETS(expected.allow_wins)},
    {"margin", 0, "PCT", "for the rows that --update adds", SETS(expected.margin),
     .preset = &(double){0.015}, .is_percent = true, .most = 100},
    {0},
};

static const struct option OUTPUT_OPTIONS[] = {
    {"output", 'o', "FILE", "write to FILE, whole or not at all", SETS_SHARED(output)},
    {"save", 0, "FORMAT=FILE", "also write another format to FILE; repeatable", SETS(saves)},
    {0},
};

/* The first that the user gave from these tables, which end with NULL. */
static const struct option *first_given(const struct cli *cli, const struct option *const *tables)
{
    const struct option *given = NULL;
    while (*tables && !given)
        given = cli_given_among(cli, *tables++);
    return given;
}

#define LIMIT_TABLES COST_OPTIONS, WORK_OPTIONS, SPREAD_OPTIONS

/* A check that was asked for and would not be made is an error. Any other option without an effect
 * gets a warning. */
static bool check_usage(struct cli *cli, const struct settings *settings)
{
    const struct expected_options *expected = &settings->expected;
    const struct option *budget = cli_given_among(cli, BUDGET_OPTIONS);
    if (expected->update && !expected->path && !cli->baselines.count)
        return cli_misuse(cli, "--update needs --expected or --baseline, for the file to write");
    if (expected->path && (budget || cli->baselines.count))
        return cli_misuse(cli, "--%s does not go with --expected",
                          budget ? budget->name : "baseline");
    if (expected->update && budget)
        return cli_misuse(cli, "--%s does not go with --update", budget->name);
    if (!expected->path && !cli->baselines.count && !budget && !cli->fail_on_kinds)
        return cli_misuse(cli, "nothing to check against: give --baseline, --expected, or a budget "
                               "such as --max-compile-time");
    return expected->path || cli->paths.count ||
           cli_misuse(cli, "no run to check: give the PATH of its logs");
}

static void warn_of_unused_options(struct cli *cli, const struct settings *settings)
{
    const struct expected_options *expected = &settings->expected;
    const struct {
        bool applies;
        const struct option *const *tables;
        const char *why;
    } rules[] = {
        {expected->path, OPTION_TABLES(RUN_OPTIONS, BASELINE_OPTIONS, LIMIT_TABLES, LOG_OPTIONS),
         "with --expected"},
        {!expected->path, OPTION_TABLES(EXPECTED_OPTIONS), "without --expected"},
        {!expected->path && !cli->baselines.count, OPTION_TABLES(BASELINE_OPTIONS, LIMIT_TABLES),
         "without --baseline"},
        {cli->baselines.count && settings->gate.counts_only && !expected->update,
         OPTION_TABLES(LIMIT_TABLES), "with --counts-only"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const struct option *given = rules[i].applies ? first_given(cli, rules[i].tables) : NULL;
        if (given)
            cli_warn(cli, "--%s has no effect %s", given->name, rules[i].why);
    }
    if (expected->path && !expected->update && cli_was_given(cli, &expected->margin))
        cli_warn(cli, "--margin has no effect without --update");
    const char *unused = settings->gate.counts_only ? "counts-only"
                         : expected->allow_wins     ? "allow-wins"
                         : cli->strict              ? "strict"
                         : cli->fail_on_kinds       ? "fail-on"
                                                    : NULL;
    if (expected->update && unused)
        cli_warn(cli, "--%s has no effect with --update", unused);
}

/* The runs decide which rule applies, so only the verdict shows that these limits were unused. */
static void warn_of_unused_limits(const struct cli *cli, struct verdict *verdict)
{
    const struct option *work = cli_given_among(cli, WORK_OPTIONS);
    const struct option *spread = cli_given_among(cli, SPREAD_OPTIONS);
    if (work && isnan(verdict->visible_work))
        verdict_warn(verdict, "--%s had no effect, since work was not compared.", work->name);
    if (spread && isnan(verdict->visible_phase))
        verdict_warn(verdict, "--%s had no effect, since it takes --min-runs runs a side.",
                     spread->name);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The length of the leading words that two paths share. */
static size_t shared_words(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = strchr("/-_.", a[i]) ? i + 1 : length;
    return length;
}

/* A shell turns `--baseline main-* new-*` into one baseline, and the rest into current runs, where
 * they would outvote the new ones. */
static bool check_pattern_is_quoted(struct cli *cli, text_vec baselines)
{
    if (!baselines.count || cli->paths.count < 2)
        return true;
    const char *baseline = *VEC_LAST(baselines), *next = cli->paths.items[0],
               *last = *VEC_LAST(cli->paths);
    bool is_alike = differ_only_in_digits(baseline, next) ||
                    shared_words(baseline, next) > shared_words(baseline, last);
    return baselines.count > 1 || !is_alike || differ_only_in_digits(baseline, last) ||
           cli_misuse(
               cli,
               "%s would count as a current run, though it is named like the baseline; put a "
               "pattern after --baseline in quotes",
               next);
}

/* Where all the names are alike, a pattern that the shell spread cannot be told from intent. */
static void warn_of_like_names(struct verdict *verdict, run_vec runs)
{
    if (verdict->baseline_runs == 1 && runs.count > 2 &&
        differ_only_in_digits(runs.items[0].path, runs.items[1].path))
        verdict_warn(verdict,
                     "Only %s counts as the baseline; if a pattern after --baseline was meant to "
                     "give more, put it in quotes.",
                     runs.items[0].path);
}

/* --strict and --fail-on are checks like the others, so that the verdict matches the exit code. */
static void judge_shared_options(struct cli *cli, struct verdict *verdict, run_vec runs)
{
    if (!cli->strict && !cli->fail_on_kinds)
        return;
    verdict_measure(verdict, "findings", "--strict and --fail-on", NAN, NAN, NAN);
    VEC_EACH (run, runs) {
        const char *message =
            pool_format(cli->pool, "%s has what --strict or --fail-on forbids", run->path);
        if (cli_judge_run(cli, run) != EXIT_DONE)
            verdict_regress(verdict, (struct change){OF_TOTAL, NAN, NAN, .message = message});
    }
}

static enum outcome check_runs(struct cli *cli, const struct settings *settings)
{
    CLEANUP(run_vec_free) run_vec runs = {0};
    if (!check_pattern_is_quoted(cli, cli->baselines) ||
        !cli_load_runs(cli, &runs, BEFORE, cli->baselines, CHECK_NEEDS | NEED_BASELINE) ||
        !cli_load_runs(cli, &runs, AFTER, cli->paths, CHECK_NEEDS))
        return EXIT_TROUBLE;
    CLEANUP(comparison_free) struct comparison comparison = compare_runs(runs, FOR_VERDICT);
    CLEANUP(verdict_free) struct verdict verdict = verdict_create(cli->pool, "budgets");
    if (!gate_judge(&verdict, &comparison, &settings->gate, &cli->error))
        return EXIT_TROUBLE;
    if (verdict.baseline_runs && !settings->gate.counts_only)
        warn_of_unused_limits(cli, &verdict);
    warn_of_like_names(&verdict, runs);
    judge_shared_options(cli, &verdict, runs);
    return check_deliver(cli, settings, &verdict, &comparison.runs);
}

static enum outcome run_check(struct cli *cli)
{
    struct settings *settings = cli->settings;
    if (!check_usage(cli, settings) || !check_saves_are_valid(cli, settings))
        return EXIT_TROUBLE;
    warn_of_unused_options(cli, settings);
    settings->gate.counts_only &= !settings->expected.update;
    struct time_limits *limits = &settings->gate.limits;
    if (cli_was_given(cli, &limits->backstop) && !cli_was_given(cli, &limits->compiler_backstop))
        limits->compiler_backstop = limits->backstop;
    if (settings->expected.path)
        return check_expected(cli, settings);
    return settings->expected.update ? check_update(cli, settings) : check_runs(cli, settings);
}

const struct command CHECK_COMMAND = {
    .name = "check",
    .summary = "fail on a compile-time regression, for CI",
    .usage = "[OPTIONS] [--baseline PATH]... PATH...\n"
             "[OPTIONS] --baseline FILE --update PATH...\n"
             "[OPTIONS] --expected CSV RESULTS_CSV",
    .description = "Compares runs with a baseline or with budgets. Each PATH is one run: logs, a\n"
                   "saved summary or a signpost. One run a side is enough if `pt2scope record`\n"
                   "made both; other logs need five. Exits 0 on a pass, 1 on a regression, and 2\n"
                   "when the runs cannot be compared.",
    .examples = "pt2scope check --baseline baseline.json --update logs\n"
                "pt2scope check --baseline baseline.json logs\n"
                "pt2scope check --baseline 'main-*' new-* --save html=compare.html\n"
                "pt2scope check logs --max-compile-time 120 --max-recompiles 0\n"
                "pt2scope check --expected expected_results.csv results.csv",
    .formats = CHECK_FORMATS,
    .options =
        OPTION_TABLES(RUN_OPTIONS, UPDATE_OPTIONS, BUDGET_OPTIONS, BASELINE_OPTIONS, WORK_OPTIONS,
                      COST_OPTIONS, SPREAD_OPTIONS, EXPECTED_OPTIONS, OUTPUT_OPTIONS),
    .settings_size = sizeof(struct settings),
    .run = run_check,
};
