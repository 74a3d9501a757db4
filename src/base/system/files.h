#ifndef PT2SCOPE_BASE_SYSTEM_FILES_H
#define PT2SCOPE_BASE_SYSTEM_FILES_H

#include "base/error.h"

#include <dirent.h>
#include <limits.h>

/* Starts the name of output that is still being written, and so is never read as a log. */
#define PARTIAL_PREFIX ".pt2scope-partial-"

/* Sets the error for a write to `path` that failed with `errno_value`, and returns false. */
bool file_write_failed(struct error *error, const char *path, int errno_value);

/* Makes the folders that lead to `path`, which starts at the open directory `root`. Sets errno. */
bool file_make_parents(int root, const char *path);

/* Both return 0 or an errno. `fd` is the result of an open(), which may have failed. */
int file_write_and_close(int fd, struct str contents);
int file_rename_over(const char *from, const char *to); /* keeps the mode of what it replaces */

/* Writes a whole file or leaves the earlier one untouched, even if interrupted. Returns 0 or an
 * errno. A link at `path` is replaced, not followed. */
int file_replace(const char *path, struct str contents);

/* Appends what is left to read. `fd` may be the result of an open() that failed. */
void file_read_and_close(int fd, struct buf *out);

/* The start of a file, terminated, as far as it fits in `room`. Empty if it cannot be read. */
struct str file_head(const char *path, char *room, size_t size);

/* Whether both exist and are one file, under whatever names. */
bool file_is_same(const char *path, const char *other);
bool file_is_at(int fd, const char *path);

/* Gives the name that a link leads to, which need not exist. False for a circle of links, and for a
 * link under /proc, which stands for an open file and not for a name. */
bool file_follow_links(const char *path, char target[static PATH_MAX]);

/* A directory's entries in name order, without "." and "..". */
struct file_list {
    struct dirent **items;
    int count;
    int problem; /* errno, if it could not be listed */
};
struct file_list file_list(int root, const char *path);
void file_list_free(struct file_list *list);

/* Follows no link and leaves other file systems alone. */
void file_remove_tree(const char *path);

#endif
