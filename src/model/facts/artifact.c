#include "model/facts/artifact.h"

static const char *const ROLE_KEYS[] = {"file",         "metrics", "link",   "facts",
                                        "export_issue", "piece",   "stored", NULL};

#define OF(member, key, type) FIELD(struct artifact, member, key, type)

static const struct field ARTIFACT_FIELDS[] = {
    {OF(role, "role", FIELD_CHOICE), .choices = ROLE_KEYS, .flags = FIELD_PAGE},
    {OF(name, "name", FIELD_TEXT), .flags = FIELD_PAGE},
    {OF(group, "group", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(range, "range", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(log, NULL, FIELD_TEXT)},
    {OF(path, "path", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(chunk, "chunk", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(text, "text", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(place, "place", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(item, "item", FIELD_COUNT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(size, "bytes", FIELD_COUNT), .flags = FIELD_PAGE},
};
const struct schema ARTIFACT_SCHEMA = SCHEMA(struct artifact, ARTIFACT_FIELDS);
