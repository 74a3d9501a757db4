/* Gives every node a module, and joins sibling modules that trace alike into one entry. */
#include "parsers/text/outline/outline.h"

/* Methods of different classes share a name, so lines further apart may be in different ones. */
enum {
    SAME_METHOD_LINES = 10
};

size_t common_ancestor(const struct traced_graph *graph, size_t a, size_t b)
{
    const struct module_instance *instances = graph->instances.items;
    while (a != b) {
        size_t *deeper = instances[a].depth > instances[b].depth ? &a : &b;
        *deeper = instances[*deeper].parent;
    }
    return a;
}

/* How many lines `later` is below `earlier` in what seems one method, else INT64_MAX. */
static int64_t lines_between(const struct outline *outline, const struct traced_node *earlier,
                             const struct traced_node *later)
{
    const struct outline_line *a = earlier ? outline_line_at(outline, earlier->line) : NULL;
    const struct outline_line *b = later ? outline_line_at(outline, later->line) : NULL;
    bool is_near = a && b && a->file == b->file && a->function == b->function &&
                   b->line >= a->line && b->line - a->line <= SAME_METHOD_LINES;
    return is_near ? b->line - a->line : INT64_MAX;
}

/* A list of modules runs no code, so a node after one of its items counts for that item. */
static size_t outside_lists(const struct traced_graph *graph, size_t ancestor,
                            const struct traced_node *before)
{
    const struct module_instance *instances = graph->instances.items;
    size_t child = before ? before->instance : ancestor;
    while (child != ancestor && instances[child].parent != ancestor)
        child = instances[child].parent;
    return is_digit(*text_or(instances[child].name, "")) ? child : ancestor;
}

/*
 * Places the nodes between two that use parameters, either of which may be NULL. They belong to the
 * module that holds both, unless their line is in the same method as one of the two. Signatures use
 * only the first rule, which treats the first and last of a list like the others.
 */
static void place_between(const struct outline *outline, struct traced_graph *graph,
                          const struct traced_node *before, const struct traced_node *after)
{
    struct module_instance *instances = graph->instances.items;
    size_t shared = before && after ? common_ancestor(graph, before->instance, after->instance) : 0;
    size_t fallback = outside_lists(graph, shared, before);
    size_t first = before ? (size_t)(before - graph->nodes.items) + 1 : 0;
    size_t end = after ? (size_t)(after - graph->nodes.items) : graph->nodes.count;
    for (size_t i = first; i < end; i++) {
        struct traced_node *node = &graph->nodes.items[i];
        int64_t up = lines_between(outline, before, node),
                down = lines_between(outline, node, after);
        const struct traced_node *nearer = up <= down ? before : after;
        bool follows_line = nearer && MIN(up, down) != INT64_MAX &&
                            instances[nearer->caller].depth > instances[shared].depth;
        node->instance = follows_line ? nearer->caller : fallback;
        instances[shared].signature += node->signature;
    }
}

/* The members of an entry under its first parent. */
struct siblings {
    size_t parent;
    const char *second, *last;
    bool is_range; /* whole numbers, with none left out */
};

static void add_sibling(struct outline_module *entry, struct siblings *siblings, const char *name)
{
    int64_t previous, number;
    siblings->is_range &= str_to_int(str_of(siblings->last), &previous) &&
                          str_to_int(str_of(name), &number) && number > 0 && number - 1 == previous;
    siblings->second = text_or(siblings->second, name);
    siblings->last = name;
    entry->instances++;
}

static const char *joined_name(struct pool *pool, const struct outline_module *entry,
                               const struct siblings *siblings)
{
    if (siblings->is_range)
        return pool_format(pool, "%s-%s", entry->name, siblings->last);
    if (entry->instances == 2)
        return pool_format(pool, "{%s,%s}", entry->name, siblings->last);
    return pool_format(pool, "{%s,%s,%s%s}", entry->name, siblings->second,
                       entry->instances > 3 ? "…," : "", siblings->last);
}

static void add_entries(struct outline *outline, struct traced_graph *graph, struct pool *pool)
{
    CLEANUP(map_free) struct map entry_numbers = {0};
    CLEANUP(pointer_free)
    struct siblings *siblings = mem_zeroed(graph->instances.count, sizeof *siblings);
    VEC_EACH (instance, graph->instances) {
        struct str name = str_of(instance->name), unnumbered = str_without_number(name);
        int64_t parent =
            instance->depth ? (int64_t)graph->instances.items[instance->parent].entry : UNKNOWN;
        size_t number = instance->entry = map_index(
            &entry_numbers, MAP_KEYS(parent, str_hash(unnumbered),
                                     unnumbered.len < name.len ? instance->signature + 1 : 0));
        if (number >= outline->modules.count) {
            struct outline_module *entry = SCHEMA_ADD(outline->modules, OUTLINE_MODULE_SCHEMA);
            entry->name = instance->name;
            entry->parent = parent;
            entry->instances = 1;
            entry->counts.nodes = 0;
            siblings[number] = (struct siblings){instance->parent, NULL, instance->name, true};
        } else if (siblings[number].parent == instance->parent) {
            add_sibling(&outline->modules.items[number], &siblings[number], instance->name);
        }
    }
    VEC_EACH (entry, outline->modules)
        if (entry->instances > 1)
            entry->name = joined_name(pool, entry, &siblings[entry - outline->modules.items]);
}

void outline_place_nodes(struct outline *outline, struct traced_graph *graph, struct pool *pool)
{
    struct module_instance *instances = graph->instances.items;
    const struct traced_node *before = NULL;
    VEC_EACH (node, graph->nodes) {
        if (!node->uses_parameter)
            continue;
        place_between(outline, graph, before, node);
        instances[node->instance].signature += node->signature;
        before = node;
    }
    place_between(outline, graph, before, NULL);
    for (size_t i = graph->instances.count; --i;)
        instances[instances[i].parent].signature +=
            hash_combine(str_hash(str_of(instances[i].name)), instances[i].signature);
    add_entries(outline, graph, pool);
    VEC_EACH (node, graph->nodes)
        outline->modules.items[instances[node->instance].entry].counts.nodes++;
}
