/* Times a report's shapes on this machine, heaviest first, within a budget of time and memory. */
#ifndef PT2SCOPE_REPLAY_REPLAY_H
#define PT2SCOPE_REPLAY_REPLAY_H

#include "replay/backend.h"

/* NULL if none has this name. */
const struct backend *replay_backend(const char *name);

/* Sets `machine`, `with_replay` and each shape's `replay`. Fails if the back end cannot start. */
bool replay_run(struct matmul_report *report, struct pool *pool,
                const struct replay_options *options, struct error *error);

#endif
