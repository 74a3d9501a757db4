#include "model/facts/kernel_time.h"

static const char *const KERNEL_ACTIVITY_KEYS[] = {"compile", "autotune", NULL};

static const struct field KERNEL_TIME_FIELDS[] = {
    {FIELD(struct kernel_time, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct kernel_time, activity, "work", FIELD_CHOICE), .choices = KERNEL_ACTIVITY_KEYS},
    {FIELD(struct kernel_time, time, "time_s", FIELD_SECONDS)},
};
const struct schema KERNEL_TIME_SCHEMA = SCHEMA(struct kernel_time, KERNEL_TIME_FIELDS);
