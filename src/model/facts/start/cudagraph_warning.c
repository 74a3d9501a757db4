#include "model/facts/start/cudagraph_warning.h"

static const char *const EFFECT_KEYS[] = {"", "partition", "many_sizes", "pending_backward", NULL};

#define OF(member, key, type) FIELD(struct cudagraph_warning, member, key, type)

static const struct field CUDAGRAPH_WARNING_FIELDS[] = {
    {OF(effect, "effect", FIELD_CHOICE), .choices = EFFECT_KEYS, .flags = FIELD_OPTIONAL},
    {OF(reason, "reason", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(where.function, "function", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(where.file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(where.line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(where.code, "code", FIELD_TEXT), .flags = FIELD_OPTIONAL},
};
const struct schema CUDAGRAPH_WARNING_SCHEMA =
    SCHEMA(struct cudagraph_warning, CUDAGRAPH_WARNING_FIELDS);
