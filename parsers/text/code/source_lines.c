#include "parsers/text/code/source_lines.h"

#include "base/data/json_scan.h"
#include "parsers/text/syntax.h"
#include "parsers/text/traceback.h"

#include <inttypes.h>

struct ranked_line {
    struct frame frame;
    int64_t weight;
    const struct traced_node *node; /* that gives the module, or NULL */
};

typedef KEYED_VEC(struct ranked_line) line_list;

static struct ranked_line *add_line(line_list *lines, struct frame frame)
{
    return KEYED_ENTRY(*lines, MAP_KEYS(frame.file, frame.line),
                       (struct ranked_line){.frame = frame});
}

/* Sorts the lines, with the user's own and then the heaviest first. NULL if there is none. */
static const struct frames *keep_lines(struct pool *pool, line_list *lines)
{
    if (!lines->count)
        return NULL;
    VEC_EACH (line, *lines)
        line->weight = line->frame.owner == FRAME_TORCH ? -1 : line->weight;
    VEC_SORT_BY(*lines, weight, DESCENDING);
    struct frames *kept = pool_alloc(pool, sizeof *kept + lines->count * sizeof *kept->items);
    VEC_EACH (line, *lines)
        kept->items[kept->count++] = line->frame;
    return kept;
}

static const char *module_of(struct pool *pool, const struct traced_graph *graph, size_t instance)
{
    if (!instance)
        return NULL;
    const struct module_instance *module = &graph->instances.items[instance];
    const char *outer = module_of(pool, graph, module->parent);
    return outer ? pool_format(pool, "%s.%s", outer, module->name) : module->name;
}

/* A library call computes the last of its nodes in the graph, and the others make its inputs. A
 * fused kernel is shown at the line that most of its nodes have. */
void call_place_by_nodes(struct kernel_call *call, const struct kernel *kernel, struct pool *pool,
                         const struct node_lines *nodes, struct str names)
{
    bool is_one_op = !kernel_is_generated(kernel);
    CLEANUP(keyed_free) line_list lines = {0};
    for (struct str name; list_next(&names, &name);) {
        int64_t index = map_get(&nodes->graph->node_of_name, name);
        const struct traced_node *node = index < 0 ? NULL : &nodes->graph->nodes.items[index];
        const struct outline_line *at = node ? outline_line_at(nodes->outline, node->line) : NULL;
        if (!at)
            continue;
        struct ranked_line *line =
            add_line(&lines, frame_make(pool, str_of(at->file), at->line, str_of(at->function),
                                        str_of(at->code)));
        if (is_one_op && index < line->weight)
            continue;
        line->weight = is_one_op ? index + 1 : line->weight + 1;
        if (is_one_op || !line->node || (node->uses_parameter && !line->node->uses_parameter))
            line->node = node;
    }
    call->lines = keep_lines(pool, &lines);
    if (call->lines)
        call->module = module_of(pool, nodes->graph, lines.items[0].node->instance);
}

struct stack_reader {
    struct text_context context;
    KEYED_VEC(struct frame) by_stack; /* layers repeat their stacks */
    struct buf text;
};

static struct frame user_frame(struct stack_reader *reader, struct str stack)
{
    const struct frame *known = KEYED_FIND(reader->by_stack, stack);
    if (known)
        return *known;
    reader->text.len = 0;
    json_unescape(&reader->text, stack);
    struct frame frame = traceback_user_frame(reader->context, buf_view(&reader->text));
    return *KEYED_ENTRY(reader->by_stack, stack, frame);
}

/* The line that the names of its nodes put first stays first. */
static void place_by_stacks(struct stack_reader *reader, struct kernel_call *call,
                            struct str stacks)
{
    const struct frame *first = call->lines ? &call->lines->items[0] : NULL;
    CLEANUP(keyed_free) line_list lines = {0};
    for (struct str stack; json_take_item(&stacks, &stack);) {
        struct frame frame = user_frame(reader, stack);
        if (frame.file)
            add_line(&lines, frame)->weight =
                first && first->file == frame.file && first->line == frame.line;
    }
    if (lines.count)
        call->lines = keep_lines(reader->context.pool, &lines);
}

bool graph_place_by_stacks(struct graph *graph, struct text_context context, struct str json)
{
    CLEANUP(keyed_free) KEYED_VEC(struct str) by_call = {0};
    struct json_cursor cursor = json_enter(json);
    for (struct str key, stacks; json_next_member(&cursor, &key, &stacks);)
        (void)KEYED_ENTRY(by_call, key, stacks);
    struct stack_reader reader = {.context = context};
    CLEANUP(buf_free) struct buf key = {0};
    VEC_EACH (call, graph->calls) {
        key.len = 0;
        buf_printf(&key, "%s:%" PRId64, graph_kernel(graph, call)->name, call->handle);
        const struct str *stacks = KEYED_FIND(by_call, buf_view(&key));
        if (stacks)
            place_by_stacks(&reader, call, *stacks);
    }
    buf_free(&reader.text);
    KEYED_FREE(reader.by_stack);
    return cursor.done;
}
