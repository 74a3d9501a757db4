/*
 * Makes a report appear whole or not at all: it is written in a hidden directory, and renamed into
 * place. A run holds a lock on that directory, so a later run can tell that it was abandoned, and
 * remove it.
 */
#ifndef PT2SCOPE_CLI_STAGING_H
#define PT2SCOPE_CLI_STAGING_H

#include "base/error.h"

#include <dirent.h>
#include <limits.h>

struct staging {
    const char *destination; /* as the user gave it */
    char target[PATH_MAX];   /* the same, with links resolved */
    char path[PATH_MAX];     /* of the hidden directory */
    int directory;           /* that, open and locked */
    /* It lies in the destination. A directory that exists keeps its place, as it may be a mount
     * point or a shell's working directory. */
    bool is_inside;
};

/* For scandir(): false for ".", ".." and hidden directories of ours. */
int staging_is_content(const struct dirent *entry);

bool staging_begin(struct staging *staging, const char *destination, struct error *error);

/* Puts `name`, which is in the hidden directory, in the place of the destination. */
bool staging_commit(const struct staging *staging, const char *name, struct error *error);

/* Removes the hidden directory, with whatever was replaced. */
void staging_end(struct staging *staging);

#endif
