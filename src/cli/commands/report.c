#include "cli/analyzed_run.h"
#include "cli/report/folder.h"
#include "parsers/text/rows/record_rows.h"
#include "reports/json/json.h"
#include "reports/site/site.h"
#include "reports/views/views.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

struct settings {
    struct site_options site;
    struct analysis_settings analysis;
    struct replay_settings replay;
    bool overwrite, replays, no_browser, latest, strict_compile_id, verbose;
};

static const struct option OPTIONS[] = {
    {"output", 'o', "DIR", "where to write the report", SETS(struct settings, site.destination),
     .preset = &(const char *){"tl_out"}},
    {"overwrite", 0, NULL, "replace an earlier report there", SETS(struct settings, overwrite)},
    {"single-file", 0, NULL, "write one page without artifacts; -o may name a .html file",
     SETS(struct settings, site.single_file)},
    {"replay", 0, NULL, "also time the matmul shapes", SETS(struct settings, replays)},
    {"keep-raw", 0, NULL, "copy each log into the report, as raw.log",
     SETS(struct settings, site.keep_raw)},
    {"no-browser", 0, NULL, "do not open the report", SETS(struct settings, no_browser)},
    {"latest", 0, NULL, "read only the newest file of each directory",
     SETS(struct settings, latest)},
    {"all-ranks-html", 0, NULL, "also write tlparse's JSON files that span ranks",
     SETS(struct settings, site.all_ranks)},
    {"export", 'e', NULL, "name files as tlparse's export report does",
     SETS(struct settings, site.export_only)},
    {"inductor-provenance", 'i', NULL, "write a provenance page even for compiles without data",
     SETS(struct settings, site.all_provenance)},
    {"plain-text", 'p', NULL, "list generated code as a .txt file, not as a page",
     SETS(struct settings, site.plain_text)},
    {"custom-header-html", 0, "HTML", "put this at the top of the page, unescaped",
     SETS(struct settings, site.header_html)},
    {"strict-compile-id", 0, NULL, "exit 1 if an artifact has no compile id",
     SETS(struct settings, strict_compile_id)},
    {"verbose", 'v', NULL, "name the record kinds that are unknown",
     SETS(struct settings, verbose)},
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
    if (of_replay && !settings->replays)
        return cli_misuse(cli, "--%s needs --replay", of_replay->name);
    return *site->destination || cli_misuse(cli, "-o needs a name");
}

static bool pick_latest(struct cli *cli, const char **path)
{
    DIR *listing = opendir(*path);
    if (!listing)
        return FAIL(&cli->error, "--latest cannot list %s: %s; give it a directory of logs", *path,
                    strerror(errno));
    const char *latest = NULL;
    struct timespec when = {0};
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fstatat(dirfd(listing), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        int order = status.st_mtim.tv_sec != when.tv_sec
                        ? COMPARE(status.st_mtim.tv_sec, when.tv_sec)
                        : COMPARE(status.st_mtim.tv_nsec, when.tv_nsec);
        if (!latest || order > 0 || (!order && strcmp(entry->d_name, latest) > 0)) {
            latest = pool_text(cli->pool, str_of(entry->d_name));
            when = status.st_mtim;
        }
    }
    closedir(listing);
    if (!latest)
        return FAIL(&cli->error, "--latest found no file in %s; give it the TORCH_TRACE directory",
                    *path);
    *path = pool_format(cli->pool, "%s/%s", *path, latest);
    return true;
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

static bool has_display(void)
{
    return *text_or(getenv("DISPLAY"), "") || *text_or(getenv("WAYLAND_DISPLAY"), "");
}

static void open_browser(const struct cli *cli, const char *page)
{
    char path[PATH_MAX];
    if (!isatty(STDOUT_FILENO) || !has_display() || !realpath(page, path))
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
                           : pool_format(cli->pool, "%s%sindex.html", options->destination, slash);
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

static enum outcome run_report(struct cli *cli, void *given)
{
    struct settings *settings = given;
    struct replay_options replay;
    struct report_destination destination = {.path = settings->site.destination,
                                             .is_page = is_page(&settings->site),
                                             .overwrite = settings->overwrite};
    if (!prepare(cli, settings) || !cli_replay_options(cli, &settings->replay, &replay) ||
        !report_destination_begin(cli, &destination))
        return EXIT_TROUBLE;

    struct site site;
    struct analyzed_run analyzed;
    site_init(&site, &settings->site, cli->pool, destination.staging.directory);
    struct sink sink = site_sink(&site, &record_row_reader);
    if (analyzed_run_open(&analyzed, cli, &settings->analysis, NEED_ALL | NEED_GUARD_TREES,
                          &sink) &&
        (!settings->replays || !analyzed.analysis.matmuls.shapes.count ||
         replay_run(&analyzed.analysis.matmuls, cli->pool, &replay, &cli->error)) &&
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
    .options =
        (const struct option_table[]){{OPTIONS, 0},
                                      {CACHE_BASELINE_OPTIONS, offsetof(struct settings, analysis)},
                                      {BIND_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {DEVICE_OPTIONS, offsetof(struct settings, analysis.matmuls)},
                                      {REPLAY_OPTIONS, offsetof(struct settings, replay)},
                                      {0}},
    .settings_size = sizeof(struct settings),
    .run = run_report,
};
