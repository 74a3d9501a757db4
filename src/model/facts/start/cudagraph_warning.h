/* A warning that CUDA graphs were not used, or not used as they should be. */
#ifndef PT2SCOPE_MODEL_FACTS_START_CUDAGRAPH_WARNING_H
#define PT2SCOPE_MODEL_FACTS_START_CUDAGRAPH_WARNING_H

#include "base/data/schema.h"
#include "model/facts/frame.h"

enum cudagraph_effect {
    CUDAGRAPH_SKIPPED,
    CUDAGRAPH_PARTITIONED, /* an op runs between two graphs */
    CUDAGRAPH_RECORDED_PER_SIZE,
    CUDAGRAPH_NOT_REPLAYED, /* as a backward is pending */
};

/* Of a skip or a partition. */
enum cudagraph_cause {
    CUDAGRAPH_OTHER,
    CUDAGRAPH_MUTATED_INPUT,
    CUDAGRAPH_CPU_TENSOR,
    CUDAGRAPH_SEVERAL_GPUS,
    CUDAGRAPH_NO_GPU_WORK,
    CUDAGRAPH_READS_VALUE, /* an op needs a tensor's value on the host */
    CUDAGRAPH_CONTROL_FLOW,
    CUDAGRAPH_UNSAFE_OP,
    CUDAGRAPH_OVERLAPPING_INPUT,
    CUDAGRAPH_MOVED_INPUT, /* it was recorded again for each address, up to the limit */
    CUDAGRAPH_ALLOCATOR,
    CUDAGRAPH_BY_SETTING,
};

struct cudagraph_warning {
    enum cudagraph_effect effect;
    const char *reason;
    struct frame where;
    enum cudagraph_cause cause; /* parsed from the reason */
};

typedef VEC(struct cudagraph_warning) cudagraph_warning_vec;

extern const struct schema CUDAGRAPH_WARNING_SCHEMA;

#endif
