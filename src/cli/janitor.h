/*
 * A process that removes a directory if we end without dismissing it: by a signal, or for want of
 * memory. A signal handler could not do that safely while other threads write there.
 */
#ifndef PT2SCOPE_CLI_JANITOR_H
#define PT2SCOPE_CLI_JANITOR_H

#include <sys/types.h>

struct janitor {
    pid_t pid;    /* or -1, if it could not be started */
    int lifeline; /* our end of a pipe, which closes when we end */
};

/* It forks, so call it before any thread is started. */
struct janitor janitor_start(const char *directory);

/* Ends the process, which then removes nothing. */
void janitor_dismiss(struct janitor janitor);

#endif
