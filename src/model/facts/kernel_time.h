/* The time that it took to compile or to autotune one kernel. */
#ifndef PT2SCOPE_MODEL_FACTS_KERNEL_TIME_H
#define PT2SCOPE_MODEL_FACTS_KERNEL_TIME_H

#include "base/data/schema.h"

enum kernel_activity {
    KERNEL_COMPILE,
    KERNEL_AUTOTUNE,
};

struct kernel_time {
    const char *name;
    enum kernel_activity activity;
    micros time;
};

extern const struct schema KERNEL_TIME_SCHEMA;

#endif
