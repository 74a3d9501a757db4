/* The folder that a recording is written to. */
#ifndef PT2SCOPE_RECORD_FOLDER_H
#define PT2SCOPE_RECORD_FOLDER_H

#include "base/error.h"
#include "model/facts/recording.h"

#include <limits.h>

#define CONSOLE_FILE_NAME "console.log"
#define STDOUT_FILE_NAME "stdout.log" /* of an unattended run, whose console is only stderr */
#define PROBE_LOG_PREFIX "probe_"
#define PROBE_FOLDER_NAME ".probe"

struct record_folder {
    char name[PATH_MAX]; /* as the user knows it */
    char path[PATH_MAX]; /* absolute, since the program may change its directory */
    bool is_new;
    int directory;
    int lock; /* every process that we fork holds it too, but not the program */
};

/* Makes sure of an empty folder that no other recording is using. With `overwrite`, an earlier
 * recording is set aside. A NULL `name` makes a new folder in the working directory. */
bool record_folder_create(struct record_folder *folder, const char *name, bool overwrite,
                          struct error *error);

/* Call one of these when it is known whether the program started. The first removes the earlier
 * recording. The second puts it back in place of the new one. */
void record_folder_drop_earlier(const struct record_folder *folder);
void record_folder_restore_earlier(const struct record_folder *folder);

/* Removes the probe and the lock, and the folder too if it is new and still empty. */
void record_folder_release(const struct record_folder *folder);

void record_folder_close(struct record_folder *folder);

/* With compiling off, a log of the probe stands in for one. */
bool record_folder_has_trace(const struct record_folder *folder, bool eager);

/* The length of each trace. The caller frees the result. */
log_length_vec record_folder_traces(const struct record_folder *folder, struct pool *pool);

/* Whether this file is part of a recording. */
bool record_folder_owns(const char *path);

bool record_folder_describe(const struct record_folder *folder, const struct recording *recording,
                            struct error *error);

/* A new folder under TMPDIR, as an absolute path that the caller frees. NULL on failure. */
char *temporary_folder_create(const char *purpose, struct error *error);

#endif
