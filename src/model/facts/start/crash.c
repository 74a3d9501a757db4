#include "model/facts/start/crash.h"

static const char *const KIND_KEYS[] = {"",
                                        "output_overwritten",
                                        "gradient_overwritten",
                                        "while_recording",
                                        "donated_buffer",
                                        "double_backward",
                                        "wrong_stride",
                                        NULL};

#define OF(member, key, type) FIELD(struct crash, member, key, type)

static const struct field CRASH_FIELDS[] = {
    {OF(kind, "kind", FIELD_CHOICE), .choices = KIND_KEYS},
    {OF(error, "error", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(where.function, "function", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(where.file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(where.line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(where.code, "code", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(origin.file, "origin_file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(origin.line, "origin_line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(is_under_generate, "under_generate", FIELD_FLAG), .flags = FIELD_OPTIONAL},
};
const struct schema CRASH_SCHEMA = SCHEMA(struct crash, CRASH_FIELDS);
