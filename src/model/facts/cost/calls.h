/* What the probe of `pt2scope record` saw of the calls of compiled functions. */
#ifndef PT2SCOPE_MODEL_FACTS_COST_CALLS_H
#define PT2SCOPE_MODEL_FACTS_COST_CALLS_H

#include "base/data/schema.h"

/* A function that was given to torch.compile. Calls inside another such function do not count. */
struct function_calls {
    const char *function, *file;
    int64_t line;
    int64_t count;    /* UNKNOWN if the process was killed */
    int64_t per_step; /* UNKNOWN if the calls repeat no cycle */
};

/* The median and the quartiles of the steady steps, and how many those were. */
struct steady_steps {
    micros median, low, high;
    int64_t count;
};

/* A step that held compiles. */
struct stall {
    int64_t step; /* from 1 */
    micros time;
    const struct texts *compiles; /* ids */
};

typedef VEC(struct function_calls) calls_vec;
typedef VEC(struct stall) stall_vec;

extern const struct schema FUNCTION_CALLS_SCHEMA, STALL_SCHEMA;

#endif
