#include "model/facts/guard.h"

/* In the order of enum guard_kind. */
static const char *const KIND_KEYS[] = {
    "other",         "size",          "parameter-size", "stride",      "rank",
    "dtype",         "requires-grad", "dispatch-keys",  "device",      "dynamic-mark",
    "aliasing",      "overlap",       "metadata",       "size-value",  "size-range",
    "size-multiple", "sizes-equal",   "size-condition", "int",         "float",
    "bool",          "constant",      "none",           "length",      "keys",
    "attribute",     "missing",       "dict-version",   "type",        "function",
    "object-id",     "deallocated",   "iterator",       "grad-mode",   "global-state",
    "context",       "stream",        "backend",        "unexplained", NULL};
_Static_assert(COUNT_OF(KIND_KEYS) == GUARD_UNEXPLAINED + 2, "a key for each kind");

#define OF(member, key, type) FIELD(struct guard, member, key, type), .flags = FIELD_OPTIONAL

static const struct field GUARD_FIELDS[] = {
    {FIELD(struct guard, kind, "kind", FIELD_CHOICE), .choices = KIND_KEYS},
    {OF(test, "test", FIELD_TEXT)},
    {OF(source, "source", FIELD_TEXT)},
    {OF(dimension, "dimension", FIELD_COUNT)},
    {OF(expected, "expected", FIELD_TEXT)},
    {OF(actual, "actual", FIELD_TEXT)},
    {OF(hint, "hint", FIELD_TEXT)},
    {OF(where.function, "function", FIELD_TEXT)},
    {OF(where.file, "file", FIELD_TEXT)},
    {OF(where.line, "line", FIELD_LINE)},
    {OF(where.code, "code", FIELD_TEXT)},
};
const struct schema GUARD_SCHEMA = SCHEMA(struct guard, GUARD_FIELDS);

static const struct field DYNAMIC_SOURCE_FIELDS[] = {
    {FIELD(struct dynamic_source, path, "source", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct dynamic_source, dimension, "dimension", FIELD_COUNT)},
    {FIELD(struct dynamic_source, is_specialized, "specialized", FIELD_FLAG),
     .flags = FIELD_OPTIONAL},
    {FIELD(struct dynamic_source, is_inferred, "inferred", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct dynamic_source, stack, "stack", FIELD_SHARED), .flags = FIELD_OPTIONAL},
};
const struct schema DYNAMIC_SOURCE_SCHEMA = SCHEMA(struct dynamic_source, DYNAMIC_SOURCE_FIELDS);
