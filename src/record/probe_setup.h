/* Writes the probe, with its config, where the recorded program's Python will load it. */
#ifndef PT2SCOPE_RECORD_PROBE_SETUP_H
#define PT2SCOPE_RECORD_PROBE_SETUP_H

#include "base/error.h"

/* What the probe does besides counting work. */
struct probe_options {
    const char *fixes; /* Python to run before the first compile, or NULL */
    bool profile;      /* time a few steps, and then profile a few */
};

bool probe_install(const char *folder, const struct probe_options *options, struct error *error);

#endif
