/* The records that make a compile's outline: its traced graph, and then its guards. */
#include "parsers/trace/records.h"

/* The graph is kept only until the next one, which comes after its forward's code and guards. */
const struct traced_graph *traced_graph_of(const struct record_context *context)
{
    const struct trace_state *state = context->trace_state;
    return state && state->traced.instances.count && state->traced_compile == state->current
               ? &state->traced
               : NULL;
}

void parse_module_source(struct record_context *context, const struct record *record)
{
    struct str source = str_before(str_after(record->body, "\"source\": \""), "\"");
    if (!str_starts(source, "L['self']._modules") || str_contains(source, "__") ||
        str_contains(source, "['_"))
        module_names_add(&context->trace_state->module_names, parser_text(context->parser), source);
}

void parse_outline_graph(struct record_context *context, const struct record *record)
{
    struct trace_state *state = context->trace_state;
    struct outline *outline = &context->compile->outline;
    state->is_split = false;
    /* A compile that restarts may log a graph for each attempt. */
    outline->modules.count = outline->lines.count = outline->repeats.count = 0;
    traced_graph_free(&state->traced);
    outline_read_graph(outline, &state->traced, context->pool, &state->module_names,
                       record->payload);
    state->traced_compile = state->current;
}

/* Trees can be most of a log. So every command counts the guards of only some graphs, and findings
 * use only those: the first ones, and each that is larger than all before it. */
static bool is_always_counted(const struct trace_state *state)
{
    enum {
        FIRST_BYTES = 2 << 20
    };
    return state->guard_bytes_read < FIRST_BYTES ||
           state->traced.nodes.count > state->most_nodes_counted;
}

static bool wants_guard_counts(const struct record_context *context)
{
    return context->parser->options->needs & NEED_GUARD_TREES ||
           is_always_counted(context->trace_state);
}

bool wants_guard_tree(const struct record_context *context)
{
    const struct trace_state *state = context->trace_state;
    return state->traced.instances.count &&
           (wants_guard_counts(context) ||
            outline_has_blocks(&trace_state_compile(context, state->traced_compile)->outline));
}

void parse_outline_guards(struct record_context *context, const struct record *record)
{
    struct trace_state *state = context->trace_state;
    struct outline *outline = &context->compile->outline;
    struct pool *pool = context->pool;
    if (!traced_graph_of(context))
        return;
    outline_describe_blocks(outline, &state->traced, pool, record->payload);
    if (!wants_guard_counts(context))
        return;
    outline_count_guards(outline, &state->traced, pool, record->payload);
    outline->guards_are_extra = !is_always_counted(state);
    state->guard_bytes_read += record->payload.len;
    state->most_nodes_counted = MAX(state->most_nodes_counted, state->traced.nodes.count);
}
