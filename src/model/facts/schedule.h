/* What ranks must agree on in each of a compile's graphs. */
#ifndef PT2SCOPE_MODEL_FACTS_SCHEDULE_H
#define PT2SCOPE_MODEL_FACTS_SCHEDULE_H

#include "base/data/schema.h"

struct schedule {
    const struct texts *collectives; /* in order, waits included */
    const struct texts *tensors;     /* each op's outputs: "extern_kernels.mm: float16[8, 4]" */
    int64_t collective_calls, wait_calls; /* in the generated code */
    const struct texts *called;           /* there, such as "all_reduce_"; not saved */
};

extern const struct schema SCHEDULE_SCHEMA;

#endif
