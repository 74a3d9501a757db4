/* Writes the probe, with its config, where the recorded program's Python will load it. */
#ifndef PT2SCOPE_RECORD_PROBE_SETUP_H
#define PT2SCOPE_RECORD_PROBE_SETUP_H

#include "base/error.h"
#include "base/pool.h"

/* What the probe does besides counting work and timing steps. */
struct probe_options {
    const char *fixes; /* Python to run before the first compile, or NULL */
    bool profile;      /* profile a few steps */
    bool eager;        /* turn compiling off */
    bool samples;      /* fix the seeds, and keep samples of results for trial/results */

    /* For `try`, whose runs all have `caches`. With that, the probe also logs a survey. */
    const char *caches;        /* the folder for PyTorch's caches, whatever the program sets */
    const struct texts *edits; /* pairs of a call site's key and the Python to run in its place */
    /* Only where a second start is timed: a folder to load cache artifacts from, or to save them to
     * if it does not exist. "" for neither. */
    const char *artifacts;
};

bool probe_install(const char *folder, const struct probe_options *options, struct error *error);

#endif
