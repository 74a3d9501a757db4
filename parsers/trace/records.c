#include "parsers/trace/records.h"

struct rule {
    /* A list of KIND or KIND/NAME, with spaces between. A trailing * matches any ending. */
    const char *records;
    unsigned needs; /* runs for commands with any of these needs, or for all when 0 */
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
    TEXTS_EACH (guard, context->compile->failed_guards)
        if (str_contains(str_of(*guard), "' size mismatch"))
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

#define FX_CACHE "artifact/fx_graph_cache_* artifact/fx_graph_bundled_cache_* "
#define POST_GRAD_GRAPH                                                                            \
    "inductor_post_grad_graph artifact/inductor_post_grad_graph artifact/after_post_grad_graph "
#define RUNNABLE "artifact/fx_graph_runnable debug_file/fx_graph_runnable.py "

/* Every row that fits a record runs, in this order. */
static const struct rule RULES[] = {
    {"chromium_event", .reads_payload = true, .parse = parse_event},
    {"str", .parse = parse_file_name},
    {"dynamo_start", .parse = parse_start},
    {"compilation_metrics", .parse = parse_metrics},
    {"bwd_compilation_metrics aot_autograd_backward_compilation_metrics",
     .parse = parse_backward_metrics},
    {"compilation_metrics_runtime bwd_compilation_metrics_runtime", .parse = parse_runtime_metrics},
    {"artifact/torch_version", .reads_payload = true, .parse = parse_version},
    {RUNNABLE, 0, true, has_no_version, parse_version_comment},

    {"dynamo_output_graph", .parse = parse_traced_graph},
    {"aot_backward_graph", 0, true, has_no_spans, parse_backward_graph},
    {"inductor_post_grad_graph", 0, true, has_no_spans, parse_inductor_start},
    {"inductor_output_code", .applies = has_no_spans, .parse = parse_inductor_end},
    {"dynamo_guards", .applies = has_no_spans, .parse = parse_guards_built},

    {"artifact/dynamo_graph_break_reason", .reads_payload = true, .parse = parse_break_artifact},
    {"artifact/recompile_reasons", .reads_payload = true, .parse = parse_recompile_reasons},
    {"chromium_event", NEED_CAUSES, true, is_recompile, parse_dynamic_event},
    {"symbolic_shape_specialization", NEED_CAUSES, false, is_recompile, parse_specialization},
    {"dynamo_output_graph", NEED_CAUSES, true, follows_break, parse_graph_after_break},
    {"dynamo_output_graph", NEED_CAUSES, true, .parse = parse_graph_inputs},
    {"dynamo_cpp_guards_str", 0, true, wants_names, parse_names},
    {"guard_added_fast", NEED_CAUSES, false, is_recompile, parse_size_guard},
    {"describe_source", NEED_CAUSES, false, is_for_size, parse_input_name},
    {"create_symbol", NEED_CAUSES, false, is_recompile, parse_symbol_stack},
    {FX_CACHE "artifact/aotautograd_cache_*", .parse = parse_cache_result},
    {"artifact/aotautograd_cache_pickle_failure", NEED_CAUSES, true, .parse = parse_cache_unsaved},
    {"artifact/precompile_cache_bypass", NEED_CAUSES, true, .parse = parse_precompile_bypass},
    {"artifact/fx_graph_cache_hash artifact/aotautograd_cache_hash", .reads_payload = true,
     .parse = parse_cache_key},
    {"artifact/fx_graph_cache_* artifact/aotautograd_cache_*", NEED_CAUSES, true,
     .parse = parse_cache_details},

    {"artifact/vllm_piecewise_compile_start", 0, true, has_sink, parse_piece_start},
    {"artifact/vllm_compilation_config dynamo_start dynamo_cpp_guards_str compilation_metrics",
     .parse = parse_piece_end},
    {"propagate_real_tensors_provenance guard_added missing_fake_kernel mismatched_fake_kernel",
     .parse = parse_export_issue},

    {"describe_source", NEED_OUTLINES, .parse = parse_module_source},
    {"dynamo_output_graph", NEED_OUTLINES | NEED_KERNELS, true, .parse = parse_outline_graph},
    {"dynamo_cpp_guards_str", NEED_OUTLINES, true, wants_guard_tree, parse_outline_guards},
    {"artifact/triton_kernel_info", NEED_OUTLINES, true, .parse = parse_triton_kernels},
    {"artifact/compile_worker_status", NEED_OUTLINES, true, .parse = parse_worker_status},
    {"artifact/compile_worker_sidecar_death", .reads_payload = true, .parse = parse_worker_death},

    {"inductor_output_code", NEED_OUTLINES | NEED_SCHEDULES | NEED_MATMULS | NEED_KERNELS, true,
     .parse = parse_generated_code},
    {"debug_file/output_code.py", NEED_MATMULS | NEED_KERNELS, true, .parse = parse_generated_code},
    {"optimize_ddp_split_graph", NEED_KERNELS, .parse = parse_split},
    {"artifact/before_pre_grad_graph", NEED_KERNELS, true, is_split, parse_graph_part},
    {POST_GRAD_GRAPH, NEED_KERNELS, true, .parse = parse_graph_nodes},
    {"artifact/inductor_provenance_tracking_kernel_stack_traces", NEED_KERNELS, true,
     .parse = parse_kernel_stacks},
    {"artifact/inductor_runtime_and_tensor_meta", NEED_SCHEDULES | NEED_MATMULS | NEED_KERNELS,
     true, .parse = parse_op_list},
    {FX_CACHE, NEED_KERNELS, true, .parse = parse_graph_key},

    {"artifact/inductor_collective_schedule", NEED_SCHEDULES, true,
     .parse = parse_collective_schedule},
    {"artifact/graph_execution", NEED_SCHEDULES, true, .parse = parse_execution_order},

    {POST_GRAD_GRAPH "debug_file/fx_graph_transformed.py", NEED_MATMULS, true,
     .parse = parse_post_grad_graph},
    {FX_CACHE, NEED_MATMULS, .parse = parse_graph_end},
    {"create_symbol", NEED_MATMULS, .parse = parse_symbol},
    {"chromium_event", NEED_MATMULS, true, .parse = parse_autotune_span},
    {RUNNABLE "artifact/fx_graph_cache_*", NEED_MATMULS, true, may_name_device, parse_device_name},
    {"artifact/fx_graph_cache_*", NEED_MATMULS, true, .parse = parse_tf32_setting},
    {"dynamo_cpp_guards_str", NEED_MATMULS, true, lacks_tf32_setting, parse_tf32_setting},
};

_Static_assert(COUNT_OF(RULES) <= MAX_RECORD_RULES, "a record could fit every row");

/* Kinds that only reports use. They are listed so that new ones can be told from them. */
static bool is_plain_kind(struct str kind)
{
    return !kind.len ||
           STR_ANY(kind, str_starts, "artifact", "describe_", "aot_", "dynamo_", "inductor_",
                   "graph_dump", "dump_file", "link", "guard_added", "create_", "optimize_ddp_",
                   "symbolic_", "expression_", "propagate_", "exported_program",
                   "compiled_autograd_graph", DEBUG_FILE_KIND);
}

static bool fits(const struct rule *rule, const struct record *record)
{
    for (struct str rest = str_of(rule->records), each, kind, name; rest.len;) {
        str_cut(rest, " ", &each, &rest);
        str_cut(each, "/", &kind, &name);
        bool is_start = str_cut(name, "*", &name, NULL);
        if (str_equal(kind, record->kind) &&
            str_equal(name, is_start ? str_head(record->name, name.len) : record->name))
            return true;
    }
    return false;
}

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
    if (cache->matches.index.keys.len > MAX_KEY_BYTES)
        rule_cache_free(cache);
    cache->key.len = 0;
    buf_add(&cache->key, MAP_KEY(record->kind.len));
    buf_add(&cache->key, record->kind);
    buf_add(&cache->key, record->name);
    const struct record_rules *known = KEYED_FIND(cache->matches, buf_view(&cache->key));
    return known ? known
                 : KEYED_ENTRY(cache->matches, buf_view(&cache->key), records_match(record));
}

void rule_cache_free(struct rule_cache *cache)
{
    KEYED_FREE(cache->matches);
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
    for (const uint8_t *row = rules->rows; row < rules->rows + rules->count; row++)
        if (is_wanted(&RULES[*row], context))
            RULES[*row].parse(context, record);
    if (!rules->is_known)
        run_count_unknown_kind(parser->run, pool_text(parser->pool, record->kind), 1);
    if (parser->options->sink) {
        struct record placed = *record;
        if (context->trace_state && context->trace_state->piece.frame == record->id.frame)
            placed.piece = context->trace_state->piece;
        parser->options->sink->take(parser_sink(parser), &placed, context->process,
                                    context->compile);
    }
    return !context->has_bad_payload;
}
