#include "record/folder.h"

#include "base/data/json_writer.h"
#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TRACE_PREFIX "dedicated_log_torch_trace_"
#define LOCK_NAME ".pt2scope-lock"
#define EARLIER_NAME PARTIAL_PREFIX "earlier" /* holds a recording that has been set aside */

static bool is_of_recording(const char *name)
{
    return fnmatch("@(" RECORDING_FILE_NAME "|" CONSOLE_FILE_NAME "|" STDOUT_FILE_NAME
                   "|@(probe|profile)_?(rank_)+([0-9_]).json|" TRACE_PREFIX "*.log?(.gz))",
                   name, FNM_EXTMATCH) == 0;
}

static bool has_entry(const struct record_folder *folder, const char *name)
{
    return faccessat(folder->directory, name, F_OK, 0) == 0;
}

static void remove_entry(const struct record_folder *folder, const char *name)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", folder->path, name);
    file_remove_tree(path);
}

/* From one directory in the folder to another, or with NULL to nowhere. Returns 0 or an errno. */
static int move_recording(const struct record_folder *folder, const char *from, const char *to)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(folder->directory, from);
    int root = folder->directory, problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++) {
        const char *name = entries.items[i]->d_name;
        CLEANUP(pointer_free) char *old = text_format("%s/%s", from, name);
        CLEANUP(pointer_free) char *new = text_format("%s/%s", text_or(to, ""), name);
        if (is_of_recording(name) && (to ? renameat(root, old, root, new) : unlinkat(root, old, 0)))
            problem = errno;
    }
    return problem;
}

/* Our own output may have been sent to a file with the name of one of a recording's. */
static bool is_replaceable(const struct record_folder *folder, const char *name)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", folder->path, name);
    bool is_stream = file_is_at(STDOUT_FILENO, path) || file_is_at(STDERR_FILENO, path);
    return is_of_recording(name) && !is_stream &&
           (has_entry(folder, RECORDING_FILE_NAME) || has_entry(folder, EARLIER_NAME));
}

static bool holds_only_ours(const struct record_folder *folder, struct error *error)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(folder->directory, ".");
    if (entries.problem)
        file_write_failed(error, folder->name, entries.problem);
    for (int i = 0; i < entries.count; i++) {
        const char *name = entries.items[i]->d_name;
        if (!text_equal(name, LOCK_NAME) && !text_equal(name, PROBE_FOLDER_NAME) &&
            !str_starts(str_of(name), PARTIAL_PREFIX) && !is_replaceable(folder, name))
            error_set(error, "%s is not empty: it holds %s; name a new folder with -o",
                      folder->name, name);
    }
    return !error_is_set(error);
}

/* The lock is on a file, since NFS shares only those between machines. */
static bool lock(struct record_folder *folder, struct error *error)
{
    bool was_there = has_entry(folder, LOCK_NAME);
    folder->lock = openat(folder->directory, LOCK_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return file_write_failed(error, folder->name, errno);
    /* On a file system without locks, the file alone has to tell. */
    bool is_free =
        flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && !was_there);
    struct stat status;
    return (is_free && fstat(folder->lock, &status) == 0 && status.st_nlink) ||
           FAIL(error,
                "%s is still being recorded into; wait for that program and all that it "
                "started to end, or name a new folder with -o",
                folder->name);
}

static bool set_earlier_aside(const struct record_folder *folder, bool overwrite,
                              struct error *error)
{
    /* A `record` that was killed may have left these. */
    remove_entry(folder, PROBE_FOLDER_NAME);
    if (!has_entry(folder, RECORDING_FILE_NAME))
        move_recording(folder, EARLIER_NAME, ".");
    if (!has_entry(folder, RECORDING_FILE_NAME))
        return true;
    if (!overwrite)
        return FAIL(error, "%s holds an earlier recording; name a new folder, or add --overwrite",
                    folder->name);
    record_folder_drop_earlier(folder);
    int problem = mkdirat(folder->directory, EARLIER_NAME, 0777) != 0
                      ? errno
                      : move_recording(folder, ".", EARLIER_NAME);
    if (problem)
        move_recording(folder, EARLIER_NAME, ".");
    return !problem || file_write_failed(error, folder->name, problem);
}

bool record_folder_create(struct record_folder *folder, const char *name, bool overwrite,
                          struct error *error)
{
    char dated[64];
    strftime(dated, sizeof dated, "pt2scope-%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    *folder = (struct record_folder){.directory = -1, .lock = -1};
    snprintf(folder->name, sizeof folder->name, "%s", text_or(name, dated));
    file_make_parents(AT_FDCWD, folder->name);
    for (int number = 2; !(folder->is_new = mkdir(folder->name, 0777) == 0); number++) {
        if (errno != EEXIST)
            return file_write_failed(error, folder->name, errno);
        if (name)
            break;
        snprintf(folder->name, sizeof folder->name, "%s-%d", dated, number);
    }
    if (!realpath(folder->name, folder->path) ||
        (folder->directory = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return file_write_failed(error, folder->name, errno);
    if (holds_only_ours(folder, error) && lock(folder, error) &&
        !set_earlier_aside(folder, overwrite, error))
        record_folder_release(folder);
    if (error_is_set(error))
        record_folder_close(folder);
    return !error_is_set(error);
}

void record_folder_drop_earlier(const struct record_folder *folder)
{
    remove_entry(folder, EARLIER_NAME);
}

void record_folder_restore_earlier(const struct record_folder *folder)
{
    move_recording(folder, ".", NULL);
    move_recording(folder, EARLIER_NAME, ".");
}

void record_folder_release(const struct record_folder *folder)
{
    remove_entry(folder, PROBE_FOLDER_NAME);
    unlinkat(folder->directory, EARLIER_NAME, AT_REMOVEDIR);
    unlinkat(folder->directory, LOCK_NAME, 0);
    if (folder->is_new)
        rmdir(folder->path);
}

void record_folder_close(struct record_folder *folder)
{
    close(folder->lock);
    close(folder->directory);
}

bool record_folder_has_trace(const struct record_folder *folder, bool eager)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(folder->directory, ".");
    bool found = false;
    for (int i = 0; i < entries.count; i++)
        found |=
            str_starts(str_of(entries.items[i]->d_name), eager ? PROBE_LOG_PREFIX : TRACE_PREFIX);
    return found;
}

static int64_t count_lines(int fd)
{
    char block[1 << 16];
    int64_t lines = 0;
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0;)
        for (char *at = block; (at = memchr(at, '\n', (size_t)(block + got - at))); at++)
            lines++;
    close(fd);
    return lines;
}

log_length_vec record_folder_traces(const struct record_folder *folder, struct pool *pool)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(folder->directory, ".");
    log_length_vec traces = {0};
    for (int i = 0; i < entries.count; i++) {
        struct str name = str_of(entries.items[i]->d_name);
        if (str_starts(name, TRACE_PREFIX) && str_ends(name, ".log")) {
            int64_t lines = count_lines(openat(folder->directory, name.ptr, O_RDONLY | O_CLOEXEC));
            VEC_PUSH(traces, (struct log_length){pool_text(pool, name), lines});
        }
    }
    return traces;
}

bool record_folder_owns(const char *path)
{
    const char *name = str_basename(str_of(path)).ptr;
    CLEANUP(pointer_free)
    char *description = text_format("%.*s" RECORDING_FILE_NAME, (int)(name - path), path);
    return is_of_recording(name) && access(description, F_OK) == 0;
}

bool record_folder_describe(const struct record_folder *folder, const struct recording *recording,
                            struct error *error)
{
    CLEANUP(buf_free) struct buf text = {0};
    struct json json = {.out = &text, .lines_to_depth = 1, .omits_null = true, .for_people = true};
    json_open_document(&json, RECORDING_FORMAT, RECORDING_VERSION);
    schema_write(&json, &RECORDING_SCHEMA, recording);
    json_close(&json, '}');
    CLEANUP(pointer_free) char *path = text_format("%s/" RECORDING_FILE_NAME, folder->path);
    int problem = file_replace(path, buf_view(&text));
    return !problem || file_write_failed(error, path, problem);
}

char *temporary_folder_create(const char *purpose, struct error *error)
{
    const char *parent = text_or(getenv("TMPDIR"), "");
    CLEANUP(pointer_free)
    char *pattern = text_format("%s/pt2scope-%s-XXXXXX", *parent ? parent : "/tmp", purpose);
    char *path = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!path)
        file_write_failed(error, pattern, errno);
    return path;
}
