/* Records that give the reason for a graph break or a recompile. */
#include "base/data/json_scan.h"
#include "parsers/text/break_message.h"
#include "parsers/text/causes/names.h"
#include "parsers/text/causes/recompiles.h"
#include "parsers/text/frames.h"
#include "parsers/text/guards.h"
#include "parsers/trace/records.h"

bool parse_break_artifact(struct record_context *context, const struct record *record)
{
    struct compile *compile = context->compile;
    if (!compile->merge.breaks_are_exact)
        compile->breaks.count = 0; /* guesses from restart reasons */
    compile->merge.breaks_are_exact = true;
    graph_break_add(parser_text(context->parser), compile, record->payload);
    return true;
}

bool parse_recompile_reasons(struct record_context *context, const struct record *record)
{
    trace_state_begin(context, record);
    /* It claims to be JSON, but a lone reason may be plain text. */
    const struct texts *listed = json_texts(context->parser->pool, record->payload);
    struct buf joined = {0};
    for (size_t i = 0; i < texts_count(listed); i++)
        buf_printf(&joined, "%s\n", listed->items[i]);
    struct str reasons = listed ? buf_view(&joined) : record->payload;
    context->compile->failed_guards = failed_guards_parse(parser_text(context->parser), reasons);
    context->compile->input_stack = failed_guards_stack(parser_text(context->parser), reasons);
    buf_free(&joined);
    return true;
}

bool parse_dynamic_event(struct record_context *context, const struct record *record)
{
    enum {
        NAME_WITHIN = 48
    };
    if (!str_contains(str_head(record->payload, NAME_WITHIN), "\"automatic_dynamic\""))
        return true;
    struct str name, dimension, value;
    const struct json_field fields[] = {
        {"name", &name}, {"dim_changed", &dimension}, {"new", &value}};
    json_fields(json_member(record->payload, "args"), fields, COUNT_OF(fields));
    /* Neither a float nor the base of a view can be made dynamic by name. */
    bool is_float =
        !str_contains(value, "(") && (str_contains(value, ".") || str_contains(value, "e-"));
    if (json_is_string(name) && !is_float && !str_ends(name, "._base\""))
        VEC_PUSH(context->compile->dynamic_sources,
                 (struct dynamic_source){.path = json_text(context->parser->pool, name),
                                         .dimension = json_count(dimension)});
    return true;
}

bool parse_specialization(struct record_context *context, const struct record *record)
{
    struct str sources, stack;
    const struct json_field fields[] = {{"sources", &sources}, {"user_stack", &stack}};
    json_fields(record->body, fields, COUNT_OF(fields));
    const struct texts *names = json_texts(context->parser->pool, sources);
    const struct texts *lines = stack_read(context, record, stack);
    for (size_t i = 0; i < texts_count(names); i++) {
        struct str path, dimension;
        str_cut(str_of(names->items[i]), ".size()[", &path, &dimension);
        VEC_PUSH(
            context->compile->dynamic_sources,
            (struct dynamic_source){.path = pool_text(context->parser->pool, path),
                                    .dimension = number_or(str_before(dimension, "]"), UNKNOWN),
                                    .is_specialized = true,
                                    .stack = lines});
    }
    return true;
}

/* A guard on a tensor has no stack, but the symbol for its size does. */
bool parse_symbol_stack(struct record_context *context, const struct record *record)
{
    if (!context->compile->input_stack)
        context->compile->input_stack =
            stack_read(context, record, json_member(record->body, "user_stack"));
    return true;
}

bool parse_graph_after_break(struct record_context *context, const struct record *record)
{
    static const char *const calls[] = {"_attention(",     "_attention_forward(", "torch.conv",
                                        "functional.conv", "batch_norm(",         "squeeze()",
                                        "torch.squeeze("};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        context->compile->needs_known_sizes |= str_contains(record->payload, calls[i]);
    return true;
}

bool parse_graph_inputs(struct record_context *context, const struct record *record)
{
    graph_inputs_read(context->parser->pool, context->compile, record->payload);
    context->compile->has_static_cache = compile_is_recompile(context->compile) &&
                                         str_contains(record->payload, "self.keys.index_copy_(");
    return true;
}

bool parse_input_name(struct record_context *context, const struct record *record)
{
    struct str source = json_member(record->body, "source");
    if (json_is_string(source) && !str_ends(source, "._base\"") &&
        !str_contains(source, "_parameters"))
        VEC_ADD(context->compile->merge.input_paths)->name =
            json_text(context->parser->pool, source);
    return true;
}

/* A size that is rounded from a float, as in a resize by a scale, makes every later guard slow. */
bool parse_size_guard(struct record_context *context, const struct record *record)
{
    struct str text;
    if (context->compile->resize_call || !str_contains(str_before(record->body, "stack"), "Float"))
        return true;
    struct json_cursor frames = json_enter(json_member(record->body, "user_stack"));
    while (json_next_item(&frames, &text)) {
        struct frame frame = stack_frame_read(context, record, text);
        if (!frame.is_wrapper) {
            context->compile->resize_call = frame_text(context->parser->pool, &frame);
            break;
        }
    }
    return true;
}

/* Trees can be most of a log, so each frame's is read once, and again only if its class may differ.
 * The probe's names make that needless. */
bool wants_names(const struct record_context *context)
{
    /* It is asked before the record's own compile is looked up, and that is the latest. */
    const struct compile *compile = trace_state_compile(context, context->trace_state->current);
    const struct texts *guards = compile->failed_guards;
    bool may_differ = !compile_is_recompile(compile) || text_equal(compile->function, "inner");
    for (size_t i = 0; i < texts_count(guards) && !may_differ; i++)
        may_differ = str_contains(str_of(guards->items[i]), "___check_") ||
                     str_contains(str_of(guards->items[i]), "args");
    return may_differ && !compile->merge.owner && !compile->merge.wrapped;
}

bool parse_names(struct record_context *context, const struct record *record)
{
    names_read_guard_tree(parser_text(context->parser), context->compile, record->payload);
    return true;
}
