#include "cli/report/folder.h"

#include "base/system/files.h"
#include "cli/destination.h"
#include "cli/report/contents.h"
#include "reports/site/page.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool begins_with_text(const char *path, const char *text)
{
    char head[16 << 10];
    return str_contains(file_head(path, head, sizeof head), text);
}

/* tlparse marks no page as its own, so its reports are told by their files, and its export
 * report, which has no others, by its heading. */
static bool is_report(struct pool *pool, const char *folder, const struct file_list *entries)
{
    bool has_directory_file = false;
    for (int i = 0; i < entries->count; i++) {
        const char *name = entries->items[i]->d_name;
        has_directory_file |=
            text_equal(name, "compile_directory.json") ||
            (str_starts(str_of(name), "rank_") &&
             access(pool_path(pool, "%s/%s/compile_directory.json", folder, name), F_OK) == 0);
    }
    const char *index = pool_path(pool, "%s/index.html", folder);
    return access(index, F_OK) == 0 && (has_directory_file || begins_with_text(index, PAGE_MARK) ||
                                        begins_with_text(index, "Draft Export Report"));
}

/* Adds the entries of a directory that the new report would replace to `replaceable`. */
static bool check(struct cli *cli, const struct report_destination *destination,
                  struct set *replaceable)
{
    const char *path = destination->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || file_write_failed(&cli->error, path, errno);
    bool is_folder = !destination->is_page && S_ISDIR(status.st_mode);
    CLEANUP(file_list_free)
    struct file_list entries = is_folder ? file_list(AT_FDCWD, path) : (struct file_list){0};
    if (entries.problem)
        return file_write_failed(&cli->error, path, entries.problem);
    if (is_folder &&
        !VEC_ANY(entry, entries, !str_starts(str_of((*entry)->d_name), PARTIAL_PREFIX)))
        return true;
    bool holds_report = destination->is_page
                            ? S_ISREG(status.st_mode) && begins_with_text(path, PAGE_MARK)
                            : is_report(cli->pool, path, &entries);
    if (!holds_report)
        return FAIL(&cli->error,
                    "%s exists and is not a report, so not even --overwrite replaces it; "
                    "give -o another name",
                    path);
    if (!destination->overwrite)
        return FAIL(&cli->error,
                    "%s already holds a report; add --overwrite, or give -o another name", path);
    return cli_spares_inputs(cli, path) &&
           (!is_folder || !replaceable || report_contents_find(path, replaceable, &cli->error));
}

bool report_destination_begin(struct cli *cli, struct report_destination *destination)
{
    int lock = staging_lock(destination->path);
    bool begun = check(cli, destination, NULL) &&
                 staging_begin(&destination->staging, destination->path, &cli->error);
    close(lock);
    return begun;
}

/* The user may have a file with a name that only the new report needs. */
static bool spares_other_files(struct cli *cli, const char *folder, const char *new_report,
                               const struct set *replaceable)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(AT_FDCWD, new_report);
    if (entries.problem)
        file_write_failed(&cli->error, folder, entries.problem);
    for (int i = 0; i < entries.count; i++) {
        const char *name = entries.items[i]->d_name;
        if (set_has(replaceable, str_of(name)))
            continue;
        const char *path = pool_path(cli->pool, "%s/%s", folder, name);
        if (lstat(path, &(struct stat){0}) == 0)
            error_set(&cli->error,
                      "%s is not part of the earlier report, and the new one needs "
                      "its name; move it, or give -o another name",
                      path);
    }
    return !error_is_set(&cli->error);
}

bool report_destination_commit(struct cli *cli, struct report_destination *destination)
{
    struct staging *staging = &destination->staging;
    if (destination->is_page)
        return check(cli, destination, NULL) &&
               staging_commit(staging, SITE_FOLDER "/index.html", NULL, &cli->error);
    const char *report = pool_path(cli->pool, "%s/" SITE_FOLDER, staging->path);
    int problem = report_contents_save(report, (size_t)cli->threads);
    if (problem)
        return file_write_failed(&cli->error, destination->path, problem);
    /* Of two runs that make a new folder, the later one goes on as if it had been there. */
    if (rename(report, staging->target) == 0)
        return true;
    int lock = staging_lock(destination->path);
    CLEANUP(set_free) struct set replaceable = {0};
    bool committed =
        check(cli, destination, &replaceable) &&
        spares_other_files(cli, destination->path, report, &replaceable) &&
        staging_commit(staging, SITE_FOLDER, lock >= 0 ? &replaceable : NULL, &cli->error);
    close(lock);
    return committed;
}
