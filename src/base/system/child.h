/* Runs other programs. A child is killed if the thread that started it ends first. */
#ifndef PT2SCOPE_BASE_SYSTEM_CHILD_H
#define PT2SCOPE_BASE_SYSTEM_CHILD_H

#include "base/error.h"

#include <sys/types.h>

/* In place of a descriptor. */
enum {
    CHILD_INHERIT = 0,
    CHILD_NULL = -1, /* /dev/null */
};

struct child_options {
    const char *const *argv;        /* ends with NULL; the program is searched for on the PATH */
    const char *const *environment; /* "NAME=value", added to ours; ends with NULL, or is NULL */
    int in, out, err;               /* descriptors above 2, which the caller closes */
};

struct child_end {
    int status; /* as a shell gives it: 128 plus the signal, if there was one */
    int signal; /* that killed it, else 0 */
};

/* Returns -1, with the error set, if the program cannot be started. */
pid_t child_start(const struct child_options *options, struct error *error);

struct child_end child_wait(pid_t pid);

/* Collects every child that has ended, without waiting. True, with `end` set, if `pid` is one. */
bool child_reap_all(pid_t pid, struct child_end *end);

/* Runs a program to its end, and appends its standard output to `out`. */
bool child_output(struct child_options options, struct buf *out, struct child_end *end,
                  struct error *error);

#endif
