#include "model/facts/graph_break.h"

static const struct field GRAPH_BREAK_FIELDS[] = {
    {FIELD(struct graph_break, reason, "reason", FIELD_TEXT)},
    {FIELD(struct graph_break, explanation, "explanation", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, function, "function", FIELD_TEXT)},
    {FIELD(struct graph_break, file, "file", FIELD_TEXT)},
    {FIELD(struct graph_break, line, "line", FIELD_LINE)},
    {FIELD(struct graph_break, code, "code", FIELD_TEXT)},
    {FIELD(struct graph_break, in_torch, "in_torch", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, hints, "hints", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, context, "context", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, skips_function, "skips_function", FIELD_FLAG),
     .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, stack, "stack", FIELD_SHARED), .flags = FIELD_OPTIONAL},
    {FIELD(struct graph_break, url, "url", FIELD_TEXT), .flags = FIELD_OPTIONAL},
};
const struct schema GRAPH_BREAK_SCHEMA = SCHEMA(struct graph_break, GRAPH_BREAK_FIELDS);
