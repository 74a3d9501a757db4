/* One text as a traced graph, as its guard tree and as its generated code. */
#include "parsers/text/code/graph_rows.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct pool *pool = pool_create();
    struct outline outline = {0};
    struct traced_graph graph = {0};
    outline_read_graph(&outline, &graph, pool, &(struct module_names){0}, text);
    outline_describe_blocks(&outline, &graph, pool, text);
    outline_count_guards(&outline, &graph, pool, text);
    struct code code = code_read(text);
    outline_add_kernels(&outline, &graph, pool, &code);
    struct graph rows = graph_from_code(pool, &code, &(struct node_lines){&graph, &outline});
    schema_free(&GRAPH_SCHEMA, &rows);
    code_free(&code);
    /* Every node is in one module, and in at most one repeat. */
    int64_t repeated = 0;
    VEC_EACH (repeat, outline.repeats)
        repeated += repeat->nodes;
    if (outline_nodes(&outline) != (int64_t)graph.nodes.count || repeated > outline_nodes(&outline))
        abort();
    traced_graph_free(&graph);
    VEC_FREE(outline.modules);
    VEC_FREE(outline.lines);
    VEC_FREE(outline.repeats);
    pool_destroy(pool);
    return 0;
}
