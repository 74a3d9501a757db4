#include "cli/report/contents.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_FILE "data/files.txt"

/* The reports of tlparse and of release 0.1 have no list, so their files are told by name. */
#define LOG_FOLDER "@(rank|process)_+([0-9_])"
#define COMPILE_FOLDER "@([-!0-9]*([-0-9])_+([-0-9_])|unknown_+([0-9]))"
static const char *const USUAL_NAMES[] = {
    "@(index|failures_and_restarts|provenance_tracking_*).html",
    "@(summary|perfetto|compile_directory|chromium_events|chromium_trace_with_runtime).json",
    "@(runtime_estimations|collective_schedules|collectives_parity).json",
    "raw.@(jsonl|log|log.+([0-9]))",
    "@(data|debug|payloads|dump_file|" LOG_FOLDER "|" COMPILE_FOLDER ")",
    "data/@(stacks|strings|*-+([0-9])).js",
    "payloads/+([0-9a-f]).txt",
    "dump_file/*.html",
    "debug/@(data|*-+([0-9a-f]))",
    "debug/*/*.@(js|py|txt|json|svg)",
    (COMPILE_FOLDER "/@(index|*_+([0-9])?(_readable)).@(txt|json|html)"),
};

static bool has_usual_name(const char *path)
{
    enum {
        FLAGS = FNM_EXTMATCH | FNM_PATHNAME
    };
    const char *slash = strchr(path, '/');
    if (slash && fnmatch(LOG_FOLDER, path, FLAGS | FNM_LEADING_DIR) == 0)
        path = slash + 1;
    for (size_t i = 0; i < COUNT_OF(USUAL_NAMES); i++)
        if (fnmatch(USUAL_NAMES[i], path, FLAGS) == 0)
            return true;
    return false;
}

struct listing {
    int root;
    struct map listed; /* empty for a report that has no list */
    struct buf paths;  /* of what has been found, one to a line */
};

static bool is_of_report(const struct listing *listing, struct str path)
{
    if (listing->listed.count)
        return map_get(&listing->listed, path) >= 0;
    char *terminated = text_format("%.*s", STR_ARG(path));
    bool usual = has_usual_name(terminated);
    free(terminated);
    return usual;
}

/* Adds an entry of the folder `prefix`, and all that is under it. Returns 0 or an errno. */
static int add_tree(struct listing *listing, const char *prefix, const struct dirent *entry)
{
    buf_puts(&listing->paths, prefix);
    buf_puts(&listing->paths, entry->d_name);
    buf_putc(&listing->paths, '\n');
    if (entry->d_type == DT_REG)
        return 0;
    char *path = text_format("%s%s", prefix, entry->d_name), *folder = text_format("%s/", path);
    struct stat status;
    struct file_list entries = {0};
    if (fstatat(listing->root, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode))
        entries = file_list(listing->root, path);
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++)
        problem = add_tree(listing, folder, entries.items[i]);
    file_list_free(&entries);
    free(folder);
    free(path);
    return problem;
}

int report_contents_save(const char *folder)
{
    struct listing listing = {.root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    struct file_list entries = file_list(listing.root, ".");
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++)
        problem = add_tree(&listing, "", entries.items[i]);
    buf_puts(&listing.paths, LIST_FILE "\n");
    /* A folder with only a single-file page needs no list. */
    if (!problem && entries.count > 1)
        problem = file_write_and_close(
            openat(listing.root, LIST_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
            buf_view(&listing.paths));
    file_list_free(&entries);
    buf_free(&listing.paths);
    close(listing.root);
    return problem;
}

static void read_list(struct listing *listing)
{
    struct buf text = {0};
    file_read_and_close(openat(listing->root, LIST_FILE, O_RDONLY | O_CLOEXEC), &text);
    for (struct str rest = buf_view(&text), line; str_next_line(&rest, &line);)
        *map_slot(&listing->listed, line) = 0;
    buf_free(&text);
}

bool report_contents_find(const char *folder, struct map *names, struct error *error)
{
    struct listing listing = {.root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    read_list(&listing);
    struct file_list entries = file_list(listing.root, ".");
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++) {
        struct str name = str_of(entries.items[i]->d_name);
        if (is_of_report(&listing, name)) {
            *map_slot(names, name) = 0;
            problem = add_tree(&listing, "", entries.items[i]);
        }
    }
    if (problem)
        file_write_failed(error, folder, problem);
    for (struct str rest = buf_view(&listing.paths), path; str_next_line(&rest, &path);)
        if (!is_of_report(&listing, path))
            error_set(error,
                      "%s/%.*s is not part of the report, and --overwrite would delete it; "
                      "move it, or give -o another name",
                      folder, STR_ARG(path));
    file_list_free(&entries);
    buf_free(&listing.paths);
    map_free(&listing.listed);
    close(listing.root);
    return !error_is_set(error);
}
