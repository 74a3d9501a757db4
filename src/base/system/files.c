#include "base/system/files.h"

#include "base/mem.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_write_failed(struct error *error, const char *path, int errno_value)
{
    bool full = errno_value == ENOSPC || errno_value == EDQUOT || errno_value == EFBIG;
    return FAIL(error, "cannot write %s: %s; %s", path, strerror(errno_value),
                full ? "free some space or write somewhere else"
                     : "check that the folder exists and is writable");
}

/* Makes the folder that holds `path`, and only if that fails the folders above it. `path` is
 * changed during the call. */
static bool make_parent(int root, char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = '\0';
    bool made = mkdirat(root, path, 0777) == 0 || errno == EEXIST;
    if (!made && errno == ENOENT && make_parent(root, path))
        made = mkdirat(root, path, 0777) == 0 || errno == EEXIST;
    *slash = '/';
    return made;
}

bool file_make_parents(int root, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return make_parent(root, folder);
}

/* Allocates nothing, so that running out of memory cannot strand a temporary file. */
int file_write_and_close(int fd, struct str contents)
{
    if (fd < 0)
        return errno;
    int problem = write_all(fd, contents);
    return close(fd) != 0 && !problem ? errno : problem;
}

int file_rename_over(const char *from, const char *to)
{
    struct stat old;
    /* Some file systems have no modes to keep. */
    if (stat(to, &old) == 0)
        chmod(from, old.st_mode & ALLPERMS);
    return rename(from, to) == 0 ? 0 : errno;
}

int file_replace(const char *path, struct str contents)
{
    struct stat old = {.st_mode = 0666};
    if (stat(path, &old) == 0 && access(path, W_OK) != 0)
        return errno;
    /* A pid is not unique, as two containers can share a folder. */
    unsigned long long unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return errno;
    const char *name = str_basename(str_of(path)).ptr;
    CLEANUP(pointer_free)
    char *temporary = text_format("%.*s" PARTIAL_PREFIX "%llx", (int)(name - path), path, unique);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old.st_mode);
    int problem = file_write_and_close(fd, contents);
    if (!problem)
        problem = file_rename_over(temporary, path);
    if (problem && fd >= 0)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}

void file_read_and_close(int fd, struct buf *out)
{
    enum {
        CHUNK = 1 << 16
    };
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(fd, buf_room(out, CHUNK), CHUNK))) > 0;)
        out->len += (size_t)got;
    close(fd);
}

struct str file_head(const char *path, char *room, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = read(fd, room, size - 1);
    close(fd);
    room[MAX(count, 0)] = '\0';
    return (struct str){room, (size_t)MAX(count, 0)};
}

static bool has_status(const char *path, const struct stat *wanted)
{
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == wanted->st_dev &&
           found.st_ino == wanted->st_ino;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat status;
    return stat(other, &status) == 0 && has_status(path, &status);
}

bool file_is_at(int fd, const char *path)
{
    struct stat status;
    return fstat(fd, &status) == 0 && has_status(path, &status);
}

bool file_follow_links(const char *path, char target[static PATH_MAX])
{
    enum {
        MAX_LINKS = 40
    };
    snprintf(target, PATH_MAX, "%s", path);
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[PATH_MAX] = "", folder[PATH_MAX];
        if (readlink(target, link, sizeof link - 1) < 0)
            return true;
        if (!realpath(dirname(target), folder) || str_starts(str_of(folder), "/proc/") ||
            snprintf(target, PATH_MAX, "%s/%s", *link == '/' ? "" : folder, link) >= PATH_MAX)
            return false;
    }
    return false;
}

static int is_not_dots(const struct dirent *entry)
{
    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

struct file_list file_list(int root, const char *path)
{
    struct file_list list = {0};
    list.count = scandirat(root, path, &list.items, is_not_dots, alphasort);
    return list.count < 0 ? (struct file_list){.problem = errno} : list;
}

void file_list_free(struct file_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    enum {
        OPEN_DIRECTORIES = 16
    };
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
