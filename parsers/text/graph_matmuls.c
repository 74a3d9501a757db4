#include "parsers/text/graph_matmuls.h"

#include "base/map.h"
#include "parsers/text/fx_graph.h"
#include "parsers/text/matmul/other_ops.h"

struct matmul_search {
    struct compile *compile;
    struct pool *pool;
    enum matmul_source source;
    struct map node_numbers;     /* by name; a subgraph may use a name again */
    VEC(struct str) annotations; /* by node number */
    matmul_vec found;
};

static struct operands operands_of(const struct matmul_search *search, const struct fx_node *node,
                                   struct str arguments)
{
    struct operands operands = {.out = fx_tensor(node->annotation)};
    struct str argument;
    for (size_t i = 0; i < MAX_OPERANDS && list_next(&arguments, &argument); i++) {
        int64_t number = map_get(&search->node_numbers, argument);
        if (number >= 0 && search->annotations.items)
            operands.in[i] = fx_tensor(search->annotations.items[number]);
    }
    return operands;
}

/* `op` is NULL for attention or a convolution. */
static void add_call(struct matmul_search *search, const struct matmul_op *op,
                     const struct fx_node *node, struct str target)
{
    struct str arguments = unbracketed(str_skip(node->value, target.len));
    struct operands operands = operands_of(search, node, arguments);
    struct fx_place place = fx_place(node->comment);
    const char *file = pool_optional(search->pool, place.file);
    if (!op) {
        struct other_op other =
            other_op_read(search->pool, target, arguments, &operands, search->source);
        other.file = file;
        other.line = place.line;
        VEC_PUSH(search->compile->other_ops, other);
        return;
    }
    size_t first = search->found.count;
    operands_add_matmuls(&search->found, search->pool, op, &operands, search->source);
    for (size_t i = first; i < search->found.count; i++) {
        search->found.items[i].file = file;
        search->found.items[i].line = place.line;
        search->found.items[i].code = pool_optional(search->pool, place.code);
    }
}

static void visit(void *context, const struct fx_node *node)
{
    struct matmul_search *search = context;
    struct str target = leading_name(node->value);
    const struct matmul_op *op = str_starts(target, "torch") ? matmul_op_find(target) : NULL;
    if (op || is_other_op(target))
        add_call(search, op, node, target);
    *map_slot(&search->node_numbers, node->name) = (int64_t)search->annotations.count;
    VEC_PUSH(search->annotations, node->annotation);
}

void graph_text_read(struct compile *compile, struct pool *pool, struct str text,
                     enum matmul_source source)
{
    struct matmul_search search = {.compile = compile, .pool = pool, .source = source};
    if (str_contains(text, "mm") || str_contains(text, "linear") ||
        str_contains(text, "_matmul_4bit") || text_may_have_other_ops(text))
        fx_visit(text, visit, &search);
    matmuls_fold(&search.found, 0);
    VEC_EACH (matmul, search.found)
        VEC_PUSH(compile->matmuls, *matmul);
    other_ops_fold(&compile->other_ops);
    VEC_FREE(search.found);
    map_free(&search.node_numbers);
    VEC_FREE(search.annotations);
}
