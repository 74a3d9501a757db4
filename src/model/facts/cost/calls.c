#include "model/facts/cost/calls.h"

static const struct field FUNCTION_CALLS_FIELDS[] = {
    {FIELD(struct function_calls, function, "function", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct function_calls, file, "file", FIELD_TEXT)},
    {FIELD(struct function_calls, line, "line", FIELD_LINE)},
    {FIELD(struct function_calls, count, "count", FIELD_COUNT)},
    {FIELD(struct function_calls, per_step, "per_step", FIELD_COUNT)},
};
const struct schema FUNCTION_CALLS_SCHEMA = SCHEMA(struct function_calls, FUNCTION_CALLS_FIELDS);

static const struct field STALL_FIELDS[] = {
    {FIELD(struct stall, step, "step", FIELD_COUNT), .flags = FIELD_REQUIRED},
    {FIELD(struct stall, time, "stall_s", FIELD_SECONDS)},
    {FIELD(struct stall, compiles, "compiles", FIELD_TEXTS)},
};
const struct schema STALL_SCHEMA = SCHEMA(struct stall, STALL_FIELDS);
