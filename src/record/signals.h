/* Passes our signals on to the recorded program, so that it gets each one once. */
#ifndef PT2SCOPE_RECORD_SIGNALS_H
#define PT2SCOPE_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

struct signals {
    sigset_t blocked, earlier_mask;
    sigset_t early;   /* those that were pending before the program started */
    int witness;      /* a socket to the process that tells which signals went to the group */
    int interruption; /* the last signal by which the user asked us to stop, else 0 */
};

/* Blocks the signals until signals_end(). `program` is the first word of the program's command
 * among main()'s arguments. No other thread may be running. */
void signals_begin(struct signals *signals, const char *program);
void signals_end(struct signals *signals);

/* Waits for one signal, and passes it on unless `program` is 0. Returns its number, or 0 if none
 * came in time. `seconds` may be infinite. SIGCHLD and SIGWINCH are left to the caller. */
int signals_wait(struct signals *signals, pid_t program, double seconds);

#endif
