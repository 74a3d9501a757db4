/* Reads a graph's nodes, their lines, and the modules that its parameters belong to. */
#include "parsers/text/fx_graph.h"
#include "parsers/text/outline/outline.h"

#include <ctype.h>

enum {
    MAX_MODULE_DEPTH = 40,
    MAX_INPUT_NAME = 2000,
    MAX_CODE_SHOWN = 200,
};

struct graph_reader {
    struct outline *outline;
    struct traced_graph *graph;
    struct pool *pool;
    const struct module_names *names;
    struct map owner_of_parameter; /* by the name that nodes use, which is in lower case */
    struct map line_of_comment;
    struct buf lower;
    const char *comment; /* of the last node, with its entry of the outline's lines */
    int64_t line;
};

/* The true name of the module whose path begins the current input, or NULL if the input has it. */
static const char *true_name(const struct graph_reader *reader, size_t path_length)
{
    int64_t name =
        map_get(&reader->names->by_path, str_head(buf_view(&reader->lower), path_length));
    return name == UNKNOWN ? NULL
                           : (const char *)(intptr_t)name; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t instance_at(struct graph_reader *reader, size_t path_length, struct str name,
                          size_t parent)
{
    struct traced_graph *graph = reader->graph;
    int64_t *slot =
        map_slot(&graph->instance_of_path, str_head(buf_view(&reader->lower), path_length));
    if (*slot < 0) {
        *slot = (int64_t)graph->instances.count;
        VEC_PUSH(graph->instances,
                 (struct module_instance){
                     .name = text_or(true_name(reader, path_length), pool_text(reader->pool, name)),
                     .parent = parent,
                     .depth = graph->instances.items[parent].depth + 1});
    }
    return (size_t)*slot;
}

/* "L_self_modules_mlp_parameters_weight_" is self.mlp.weight, and "L_blocks_0_…" is blocks[0]. */
static void read_input(struct graph_reader *reader, struct str input)
{
    struct str path, name;
    if (input.len > MAX_INPUT_NAME ||
        !(str_cut(input, "_parameters_", &path, NULL) || str_cut(input, "_buffers_", &path, NULL)))
        return;
    reader->lower.len = 0;
    for (size_t i = 0; i < input.len; i++)
        buf_putc(&reader->lower, (char)tolower((unsigned char)input.ptr[i]));
    size_t instance = 0;
    path = str_skip(path, strlen("L_"));
    for (size_t depth = 0; path.len && depth < MAX_MODULE_DEPTH; depth++) {
        str_cut(path, "_modules_", &name, &path);
        size_t digits_at = name.len;
        bool may_be_item = !depth && !true_name(reader, (size_t)(name.ptr - input.ptr) + name.len);
        while (may_be_item && digits_at && is_digit(name.ptr[digits_at - 1]))
            digits_at--;
        if (digits_at > 1 && digits_at < name.len && name.ptr[digits_at - 1] == '_') {
            instance = instance_at(reader, (size_t)(name.ptr - input.ptr) + digits_at - 1,
                                   str_head(name, digits_at - 1), instance);
            name = str_skip(name, digits_at);
        }
        instance = instance_at(reader, (size_t)(name.ptr - input.ptr) + name.len, name, instance);
    }
    *map_slot(&reader->owner_of_parameter, buf_view(&reader->lower)) = (int64_t)instance;
}

static int64_t line_of(struct graph_reader *reader, struct str comment)
{
    int64_t *line = map_slot(&reader->line_of_comment, comment);
    struct fx_place place = *line < 0 ? fx_place(comment) : (struct fx_place){0};
    if (!place.line || !place.file.len)
        return *line;
    *line = (int64_t)reader->outline->lines.count;
    struct outline_line *entry = SCHEMA_ADD(reader->outline->lines, OUTLINE_LINE_SCHEMA);
    entry->file = pool_text(reader->pool, place.file);
    entry->function = pool_optional(reader->pool, place.function);
    entry->code = pool_optional(reader->pool, str_head(place.code, MAX_CODE_SHOWN));
    entry->line = place.line;
    entry->counts.nodes = 0;
    *map_slot(&reader->graph->line_of_place,
              MAP_KEYS(str_hash(str_basename(place.file)), place.line)) = *line;
    return *line;
}

/* Whether the code has "self.NAME" as a whole word. */
static bool mentions_attribute(struct str code, struct str name)
{
    while (str_cut(code, "self.", NULL, &code))
        if (str_equal(str_before(leading_name(code), "."), name))
            return true;
    return false;
}

/* PyTorch leaves out its own frames, so the line of a Linear's op is in the calling method. */
static size_t caller_of(const struct graph_reader *reader, size_t owner)
{
    const struct module_instance *instances = reader->graph->instances.items;
    const struct outline_line *line = outline_line_at(reader->outline, reader->line);
    for (size_t at = owner; line && at; at = instances[at].parent)
        if (mentions_attribute(str_of(line->code), str_of(instances[at].name)))
            return instances[at].parent;
    return owner;
}

static void find_parameters(const struct graph_reader *reader, struct traced_node *node,
                            struct str expression)
{
    while (reader->owner_of_parameter.count && expression.len) {
        struct str word = leading_name(expression);
        expression = str_skip(expression, word.len + 1);
        int64_t owner = word.len > strlen("_buffers_")
                            ? map_get(&reader->owner_of_parameter, str_before(word, "."))
                            : UNKNOWN;
        if (owner < 0)
            continue;
        node->instance = node->uses_parameter
                             ? common_ancestor(reader->graph, node->instance, (size_t)owner)
                             : (size_t)owner;
        node->uses_parameter = true;
    }
    if (node->uses_parameter)
        node->caller = caller_of(reader, node->instance);
}

/* "relu" for torch.relu(x) or x.relu(), and " + " for x + y: without the names of values. */
static struct str op_of(struct str expression)
{
    struct str target = leading_name(expression), method;
    return str_cut(target, ".", NULL, &method)                 ? method
           : str_starts(str_skip(expression, target.len), "(") ? target
           : str_starts(str_skip(expression, target.len), " ")
               ? str_head(str_skip(expression, target.len), 3)
               : str_head(str_skip(expression, target.len), 1);
}

static void visit(void *context, const struct fx_node *logged)
{
    struct graph_reader *reader = context;
    struct traced_graph *graph = reader->graph;
    struct str expression = str_before(logged->value, ";");
    if (!expression.len)
        read_input(reader, logged->name);
    if (leading_name(expression).len == expression.len)
        return; /* an input, or another name for one */
    if (logged->comment.ptr != reader->comment)
        reader->line = line_of(reader, logged->comment);
    reader->comment = logged->comment.ptr;

    struct str op = op_of(expression);
    struct traced_node node = {.line = reader->line, .is_indexing = str_is(op, "[")};
    node.signature = hash_combine(hash_combine(str_hash(op), (uint64_t)reader->line),
                                  str_hash(str_before(logged->annotation, "]")));
    /* A nested compile region is compiled once already, so its calls must not count as repeats. */
    if (str_ends(op, "invoke_subgraph"))
        node.signature = hash_combine(node.signature, graph->nodes.count);
    find_parameters(reader, &node, expression);
    if (reader->line != UNKNOWN)
        reader->outline->lines.items[reader->line].counts.nodes++;
    *map_slot(&graph->node_of_name, logged->name) = (int64_t)graph->nodes.count;
    VEC_PUSH(graph->nodes, node);
}

void outline_read_nodes(struct outline *outline, struct traced_graph *graph, struct pool *pool,
                        const struct module_names *names, struct str text)
{
    struct graph_reader reader = {outline, graph, pool, names, .line = UNKNOWN};
    (void)VEC_ADD(graph->instances);
    fx_visit(text, visit, &reader);
    map_free(&reader.owner_of_parameter);
    map_free(&reader.line_of_comment);
    buf_free(&reader.lower);
}

void outline_read_graph(struct outline *outline, struct traced_graph *graph, struct pool *pool,
                        const struct module_names *names, struct str text)
{
    outline_read_nodes(outline, graph, pool, names, text);
    outline_place_nodes(outline, graph, pool);
    outline_find_repeats(outline, graph);
}

void traced_graph_free(struct traced_graph *graph)
{
    VEC_FREE(graph->instances);
    VEC_FREE(graph->nodes);
    map_free(&graph->instance_of_path);
    map_free(&graph->node_of_name);
    map_free(&graph->line_of_place);
    *graph = (struct traced_graph){0};
}
