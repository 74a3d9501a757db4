/*
 * Counts kernels by module and line. Calls of Triton kernels follow a comment that names the traced
 * nodes that they compute. Calls of C++ kernels have none.
 *
 *     # Topologically Sorted Source Nodes: [add, x_1], Original ATen: [aten.addmm, aten.relu]
 *     triton_poi_fused_addmm_relu_0.run(buf1, arg1_1, 128, stream=stream0)
 */
#include "parsers/text/operands.h"
#include "parsers/text/outline/outline.h"

#include <math.h>

struct named_call {
    size_t kernel;
    struct str sources;
};

static void add_share(struct code_counts *counts, double share)
{
    counts->kernels = share + (isnan(counts->kernels) ? 0 : counts->kernels);
}

static void share_call(struct outline *outline, const struct traced_graph *graph,
                       struct str sources, double share)
{
    VEC(struct traced_node) nodes = {0};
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
    VEC_FREE(nodes);
}

/* So that a saved summary holds exactly the same number. */
static void round_kernels(struct code_counts *counts)
{
    counts->kernels = round(counts->kernels * 1000) / 1000;
}

static void add_cpp_kernels(struct outline *outline, struct pool *pool, struct str code)
{
    text_vec names = {0};
    for (size_t i = 0; i < texts_count(outline->cpp_kernels); i++)
        VEC_PUSH(names, outline->cpp_kernels->items[i]);
    for (struct str before; str_cut(code, " = async_compile.cpp", &before, &code);) {
        const char *line = memrchr(before.ptr, '\n', before.len);
        VEC_PUSH(names,
                 pool_text(pool, str_skip(before, line ? (size_t)(line + 1 - before.ptr) : 0)));
    }
    if (names.count)
        outline->cpp_kernels = pool_texts(pool, &names);
}

void outline_add_kernels(struct outline *outline, const struct traced_graph *graph,
                         struct pool *pool, struct str code)
{
    add_cpp_kernels(outline, pool, code);
    struct map kernel_numbers = {0};
    VEC(struct named_call) calls = {0};
    struct str sources = {0}, line;
    for (code = str_after(code, "async_compile.wait("); str_next_line(&code, &line);) {
        line = str_trim(line);
        if (str_eat(&line, "# Topologically Sorted Source Nodes: ") ||
            str_eat(&line, "# Source Nodes: ")) {
            sources = unbracketed(line);
        } else if (str_starts(line, "triton_") || str_starts(line, "cpp_")) {
            VEC_PUSH(calls, (struct named_call){map_index(&kernel_numbers, leading_name(line)),
                                                line.ptr[0] == 't' ? sources : str_of("")});
            sources = str_of("");
        }
    }
    outline->kernel_calls = add_known(outline->kernel_calls, (int64_t)calls.count);
    /* A kernel is compiled once, however often it is called. */
    size_t *call_counts = mem_zeroed(calls.count + 1, sizeof *call_counts);
    VEC_EACH (call, calls)
        call_counts[call->kernel]++;
    VEC_EACH (call, calls)
        if (graph)
            share_call(outline, graph, call->sources, 1 / (double)call_counts[call->kernel]);
    VEC_EACH (module, outline->modules)
        round_kernels(&module->counts);
    VEC_EACH (each, outline->lines)
        round_kernels(&each->counts);
    free(call_counts);
    VEC_FREE(calls);
    map_free(&kernel_numbers);
}
