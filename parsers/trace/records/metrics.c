/* compilation_metrics and its relatives: a compile's function, outcome and settings. */
#include "parsers/text/break_message.h"
#include "parsers/text/causes/refusals.h"
#include "parsers/text/guards.h"
#include "parsers/trace/records.h"

static void read_outcome(struct record_context *context, struct str type, struct str reason)
{
    static const char limit_pattern[] =
        "(?s)^(?=.*limit (?:exceeded|reached)).*?((?:accumulated_)?(?:recompile|cache_size)_limit)"
        "(?:.*?currently set to (\\d+))?";
    struct compile *compile = context->compile;
    struct pool *pool = context->pool;
    if (!type.len)
        return;
    if (compile != &context->process->outside_compiles)
        compile->status = COMPILE_FAILED;
    compile->failure.type = json_text(pool, type);
    compile->failure.reason = json_text(pool, reason);
    struct match match;
    if (!parser_find(context->parser, limit_pattern, str_of(compile->failure.reason), &match))
        return;
    compile->limit = match.group[2].len ? pool_format(pool, "%.*s (%.*s)", STR_ARG(match.group[1]),
                                                      STR_ARG(match.group[2]))
                                        : pool_text(pool, match.group[1]);
}

/* A restart that is no graph break gives no reason, or only the class of its exception. */
static void breaks_from_restarts(struct record_context *context, struct str restart_reasons)
{
    const struct texts *reasons = json_texts(context->pool, restart_reasons);
    TEXTS_EACH (reason, reasons)
        if (!text_equal(*reason, "Unknown reason") && !str_starts(str_of(*reason), "<class '"))
            SCHEMA_ADD(context->compile->breaks, GRAPH_BREAK_SCHEMA)->reason =
                pool_text(context->pool, str_before(str_of(*reason), "\n"));
}

/* A config is JSON inside a JSON string. Settings that are off are left out, as most are. */
static void add_config(struct pool *pool, text_vec *settings, const char *group, struct str quoted)
{
    CLEANUP(buf_free) struct buf config = {0};
    json_unescape(&config, quoted);
    struct json_cursor cursor = json_enter(buf_view(&config));
    for (struct str key, value; json_next_member(&cursor, &key, &value);)
        if (!str_is(value, "false") && !str_is(value, "null"))
            VEC_PUSH(*settings,
                     pool_format(pool, "%s.%.*s=%.*s", group, STR_ARG(key), STR_ARG(value)));
}

static void read_config(struct record_context *context, struct str metrics)
{
    struct str dynamo, inductor, functorch;
    JSON_FIELDS(metrics, {"dynamo_config", &dynamo}, {"inductor_config", &inductor},
                {"functorch_config", &functorch});
    struct pool *pool = context->pool;
    text_vec settings = {0};
    add_config(pool, &settings, "dynamo", dynamo);
    add_config(pool, &settings, "functorch", functorch);
    add_config(pool, &settings, "inductor", inductor);
    context->process->config = pool_texts_optional(pool, &settings);
}

/* `[["triton_poi_fused_0", 288597], ...]` inside a JSON string. */
static void read_kernel_times(struct record_context *context, struct str quoted)
{
    CLEANUP(buf_free) struct buf times = {0};
    json_unescape(&times, quoted);
    for (struct str pairs = buf_view(&times), pair, name, time; json_take_item(&pairs, &pair);) {
        if (json_take_item(&pair, &name) && json_is_string(name) && json_take_item(&pair, &time))
            VEC_PUSH(context->compile->kernels,
                     (struct kernel_time){json_text(context->pool, name), KERNEL_COMPILE,
                                          from_seconds(json_number(time) / MICROS_PER_SECOND)});
    }
}

struct common_fields {
    struct str fail_type, fail_reason, kernel_times, cudagraph_skip, logging_us;
};

#define COMMON_FIELDS(common)                                                                      \
    {"fail_type", &(common).fail_type}, {"fail_reason", &(common).fail_reason},                    \
        {"structured_logging_overhead_us", &(common).logging_us},                                  \
        {"triton_kernel_compile_times_us", &(common).kernel_times},                                \
    {                                                                                              \
        "cudagraph_skip_reason", &(common).cudagraph_skip                                          \
    }

static void read_common(struct record_context *context, const struct common_fields *common)
{
    read_outcome(context, common->fail_type, common->fail_reason);
    if (!context->trace_state->lists_all_kernels)
        read_kernel_times(context, common->kernel_times);
    /* Each record has the total so far for its compile id. */
    struct overheads *overheads = &context->compile->overheads;
    overheads->logging = MAX(overheads->logging, json_count(common->logging_us));
    const char *skip = json_text(context->pool, common->cudagraph_skip);
    if (skip)
        VEC_PUSH(
            context->compile->cudagraph_skips,
            cudagraph_warning_parse(parser_text(context->parser), CUDAGRAPH_SKIPPED, str_of(skip)));
}

static micros duration(struct str seconds, struct str microseconds)
{
    return from_seconds(seconds.len ? json_number(seconds)
                                    : json_number(microseconds) / MICROS_PER_SECOND);
}

/* As it held for this compile: torch.compile's own argument replaces the setting meanwhile. */
static int64_t cache_limit_in(struct str quoted_config)
{
    struct str value = str_after(quoted_config, "\"recompile_limit\\\": ");
    if (!value.len)
        value = str_after(quoted_config, "\"cache_size_limit\\\": ");
    int64_t limit;
    return str_eat_digits(&value, &limit) ? limit : UNKNOWN;
}

void parse_metrics(struct record_context *context, const struct record *record)
{
    struct common_fields common;
    struct str function, file, line, fail_file, fail_line, restarts, break_total, version, guard;
    struct str forward_s, forward_us, backend_s, backend_us, inductor_s, config;
    struct str ops, nodes, inputs, guards, shape_guards, guard_latency, cached, compiler_config;
    JSON_FIELDS(
        record->body, COMMON_FIELDS(common), {"co_name", &function}, {"co_filename", &file},
        {"co_firstlineno", &line}, {"fail_user_frame_filename", &fail_file},
        {"fail_user_frame_lineno", &fail_line}, {"restart_reasons", &restarts},
        {"num_graph_breaks", &break_total}, {"pytorch_version", &version},
        {"recompile_reason", &guard}, {"dynamo_config", &config},
        {"entire_frame_compile_time_s", &forward_s},
        {"dynamo_cumulative_compile_time_us", &forward_us}, {"backend_compile_time_s", &backend_s},
        {"aot_autograd_cumulative_compile_time_us", &backend_us},
        {"inductor_compile_time_s", &inductor_s}, {"graph_op_count", &ops},
        {"graph_node_count", &nodes}, {"graph_input_count", &inputs}, {"guard_count", &guards},
        {"shape_env_guard_count", &shape_guards}, {"guard_latency_us", &guard_latency},
        {"cache_size", &cached}, {"compiler_config", &compiler_config});
    if (record->id.frame == UNKNOWN)
        trace_state_select_capture(context);
    struct pool *pool = context->pool;
    struct compile *compile = context->compile;
    read_common(context, &common);
    if (!context->process->torch)
        context->process->torch = json_text(pool, version);
    if (!context->process->config && config.len)
        read_config(context, record->body);
    context->trace_state->has_metrics = true;
    struct compile_state *state = current_compile_state(context);
    if (!state)
        return;

    if (json_is_string(function)) {
        compile->function = json_text(pool, function);
        compile->file = json_text(pool, file);
        compile->line = MAX(json_count(line), 0);
    }
    compile->size =
        (struct graph_size){json_count(ops),    json_count(nodes),        json_count(inputs),
                            json_count(guards), json_count(shape_guards), compile->size.kernels};
    compile->overheads.guard_latency = duration(str_of(""), guard_latency);
    compile->is_declined = compile->merge.reached_backend && !compile->failure.type && !ops.len &&
                           str_contains(record->body, "\"graph_op_count\": null");
    if (compile_is_recompile(compile)) {
        compile->cached = json_count(cached);
        compile->cache_limit = cache_limit_in(config);
        context->process->dynamic_sources = pool_optional(
            pool, str_before(str_after(compiler_config, "\"dynamic_sources\\\": \\\""), "\\\""));
    }
    compile->failure.is_suppressed =
        compile->failure.type && str_contains(record->body, "\"config_suppress_errors\": true");
    compile->failure.file = json_text(pool, fail_file);
    compile->failure.line = MAX(json_count(fail_line), 0);
    if (!compile->failed_guards && json_is_string(guard) && compile_is_recompile(compile))
        failed_guards_read(parser_text(context->parser), compile, str_of(json_text(pool, guard)));
    /* A version that logs this total, even as null, also logs an artifact for each break. */
    compile->merge.breaks_are_exact |=
        break_total.len > 0 ||
        (restarts.len > strlen("[]") && str_contains(record->body, "\"num_graph_breaks\": null"));
    if (!compile->merge.breaks_are_exact)
        breaks_from_restarts(context, restarts);

    state->finished = true;
    state->forward_time = duration(forward_s, forward_us);
    state->backend_time = duration(backend_s, backend_us);
    state->inductor_time = duration(inductor_s, str_of(""));
    open_spans_end_parent(&state->open, 0, context->trace_state->now);
}

void parse_backward_metrics(struct record_context *context, const struct record *record)
{
    struct common_fields common;
    struct str inductor_s, elapsed_s;
    JSON_FIELDS(record->body, COMMON_FIELDS(common), {"inductor_compile_time_s", &inductor_s},
                {"elapsed_time", &elapsed_s});
    read_common(context, &common);
    struct compile_state *state = current_compile_state(context);
    /* A backward that compiles inside the forward is already part of the forward's time. */
    if (state && state->finished) {
        micros time = duration(elapsed_s.len ? elapsed_s : inductor_s, str_of(""));
        state->backward_time = MAX(state->backward_time, time);
        state->backward_end = context->trace_state->now;
        open_spans_end_parent(&state->open, 0, context->trace_state->now);
    }
}

void parse_runtime_metrics(struct record_context *context, const struct record *record)
{
    struct common_fields common;
    JSON_FIELDS(record->body, COMMON_FIELDS(common));
    common.fail_type.len = 0; /* an error while running is no failure to compile */
    read_common(context, &common);
}

void parse_version(struct record_context *context, const struct record *record)
{
    const char *version = json_text(context->pool, json_member(record->payload, "pytorch_version"));
    context->process->torch = text_or(version, context->process->torch);
}

void parse_version_comment(struct record_context *context, const struct record *record)
{
    struct str version = str_before(str_after(record->payload, "# torch version: "), "\n");
    context->process->torch = pool_optional(context->pool, str_trim(version));
}
