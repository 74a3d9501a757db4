/* An exception that compiled code raised while it ran, and that eager code would not have. */
#ifndef PT2SCOPE_MODEL_FACTS_START_CRASH_H
#define PT2SCOPE_MODEL_FACTS_START_CRASH_H

#include "base/data/schema.h"
#include "model/facts/frame.h"

enum crash_kind {
    CRASH_OTHER,
    CRASH_OUTPUT_OVERWRITTEN, /* by the next replay of a CUDA graph */
    CRASH_GRADIENT_OVERWRITTEN,
    CRASH_WHILE_RECORDING, /* a CUDA graph */
    CRASH_DONATED_BUFFER,
    CRASH_DOUBLE_BACKWARD,
    CRASH_WRONG_STRIDE, /* of an op's result */
};

struct crash {
    enum crash_kind kind;
    const char *error;   /* the exception's type and first sentence */
    struct frame where;  /* the user's line that raised it */
    struct frame origin; /* the line that made an overwritten tensor */
    bool is_under_generate;
};

extern const struct schema CRASH_SCHEMA;

#endif
