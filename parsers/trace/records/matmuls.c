/* Matmuls, size hints and the device's name, in traces and debug directories. */
#include "parsers/text/graph_matmuls.h"
#include "parsers/text/matmul/autotune.h"
#include "parsers/trace/records.h"

static void begin_graph(struct record_context *context)
{
    struct graph_matmuls *graph = &context->trace_state->graph;
    VEC_FREE(graph->calls);
    *graph = (struct graph_matmuls){.compile = context->trace_state->current,
                                    .first_matmul = context->compile->matmuls.count};
}

static void set_folder(struct record_context *context, const struct record *record)
{
    VEC_EACH (matmul, context->compile->matmuls)
        matmul->folder = pool_text(context->pool, record->graph);
}

void parse_post_grad_graph(struct record_context *context, const struct record *record)
{
    struct pool *pool = context->pool;
    if (!context->trace_state) {
        graph_text_read(context->compile, pool, record->payload, MATMUL_FROM_GRAPH);
        set_folder(context, record);
        return;
    }
    struct graph_matmuls *graph = &context->trace_state->graph;
    uint64_t hash = str_hash(record->checksum);
    if (graph->is_counted && !graph->has_code && graph->compile == context->trace_state->current &&
        graph->text_hash == hash)
        return; /* the same graph under its other name */
    begin_graph(context);
    graph->is_counted = record->payload.len > 0;
    graph->text_hash = hash;
    graph_text_read(context->compile, pool, record->payload, MATMUL_FROM_TRACE);
}

void matmuls_add_code(struct record_context *context, const struct record *record,
                      struct code *code)
{
    struct compile *compile = context->compile;
    if (!context->trace_state) {
        output_code_read(compile, context->pool, code, MATMUL_FROM_CODE, NULL);
        set_folder(context, record);
        return;
    }
    struct graph_matmuls *graph = &context->trace_state->graph;
    if (!graph->is_counted || graph->compile != context->trace_state->current)
        begin_graph(context);
    graph->calls.count = 0;
    output_code_read(compile, context->pool, code, MATMUL_FROM_TRACE, graph);
    graph->has_code = true;
}

/* Autotuning can log code for parts of a graph, so only the cache result ends a graph. Any later
 * code belongs to a cache hit that logged no graph. */
void parse_graph_end(struct record_context *context, const struct record *record)
{
    (void)record;
    context->trace_state->graph.is_counted = false;
}

void parse_symbol(struct record_context *context, const struct record *record)
{
    struct str name, hint;
    JSON_FIELDS(record->body, {"symbol", &name}, {"val", &hint});
    int64_t value = json_count(json_unquoted(hint));
    if (json_is_string(name) && value != UNKNOWN)
        VEC_PUSH(context->compile->symbols, (struct symbol){json_text(context->pool, name), value});
}

void parse_device_name(struct record_context *context, const struct record *record)
{
    enum {
        MAX_NAME_SIZE = 200
    };
    struct str rest, name = {0};
    if (str_cut(record->payload, "system_info[device]: {'name': '", NULL, &rest))
        name = str_before(str_head(rest, MAX_NAME_SIZE), "'");
    else if (str_cut(record->payload, "# GPU Hardware Info:", NULL, &rest))
        name = str_before(str_after(str_head(rest, MAX_NAME_SIZE), "# "), " : ");
    context->process->device = pool_optional(context->pool, name);
}

/* A cache key has the setting as a bool up to 2.8, and by name from 2.9. With caches disabled,
 * only the guards of recent versions have it. */
void parse_tf32_setting(struct record_context *context, const struct record *record)
{
    struct str value;
    if (context->compile == &context->process->outside_compiles ||
        !(str_cut(record->payload, "cuda_matmul_settings: (", NULL, &value) ||
          str_cut(record->payload, "\"allow_tf32\":", NULL, &value)))
        return;
    if (STR_ANY(value, str_starts, "True", "true", "'tf32'"))
        context->compile->tf32 = TF32_ON;
    else if (STR_ANY(value, str_starts, "False", "false", "'none'", "'ieee'"))
        context->compile->tf32 = TF32_OFF;
}

void parse_autotune_span(struct record_context *context, const struct record *record)
{
    static const char suffix[] = "_template_autotuning";
    struct str phase, args;
    if (!str_ends(context->event_name, suffix) ||
        !JSON_FIELDS(record->payload, {"ph", &phase}, {"args", &args}) || !str_is(phase, "\"E\""))
        return;
    struct str shapes, hinted, strides, dtypes, quoted_results;
    JSON_FIELDS(args, {"autotune_shape", &shapes}, {"autotune_shape_hinted", &hinted},
                {"autotune_strides", &strides}, {"autotune_dtypes", &dtypes},
                {"autotune_choices_stats", &quoted_results});
    CLEANUP(buf_free) struct buf results = {0};
    json_unescape(&results, quoted_results);
    if (shapes.len || hinted.len)
        tuning_add(
            &context->parser->run->measurements, context->pool, context->process->rank,
            (struct tuning){
                .op = str_before(context->event_name, suffix),
                .shapes = json_raw_string(hinted.len ? hinted : shapes),
                .strides = json_raw_string(strides),
                .dtypes = json_raw_string(dtypes),
                .best_kernel = json_raw_string(json_member(buf_view(&results), "best_kernel")),
                .best_ms = json_number(json_member(buf_view(&results), "best_time")),
            });
}
