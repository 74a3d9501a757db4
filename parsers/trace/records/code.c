/* Generated code, which is read once for all that a command needs of it; and the later records
 * that add to its graph's rows. */
#include "parsers/text/code/graph_rows.h"
#include "parsers/trace/records.h"

struct graph *open_graph(const struct record_context *context)
{
    const graph_vec *graphs = &context->compile->graphs;
    const struct trace_state *state = context->trace_state;
    return state && state->graph_is_open && graphs->count ? VEC_LAST(*graphs) : NULL;
}

void parse_graph_nodes(struct record_context *context, const struct record *record)
{
    struct trace_state *state = context->trace_state;
    state->graph_is_open = false;
    traced_graph_free(&state->lowered);
    state->lowered_outline.lines.count = 0;
    outline_read_nodes(&state->lowered_outline, &state->lowered, context->pool,
                       &(struct module_names){0}, record->payload);
}

void parse_split(struct record_context *context, const struct record *record)
{
    (void)record;
    context->trace_state->is_split = true;
}

void parse_graph_part(struct record_context *context, const struct record *record)
{
    struct trace_state *state = context->trace_state;
    traced_graph_free(&state->part);
    state->part_outline.lines.count = 0;
    outline_read_nodes(&state->part_outline, &state->part, context->pool, &state->module_names,
                       record->payload);
}

static void add_graph(struct record_context *context, const struct code *code)
{
    struct trace_state *state = context->trace_state;
    struct node_lines nodes = {traced_graph_of(context), &context->compile->outline};
    if (state && code->is_backward)
        nodes = (struct node_lines){&state->lowered, &state->lowered_outline};
    else if (state && state->is_split)
        nodes = (struct node_lines){&state->part, &state->part_outline};
    /* Autotuning logs code for parts of a graph, before the graph's own. */
    struct graph *part = open_graph(context);
    if (part) {
        schema_free(&GRAPH_SCHEMA, part);
        context->compile->graphs.count--;
    }
    VEC_PUSH(context->compile->graphs,
             graph_from_code(context->pool, code, nodes.graph ? &nodes : NULL));
    if (state)
        state->graph_is_open = true;
}

void parse_generated_code(struct record_context *context, const struct record *record)
{
    struct compile *compile = context->compile;
    unsigned needs = context->parser->options->needs;
    if (!context->trace_state)
        needs &= NEED_MATMULS | NEED_KERNELS;
    CLEANUP(code_free) struct code code = code_read(record->payload);
    code.is_backward |= str_contains(record->graph, "_backward_");
    if (needs & NEED_OUTLINES)
        outline_add_kernels(&compile->outline, code.is_backward ? NULL : traced_graph_of(context),
                            context->pool, &code);
    if (needs & NEED_SCHEDULES) {
        if (code.number != UNKNOWN)
            compile_link_graph(compile, code.number);
        if (code.is_python)
            compile->size.kernels = add_known(
                compile->size.kernels, VEC_SUM(int64_t, kernel, code.kernels, kernel->is_defined));
        schedule_add_code(context, &code);
    }
    if (needs & NEED_MATMULS)
        matmuls_add_code(context, record, &code);
    if (needs & NEED_KERNELS && code.is_python)
        add_graph(context, &code);
}

void parse_kernel_stacks(struct record_context *context, const struct record *record)
{
    struct graph *graph = open_graph(context);
    /* A hit in the cache can log this record without a payload. */
    if (graph && record->payload.len)
        check_payload(context,
                      graph_place_by_stacks(graph, parser_text(context->parser), record->payload));
}

void parse_graph_key(struct record_context *context, const struct record *record)
{
    struct graph *graph = open_graph(context);
    if (graph && !str_ends(record->name, "_bypass"))
        graph->cache_key = json_text(context->pool, json_member(record->payload, "key"));
    context->trace_state->graph_is_open = false;
    traced_graph_free(&context->trace_state->part);
}
