#include "cli/report/contents.h"

#include "base/regex.h"
#include "base/system/files.h"
#include "reports/site/site.h"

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

/* Adds a line for an entry of the folder `prefix`, and for all under it. Returns 0 or an errno. */
static int add_tree(struct buf *paths, int root, const char *prefix, const struct dirent *entry)
{
    buf_puts(paths, prefix);
    buf_puts(paths, entry->d_name);
    buf_putc(paths, '\n');
    if (entry->d_type == DT_REG)
        return 0;
    CLEANUP(pointer_free) char *path = text_format("%s%s", prefix, entry->d_name);
    CLEANUP(pointer_free) char *folder = text_format("%s/", path);
    struct stat status;
    CLEANUP(file_list_free) struct file_list entries = {0};
    if (entry->d_type == DT_DIR ||
        (fstatat(root, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode)))
        entries = file_list(root, path);
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++)
        problem = add_tree(paths, root, folder, entries.items[i]);
    return problem;
}

/* A report has a folder for each compile. Threads list a batch of them, which is then written. */
enum {
    BATCH_SIZE = 256
};

struct batch {
    int root;
    struct dirent **entries;
    struct buf paths[BATCH_SIZE];
};

static void list_entry(void *context, size_t index)
{
    struct batch *batch = context;
    struct buf *paths = &batch->paths[index];
    paths->error = add_tree(paths, batch->root, "", batch->entries[index]);
}

/* Returns 0 or an errno. */
static int write_list(int root, const struct file_list *entries, size_t threads)
{
    struct buf out = buf_to_fd(openat(root, LIST_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    out.error = out.fd < 0 ? errno : 0;
    struct workers *workers = workers_create(threads);
    for (int first = 0; first < entries->count && !out.error; first += BATCH_SIZE) {
        struct batch batch = {.root = root, .entries = entries->items + first};
        size_t count = (size_t)MIN(entries->count - first, BATCH_SIZE);
        workers_for(workers, count, list_entry, &batch);
        for (size_t i = 0; i < count; i++) {
            keep_first_problem(&out.error, batch.paths[i].error);
            buf_add(&out, buf_view(&batch.paths[i]));
            buf_free(&batch.paths[i]);
        }
    }
    workers_destroy(workers);
    return site_close_staged_file(&out);
}

int report_contents_save(const char *folder, size_t threads)
{
    int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    CLEANUP(file_list_free) struct file_list entries = file_list(root, ".");
    /* A folder with only a single-file page needs no list. */
    int problem = entries.count > 1 ? write_list(root, &entries, threads) : entries.problem;
    close(root);
    return problem;
}

struct old_report {
    struct set listed; /* empty if it has no list */
    struct regexes regexes;
};

static bool is_of_report(struct old_report *report, struct str path)
{
    return set_count(&report->listed) ? set_has(&report->listed, path)
                                      : regex_find(&report->regexes, USUAL_PATH, path, NULL);
}

bool report_contents_find(const char *folder, struct set *names, struct error *error)
{
    int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct old_report report = {0};
    CLEANUP(buf_free) struct buf paths = {0};
    file_read_and_close(openat(root, LIST_FILE, O_RDONLY | O_CLOEXEC), &paths);
    for (struct str rest = buf_view(&paths), line; str_next_line(&rest, &line);)
        set_add(&report.listed, line);
    paths.len = 0;
    CLEANUP(file_list_free) struct file_list entries = file_list(root, ".");
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++) {
        struct str name = str_of(entries.items[i]->d_name);
        if (is_of_report(&report, name)) {
            set_add(names, name);
            problem = add_tree(&paths, root, "", entries.items[i]);
        }
    }
    if (problem)
        file_write_failed(error, folder, problem);
    for (struct str rest = buf_view(&paths), path; str_next_line(&rest, &path);)
        if (!is_of_report(&report, path))
            error_set(error,
                      "%s/%.*s is not part of the report, and --overwrite would delete it; "
                      "move it, or give -o another name",
                      folder, STR_ARG(path));
    set_free(&report.listed);
    regexes_free(&report.regexes);
    close(root);
    return !error_is_set(error);
}
