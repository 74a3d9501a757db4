/* Turns the PATHs of a command into the files to read. */
#ifndef PT2SCOPE_INPUT_WALK_H
#define PT2SCOPE_INPUT_WALK_H

#include "base/error.h"
#include "base/map.h"

struct input_file {
    char *path;          /* "-" is standard input */
    uint64_t size;       /* 0 when unknown */
    bool named;          /* given by the user, not found in a directory */
    bool is_last_resort; /* a notebook or a report's source: read only if no log is found */
    int problem;         /* errno, if it was found but cannot be looked at */
};

struct walk {
    VEC(struct input_file) files;
    struct set seen; /* devices and inodes, so that links neither loop nor count twice */
};

/* Adds a file, or the files under a directory in name order. A report directory, ours or
 * tlparse's, stands for its raw.log, else its summary, else its raw.jsonl. */
bool walk_add(struct walk *walk, const char *path, struct error *error);

void walk_free(struct walk *walk);

#endif
