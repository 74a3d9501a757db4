/*
 * Counts guards by module and line. In the tree, a guard is below the managers of what it reads:
 *
 *     | +- GuardManager: source=L['self']._modules['mlp'], accessed_by=…, type=<class 'net.Mlp'>
 *     | | +- TYPE_MATCH: ___check_type_id(…)  # x = self.mlp(x)  # net.py:31 in forward
 */
#include "parsers/text/causes/source_code.h"
#include "parsers/text/outline/outline.h"
#include "parsers/text/syntax.h"

enum {
    MAX_TREE_DEPTH = 256,
    MAX_SOURCE_SIZE = 4000,
};

struct guard_reader {
    struct outline *outline;
    const struct traced_graph *graph;
    struct pool *pool;
    struct buf path;
    /* Of the constants of modules that are one entry. */
    struct map first_with_attribute;
    struct set values;
};

/* The instance that a source names, or UNKNOWN. Inputs are named after sources in the same way. */
static int64_t instance_of(struct guard_reader *reader, struct str source)
{
    if (!str_ends(source, "]") || source.len > MAX_SOURCE_SIZE)
        return UNKNOWN;
    return map_get(&reader->graph->instance_of_path, source_key(&reader->path, source));
}

static struct outline_module *entry_of(const struct guard_reader *reader, size_t instance)
{
    return &reader->outline->modules.items[reader->graph->instances.items[instance].entry];
}

static struct repeat *repeat_of(const struct guard_reader *reader, size_t instance)
{
    return repeat_around(reader->outline, (int64_t)reader->graph->instances.items[instance].entry);
}

static void read_manager(struct guard_reader *reader, struct str text, size_t *instance)
{
    int64_t found = instance_of(reader, str_before(text, ", "));
    if (found < 0)
        return;
    *instance = (size_t)found;
    struct str type = str_before(str_after(text, "type=<class '"), "'");
    struct outline_module *entry = entry_of(reader, *instance);
    entry->type = text_or(entry->type, pool_optional(reader->pool, last_part(type, ".")));
    entry->is_built_in |= str_starts(type, "torch.nn.");
}

/* "L['self']….layer_idx == 2". If such a value differs between blocks, each is compiled anew. */
static void compare_constant(struct guard_reader *reader, struct str text, size_t instance)
{
    struct str name, value;
    str_cut(str_before(text, "  "), " == ", &name, &value);
    name = last_part(name, ".");
    if (leading_name(name).len != name.len)
        return;
    const struct outline_module *entry = entry_of(reader, instance);
    uint64_t attribute[] = {(uintptr_t)entry, str_hash(name)};
    int64_t *first = map_slot(&reader->first_with_attribute, MAP_KEY(attribute));
    *first = *first < 0 ? (int64_t)instance : *first;
    if (!set_add(&reader->values, MAP_KEYS(attribute[0], attribute[1], str_hash(value))) ||
        *first == (int64_t)instance)
        return;
    struct repeat *repeat = repeat_of(reader, instance);
    if (repeat && !repeat->varies)
        repeat->varies = pool_text(reader->pool, name);
}

/* The place is the last comment: "# net.py:31 in forward". */
static void count_at_line(struct guard_reader *reader, struct str text)
{
    const char *hash = memrchr(text.ptr, '#', text.len);
    struct str file, rest;
    int64_t number;
    if (!hash || !str_cut(str_skip(text, (size_t)(hash - text.ptr) + 2), ".py:", &file, &rest) ||
        !str_eat_digits(&rest, &number))
        return;
    file.len += strlen(".py");
    int64_t line =
        map_get(&reader->graph->line_of_place, MAP_KEYS(str_hash(str_basename(file)), number));
    if (line >= 0)
        reader->outline->lines.items[line].counts.guards++;
}

/* The innermost module whose path begins a source, or 0. */
static size_t owner_of(struct guard_reader *reader, struct str source)
{
    source = str_head(source, MAX_SOURCE_SIZE);
    for (const char *end; (end = memrchr(source.ptr, ']', source.len)); source.len--) {
        source.len = (size_t)(end + 1 - source.ptr);
        int64_t instance = instance_of(reader, source);
        if (instance >= 0)
            return (size_t)instance;
    }
    return 0;
}

/* Instances are numbered in the order that the graph first reads their parameters. */
static void find_first_gradient(struct guard_reader *reader, struct str text)
{
    size_t first = SIZE_MAX;
    for (struct str line;
         str_cut(text, "check_tensor(", NULL, &text) && str_next_line(&text, &line);) {
        if (str_contains(str_before(line, "  # "), "requires_grad=True")) {
            size_t owner = owner_of(reader, str_before(line, ", "));
            first = MIN(first, owner);
        }
    }
    struct repeat *repeat = first == SIZE_MAX ? NULL : repeat_of(reader, first);
    if (repeat)
        repeat->starts_gradients = true;
}

static bool has_unnamed_block(const struct outline *outline)
{
    return VEC_ANY(repeat, outline->repeats,
                   repeat->module != UNKNOWN && !outline_module_at(outline, repeat->module)->type);
}

void outline_describe_blocks(struct outline *outline, const struct traced_graph *graph,
                             struct pool *pool, struct str text)
{
    if (!outline_has_blocks(outline))
        return;
    struct guard_reader reader = {.outline = outline, .graph = graph, .pool = pool};
    size_t instance;
    for (struct str rest = text, line; has_unnamed_block(outline) &&
                                       str_cut(rest, "Manager: source=", NULL, &rest) &&
                                       str_next_line(&rest, &line);)
        read_manager(&reader, line, &instance);
    for (struct str rest = text, line;
         str_cut(rest, "+- EQUALS_MATCH: ", NULL, &rest) && str_next_line(&rest, &line);) {
        instance = owner_of(&reader, str_before(line, " == "));
        if (instance)
            compare_constant(&reader, line, instance);
    }
    find_first_gradient(&reader, text);
    buf_free(&reader.path);
    map_free(&reader.first_with_attribute);
    set_free(&reader.values);
}

void outline_count_guards(struct outline *outline, const struct traced_graph *graph,
                          struct pool *pool, struct str text)
{
    struct guard_reader reader = {.outline = outline, .graph = graph, .pool = pool};
    size_t instances[MAX_TREE_DEPTH] = {0};
    VEC_EACH (module, outline->modules)
        module->counts.guards = 0;
    VEC_EACH (line, outline->lines)
        line->counts.guards = 0;
    for (struct str line, indent, kind, rest; str_next_line(&text, &line);) {
        if (!str_cut(line, "+- ", &indent, &rest) || indent.len / 2 + 1 >= MAX_TREE_DEPTH)
            continue;
        size_t *instance = &instances[indent.len / 2 + 1];
        *instance = instance[-1];
        kind = leading_name(rest);
        if (str_ends(kind, "Manager")) {
            read_manager(&reader, str_after(rest, "source="), instance);
            continue;
        }
        entry_of(&reader, *instance)->counts.guards++;
        count_at_line(&reader, rest);
    }
    buf_free(&reader.path);
}
