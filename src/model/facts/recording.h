/* How `pt2scope record` ran a program, and how that ended. A run may join several recordings. */
#ifndef PT2SCOPE_MODEL_FACTS_RECORDING_H
#define PT2SCOPE_MODEL_FACTS_RECORDING_H

#include "model/facts/cost/calls.h"

/* The file beside the trace that holds one: an object with these, and the fields of the schema. */
#define RECORDING_FILE_NAME "recording.json"
#define RECORDING_FORMAT "pt2scope-recording"
/* The probe writes a log of each process beside it. */
#define PROBE_LOG_FORMAT "pt2scope-probe"
enum {
    RECORDING_VERSION = 1,
    PROBE_LOG_VERSION = 1,
};

struct log_length {
    const char *file;
    int64_t lines;
};

typedef VEC(struct log_length) log_length_vec;

struct recording {
    const struct texts *command;
    const char *directory; /* the top of the git checkout, else the working directory */
    const char *commit;
    bool cold;            /* the program was given empty caches */
    bool eager;           /* it ran with compiling off */
    int64_t exit_status;  /* 128 plus the signal, if any; UNKNOWN if `record` did not see the end */
    int64_t signal;       /* that ended the program, or UNKNOWN */
    int64_t interruption; /* a signal that `record` received during the run, or UNKNOWN */
    bool left_running;    /* some of the program's processes outlived the recording */
    log_length_vec traces; /* as the program left them; until the merge */
    bool has_whole_traces; /* each of those was read, to its last line */
};

struct probe_log {
    int64_t pid, rank;
    const struct texts *problems;
    bool eager; /* compiling was off, so the process has no trace */
    struct steady_steps steps;
    calls_vec calls;
    stall_vec stalls;
};

extern const struct schema RECORDING_SCHEMA, PROBE_LOG_SCHEMA, LOG_LENGTH_SCHEMA;

static inline bool recording_is_path(const char *path)
{
    return str_is(str_basename(str_of(path)), RECORDING_FILE_NAME);
}

/* True unless the program is known to have ended well, so also while it is being recorded. A
 * program may exit 0 when it is interrupted, or while a background job still compiles. */
static inline bool recording_failed(const struct recording *recording)
{
    return recording->exit_status != 0 || recording->interruption > 0 || recording->left_running;
}

/* Whether the program came to its own end, with whatever status. */
static inline bool recording_exited(const struct recording *recording)
{
    return recording->exit_status != UNKNOWN && recording->signal <= 0 &&
           recording->interruption <= 0 && !recording->left_running;
}

/* What follows "the program", such as "exited with status 1". */
const char *recording_ending(struct pool *pool, const struct recording *recording);

#endif
