/* A duration that a program's ordinary output gives. They overlap each other and compile time. */
#ifndef PT2SCOPE_MODEL_FACTS_START_PRINTED_TIME_H
#define PT2SCOPE_MODEL_FACTS_START_PRINTED_TIME_H

#include "base/data/schema.h"

enum server {
    SERVER_NONE,
    SERVER_VLLM,
    SERVER_SGLANG,
};

enum printed_step {
    PRINTED_AUTOTUNING, /* one table, with the building of its candidates */
    PRINTED_CONNECTING, /* to the other ranks */
    PRINTED_WEIGHTS,
    PRINTED_MODEL,     /* building it, with its weights */
    PRINTED_PROFILING, /* of memory, with the compile and the first run */
    PRINTED_WARM_UP,
    PRINTED_CAPTURE,       /* of CUDA graphs */
    PRINTED_ENGINE,        /* vLLM's whole start after the model was loaded */
    PRINTED_LAUNCH,        /* SGLang's whole start before its first request */
    PRINTED_FIRST_REQUEST, /* that SGLang sends itself */
    PRINTED_STEP_COUNT,
};

struct printed_time {
    enum printed_step step;
    const char *worker; /* such as "TP1", where several share a process's lines */
    micros time;
};

extern const struct schema PRINTED_TIME_SCHEMA;
extern const char *const SERVER_KEYS[];

static inline const char *server_name(enum server server)
{
    return server == SERVER_VLLM ? "vLLM" : "SGLang";
}

#endif
