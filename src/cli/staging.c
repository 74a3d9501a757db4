#include "cli/staging.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int staging_is_content(const struct dirent *entry)
{
    struct str name = str_of(entry->d_name);
    return !str_is(name, ".") && !str_is(name, "..") && !str_starts(name, PARTIAL_PREFIX);
}

static int open_directory(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_abandoned(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!str_starts(str_of(entry->d_name), PARTIAL_PREFIX))
            continue;
        char *path = text_format("%s/%s", folder, entry->d_name);
        int directory = open_directory(AT_FDCWD, path);
        if (directory >= 0 && flock(directory, LOCK_EX | LOCK_NB) == 0)
            file_remove_tree(path);
        if (directory >= 0)
            close(directory);
        free(path);
    }
    if (listing)
        closedir(listing);
}

bool staging_begin(struct staging *staging, const char *destination, struct error *error)
{
    *staging = (struct staging){.destination = destination};
    struct stat status;
    staging->is_inside = stat(destination, &status) == 0 && S_ISDIR(status.st_mode);
    if (!realpath(destination, staging->target))
        snprintf(staging->target, PATH_MAX, "%s", destination);
    char copy[PATH_MAX];
    memcpy(copy, staging->target, PATH_MAX);
    const char *place = staging->is_inside ? copy : dirname(copy);
    remove_abandoned(place);
    for (;;) {
        if (snprintf(staging->path, PATH_MAX, "%s/" PARTIAL_PREFIX "XXXXXX", place) >= PATH_MAX)
            return file_write_failed(error, destination, ENAMETOOLONG);
        if (!file_make_parents(AT_FDCWD, staging->path) || !mkdtemp(staging->path))
            return file_write_failed(error, destination, errno);
        staging->directory = open_directory(AT_FDCWD, staging->path);
        if (staging->directory < 0 && errno != ENOENT)
            return file_write_failed(error, destination, errno);
        /* Another run may have removed it before it was locked. */
        flock(staging->directory, LOCK_EX);
        if (access(staging->path, F_OK) == 0)
            break;
        close(staging->directory);
    }
    return true;
}

/* The entries of one directory, on their way to another. */
struct move {
    int from, to;
    struct dirent **entries;
    int count, moved;
};

/* Moves the destination's entries out and the new ones in, or else changes nothing. Returns 0 or
 * an errno. */
static int exchange_entries(const struct staging *staging, const char *name)
{
    if (mkdirat(staging->directory, "earlier", 0700) != 0)
        return errno;
    int target = open_directory(AT_FDCWD, staging->target), problem = 0;
    struct move moves[] = {{.from = target, .to = open_directory(staging->directory, "earlier")},
                           {.from = open_directory(staging->directory, name), .to = target}};
    for (struct move *move = moves; move < moves + 2 && !problem; move++) {
        move->count = scandirat(move->from, ".", &move->entries, staging_is_content, NULL);
        while (move->moved < move->count &&
               renameat(move->from, move->entries[move->moved]->d_name, move->to,
                        move->entries[move->moved]->d_name) == 0)
            move->moved++;
        problem = move->moved == move->count ? 0 : errno;
    }
    for (int which = 1; which >= 0; which--) {
        const struct move *move = &moves[which];
        for (int i = 0; i < move->count; i++) {
            if (problem && i < move->moved)
                renameat(move->to, move->entries[i]->d_name, move->from, move->entries[i]->d_name);
            free(move->entries[i]);
        }
        free(move->entries);
    }
    close(target);
    close(moves[0].to);
    close(moves[1].from);
    return problem;
}

bool staging_commit(const struct staging *staging, const char *name, struct error *error)
{
    char *path = text_format("%s/%s", staging->path, name);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int problem = staging->is_inside ? exchange_entries(staging, name)
                                     : file_rename_over(path, staging->target);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(path);
    if (problem == EBUSY || problem == EXDEV)
        return FAIL(error,
                    "cannot replace %s, which is or holds a mount point; give -o another name",
                    staging->destination);
    return !problem || file_write_failed(error, staging->destination, problem);
}

void staging_end(struct staging *staging)
{
    file_remove_tree(staging->path);
    close(staging->directory);
}
