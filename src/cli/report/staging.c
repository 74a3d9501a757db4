#include "cli/report/staging.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some directories cannot be swapped in one step, so their entries are moved one at a time. These
 * folders in the hidden directory show how far that got. */
#define OUTGOING "outgoing" /* the earlier report's entries are being moved here */
#define INCOMING "incoming" /* they all were, and the new ones are being moved from here */

#define INDEX "index.html"

static int open_directory(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Returns 0 or an errno. The index goes out first and comes in last, so that a folder with an index
 * holds a whole report. `only` may be NULL, for all entries. */
static int move_entries(int from, int to, const struct set *only)
{
    bool index_first = only && renameat(from, INDEX, to, INDEX) == 0;
    CLEANUP(file_list_free) struct file_list entries = file_list(from, ".");
    int problem = entries.problem;
    for (int i = 0; i < entries.count && !problem; i++) {
        const char *name = entries.items[i]->d_name;
        bool moves = only ? set_has(only, str_of(name)) : !text_equal(name, INDEX);
        if (moves && renameat(from, name, to, name) != 0)
            problem = errno;
    }
    if (!problem && !index_first && renameat(from, INDEX, to, INDEX) != 0 && errno != ENOENT)
        problem = errno;
    return problem;
}

/* Completes or undoes the moves, so that the folder around `hidden` holds one whole report. */
static int finish_moves(int hidden)
{
    int from = open_directory(hidden, INCOMING);
    if (from < 0 && (from = open_directory(hidden, OUTGOING)) < 0)
        return 0;
    int to = open_directory(hidden, ".."), problem = move_entries(from, to, NULL);
    close(from);
    close(to);
    return problem;
}

static void remove_abandoned(const char *folder)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(AT_FDCWD, folder);
    for (int i = 0; i < entries.count; i++) {
        if (!str_starts(str_of(entries.items[i]->d_name), PARTIAL_PREFIX))
            continue;
        CLEANUP(pointer_free) char *path = text_format("%s/%s", folder, entries.items[i]->d_name);
        int hidden = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (hidden >= 0 && flock(hidden, LOCK_EX | LOCK_NB) == 0 && !finish_moves(hidden))
            file_remove_tree(path);
        close(hidden);
    }
}

/* Returns -1, with errno set, if there is no such directory. */
static int lock_directory(const char *path)
{
    for (int directory; (directory = open_directory(AT_FDCWD, path)) >= 0; close(directory)) {
        flock(directory, LOCK_EX);
        /* Another run may have removed or replaced it in the meantime. */
        if (file_is_at(directory, path))
            return directory;
    }
    return -1;
}

int staging_lock(const char *destination)
{
    int directory = lock_directory(destination);
    if (directory >= 0)
        remove_abandoned(destination);
    return directory;
}

/* The hidden directory goes inside a directory that exists, which may be a mount point. */
bool staging_begin(struct staging *staging, const char *destination, struct error *error)
{
    *staging = (struct staging){.destination = destination, .directory = -1};
    if (!realpath(destination, staging->target) && !file_follow_links(destination, staging->target))
        return file_write_failed(error, destination, ELOOP);
    char copy[PATH_MAX];
    const char *parent = dirname(memcpy(copy, staging->target, PATH_MAX));
    remove_abandoned(parent);
    struct stat status;
    bool is_directory = stat(destination, &status) == 0 && S_ISDIR(status.st_mode);
    while (staging->directory < 0) {
        if (snprintf(staging->path, PATH_MAX, "%s/" PARTIAL_PREFIX "XXXXXX",
                     is_directory ? staging->target : parent) >= PATH_MAX)
            return file_write_failed(error, destination, ENAMETOOLONG);
        if (!file_make_parents(AT_FDCWD, staging->path) || !mkdtemp(staging->path) ||
            ((staging->directory = lock_directory(staging->path)) < 0 && errno != ENOENT))
            return file_write_failed(error, destination, errno);
    }
    return true;
}

/* Moves the hidden directory into the target, or with "/.." out beside it. Sets errno. */
static bool move_hidden(struct staging *staging, const char *step)
{
    char folder[PATH_MAX], *relative = text_format("%s%s", staging->target, step);
    CLEANUP(pointer_free)
    char *path = text_format("%s/%s", text_or(realpath(relative, folder), relative),
                             str_basename(str_of(staging->path)).ptr);
    bool moved = rename(staging->path, path) == 0;
    if (moved)
        snprintf(staging->path, PATH_MAX, "%s", path);
    free(relative);
    return moved;
}

/* Swaps the directories in one step, unless something about the old one has to stay. */
static bool swap_whole(struct staging *staging, const char *name, const struct set *replaceable)
{
    CLEANUP(file_list_free) struct file_list entries = file_list(AT_FDCWD, staging->target);
    bool stays = entries.problem || file_is_same(staging->target, ".");
    const char *hidden = strrchr(staging->path, '/') + 1;
    for (int i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i]->d_name;
        stays |= !set_has(replaceable, str_of(entry)) && !text_equal(hidden, entry);
    }
    struct stat old;
    return !stays && stat(staging->target, &old) == 0 && old.st_uid == geteuid() &&
           fchownat(staging->directory, name, (uid_t)-1, old.st_gid, 0) == 0 &&
           fchmodat(staging->directory, name, old.st_mode & ALLPERMS, 0) == 0 &&
           move_hidden(staging, "/..") &&
           renameat2(staging->directory, name, AT_FDCWD, staging->target, RENAME_EXCHANGE) == 0;
}

/* Returns 0 or an errno. */
static int swap_entries(struct staging *staging, const char *name, const struct set *replaceable)
{
    int hidden = staging->directory;
    if (!move_hidden(staging, "") || mkdirat(hidden, OUTGOING, 0700) != 0)
        return errno;
    int target = open_directory(hidden, ".."), outgoing = open_directory(hidden, OUTGOING);
    int problem = move_entries(target, outgoing, replaceable);
    close(target);
    close(outgoing);
    if (!problem && renameat(hidden, name, hidden, INCOMING) != 0)
        problem = errno;
    keep_first_problem(&problem, finish_moves(hidden));
    return problem;
}

bool staging_commit(struct staging *staging, const char *name, const struct set *replaceable,
                    struct error *error)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", staging->path, name);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int problem = 0;
    if (!replaceable)
        problem = file_rename_over(path, staging->target);
    else if (!swap_whole(staging, name, replaceable))
        problem = swap_entries(staging, name, replaceable);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (problem == EBUSY || problem == EXDEV)
        return FAIL(error,
                    "cannot replace %s, which is or holds a mount point; give -o another name",
                    staging->destination);
    return !problem || file_write_failed(error, staging->destination, problem);
}

void staging_end(struct staging *staging)
{
    if (!finish_moves(staging->directory))
        file_remove_tree(staging->path);
    close(staging->directory);
}
