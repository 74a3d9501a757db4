#include "base/system/files.h"
#include "cli/analyzed_run.h"
#include "cli/report/folder.h"
#include "parsers/text/rows/record_rows.h"
#include "reports/json/json.h"
#include "reports/site/site.h"
#include "reports/views/views.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

struct settings {
    struct site_options site;
    bool overwrite, no_browser, latest, strict_compile_id, verbose;
};

static const struct option OPTIONS[] = {
    {"output", 'o', "DIR", "where to write the report", SETS(site.destination),
     .preset = &(const char *){"tl_out"}},
    {"overwrite", 0, NULL, "replace an earlier report there", SETS(overwrite)},
    {"single-file", 0, NULL, "write one page without artifacts; -o may name a .html file",
     SETS(site.single_file)},
    {"replay", 0, NULL, "also time the matmul shapes", SETS_SHARED(replays)},
    {"keep-raw", 0, NULL, "copy each log into the report, as raw.log", SETS(site.keep_raw)},
    {"no-browser", 0, NULL, "do not open the report", SETS(no_browser)},
    {"latest", 0, NULL, "read only the newest file of each directory", SETS(latest)},
    {"all-ranks-html", 0, NULL, "also write tlparse's JSON files that span ranks",
     SETS(site.all_ranks)},
    {"export", 'e', NULL, "name files as tlparse's export report does", SETS(site.export_only)},
    {"inductor-provenance", 'i', NULL, "write a provenance page even for compiles without data",
     SETS(site.all_provenance)},
    {"plain-text", 'p', NULL, "list generated code as a .txt file, not as a page",
     SETS(site.plain_text)},
    {"custom-header-html", 0, "HTML", "put this at the top of the page, unescaped",
     SETS(site.header_html)},
    {"strict-compile-id", 0, NULL, "exit 1 if an artifact has no compile id",
     SETS(strict_compile_id)},
    {"verbose", 'v', NULL, "name the record kinds that are unknown", SETS(verbose)},
    {0},
};

static bool check_combinations(struct cli *cli, const struct settings *settings)
{
    const struct site_options *site = &settings->site;
    const struct option *of_replay = cli_given_among(cli, REPLAY_OPTIONS);
    if (site->all_ranks && settings->latest)
        return cli_misuse(cli, "--all-ranks-html does not go with --latest");
    if (site->single_file && (site->all_ranks || site->keep_raw))
        return cli_misuse(cli, "--%s does not go with --single-file",
                          site->all_ranks ? "all-ranks-html" : "keep-raw");
    if (of_replay && !cli->replays)
        return cli_misuse(cli, "--%s needs --replay", of_replay->name);
    return *site->destination || cli_misuse(cli, "-o needs a name");
}

static bool pick_latest(struct cli *cli, const char **path)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(AT_FDCWD, *path);
    if (entries.problem)
        return FAIL(&cli->error, "--latest cannot list %s: %s; give it a directory of logs", *path,
                    strerror(entries.problem));
    const char *folder = *path;
    struct timespec latest = {.tv_sec = LONG_MIN};
    for (int i = 0; i < entries.count; i++) {
        const char *file = pool_path(cli->pool, "%s/%s", folder, entries.items[i]->d_name);
        struct stat status;
        if (stat(file, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        struct timespec time = status.st_mtim;
        if (time.tv_sec != latest.tv_sec ? time.tv_sec > latest.tv_sec
                                         : time.tv_nsec >= latest.tv_nsec) {
            *path = file;
            latest = time;
        }
    }
    return *path != folder ||
           FAIL(&cli->error, "--latest found no file in %s; give it the TORCH_TRACE directory",
                folder);
}

static bool is_page(const struct site_options *options)
{
    return options->single_file && str_ends(str_of(options->destination), ".html");
}

static bool prepare(struct cli *cli, struct settings *settings)
{
    if (!cli->paths.count) /* cli_load() says how to record logs */
        return cli_load(cli, &(struct run){0}, NULL, 0, 0, NULL);
    struct site_options *options = &settings->site;
    const char *first = cli->paths.items[0];
    options->title = text_equal(first, "-") ? "standard input"
                     : cli->paths.count > 1
                         ? pool_format(cli->pool, "%s and %zu more", first, cli->paths.count - 1)
                         : first;
    options->rank = cli->rank;
    options->threads = (size_t)cli->threads;
    if (!check_combinations(cli, settings))
        return false;
    VEC_EACH (path, cli->paths)
        if (settings->latest && !pick_latest(cli, path))
            return false;
    return true;
}

static void open_browser(const struct cli *cli, const char *page)
{
    char path[PATH_MAX];
    bool has_display = *text_or(getenv("DISPLAY"), "") || *text_or(getenv("WAYLAND_DISPLAY"), "");
    if (!isatty(STDOUT_FILENO) || !has_display || !realpath(page, path))
        return;
    char *arguments[] = {"xdg-open", path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (posix_spawnp(&(pid_t){0}, arguments[0], &actions, NULL, arguments, environ) != 0)
        cli_warn(cli, "cannot run xdg-open; open the report in a browser yourself");
    posix_spawn_file_actions_destroy(&actions);
}

static void announce(struct cli *cli, const struct settings *settings,
                     const struct analysis *analysis)
{
    const struct site_options *options = &settings->site;
    const char *slash = str_ends(str_of(options->destination), "/") ? "" : "/";
    const char *page = is_page(options)
                           ? options->destination
                           : pool_path(cli->pool, "%s%sindex.html", options->destination, slash);
    if (settings->verbose)
        VEC_EACH (unknown, analysis->run->unknown_kinds)
            cli_complain("unknown record kind %s x%" PRId64 ", kept in raw.jsonl", unknown->kind,
                         unknown->count);
    if (cli_format_is(cli, "json")) {
        summary_write_json(&cli->out, analysis, false);
    } else {
        summary_print_brief(&cli->doc, analysis);
        doc_heading(&cli->doc, "Report: %s", page);
    }
    if (!settings->no_browser)
        open_browser(cli, page);
}

static bool has_all_ids(const struct site *site)
{
    bool all = true;
    VEC_EACH (log, site->logs) {
        if (log->without_id)
            cli_complain("--strict-compile-id: %s has %" PRId64 " artifact%s with no compile id",
                         log->file, log->without_id, plural(log->without_id));
        all &= !log->without_id;
    }
    return all;
}

static enum outcome run_report(struct cli *cli)
{
    struct settings *settings = cli->settings;
    struct report_destination destination = {.path = settings->site.destination,
                                             .is_page = is_page(&settings->site),
                                             .overwrite = settings->overwrite};
    if (!prepare(cli, settings) || !cli_read_replay_options(cli) ||
        !report_destination_begin(cli, &destination))
        return EXIT_TROUBLE;

    struct site site;
    struct analyzed_run analyzed;
    site_init(&site, &settings->site, cli->pool, destination.staging.directory);
    struct sink sink = site_sink(&site, &record_row_reader);
    if (analyzed_run_open(&analyzed, cli, NEED_ALL | NEED_GUARD_TREES, &sink) &&
        site_assemble(&site, &analyzed.analysis, &cli->error) &&
        report_destination_commit(cli, &destination))
        announce(cli, settings, &analyzed.analysis);
    enum outcome outcome = analyzed_run_close(&analyzed, cli);
    if (outcome != EXIT_TROUBLE && settings->strict_compile_id && !has_all_ids(&site))
        outcome = EXIT_CHECK_FAILED;
    site_free(&site);
    staging_end(&destination.staging);
    return outcome;
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .summary = "an HTML report with every artifact",
    .usage = "[OPTIONS] PATH...",
    .description = "Writes a report that opens from the disk with no network, and prints a short\n"
                   "summary. It takes tlparse's flags, and writes the same artifact files.",
    .examples = "pt2scope logs\n"
                "pt2scope logs -o report --overwrite --baseline yesterday\n"
                "pt2scope logs --single-file -o bug.html",
    .formats = "text|json|markdown",
    .options = OPTION_TABLES(OPTIONS, CACHE_BASELINE_OPTIONS, BIND_OPTIONS, DEVICE_OPTIONS,
                             REPLAY_OPTIONS),
    .settings_size = sizeof(struct settings),
    .run = run_report,
};
