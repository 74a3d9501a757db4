#include "parsers/text/graph_matmuls.h"

#include "parsers/text/fx_graph.h"
#include "parsers/text/matmul/other_ops.h"

struct matmul_search {
    struct compile *compile;
    struct pool *pool;
    enum matmul_source source;
    KEYED_VEC(struct str) annotations; /* by name; a subgraph may use a name again */
    struct set unrelated;              /* the callees that have been found to be none of our ops */
    matmul_vec found;
};

static struct operands operands_of(const struct matmul_search *search, const struct fx_node *node,
                                   struct str arguments)
{
    struct operands operands = {.out = fx_tensor(node->annotation)};
    struct str argument;
    for (size_t i = 0; i < MAX_OPERANDS && list_next(&arguments, &argument); i++) {
        const struct str *annotation = KEYED_FIND(search->annotations, argument);
        if (annotation)
            operands.in[i] = fx_tensor(*annotation);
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
    if (str_starts(target, "torch") && !set_has(&search->unrelated, target)) {
        const struct matmul_op *op = matmul_op_find(target);
        if (op || is_other_op(target))
            add_call(search, op, node, target);
        else
            set_add(&search->unrelated, target);
    }
    *KEYED_ENTRY(search->annotations, node->name, node->annotation) = node->annotation;
}

void graph_text_read(struct compile *compile, struct pool *pool, struct str text,
                     enum matmul_source source)
{
    struct matmul_search search = {.compile = compile, .pool = pool, .source = source};
    if (str_contains(text, "mm") || str_contains(text, "linear") ||
        str_contains(text, "_matmul_4bit") || text_may_have_other_ops(text))
        fx_visit(text, visit, &search);
    matmuls_fold(&search.found, 0);
    VEC_APPEND(compile->matmuls, search.found);
    other_ops_fold(&compile->other_ops);
    VEC_FREE(search.found);
    set_free(&search.unrelated);
    KEYED_FREE(search.annotations);
}
