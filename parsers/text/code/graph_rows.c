#include "parsers/text/code/graph_rows.h"

#include "parsers/text/syntax.h"

#include <math.h>

/* "aten::mm" for extern_kernels.mm, aten.mm.out and torch.ops.aten.mm.default. */
static const char *operator_name(struct pool *pool, struct str callee)
{
    struct str space;
    str_eat(&callee, "torch.ops.");
    str_cut(callee, ".", &space, &callee);
    if (str_is(space, "extern_kernels") || str_is(space, "workspace")) {
        space = str_of("aten");
        str_eat(&callee, "bias_");
    }
    return pool_format(pool, "%.*s::%.*s", STR_ARG(space), STR_ARG(str_before(callee, ".")));
}

static struct kernel kernel_row(struct pool *pool, const struct code_kernel *defined)
{
    struct kernel kernel = {.name = pool_text(pool, defined->name),
                            .source_hash = pool_optional(pool, defined->source_hash),
                            .kind = defined->kind};
    if (!kernel_is_generated(&kernel))
        kernel.op = operator_name(pool, defined->name);
    if (kernel.kind == KERNEL_CPP)
        return kernel;
    kernel.uses_float64 =
        str_contains(defined->source, "tl.float64") || str_contains(defined->source, "'*fp64'");
    kernel.uses_atomics = str_contains(defined->source, "tl.atomic_");
    struct str parameters = code_kernel_parameters(defined), name;
    for (uint64_t bit = 1; bit && list_next(&parameters, &name); bit <<= 1)
        kernel.in_out_arguments |= str_starts(name, "in_out_ptr") ? bit : 0;
    return kernel;
}

/* "op1_op2" for "op1, op2", as the log of estimates has it. */
static const char *fused_name(struct pool *pool, struct str nodes)
{
    struct buf joined = {0};
    for (struct str node; list_next(&nodes, &node);)
        buf_printf(&joined, "%s%.*s", joined.len ? "_" : "", STR_ARG(node));
    return pool_take_optional(pool, &joined);
}

struct graph graph_from_code(struct pool *pool, const struct code *code,
                             const struct node_lines *nodes)
{
    struct graph graph = {.number = code->number,
                          .is_backward = code->is_backward,
                          .has_control_flow = code->has_control_flow};
    VEC_EACH (kernel, code->kernels)
        VEC_PUSH(graph.kernels, kernel_row(pool, kernel));
    VEC_EACH (step, code->steps) {
        const struct statement *statement = step->statement;
        if (statement->kernel == UNKNOWN)
            continue;
        struct kernel_call call = {.kernel = statement->kernel,
                                   .is_in_subgraph = step->is_in_subgraph,
                                   .handle = statement->handle,
                                   .nodes = fused_name(pool, statement->scheduler_nodes),
                                   .estimate = NAN,
                                   .matmul = statement->matmul};
        const struct kernel *kernel = graph_kernel(&graph, &call);
        if (text_equal(kernel->name, WORKSPACE_SUM) && graph.calls.count) {
            call.lines = VEC_LAST(graph.calls)->lines;
            call.module = VEC_LAST(graph.calls)->module;
        } else if (nodes) {
            call_place_by_nodes(&call, kernel, pool, nodes, statement->source_nodes);
        }
        VEC_PUSH(graph.calls, call);
    }
    return graph;
}

static bool is_fused_node(const struct scheduled_node *node)
{
    return node->name.len && !str_contains(node->name, ".");
}

/* The user's own Triton kernels have no hash, and their nodes no name. */
static bool has_fused_node(const struct graph *graph, const struct kernel_call *call)
{
    const struct kernel *kernel = graph_kernel(graph, call);
    bool is_users = kernel->kind == KERNEL_TRITON && !str_starts(str_of(kernel->name), "triton_") &&
                    !str_starts(str_of(kernel->name), "multi_kernel");
    return !call->is_in_subgraph && !is_users &&
           (kernel_is_generated(kernel) || text_equal(kernel->name, WORKSPACE_SUM));
}

/* The nodes and the calls between two library calls. */
struct segment {
    const struct scheduled_node *node, *nodes_end;
    struct kernel_call *call, *calls_end;
};

/* Nodes that launch nothing have an estimate of 0. Several nodes may share one C++ kernel, and
 * then the counts differ, and no call gets a node. */
static void pair_fused_nodes(const struct graph *graph, struct pool *pool, struct segment segment)
{
    size_t calls = 0, nodes = 0, estimated = 0;
    for (const struct kernel_call *call = segment.call; call < segment.calls_end; call++)
        calls += has_fused_node(graph, call);
    for (const struct scheduled_node *node = segment.node; node < segment.nodes_end; node++) {
        nodes += is_fused_node(node);
        estimated += is_fused_node(node) && node->estimate > 0;
    }
    struct kernel_call *call = segment.call;
    for (const struct scheduled_node *node = segment.node;
         node < segment.nodes_end && (calls == nodes || calls == estimated); node++) {
        if (!is_fused_node(node) || (calls != nodes && !(node->estimate > 0)))
            continue;
        while (!has_fused_node(graph, call))
            call++;
        call->nodes = pool_text(pool, node->name);
        call++->estimate = node->estimate;
    }
}

/* A few library calls have nodes without a name, so those are passed over. */
static struct kernel_call *next_library_call(const struct graph *graph, struct kernel_call *call,
                                             struct str name)
{
    enum {
        MAX_PASSED_OVER = 8
    };
    for (size_t passed = 0; call < graph->calls.items + graph->calls.count; call++) {
        const struct kernel *kernel = graph_kernel(graph, call);
        if (kernel_is_generated(kernel) || call->is_in_subgraph || has_fused_node(graph, call))
            continue;
        if (str_is(name, kernel->name))
            return call;
        if (++passed > MAX_PASSED_OVER)
            break;
    }
    return NULL;
}

void graph_add_estimates(struct graph *graph, struct pool *pool, const scheduled_vec *nodes)
{
    if (!graph->calls.count || !nodes->count)
        return;
    struct segment segment = {.node = nodes->items, .call = graph->calls.items};
    CLEANUP(set_free) struct set uncalled = {0}; /* so that no name is searched for in vain twice */
    VEC_EACH (node, *nodes) {
        if (!node->name.len || is_fused_node(node) || set_has(&uncalled, node->name))
            continue;
        struct kernel_call *call = next_library_call(graph, segment.call, node->name);
        if (!call) {
            set_add(&uncalled, node->name);
            continue;
        }
        pair_fused_nodes(graph, pool, (struct segment){segment.node, node, segment.call, call});
        call->nodes = graph_kernel(graph, call)->name;
        call->estimate = node->estimate;
        segment = (struct segment){.node = node + 1, .call = call + 1};
    }
    segment.nodes_end = nodes->items + nodes->count;
    segment.calls_end = graph->calls.items + graph->calls.count;
    pair_fused_nodes(graph, pool, segment);
}
