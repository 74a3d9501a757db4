/* Shows the program's output as if the user had started it, and keeps a copy. */
#ifndef PT2SCOPE_RECORD_RELAY_H
#define PT2SCOPE_RECORD_RELAY_H

#include "base/system/child.h"

/* The program's standard output, its standard error, or both. A process of its own copies each, so
 * that a slow reader holds up nothing else, and background jobs can still print after we exit. */
struct relayed_stream {
    int ours;   /* where it is shown */
    int theirs; /* what the program writes to */
    pid_t copier;
    struct relay_errors *errors; /* in memory that the copier shares */
};

struct relay {
    struct relayed_stream streams[2];
    size_t count;
};

/* Sets the child's output to streams that are shown, and appended to the descriptor `copy`. The
 * program sees a terminal where we have one. `relay` starts zeroed; end it even on failure. */
bool relay_begin(struct relay *relay, struct child_options *child, int copy, struct error *error);

void relay_copy_window_size(const struct relay *relay);

/* Closes our ends of the streams, so that they end with the program's. */
void relay_close(struct relay *relay);
bool relay_is_running(const struct relay *relay);

/* Sets the error if any output could not be written. */
void relay_end(struct relay *relay, const char *copy_name, struct error *error);

#endif
