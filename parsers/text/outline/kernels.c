/* Counts kernels by module and line, from the traced nodes that the comment on a call names. */
#include "parsers/text/outline/outline.h"
#include "parsers/text/syntax.h"

#include <math.h>

static void add_share(struct code_counts *counts, double share)
{
    counts->kernels = share + (isnan(counts->kernels) ? 0 : counts->kernels);
}

static void share_call(struct outline *outline, const struct traced_graph *graph,
                       struct str sources, double share)
{
    CLEANUP(vec_free) VEC(struct traced_node) nodes = {0};
    for (struct str name; list_next(&sources, &name);) {
        int64_t node = map_get(&graph->node_of_name, name);
        if (node >= 0)
            VEC_PUSH(nodes, graph->nodes.items[node]);
    }
    VEC_EACH (node, nodes) {
        size_t entry = graph->instances.items[node->instance].entry;
        add_share(&outline->modules.items[entry].counts, share / (double)nodes.count);
        if (node->line != UNKNOWN)
            add_share(&outline->lines.items[node->line].counts, share / (double)nodes.count);
    }
}

/* So that a saved summary holds exactly the same number. */
static void round_kernels(struct code_counts *counts)
{
    counts->kernels = round(counts->kernels * 1000) / 1000;
}

static void add_cpp_kernels(struct outline *outline, struct pool *pool, const struct code *code)
{
    text_vec names = texts_to_vec(outline->cpp_kernels);
    VEC_EACH (kernel, code->kernels)
        if (kernel->is_defined && kernel->kind == KERNEL_CPP)
            VEC_PUSH(names, pool_text(pool, kernel->name));
    outline->cpp_kernels = pool_texts_optional(pool, &names);
}

static bool is_generated_call(const struct code *code, const struct code_step *step)
{
    const struct code_kernel *kernel = code_called(code, step);
    return kernel && kernel->kind < KERNEL_LIBRARY && !step->is_repeat;
}

void outline_add_kernels(struct outline *outline, const struct traced_graph *graph,
                         struct pool *pool, const struct code *code)
{
    add_cpp_kernels(outline, pool, code);
    outline->kernel_calls = MAX(outline->kernel_calls, 0);
    /* A kernel is compiled once, however often it is called. */
    CLEANUP(pointer_free) double *calls = mem_zeroed(code->kernels.count + 1, sizeof *calls);
    VEC_EACH (step, code->steps) {
        if (is_generated_call(code, step)) {
            calls[step->statement->kernel]++;
            outline->kernel_calls++;
        }
    }
    VEC_EACH (step, code->steps)
        if (graph && is_generated_call(code, step) && code_called(code, step)->kind != KERNEL_CPP)
            share_call(outline, graph, step->statement->source_nodes,
                       1 / calls[step->statement->kernel]);
    VEC_EACH (module, outline->modules)
        round_kernels(&module->counts);
    VEC_EACH (each, outline->lines)
        round_kernels(&each->counts);
}
