#include "model/facts/cost/outline.h"

#define COUNT_FIELDS(owner)                                                                        \
    {FIELD(owner, counts.nodes, "nodes", FIELD_COUNT), .flags = FIELD_REQUIRED},                   \
        {FIELD(owner, counts.guards, "guards", FIELD_COUNT)},                                      \
        {FIELD(owner, counts.kernels, "kernels", FIELD_NUMBER), .flags = FIELD_OPTIONAL},

static const struct field MODULE_FIELDS[] = {
    {FIELD(struct outline_module, name, "name", FIELD_TEXT)},
    {FIELD(struct outline_module, type, "class", FIELD_TEXT)},
    {FIELD(struct outline_module, is_built_in, "built_in", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct outline_module, parent, "parent", FIELD_COUNT)},
    {FIELD(struct outline_module, instances, "instances", FIELD_COUNT), .flags = FIELD_REQUIRED},
    COUNT_FIELDS(struct outline_module)};
const struct schema OUTLINE_MODULE_SCHEMA = SCHEMA(struct outline_module, MODULE_FIELDS);

static const struct field LINE_FIELDS[] = {
    {FIELD(struct outline_line, file, "file", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct outline_line, line, "line", FIELD_LINE)},
    {FIELD(struct outline_line, function, "function", FIELD_TEXT)},
    {FIELD(struct outline_line, code, "code", FIELD_TEXT)},
    COUNT_FIELDS(struct outline_line)};
const struct schema OUTLINE_LINE_SCHEMA = SCHEMA(struct outline_line, LINE_FIELDS);

static const struct field REPEAT_FIELDS[] = {
    {FIELD(struct repeat, module, "module", FIELD_COUNT)},
    {FIELD(struct repeat, line, "source_line", FIELD_COUNT)},
    {FIELD(struct repeat, count, "count", FIELD_COUNT), .flags = FIELD_REQUIRED},
    {FIELD(struct repeat, nodes, "nodes", FIELD_COUNT), .flags = FIELD_REQUIRED},
    {FIELD(struct repeat, varies, "varies", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct repeat, starts_gradients, "starts_gradients", FIELD_FLAG),
     .flags = FIELD_OPTIONAL},
};
const struct schema REPEAT_SCHEMA = SCHEMA(struct repeat, REPEAT_FIELDS);

const struct outline_module *outline_module_at(const struct outline *outline, int64_t index)
{
    return (uint64_t)index < outline->modules.count ? &outline->modules.items[index] : NULL;
}

const struct outline_line *outline_line_at(const struct outline *outline, int64_t index)
{
    return (uint64_t)index < outline->lines.count ? &outline->lines.items[index] : NULL;
}

const struct outline_module *outline_parent(const struct outline *outline,
                                            const struct outline_module *module)
{
    bool is_earlier = module->parent < module - outline->modules.items;
    return is_earlier ? outline_module_at(outline, module->parent) : NULL;
}

int64_t outline_nodes(const struct outline *outline)
{
    return VEC_SUM_OR_ZERO(module, outline->modules, module->counts.nodes);
}

bool outline_has_blocks(const struct outline *outline)
{
    return VEC_ANY(repeat, outline->repeats, repeat->module != UNKNOWN);
}
