/* Matmuls, size hints and the device's name, in traces and debug directories. */
#include "base/data/json_scan.h"
#include "parsers/text/graph_matmuls.h"
#include "parsers/text/matmul/autotune.h"
#include "parsers/trace/records.h"

static void begin_graph(struct record_context *context)
{
    struct graph_reading *graph = &context->trace_state->graph;
    VEC_FREE(graph->calls);
    *graph = (struct graph_reading){.compile = context->trace_state->current,
                                    .first_matmul = context->compile->matmuls.count};
}

static void set_folder(struct record_context *context, const struct record *record)
{
    VEC_EACH (matmul, context->compile->matmuls)
        matmul->folder = pool_text(context->parser->pool, record->graph);
}

bool parse_post_grad_graph(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->parser->pool;
    if (!context->trace_state) {
        graph_text_read(context->compile, pool, record->payload, MATMUL_FROM_GRAPH);
        set_folder(context, record);
        return true;
    }
    struct graph_reading *graph = &context->trace_state->graph;
    uint64_t hash = str_hash(record->checksum);
    if (graph->is_counted && !graph->has_code && graph->compile == context->trace_state->current &&
        graph->text_hash == hash)
        return true; /* the same graph under its other name */
    begin_graph(context);
    graph->is_counted = record->payload.len > 0;
    graph->text_hash = hash;
    graph_text_read(context->compile, pool, record->payload, MATMUL_FROM_TRACE);
    return true;
}

static void refine_by_code(struct compile *compile, size_t first_matmul, struct code_facts *code)
{
    struct map spellings = {0};
    for (size_t i = 0; i < code->matmuls.count; i++)
        *map_slot(&spellings, MAP_KEY(code->matmuls.items[i].key)) = (int64_t)i;
    matmuls_respell(&code->matmuls, &compile->matmuls, first_matmul, &compile->symbols);
    VEC_EACH (call, code->calls)
        call->key = code->matmuls.items[map_get(&spellings, MAP_KEY(call->key))].key;
    map_free(&spellings);
    matmuls_refine(&compile->matmuls, first_matmul, &code->matmuls);
}

text_vec matmuls_add_code(struct record_context *context, const struct record *record,
                          const struct code *wrapper)
{
    struct compile *compile = context->compile;
    struct graph_reading *graph = context->trace_state ? &context->trace_state->graph : NULL;
    struct code_facts code = output_code_read(context->parser->pool, wrapper,
                                              graph ? MATMUL_FROM_TRACE : MATMUL_FROM_CODE);
    VEC_APPEND(compile->symbols, code.hints);
    code.hints.count = 0;
    if (graph && graph->is_counted && graph->compile == context->trace_state->current) {
        refine_by_code(compile, graph->first_matmul, &code);
    } else {
        if (graph)
            begin_graph(context);
        code_facts_keep_ops(&code, compile);
    }
    if (graph) {
        code_call_vec earlier = graph->calls;
        graph->calls = code.calls;
        code.calls = earlier;
        graph->has_code = true;
    } else {
        set_folder(context, record);
    }
    text_vec keys = code_call_keys(graph ? &graph->calls : &code.calls, wrapper);
    code_facts_finish(&code, compile);
    return keys;
}

/* Autotuning can log code for parts of a graph, so only the cache result ends a graph. Any later
 * code belongs to a cache hit that logged no graph. */
bool parse_graph_end(struct record_context *context, const struct record *record)
{
    (void)record;
    context->trace_state->graph.is_counted = false;
    return true;
}

bool parse_symbol(struct record_context *context, const struct record *record)
{
    struct str name, hint;
    const struct json_field fields[] = {{"symbol", &name}, {"val", &hint}};
    json_fields(record->body, fields, COUNT_OF(fields));
    int64_t value = json_count(json_is_string(hint) ? json_raw_string(hint) : hint);
    if (json_is_string(name) && value != UNKNOWN)
        VEC_PUSH(context->compile->symbols,
                 (struct symbol){json_text(context->parser->pool, name), value});
    return true;
}

bool parse_device_name(struct record_context *context, const struct record *record)
{
    enum {
        MAX_NAME_SIZE = 200
    };
    struct str rest, name = {0};
    if (str_cut(record->payload, "system_info[device]: {'name': '", NULL, &rest))
        name = str_before(str_head(rest, MAX_NAME_SIZE), "'");
    else if (str_cut(record->payload, "# GPU Hardware Info:", NULL, &rest))
        name = str_before(str_after(str_head(rest, MAX_NAME_SIZE), "# "), " : ");
    context->process->device = pool_optional(context->parser->pool, name);
    return true;
}

/* A cache key has the setting as a bool up to 2.8, and by name from 2.9. With caches disabled,
 * only the guards of recent versions have it. */
bool parse_tf32_setting(struct record_context *context, const struct record *record)
{
    static const struct {
        const char *text;
        enum tf32 setting;
    } spellings[] = {{"True", TF32_ON},   {"true", TF32_ON},   {"'tf32'", TF32_ON},
                     {"False", TF32_OFF}, {"false", TF32_OFF}, {"'none'", TF32_OFF},
                     {"'ieee'", TF32_OFF}};
    struct str value;
    if (context->compile == &context->process->outside_compiles ||
        !(str_cut(record->payload, "cuda_matmul_settings: (", NULL, &value) ||
          str_cut(record->payload, "\"allow_tf32\":", NULL, &value)))
        return true;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (str_starts(value, spellings[i].text))
            context->compile->tf32 = spellings[i].setting;
    return true;
}

bool parse_autotune_span(struct record_context *context, const struct record *record)
{
    enum {
        NAME_WITHIN = 96
    };
    static const char suffix[] = "_template_autotuning\"";
    struct str name, phase, args;
    const struct json_field event[] = {{"name", &name}, {"ph", &phase}, {"args", &args}};
    if (!str_contains(str_head(record->payload, NAME_WITHIN), suffix) ||
        !json_fields(record->payload, event, COUNT_OF(event)) || !str_is(phase, "\"E\""))
        return true;
    struct str shapes, hinted, strides, dtypes, quoted_results;
    const struct json_field fields[] = {{"autotune_shape", &shapes},
                                        {"autotune_shape_hinted", &hinted},
                                        {"autotune_strides", &strides},
                                        {"autotune_dtypes", &dtypes},
                                        {"autotune_choices_stats", &quoted_results}};
    json_fields(args, fields, COUNT_OF(fields));
    struct buf results = {0};
    json_unescape(&results, quoted_results);
    if (shapes.len || hinted.len)
        tuning_add(
            &context->parser->run->measurements, context->parser->pool, context->process->rank,
            (struct tuning){
                .op = str_before(str_skip(name, 1), suffix),
                .shapes = json_raw_string(hinted.len ? hinted : shapes),
                .strides = json_raw_string(strides),
                .dtypes = json_raw_string(dtypes),
                .best_kernel = json_raw_string(json_member(buf_view(&results), "best_kernel")),
                .best_ms = json_number(json_member(buf_view(&results), "best_time")),
            });
    buf_free(&results);
    return true;
}
