#include "model/compile.h"

#include "base/map.h"

#include <inttypes.h>

const char *const COMPILE_STATUS_KEYS[] = {"ok", "failed", "unfinished", NULL};

const char *const TIMING_KEYS[] = {"", "reported", "steps", "headers", "metrics", "spans", NULL};

static const char *const SOURCE_FORM_KEYS[] = {"", "fixed", "dynamic", NULL};

static const struct field GRAPH_NUMBER_FIELDS[] = {
    {FIELD(struct graph_number, number, "number", FIELD_COUNT), .flags = FIELD_REQUIRED},
};
static const struct schema GRAPH_NUMBER_SCHEMA = SCHEMA(struct graph_number, GRAPH_NUMBER_FIELDS);

#define OF(member, key, type) FIELD(struct compile, member, key, type)

static const struct field COMPILE_FIELDS[] = {
    {OF(id, "id", FIELD_TEXT)},
    {OF(synthetic, "synthetic_id", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(frame, "frame_id", FIELD_COUNT)},
    {OF(frame_compile, "frame_compile_id", FIELD_COUNT)},
    {OF(epoch, "epoch", FIELD_COUNT)},
    {OF(function, "function", FIELD_TEXT)},
    {OF(file, "file", FIELD_TEXT)},
    {OF(line, "line", FIELD_LINE)},
    {OF(name, "name", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(arguments, "arguments", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {OF(test, "test", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(status, "status", FIELD_CHOICE), .choices = COMPILE_STATUS_KEYS,
     .fallback_choice = COMPILE_UNFINISHED},
    {OF(attempts, "attempts", FIELD_COUNT)},
    {OF(timing, "time_source", FIELD_CHOICE), .choices = TIMING_KEYS},
    {OF(start, "start_s", FIELD_SECONDS)},
    {OF(time, "compile_s", FIELD_SECONDS)},
    {OF(other_time, "other_s", FIELD_SECONDS)},
    {OF(work, "work", FIELD_COUNT)},
    {OF(import_work, "import_work", FIELD_COUNT)},
    {OF(discarded_time, "discarded_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL},
    {OF(died_in, "died_in", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(failure.type, "fail_type", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(failure.reason, "fail_reason", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(failure.file, "fail_file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(failure.line, "fail_line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(failure.is_suppressed, "fail_suppressed", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(limit, "limit", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(cached, "cache_size", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(cache_limit, "recompile_limit", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(is_declined, "declined", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(runs_flex_unfused, "flex_attention_unfused", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(lacks_bfloat16, "no_bfloat16_on", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(source_form, "source_form", FIELD_CHOICE), .choices = SOURCE_FORM_KEYS,
     .flags = FIELD_OPTIONAL},
    {OF(resize_call, "resize_call", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(failed_guards, "failed_guards", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {OF(call, "call", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(guard_file, "guard_file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(input_stack, "input_stack", FIELD_SHARED), .flags = FIELD_OPTIONAL},
    {OF(dynamic_sources, "dynamic_sources", FIELD_LIST), .items = &DYNAMIC_SOURCE_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(has_static_cache, "static_cache", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(needs_known_sizes, "needs_known_sizes", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(size.ops, "graph_ops", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(size.nodes, "graph_nodes", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(size.inputs, "graph_inputs", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(size.guards, "guards", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(size.shape_guards, "shape_guards", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(size.kernels, "kernel_count", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(breaks, "graph_breaks", FIELD_LIST), .items = &GRAPH_BREAK_SCHEMA},
    {OF(lookups, "cache_lookups", FIELD_LIST), .items = &CACHE_LOOKUP_SCHEMA},
    {OF(vllm_cache, "vllm_cache", FIELD_CHOICE), .choices = CACHE_OUTCOME_KEYS,
     .flags = FIELD_OPTIONAL},
    {OF(vllm_folder, "vllm_cache_folder", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(vllm_factors, "vllm_cache_factors", FIELD_SHARED), .flags = FIELD_OPTIONAL},
    {OF(vllm_load_error, "vllm_load_error", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(precompile_bypass, "precompile_bypass", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(cudagraph_skips, "cudagraph_skips", FIELD_LIST), .items = &CUDAGRAPH_WARNING_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(export_issues, "export_issues", FIELD_LIST), .items = &EXPORT_ISSUE_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(kernels, "kernels", FIELD_LIST), .items = &KERNEL_TIME_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(overheads.guard_latency, "guard_latency_s", FIELD_SECONDS),
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(overheads.logging, "logging_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(overheads.longest_job, "longest_job_s", FIELD_SECONDS),
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(overheads.longest_job_phase, "longest_job_phase", FIELD_TEXT),
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(outline.modules, "modules", FIELD_LIST), .items = &OUTLINE_MODULE_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(outline.lines, "source_lines", FIELD_LIST), .items = &OUTLINE_LINE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(outline.repeats, "repeats", FIELD_LIST), .items = &REPEAT_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(outline.guards_are_extra, "guards_are_extra", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(outline.kernel_calls, "kernel_calls", FIELD_COUNT), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(outline.cpp_kernels, "cpp_kernels", FIELD_SHARED), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(schedules, "schedules", FIELD_LIST), .items = &SCHEDULE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(stack, "stack", FIELD_SHARED), .flags = FIELD_OPTIONAL | FIELD_PAGE},
    {OF(matmuls, "matmuls", FIELD_LIST), .items = &MATMUL_SCHEMA},
    {OF(templates, "template_kernels", FIELD_LIST), .items = &TEMPLATE_KERNEL_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(other_ops, "other_ops", FIELD_LIST), .items = &OTHER_OP_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_ADDS},
    {OF(tf32, "tf32", FIELD_CHOICE), .choices = TF32_KEYS, .flags = FIELD_OPTIONAL},
    {OF(symbols, "size_hints", FIELD_LIST), .items = &SYMBOL_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(graph_estimates, "graph_estimates", FIELD_LIST), .items = &GRAPH_ESTIMATE_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(node_estimates, "node_estimates", FIELD_LIST), .items = &NODE_ESTIMATE_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(phases, "phases", FIELD_LIST), .items = &PHASE_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(graphs, NULL, FIELD_LIST), .items = &GRAPH_SCHEMA},
    {OF(spans, NULL, FIELD_LIST), .items = &SPAN_SCHEMA},
    {OF(artifacts, NULL, FIELD_LIST), .items = &ARTIFACT_SCHEMA, .flags = FIELD_ADDS},
    {OF(merge.graph_numbers, "aot_graphs", FIELD_LIST), .items = &GRAPH_NUMBER_SCHEMA,
     .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(merge.inputs, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct graph_input)},
    {OF(merge.input_paths, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct graph_input)},
    {OF(merge.owner, NULL, FIELD_TEXT)},
    {OF(merge.wrapped, NULL, FIELD_TEXT)},
    {OF(merge.is_wrapper, NULL, FIELD_FLAG)},
    {OF(merge.reached_backend, "reached_backend", FIELD_FLAG)},
    {OF(merge.start_is_logged, "start_is_logged", FIELD_FLAG)},
};
const struct schema COMPILE_SCHEMA = SCHEMA(struct compile, COMPILE_FIELDS);

bool compile_id_parse(struct str text, struct compile_id *id)
{
    struct compile_id parsed = NO_COMPILE_ID;
    bool has_frame = true;
    if (str_eat(&text, "!")) {
        if (!str_eat_digits(&text, &parsed.autograd))
            return false;
        has_frame = str_eat(&text, "/");
    }
    if (has_frame && !(str_eat_digits(&text, &parsed.frame) && str_eat(&text, "/") &&
                       str_eat_digits(&text, &parsed.frame_compile)))
        return false;
    parsed.attempt = 0;
    if ((str_eat(&text, "_") && !str_eat_digits(&text, &parsed.attempt)) || text.len)
        return false;
    *id = parsed;
    return true;
}

void compile_set_id(struct compile *compile, struct pool *pool, struct compile_id id)
{
    const char *autograd = id.autograd >= 0 ? pool_format(pool, "!%" PRId64 "/", id.autograd) : "";
    compile->id = id.frame_compile >= 0 ? pool_format(pool, "%s%" PRId64 "/%" PRId64, autograd,
                                                      id.frame, id.frame_compile)
                                        : pool_format(pool, "%s%" PRId64 "/-", autograd, id.frame);
    compile->frame = id.frame;
    compile->frame_compile = id.frame_compile;
}

struct span *compile_add_span(struct compile *compile, const char *name, micros start,
                              micros duration)
{
    VEC_PUSH(
        compile->spans,
        (struct span){.name = name, .start = start, .duration = duration, .self_work = UNKNOWN});
    return VEC_LAST(compile->spans);
}

/* Whether a span's self time is part of compile_s or other_s. */
static bool is_counted(const struct span *span, const struct span **root)
{
    if (span->depth == 0)
        *root = span;
    return span->stage != STAGE_NONE || !*root || !span_has((*root)->name, SPAN_WRAPPER);
}

static micros discarded_time(const struct compile *compile)
{
    micros total = UNKNOWN, latest = UNKNOWN;
    VEC_EACH (span, compile->spans) {
        /* A console's only sign of an attempt is its tracing. */
        if (compile->timing == TIMING_STEPS ? text_equal(span->name, "bytecode_tracing")
                                            : span_has(span->name, SPAN_ATTEMPT)) {
            total = add_known(total, latest);
            latest = span->duration;
        }
    }
    return total;
}

void compile_finalize(struct compile *compile)
{
    span_vec *spans = &compile->spans;
    if (!spans->count)
        return;
    spans_finalize(spans);
    spans->capacity = spans->count;
    spans->items = mem_resize(spans->items, spans->count, sizeof *spans->items);

    memset(compile->stages, 0, sizeof compile->stages);
    compile->start = spans->items[0].start;
    compile->time = compile->other_time = 0;
    compile->work = spans->items[0].self_work == UNKNOWN ? UNKNOWN : 0;
    compile->discarded_time = discarded_time(compile);
    const struct span *root = NULL;
    VEC_EACH (span, *spans) {
        if (!is_counted(span, &root))
            continue;
        if (span->stage == STAGE_NONE) {
            compile->other_time += span->self;
        } else {
            compile->time += span->self;
            compile->work = add_exact(compile->work, span->self_work);
            compile->stages[span->stage] += span->self;
        }
    }
}

phase_vec compile_phases(const struct compile *compile)
{
    phase_vec phases = {0};
    VEC_APPEND(phases, compile->phases);
    CLEANUP(map_free) struct map seen = {0};
    const struct span *root = NULL;
    VEC_EACH (span, compile->spans) {
        if (!is_counted(span, &root))
            continue;
        struct phase *sum = VEC_ENTRY(phases, &seen, MAP_KEYS(span->name, span->stage),
                                      (struct phase){.name = span->name, .stage = span->stage});
        sum->self = add_known(sum->self, span->self);
        sum->self_work = add_exact(sum->self_work, span->self_work);
        sum->count++;
    }
    return phases;
}

bool compile_has_graph(const struct compile *compile, int64_t number)
{
    return VEC_ANY(graph, compile->merge.graph_numbers, graph->number == number);
}

void compile_link_graph(struct compile *compile, int64_t number)
{
    if (!compile_has_graph(compile, number))
        VEC_ADD(compile->merge.graph_numbers)->number = number;
}

enum cache_outcome compile_cache_outcome(const struct compile *compile)
{
    /* The result is the FX graph cache's, unless only AOTAutograd's was asked. */
    for (enum cache_kind cache = CACHE_FX_GRAPH; cache <= CACHE_AOT_AUTOGRAD; cache++) {
        bool seen[CACHE_BYPASS + 1] = {false};
        VEC_EACH (lookup, compile->lookups)
            seen[lookup->result] |= lookup->cache == cache;
        if (seen[CACHE_HIT])
            return seen[CACHE_MISS] || seen[CACHE_BYPASS] ? OUTCOME_PARTIAL : OUTCOME_HIT;
        if (seen[CACHE_MISS] || seen[CACHE_BYPASS])
            return seen[CACHE_MISS] ? OUTCOME_MISS : OUTCOME_BYPASS;
    }
    return compile->vllm_cache;
}

const char *compile_cache_result(const struct compile *compile)
{
    enum cache_outcome outcome = compile_cache_outcome(compile);
    return outcome == OUTCOME_UNKNOWN ? NULL : CACHE_OUTCOME_KEYS[outcome];
}

micros compile_backend_time(const struct compile *compile)
{
    if (compile->time == UNKNOWN)
        return UNKNOWN;
    const micros *stages = compile->stages;
    return MAX(compile->time - stages[STAGE_DYNAMO] - stages[STAGE_GUARDS] - stages[STAGE_CACHE] -
                   stages[STAGE_OTHER],
               0);
}

const char *timing_label(enum timing timing)
{
    static const char *const labels[] = {
        [TIMING_NONE] = "nothing",
        [TIMING_REPORTED] = "reported totals",
        [TIMING_STEPS] = "the console's Step lines",
        [TIMING_HEADERS] = "record timestamps",
        [TIMING_METRICS] = "compilation_metrics durations",
        [TIMING_SPANS] = "spans",
    };
    return labels[timing];
}

bool compile_is_skipped(const struct compile *compile)
{
    const struct graph_break *last = compile->breaks.count ? VEC_LAST(compile->breaks) : NULL;
    return last && (last->skips_function ||
                    (last->reason && str_starts(str_of(compile->failure.reason), last->reason)));
}

const struct dynamic_source *compile_specialization(const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    return VEC_FIND(source, compile->dynamic_sources,
                    source->is_specialized && guard && source->path == guard->path &&
                        source->dimension == guard->dimension);
}

struct stack compile_frames_within(const struct compile *compile, struct stack frames)
{
    VEC_EACH (frame, frames)
        if (frame->file == compile->file && frame->line >= compile->line && frame->function &&
            (frame->function == compile->function || frame->function == compile->resumed_from))
            return (struct stack){frame, frames.count - (size_t)(frame - frames.items)};
    return (struct stack){0};
}

const char *compile_label(struct pool *pool, const struct compile *compile)
{
    return compile->resumed_from && compile->line
               ? pool_format(pool, "%s after line %" PRId64, compile_own_name(compile),
                             compile->line)
               : compile_own_name(compile);
}

bool compile_is_only_an_id(const struct compile *compile)
{
    return !compile->synthetic && !compile->function && !compile->spans.count &&
           !compile->breaks.count && !compile->matmuls.count && !compile->lookups.count &&
           !compile->cudagraph_skips.count && !compile->precompile_bypass &&
           compile->status == COMPILE_OK;
}
