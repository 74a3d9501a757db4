/* The start of vLLM or SGLang, by phase. */
#ifndef PT2SCOPE_ANALYSIS_SLOW_COMPILE_SERVER_START_H
#define PT2SCOPE_ANALYSIS_SLOW_COMPILE_SERVER_START_H

#include "model/run.h"

enum start_phase {
    START_CONNECTING,
    START_WEIGHTS,
    START_COMPILING,
    START_WARM_UP,
    START_CAPTURE,
    START_OTHER,
    START_PHASE_COUNT,
};

/* Workers start side by side, so each phase has the time of its slowest worker. */
struct server_start {
    enum server server;               /* SERVER_NONE unless the log times more than the compile */
    micros total;                     /* of the phases, or UNKNOWN */
    micros phases[START_PHASE_COUNT]; /* UNKNOWN where the log gives none */
};

extern const struct schema SERVER_START_SCHEMA;

struct server_start server_start_of(const struct run *run);

const char *start_phase_label(enum start_phase phase);

/* Call it after the finders of cache misses, which say more about a compile. */
void find_slow_server_start(const struct run *run, const struct server_start *start,
                            finding_vec *findings);

#endif
