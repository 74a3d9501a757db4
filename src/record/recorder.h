/* Runs the user's program with tracing and the probe, into a folder that every command can read. */
#ifndef PT2SCOPE_RECORD_RECORDER_H
#define PT2SCOPE_RECORD_RECORDER_H

#include "record/folder.h"
#include "record/probe_setup.h"

/* Why a recording lacks one or the other, and what to do. */
#define TRACE_MISSING                                                                              \
    "the program compiled nothing, or PyTorch is older than 2.3, or a launcher dropped "           \
    "TORCH_TRACE"
#define PROBE_MISSING                                                                              \
    "Python did not load the probe from PYTHONPATH. Leave out -I, -E and -S, and let a script "    \
    "that sets PYTHONPATH keep its earlier value first"

struct record_options {
    const char *const *command; /* words of main()'s arguments, and then NULL */
    const char *folder;         /* new or empty; NULL for a new one in the working directory */
    bool overwrite;             /* it may also hold an earlier recording, and nothing else */
    bool cold;                  /* give the program empty caches */
    bool unattended;            /* give it no input, and do not show its output */
    const char *variable;       /* "NAME=value" to add to its environment, or NULL */
    struct probe_options probe;
    double time_limit; /* seconds after which it is stopped, or 0 */
};

struct record_result {
    struct record_folder folder;
    struct recording recording;
    bool has_trace, timed_out;
    const char *leftovers;    /* names the processes that outlived the program, or is NULL */
    struct error write_error; /* about output that was lost, if any */
};

/* No other thread may be running. If the program cannot start, the folder is left as it was. */
bool record_program(struct pool *pool, const struct record_options *options,
                    struct record_result *result, struct error *error);

#endif
