/* Runs the program as if the user had started it, until it and its output have ended. */
#ifndef PT2SCOPE_RECORD_SUPERVISOR_H
#define PT2SCOPE_RECORD_SUPERVISOR_H

#include "record/leftovers.h"
#include "record/relay.h"
#include "record/signals.h"

struct supervisor {
    struct signals signals;
    struct relay relay;
    pid_t program;
    process_list earlier_children;

    /* Set by supervisor_wait(). */
    struct child_end end;
    bool timed_out;
    process_list leftovers; /* the processes that outlived the program by more than a moment */
    bool left_running;      /* they have still not ended */
};

/* Until supervisor_end(), no signal but SIGKILL stops us. `program` is as for signals_begin(). */
void supervisor_begin(struct supervisor *supervisor, const char *program);
void supervisor_end(struct supervisor *supervisor);

/* Unless `child` sends it elsewhere, the output is shown, and appended to the descriptor `copy`. */
bool supervisor_start(struct supervisor *supervisor, struct child_options child, int copy,
                      struct error *error);

/* The program is stopped after `time_limit` seconds, unless that is 0. */
void supervisor_wait(struct supervisor *supervisor, double time_limit);

#endif
