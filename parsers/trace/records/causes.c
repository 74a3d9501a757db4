/* Records that give the reason for a graph break or a recompile. */
#include "parsers/text/break_message.h"
#include "parsers/text/causes/names.h"
#include "parsers/text/causes/recompiles.h"
#include "parsers/text/guards.h"
#include "parsers/text/traceback.h"
#include "parsers/trace/records.h"

void parse_break_artifact(struct record_context *context, const struct record *record)
{
    struct compile *compile = context->compile;
    if (!compile->merge.breaks_are_exact)
        compile->breaks.count = 0; /* guesses from restart reasons */
    compile->merge.breaks_are_exact = true;
    graph_break_add(parser_text(context->parser), compile, record->payload);
}

void parse_recompile_reasons(struct record_context *context, const struct record *record)
{
    trace_state_begin(context, record);
    /* It claims to be JSON, but a lone reason may be plain text. */
    CLEANUP(buf_free) struct buf joined = {0};
    struct json_cursor list = json_enter(record->payload);
    for (struct str reason; json_next_item(&list, &reason); buf_putc(&joined, '\n'))
        json_unescape(&joined, reason);
    failed_guards_read(parser_text(context->parser), context->compile,
                       list.done ? buf_view(&joined) : record->payload);
}

void parse_dynamic_event(struct record_context *context, const struct record *record)
{
    if (!str_is(context->event_name, "automatic_dynamic"))
        return;
    struct str name, dimension, value;
    JSON_FIELDS(json_member(record->payload, "args"), {"name", &name}, {"dim_changed", &dimension},
                {"new", &value});
    /* Neither a float nor the base of a view can be made dynamic by name. */
    bool is_float =
        !str_contains(value, "(") && (str_contains(value, ".") || str_contains(value, "e-"));
    if (json_is_string(name) && !is_float && !str_ends(name, "._base\""))
        VEC_PUSH(context->compile->dynamic_sources,
                 (struct dynamic_source){.path = json_text(context->pool, name),
                                         .dimension = json_count(dimension)});
}

void parse_specialization(struct record_context *context, const struct record *record)
{
    struct str sources, stack;
    JSON_FIELDS(record->body, {"sources", &sources}, {"user_stack", &stack});
    const struct texts *names = json_texts(context->pool, sources);
    const struct texts *lines = stack_read(context, record, stack);
    TEXTS_EACH (name, names) {
        struct str path, dimension;
        str_cut(str_of(*name), ".size()[", &path, &dimension);
        VEC_PUSH(
            context->compile->dynamic_sources,
            (struct dynamic_source){.path = pool_text(context->pool, path),
                                    .dimension = number_or(str_before(dimension, "]"), UNKNOWN),
                                    .is_specialized = true,
                                    .stack = lines});
    }
}

/* A guard on a tensor has no stack, but the symbol for its size does. */
void parse_symbol_stack(struct record_context *context, const struct record *record)
{
    if (!context->compile->input_stack)
        context->compile->input_stack =
            stack_read(context, record, json_member(record->body, "user_stack"));
}

void parse_graph_after_break(struct record_context *context, const struct record *record)
{
    context->compile->needs_known_sizes |=
        STR_ANY(record->payload, str_contains, "_attention(", "_attention_forward(", "torch.conv",
                "functional.conv", "batch_norm(", "squeeze()", "torch.squeeze(");
}

void parse_graph_inputs(struct record_context *context, const struct record *record)
{
    graph_inputs_read(context->pool, context->compile, record->payload);
    context->compile->has_static_cache = compile_is_recompile(context->compile) &&
                                         str_contains(record->payload, "self.keys.index_copy_(");
}

void parse_input_name(struct record_context *context, const struct record *record)
{
    struct str source = json_member(record->body, "source");
    if (json_is_string(source) && !str_ends(source, "._base\"") &&
        !str_contains(source, "_parameters"))
        VEC_ADD(context->compile->merge.input_paths)->name = json_text(context->pool, source);
}

/* A size that is rounded from a float, as in a resize by a scale, makes every later guard slow. */
void parse_size_guard(struct record_context *context, const struct record *record)
{
    struct compile *compile = context->compile;
    if (compile->resize_call || !str_contains(str_before(record->body, "stack"), "Float"))
        return;
    for (struct str stack = json_member(record->body, "user_stack"), text;
         !compile->resize_call && json_take_item(&stack, &text);) {
        struct frame frame = stack_frame_read(context, record, text);
        if (!frame.is_wrapper)
            compile->resize_call = frame_text(context->pool, &frame);
    }
}

/* Trees can be most of a log, so each frame's is read once, and again only if its class may differ.
 * The probe's names make that needless. */
bool wants_names(const struct record_context *context)
{
    /* It is asked before the record's own compile is looked up, and that is the latest. */
    const struct compile *compile = trace_state_compile(context, context->trace_state->current);
    bool may_differ = !compile_is_recompile(compile) || text_equal(compile->function, "inner");
    TEXTS_EACH (guard, compile->failed_guards)
        may_differ = may_differ || STR_ANY(str_of(*guard), str_contains, "___check_", "args");
    return may_differ && !compile->merge.owner && !compile->merge.wrapped;
}

void parse_names(struct record_context *context, const struct record *record)
{
    names_read_guard_tree(parser_text(context->parser), context->compile, record->payload);
}
