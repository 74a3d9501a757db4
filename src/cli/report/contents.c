#include "cli/report/contents.h"

#include "base/regex.h"
#include "base/system/files.h"
#include "base/system/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_FILE "data/files.txt"

/* The reports of tlparse and of release 0.1 have no list, so their files are told by name. */
#define LOG_FOLDER "(?:rank|process)_[\\d_]+"
#define COMPILE_FOLDER "(?:[-!\\d][-\\d]*_[-\\d_]+|unknown_\\d+)"
static const char USUAL_PATH[] =
    "^(?:" LOG_FOLDER "/)?(?:" COMPILE_FOLDER
    "/(?:index|[^/]*_\\d+(?:_readable)?)\\.(?:txt|json|html)"
    "|payloads/[\\da-f]+\\.txt"
    "|data/(?:stacks|strings|[^/]*-\\d+)\\.js"
    "|(?:index|failures_and_restarts|provenance_tracking_[^/]*|dump_file/[^/]*)\\.html"
    "|(?:summary|perfetto|compile_directory|chromium_events|chromium_trace_with_runtime)\\.json"
    "|(?:runtime_estimations|collective_schedules|collectives_parity)\\.json"
    "|raw\\.(?:jsonl|log(?:\\.\\d+)?)"
    "|data|debug|payloads|dump_file|" LOG_FOLDER "|" COMPILE_FOLDER
    "|debug/(?:data|[^/]*-[\\da-f]+|[^/]*/[^/]*\\.(?:js|py|txt|json|svg)))$";

struct listing {
    int root;
    struct set listed; /* empty for a report that has no list */
    struct buf paths;  /* of what has been found, one to a line */
    struct regexes regexes;
};

static bool is_of_report(struct listing *listing, struct str path)
{
    return set_count(&listing->listed) ? set_has(&listing->listed, path)
                                       : regex_find(&listing->regexes, USUAL_PATH, path, NULL);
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
    CLEANUP(file_list_free) struct file_list entries = {0};
    if (entry->d_type == DT_DIR ||
        (fstatat(listing->root, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         S_ISDIR(status.st_mode)))
        entries = file_list(listing->root, path);
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++)
        problem = add_tree(listing, folder, entries.items[i]);
    free(folder);
    free(path);
    return problem;
}

/* A report has a folder for each compile, so several threads list a share of them each. */
struct share {
    struct listing listing;
    struct dirent **entries;
    size_t count;
    int problem;
};

static void list_share(void *context, size_t index)
{
    struct share *share = (struct share *)context + index;
    for (size_t i = 0; i < share->count && !share->problem; i++)
        share->problem = add_tree(&share->listing, "", share->entries[i]);
}

int report_contents_save(const char *folder, size_t threads)
{
    enum {
        SHARE_SIZE = 256
    };
    int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct file_list entries = file_list(root, ".");
    VEC(struct share) shares = {0};
    for (size_t count = (size_t)entries.count, first = 0; first < count; first += SHARE_SIZE)
        VEC_PUSH(shares, (struct share){{.root = root},
                                        entries.items + first,
                                        .count = MIN(count - first, SHARE_SIZE)});
    parallel_for(shares.count, threads, list_share, shares.items);
    struct buf paths = {0};
    int problem = entries.problem;
    VEC_EACH (share, shares) {
        problem = problem ? problem : share->problem;
        buf_add(&paths, buf_view(&share->listing.paths));
        buf_free(&share->listing.paths);
    }
    buf_puts(&paths, LIST_FILE "\n");
    /* A folder with only a single-file page needs no list. */
    if (!problem && entries.count > 1)
        problem = file_write_and_close(
            openat(root, LIST_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0666), buf_view(&paths));
    VEC_FREE(shares);
    file_list_free(&entries);
    buf_free(&paths);
    close(root);
    return problem;
}

static void read_list(struct listing *listing)
{
    CLEANUP(buf_free) struct buf text = {0};
    file_read_and_close(openat(listing->root, LIST_FILE, O_RDONLY | O_CLOEXEC), &text);
    for (struct str rest = buf_view(&text), line; str_next_line(&rest, &line);)
        set_add(&listing->listed, line);
}

bool report_contents_find(const char *folder, struct set *names, struct error *error)
{
    struct listing listing = {.root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    read_list(&listing);
    struct file_list entries = file_list(listing.root, ".");
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++) {
        struct str name = str_of(entries.items[i]->d_name);
        if (is_of_report(&listing, name)) {
            set_add(names, name);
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
    set_free(&listing.listed);
    regexes_free(&listing.regexes);
    close(listing.root);
    return !error_is_set(error);
}
