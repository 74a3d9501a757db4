/* Writes the probe, with its config, where the recorded program's Python will load it. */
#ifndef PT2SCOPE_RECORD_PROBE_SETUP_H
#define PT2SCOPE_RECORD_PROBE_SETUP_H

#include "base/error.h"

/* What the probe does besides counting work and timing steps. */
struct probe_options {
    const char *fixes; /* Python to run before the first compile, or NULL */
    bool profile;      /* profile a few steps */
    bool eager;        /* turn compiling off */
    bool samples;      /* fix the seeds, and keep samples of results for trial/results */
};

bool probe_install(const char *folder, const struct probe_options *options, struct error *error);

#endif
