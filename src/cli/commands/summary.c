#include "reports/views/views.h"

#include "cli/analyzed_run.h"
#include "reports/json/json.h"

struct settings {
    bool compact, brief;
    const char *label;
};

static const struct option OPTIONS[] = {
    {"brief", 0, NULL, "only the totals and the top findings, as text or JSON", SETS(brief)},
    {"compact", 0, NULL, "write the small JSON summary, to commit as a baseline", SETS(compact)},
    {"output", 'o', "FILE", "write to FILE, whole or not at all", SETS_SHARED(output)},
    {"label", 0, "TEXT", "name the run in its saved summary, such as by its commit", SETS(label)},
    {"top", 0, "N", "rows in each list", SETS_SHARED(top), .preset = &(int64_t){5}, .least = 1},
    {0},
};

static void write_summary(struct cli *cli, const struct analysis *analysis,
                          const struct settings *settings)
{
    struct doc doc = cli_output_begin(cli, cli->output, str_of(cli->format));
    if (settings->brief && cli_format_is(cli, "json"))
        brief_write_json(doc.out, analysis, (size_t)cli->top);
    else if (settings->brief)
        summary_print_brief(&doc, analysis);
    else if (settings->compact || cli_format_is(cli, "json"))
        summary_write_json(doc.out, analysis, settings->compact);
    else if (cli_format_is(cli, "signpost"))
        signpost_write(doc.out, analysis->run);
    else
        summary_print(&doc, analysis, (size_t)cli->top);
    cli_output_end(cli, cli->output, &doc);
}

static enum outcome run_summary(struct cli *cli)
{
    struct settings *settings = cli->settings;
    if (settings->compact && cli_was_given(cli, &cli->format) && !cli_format_is(cli, "json")) {
        cli_misuse(cli, "--compact writes JSON, so it does not go with --format %s", cli->format);
        return EXIT_TROUBLE;
    }
    if (settings->brief && (settings->compact || cli_format_is(cli, "signpost"))) {
        cli_misuse(cli, "--brief does not go with %s; leave one of them out",
                   settings->compact ? "--compact" : "--format signpost");
        return EXIT_TROUBLE;
    }
    struct analyzed_run analyzed;
    if (analyzed_run_open(&analyzed, cli, NEED_ALL, NULL)) {
        if (settings->label)
            analyzed.run.label = pool_optional(cli->pool, str_of(settings->label));
        write_summary(cli, &analyzed.analysis, settings);
    }
    return analyzed_run_close(&analyzed, cli);
}

const struct command SUMMARY_COMMAND = {
    .name = "summary",
    .summary = "the main problem, other findings, and where the time went",
    .usage = "[OPTIONS] PATH...",
    .description = "Prints where the compile time went, and what to do about it. As JSON it is a\n"
                   "saved summary, which every command but `show` reads in place of the logs.",
    .examples = "pt2scope summary logs\n"
                "pt2scope summary logs --baseline yesterday    # why did the cache miss?\n"
                "pt2scope summary logs --brief --format json   # for scripts and agents\n"
                "pt2scope summary logs --compact -o baseline.json\n"
                "python train.py 2>&1 | pt2scope summary - --fail-on graph-break",
    .formats = "text|json|markdown|signpost",
    .options = OPTION_TABLES(OPTIONS, CACHE_BASELINE_OPTIONS),
    .settings_size = sizeof(struct settings),
    .run = run_summary,
};
