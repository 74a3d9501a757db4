/* Arranges the logs' folders into the report, and adds the page and the files beside it. */
#include "reports/json/json.h"
#include "reports/site/page.h"
#include "reports/site/rank_files.h"
#include "reports/site/redirect_page.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool gets_folder(const struct site *site, const struct site_log *log)
{
    return log->has_records && (site->options.rank == UNKNOWN || log->has_wanted_rank);
}

/* Sets every log's `folder`. If there is only one trace, its files go at the top of the report, and
 * it is returned. */
static const struct site_log *name_folders(struct site *site)
{
    VEC_SORT_BY(site->logs, serial, ASCENDING);
    VEC_SORT_BY(site->logs, order, ASCENDING);
    VEC_SORT_BY_KEY(log, site->logs, (uint64_t)log->rank, ASCENDING); /* unknown ranks last */
    size_t traces = 0, of_rank = 0;
    VEC_EACH (log, site->logs) {
        traces += gets_folder(site, log);
        log->folder = "";
    }
    const struct site_log *previous = NULL;
    VEC_EACH (log, site->logs) {
        if (!gets_folder(site, log))
            continue;
        if (traces == 1 && (!site->options.all_ranks || log->rank == UNKNOWN))
            return log;
        of_rank = previous && previous->rank == log->rank ? of_rank + 1 : 1;
        previous = log;
        if (log->rank == UNKNOWN)
            log->folder = pool_format(site->pool, "process_%zu/", of_rank);
        else if (of_rank > 1)
            log->folder = pool_format(site->pool, "rank_%" PRId64 "_%zu/", log->rank, of_rank);
        else
            log->folder = pool_format(site->pool, "rank_%" PRId64 "/", log->rank);
        *map_slot(&site->log_of_file, MAP_KEY(log->file)) = log - site->logs.items;
    }
    return NULL;
}

static bool move(const struct site *site, const char *from, const char *to, struct error *error)
{
    const char *target = pool_format(site->pool, SITE_FOLDER "/%s", to);
    return renameat(site->staging, from, site->staging, target) == 0 ||
           site_write_failed(site, to, errno, error);
}

static bool place_folder(const struct site *site, const struct site_log *log, struct error *error)
{
    if (!move(site, log->staged, log->folder, error))
        return false;
    const char *path = pool_format(site->pool, "%sindex.html", log->folder);
    struct buf out = site_open(site, path);
    redirect_page_write(&out, path, pool_format(site->pool, "log=%s", log->folder));
    return site_close(site, path, &out, error);
}

static bool arrange(struct site *site, struct error *error)
{
    const struct site_log *lone = name_folders(site);
    if (lone && !move(site, lone->staged, "", error))
        return false;
    if (!lone && mkdirat(site->staging, SITE_FOLDER, 0777) != 0)
        return site_write_failed(site, "", errno, error);
    size_t consoles = 0;
    VEC_EACH (log, site->logs) {
        if (*log->folder && !place_folder(site, log, error))
            return false;
        if (log->has_records || !log->has_raw)
            continue;
        const char *copy = pool_format(site->pool, "%sraw.log", log->staged);
        const char *name =
            site->logs.count == 1 ? "raw.log" : pool_format(site->pool, "raw.log.%zu", ++consoles);
        if (!move(site, copy, name, error))
            return false;
    }
    return faccessat(site->staging, "debug", F_OK, 0) != 0 || move(site, "debug", "debug", error);
}

/* The longest come first. After them each of the page's scripts is a part. */
enum part {
    PART_SUMMARY,
    PART_PAGE,
    PART_PERFETTO,
    PART_FIRST_SCRIPT,
};

struct assembly {
    const struct page *page;
    struct error *errors; /* one for each part */
};

static void write_part(void *context, size_t part)
{
    static const char *const names[] = {[PART_SUMMARY] = "summary.json",
                                        [PART_PERFETTO] = "perfetto.json",
                                        [PART_PAGE] = "index.html"};
    struct assembly *assembly = context;
    const struct page *page = assembly->page;
    const char *name =
        part < PART_FIRST_SCRIPT ? names[part] : page_script_name(page, part - PART_FIRST_SCRIPT);
    struct buf out = site_open(page->site, name);
    if (part == PART_SUMMARY)
        summary_write_json(&out, page->analysis, false);
    else if (part == PART_PERFETTO)
        perfetto_write(&out, page->analysis->run, NULL);
    else if (part == PART_PAGE)
        page_write(&out, page);
    else
        page_write_script(&out, page, part - PART_FIRST_SCRIPT);
    site_close(page->site, name, &out, &assembly->errors[part]);
}

bool site_assemble(struct site *site, const struct analysis *analysis, struct error *error)
{
    bool single_file = site->options.single_file;
    if (!single_file && !arrange(site, error))
        return false;
    struct page page = {.site = site, .analysis = analysis};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, analysis->run)
        KEYED_ENTRY(page.compiles, MAP_KEY(where.compile), where);
    size_t parts = PART_FIRST_SCRIPT + page_script_count(&page);
    struct assembly assembly = {&page, mem_zeroed(parts, sizeof(struct error))};
    if (single_file)
        write_part(&assembly, PART_PAGE);
    else
        parallel_for(parts, site->options.threads, write_part, &assembly);
    KEYED_FREE(page.compiles);
    for (size_t i = 0; i < parts; i++)
        if (error_is_set(&assembly.errors[i]))
            error_set(error, "%s", assembly.errors[i].message);
    free(assembly.errors);
    return !error_is_set(error) && (!site->options.all_ranks || rank_files_write(site, error));
}
