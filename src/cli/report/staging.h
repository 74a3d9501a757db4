/*
 * Makes a report appear whole or not at all: it is written in a hidden directory, and renamed into
 * place. A run holds a lock on that directory, so a later run can tell that it was abandoned.
 */
#ifndef PT2SCOPE_CLI_REPORT_STAGING_H
#define PT2SCOPE_CLI_REPORT_STAGING_H

#include "base/error.h"
#include "base/map.h"

#include <limits.h>

struct staging {
    const char *destination; /* as the user gave it */
    char target[PATH_MAX];   /* the same, with links resolved */
    char path[PATH_MAX];     /* of the hidden directory */
    int directory;           /* that, open and locked */
};

/* Waits until no other run is changing the destination, and cleans up after any that was killed.
 * Returns the locked directory, which the caller closes, or -1 if there is no directory. */
int staging_lock(const char *destination);

/* The next two need that lock. */
bool staging_begin(struct staging *staging, const char *destination, struct error *error);

/* Puts `name`, which is in the hidden directory, in the place of the destination. Of a directory
 * that is there, only the entries in `replaceable` go. That is NULL if there is no directory. */
bool staging_commit(struct staging *staging, const char *name, const struct set *replaceable,
                    struct error *error);

/* Removes the hidden directory, with whatever was replaced. */
void staging_end(struct staging *staging);

#endif
