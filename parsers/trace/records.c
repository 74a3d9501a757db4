#include "parsers/trace/records.h"

struct rule {
    const char *kind;
    const char *name; /* of an artifact; a trailing * matches any ending */
    unsigned needs;   /* runs for commands with any of these needs, or for all when 0 */
    bool reads_payload;
    bool (*applies)(const struct record_context *context); /* optional */
    record_parser *parse;
};

static bool has_no_spans(const struct record_context *context)
{
    return !context->trace_state->has_events;
}

static bool is_recompile(const struct record_context *context)
{
    return compile_is_recompile(context->compile);
}

static bool is_for_size(const struct record_context *context)
{
    const struct texts *guards = context->compile->failed_guards;
    for (size_t i = 0; i < texts_count(guards); i++)
        if (str_contains(str_of(guards->items[i]), "' size mismatch"))
            return true;
    return false;
}

static bool is_split(const struct record_context *context)
{
    return context->trace_state && context->trace_state->is_split;
}

static bool follows_break(const struct record_context *context)
{
    enum {
        COMPILES_SEARCHED = 16
    };
    const struct process *process = context->process;
    for (size_t back = 2; back <= MIN(process->compiles.count, COMPILES_SEARCHED); back++)
        if (process->compiles.items[process->compiles.count - back].breaks.count)
            return true;
    return false;
}

static bool has_no_version(const struct record_context *context)
{
    return !context->process->torch;
}

static bool has_sink(const struct record_context *context)
{
    return context->parser->options->sink;
}

/* The payloads that name a GPU are large and many, so few of them are searched. */
static bool may_name_device(const struct record_context *context)
{
    const struct process *process = context->process;
    if (process->device || process->compiles.count <= 1)
        return !process->device;
    const matmul_vec *matmuls = &VEC_LAST(process->compiles)->matmuls;
    return matmuls->count && matmul_device_kind(VEC_LAST(*matmuls)) == ON_GPU;
}

static bool lacks_tf32_setting(const struct record_context *context)
{
    const struct process *process = context->process;
    const struct compile *latest = process->compiles.count ? VEC_LAST(process->compiles) : NULL;
    return latest && latest->matmuls.count && latest->tf32 == TF32_UNKNOWN;
}

/* Every row that fits a record runs, in this order. */
static const struct rule RULES[] = {
    {"chromium_event", .reads_payload = true, .parse = parse_event},
    {"str", .parse = parse_file_name},
    {"dynamo_start", .parse = parse_start},
    {"compilation_metrics", .parse = parse_metrics},
    {"bwd_compilation_metrics", .parse = parse_backward_metrics},
    {"aot_autograd_backward_compilation_metrics", .parse = parse_backward_metrics},
    {"compilation_metrics_runtime", .parse = parse_runtime_metrics},
    {"bwd_compilation_metrics_runtime", .parse = parse_runtime_metrics},
    {"artifact", "torch_version", .reads_payload = true, .parse = parse_version},
    {"artifact", "fx_graph_runnable", .reads_payload = true, .applies = has_no_version,
     .parse = parse_version_comment},

    {DEBUG_FILE_KIND, "fx_graph_runnable.py", .reads_payload = true,
     .parse = parse_version_comment},

    {"dynamo_output_graph", .parse = parse_traced_graph},
    {"aot_backward_graph", .reads_payload = true, .applies = has_no_spans,
     .parse = parse_backward_graph},
    {"inductor_post_grad_graph", .reads_payload = true, .applies = has_no_spans,
     .parse = parse_inductor_start},
    {"inductor_output_code", .applies = has_no_spans, .parse = parse_inductor_end},
    {"dynamo_guards", .applies = has_no_spans, .parse = parse_guards_built},

    {"artifact", "dynamo_graph_break_reason", .reads_payload = true, .parse = parse_break_artifact},
    {"artifact", "recompile_reasons", .reads_payload = true, .parse = parse_recompile_reasons},
    {"chromium_event", NULL, NEED_CAUSES, true, is_recompile, parse_dynamic_event},
    {"symbolic_shape_specialization", NULL, NEED_CAUSES, false, is_recompile, parse_specialization},
    {"dynamo_output_graph", NULL, NEED_CAUSES, true, follows_break, parse_graph_after_break},
    {"dynamo_output_graph", NULL, NEED_CAUSES, true, .parse = parse_graph_inputs},
    {"dynamo_cpp_guards_str", NULL, 0, true, wants_names, parse_names},
    {"guard_added_fast", NULL, NEED_CAUSES, false, is_recompile, parse_size_guard},
    {"describe_source", NULL, NEED_CAUSES, false, is_for_size, parse_input_name},
    {"create_symbol", NULL, NEED_CAUSES, false, is_recompile, parse_symbol_stack},
    {"artifact", "fx_graph_cache_*", .parse = parse_cache_result},
    {"artifact", "fx_graph_bundled_cache_*", .parse = parse_cache_result},
    {"artifact", "aotautograd_cache_*", .parse = parse_cache_result},
    {"artifact", "aotautograd_cache_pickle_failure", NEED_CAUSES, true,
     .parse = parse_cache_unsaved},
    {"artifact", "precompile_cache_bypass", NEED_CAUSES, true, .parse = parse_precompile_bypass},
    {"artifact", "fx_graph_cache_hash", .reads_payload = true, .parse = parse_cache_key},
    {"artifact", "aotautograd_cache_hash", .reads_payload = true, .parse = parse_cache_key},
    {"artifact", "fx_graph_cache_*", NEED_CAUSES, true, .parse = parse_cache_details},
    {"artifact", "aotautograd_cache_*", NEED_CAUSES, true, .parse = parse_cache_details},

    {"artifact", "vllm_piecewise_compile_start", 0, true, has_sink, parse_piece_start},
    {"artifact", "vllm_compilation_config", .parse = parse_piece_end},
    {"dynamo_start", .parse = parse_piece_end},
    {"dynamo_cpp_guards_str", .parse = parse_piece_end},
    {"compilation_metrics", .parse = parse_piece_end},

    {"propagate_real_tensors_provenance", .parse = parse_export_issue},
    {"guard_added", .parse = parse_export_issue},
    {"missing_fake_kernel", .parse = parse_export_issue},
    {"mismatched_fake_kernel", .parse = parse_export_issue},

    {"describe_source", NULL, NEED_OUTLINES, .parse = parse_module_source},
    {"dynamo_output_graph", NULL, NEED_OUTLINES | NEED_KERNELS, true, .parse = parse_outline_graph},
    {"dynamo_cpp_guards_str", NULL, NEED_OUTLINES, true, wants_guard_tree, parse_outline_guards},
    {"artifact", "triton_kernel_info", NEED_OUTLINES, true, .parse = parse_triton_kernels},
    {"artifact", "compile_worker_status", NEED_OUTLINES, true, .parse = parse_worker_status},
    {"artifact", "compile_worker_sidecar_death", .reads_payload = true,
     .parse = parse_worker_death},

    {"inductor_output_code", NULL, NEED_OUTLINES | NEED_SCHEDULES | NEED_MATMULS | NEED_KERNELS,
     true, .parse = parse_generated_code},
    {DEBUG_FILE_KIND, "output_code.py", NEED_MATMULS | NEED_KERNELS, true,
     .parse = parse_generated_code},
    {"optimize_ddp_split_graph", NULL, NEED_KERNELS, .parse = parse_split},
    {"artifact", "before_pre_grad_graph", NEED_KERNELS, true, is_split, parse_graph_part},
    {"inductor_post_grad_graph", NULL, NEED_KERNELS, true, .parse = parse_graph_nodes},
    {"artifact", "inductor_post_grad_graph", NEED_KERNELS, true, .parse = parse_graph_nodes},
    {"artifact", "after_post_grad_graph", NEED_KERNELS, true, .parse = parse_graph_nodes},
    {"artifact", "inductor_provenance_tracking_kernel_stack_traces", NEED_KERNELS, true,
     .parse = parse_kernel_stacks},
    {"artifact", "inductor_runtime_and_tensor_meta", NEED_KERNELS, true,
     .parse = parse_call_estimates},
    {"artifact", "fx_graph_cache_*", NEED_KERNELS, true, .parse = parse_graph_key},
    {"artifact", "fx_graph_bundled_cache_*", NEED_KERNELS, true, .parse = parse_graph_key},

    {"artifact", "inductor_collective_schedule", NEED_SCHEDULES, true,
     .parse = parse_collective_schedule},
    {"artifact", "inductor_runtime_and_tensor_meta", NEED_SCHEDULES, true,
     .parse = parse_tensor_shapes},
    {"artifact", "graph_execution", NEED_SCHEDULES, true, .parse = parse_execution_order},

    {"inductor_post_grad_graph", NULL, NEED_MATMULS, true, .parse = parse_post_grad_graph},
    {"artifact", "inductor_post_grad_graph", NEED_MATMULS, true, .parse = parse_post_grad_graph},
    {"artifact", "after_post_grad_graph", NEED_MATMULS, true, .parse = parse_post_grad_graph},
    {DEBUG_FILE_KIND, "fx_graph_transformed.py", NEED_MATMULS, true,
     .parse = parse_post_grad_graph},
    {"artifact", "fx_graph_cache_*", NEED_MATMULS, .parse = parse_graph_end},
    {"artifact", "fx_graph_bundled_cache_*", NEED_MATMULS, .parse = parse_graph_end},
    {"create_symbol", NULL, NEED_MATMULS, .parse = parse_symbol},
    {"artifact", "inductor_runtime_and_tensor_meta", NEED_MATMULS, true, .parse = parse_estimates},
    {"chromium_event", NULL, NEED_MATMULS, true, .parse = parse_autotune_span},
    {"artifact", "fx_graph_runnable", NEED_MATMULS, true, may_name_device, parse_device_name},
    {"artifact", "fx_graph_cache_*", NEED_MATMULS, true, may_name_device, parse_device_name},
    {"artifact", "fx_graph_cache_*", NEED_MATMULS, true, .parse = parse_tf32_setting},
    {"dynamo_cpp_guards_str", NULL, NEED_MATMULS, true, lacks_tf32_setting, parse_tf32_setting},
    {DEBUG_FILE_KIND, "fx_graph_runnable.py", NEED_MATMULS, true, .parse = parse_device_name},
};

/* Kinds that only reports use. They are listed so that new ones can be told from them. */
static bool is_plain_kind(struct str kind)
{
    static const char *const starts[] = {
        "artifact",
        "describe_",
        "aot_",
        "dynamo_",
        "inductor_",
        "graph_dump",
        "dump_file",
        "link",
        "guard_added",
        "create_",
        "optimize_ddp_",
        "symbolic_",
        "expression_",
        "propagate_",
        "exported_program",
        "compiled_autograd_graph",
        DEBUG_FILE_KIND,
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts(kind, starts[i]))
            return true;
    return !kind.len;
}

static bool fits(const struct rule *rule, const struct record *record)
{
    if (!record->kind.len || rule->kind[0] != record->kind.ptr[0] ||
        !str_is(record->kind, rule->kind))
        return false;
    struct str name = str_of(rule->name);
    if (str_ends(name, "*"))
        return str_equal(str_head(record->name, name.len - 1), str_head(name, name.len - 1));
    return !rule->name || str_equal(record->name, name);
}

_Static_assert(COUNT_OF(RULES) <= MAX_RECORD_RULES, "a record could fit every row");

struct record_rules records_match(const struct record *record)
{
    struct record_rules rules = {0};
    for (size_t row = 0; row < COUNT_OF(RULES); row++)
        if (fits(&RULES[row], record))
            rules.rows[rules.count++] = (uint8_t)row;
    rules.is_known = rules.count || is_plain_kind(record->kind);
    return rules;
}

const struct record_rules *rule_cache_match(struct rule_cache *cache, const struct record *record)
{
    enum {
        MAX_KEY_BYTES = 64 << 10
    };
    if (cache->numbers.keys.len > MAX_KEY_BYTES)
        rule_cache_free(cache);
    cache->key.len = 0;
    buf_add(&cache->key, MAP_KEY(record->kind.len));
    buf_add(&cache->key, record->kind);
    buf_add(&cache->key, record->name);
    size_t number = map_index(&cache->numbers, buf_view(&cache->key));
    if (number == cache->matches.count)
        VEC_PUSH(cache->matches, records_match(record));
    return &cache->matches.items[number];
}

void rule_cache_free(struct rule_cache *cache)
{
    map_free(&cache->numbers);
    VEC_FREE(cache->matches);
    buf_free(&cache->key);
}

static bool is_wanted(const struct rule *rule, const struct record_context *context)
{
    return (!rule->needs || rule->needs & context->parser->options->needs) &&
           (!rule->applies || rule->applies(context));
}

bool records_want_payload(const struct record_context *context, const struct record *record,
                          const struct record_rules *rules)
{
    const struct load_options *options = context->parser->options;
    for (const uint8_t *row = rules->rows; row < rules->rows + rules->count; row++)
        if (RULES[*row].reads_payload && is_wanted(&RULES[*row], context))
            return true;
    return options->verify_all ||
           (options->sink && options->sink->wants_payload(parser_sink(context->parser), record));
}

bool records_parse(struct record_context *context, const struct record *record,
                   const struct record_rules *rules)
{
    struct parser *parser = context->parser;
    bool usable = true;
    for (const uint8_t *row = rules->rows; row < rules->rows + rules->count; row++)
        if (is_wanted(&RULES[*row], context))
            usable &= RULES[*row].parse(context, record);
    if (!rules->is_known)
        run_count_unknown_kind(parser->run, pool_text(parser->pool, record->kind), 1);
    if (!parser->options->sink)
        return usable;
    struct record placed = *record;
    if (context->trace_state && context->trace_state->piece.frame == record->id.frame)
        placed.piece = context->trace_state->piece;
    parser->options->sink->take(parser_sink(parser), &placed, context->process, context->compile);
    return usable;
}
