#include "parsers/console/messages.h"

#define STEP "^Step \\d+: "
#define RECOMPILING "Recompiling function (<[^>]*>|\\S+) in (.+?)(?::(\\d+))?(?:$|', )"
/* Servers log in formats of their own, so anything may come first, but the quote of source code. */
#define VLLM "(?:(?:^|\\d\\] )\\[(\\w+)\\] |^|(?<=[]: ]))"
#define SECONDS "(\\d+\\.\\d+) s"
#define SGLANG "(?:^|(?<=\\] ))"
#define ELAPSED "(?:.*?(?:Time elapsed: |elapsed=)([\\d.]+) s)"

#define OF_SERVER .sources = PRINTED, .goes_by_prefix = true

static const struct message_rule RULES[] = {
    {"start tracing", STEP "torchdynamo start tracing (<[^>]*>|\\S+)(?: (.+):(\\d+))?",
     .parse = on_tracing_start},
    {"done tracing", STEP "torchdynamo done tracing", .parse = on_tracing_done},
    {"Restarting analysis", "^Restarting analysis(?:.*(fail_and_restart_analysis))?",
     .parse = on_restart},
    {"calling compiler", STEP "calling compiler function", .parse = on_backend_start},
    {"done compiler", STEP "done compiler function", .parse = on_backend_done},
    {"torchinductor", STEP "torchinductor (done )?compiling (?:FORWARDS|(BACKWARDS)) graph (\\S+)",
     .parse = on_inductor_step},
    {"run_gc_after_compile", "^run_gc_after_compile", .parse = on_compile_end},
    {"ChromiumEventLogger initialized", "^Chromium", .parse = on_process_start},
    {"create_env", "^create_env$", .parse = on_shape_env},
    {"attempted to trace", "^TorchDynamo attempted to trace the following frames",
     .parse = on_traced_frames},
    {"torch._dynamo.reset", "^torch\\._dynamo\\.reset$", .parse = on_reset},
    {"debug trace: ",
     "^\\S*?_(\\d+)_(?:(forward|inference)|backward)_\\d+ debug trace: (?:.*pid_(\\d+))?",
     .parse = on_debug_trace},

    {"Graph ", "^Graph (?:break: from user code at:$|Break Reason: )", WITH_FURTHER_LINES,
     .may_be_inner = true, .parse = on_graph_break},
    {"Graph break", "^Graph break(?::| in user code| from `| (\\(user stack suppressed))",
     WITH_FURTHER_LINES, .parse = on_graph_break},
    {"COMPILING GRAPH",
     "^COMPILING GRAPH due to GraphCompileReason\\(reason=(['\"])(.*)\\1, user_stack=\\["
     "(?:.*<FrameSummary file (.*), line (\\d+) in (.*)>)?",
     .parse = on_compile_reason},
    {"Recompiling function", "^(?:\\(')?" RECOMPILING, WITH_FURTHER_LINES, .parse = on_recompile},
    {"hit config.", "^torch\\._dynamo hit config\\.(\\w+ \\(\\d+\\))", WITH_FURTHER_LINES,
     .parse = on_recompile_limit},
    {"ing cudagraph", "^(?:skipping cudagraphs? |disabling cudagraphs due to incompatible)",
     WITH_FURTHER_LINES, .sources = LOGGED | PRINTED, .parse = on_cudagraph_skip},
    {"cudagraph partition due", "^cudagraph partition due to ", WITH_FURTHER_LINES,
     .sources = LOGGED | PRINTED, .effect = CUDAGRAPH_PARTITIONED, .parse = on_cudagraph_warning},
    {"CUDAGraph supports", "^CUDAGraph supports dynamic shapes .* observed (\\d+ distinct sizes)",
     .sources = LOGGED | PRINTED, .effect = CUDAGRAPH_RECORDED_PER_SIZE,
     .parse = on_cudagraph_warning},
    {"fast path of CUDAGraphs",
     "(?:^|Warning: )Unable to hit fast path of CUDAGraphs (because [^.]*)",
     .sources = LOGGED | PRINTED, .effect = CUDAGRAPH_NOT_REPLAYED, .parse = on_cudagraph_warning},
    {"bfloat16 compilation natively",
     "UserWarning: (.+) does not support bfloat16 compilation natively",
     .sources = LOGGED | PRINTED, .parse = on_no_bfloat16},
    {"flex_attention called without", "flex_attention called without torch\\.compile",
     .sources = LOGGED | PRINTED, .parse = on_unfused_flex},
    {" for key ", "^(?:(fx graph)|AOTAutograd) cache (?:(hit)|miss) for key (\\S+)",
     .parse = on_cache_lookup},
    {"Bypassing ",
     "^Bypassing (?|(FX) Graph Cache because '(.*?)'?$|()autograd cache due to: (.*))",
     WITH_FURTHER_LINES, .parse = on_cache_bypass},
    {"package bypass", "^Detected a package bypass: (.+)", .parse = on_precompile_bypass},
    {"WON'T CONVERT", "^WON'T CONVERT (<[^>]*>|\\S+) (.+) line (\\d+)", WITH_FURTHER_LINES,
     .parse = on_wont_convert},

    {"Tuned ", "^Tuned (\\w+\\.[\\w.]+): (.*)", .needs = NEED_MATMULS, .parse = on_tuned},
    {"Overview info", "^Overview info of inductor aten mms:(.*)", .needs = NEED_MATMULS,
     .parse = on_overview},
    {" | ", "^((?:[^|]*\\|){4,5}) (\\d+) *$", .needs = NEED_MATMULS, .parse = on_overview_row},
    {"TRACED GRAPH", "^TRACED GRAPH", WITH_FURTHER_LINES, .needs = NEED_MATMULS,
     .parse = on_traced_graph},
    {"Output code:", "^Output code:", WITH_FURTHER_LINES, .needs = NEED_MATMULS | NEED_KERNELS,
     .parse = on_output_code},
    {"create_symbol ", "^create_symbol (s\\d+) = (\\d+) ", .needs = NEED_MATMULS,
     .parse = on_symbol},
    {"Graph Metrics:", "^Graph Metrics:", WITH_FURTHER_LINES, .needs = NEED_MATMULS,
     .parse = on_graph_metrics},
    {"AUTOTUNE ", "AUTOTUNE (\\w+)\\((.*)\\)\\s*$", WITH_FURTHER_LINES, .sources = LOGGED | PRINTED,
     .needs = NEED_MATMULS, .parse = on_autotune},
    {"AUTOTUNE ", "AUTOTUNE (?:benchmarking )?takes (.*seconds.*)", .sources = LOGGED | PRINTED,
     .parse = on_autotune_seconds},
    {"TensorFloat32 tensor cores", "TensorFloat32 tensor cores .* available but not enabled",
     .sources = LOGGED | PRINTED, .needs = NEED_MATMULS, .parse = on_tf32_warning},

    {"most recent call last", "^(?:\\w+ +)?Traceback \\(most recent call last\\)",
     WITH_FURTHER_LINES, PRINTED, .parse = on_traceback},
    {"RecompileError: ", "^(?:torch\\._dynamo\\.exc\\.)?RecompileError: " RECOMPILING,
     WITH_FURTHER_LINES, PRINTED, .parse = on_recompile_error},
    {".exc.", "^torch\\._(?:dynamo|inductor)\\.exc\\.(\\w+): ", WITH_FURTHER_LINES, PRINTED,
     .parse = on_exception},
    /* A notebook leaves out the module. Group 2 marks the names that other programs use too. */
    {": ",
     "^(BackendCompilerFailed|InductorError|TorchRuntimeError|InternalTorchDynamoError"
     "|FailOnRecompileLimitHit|LoweringException|CppCompileError|(Unsupported|UserError)): ",
     WITH_FURTHER_LINES, PRINTED, .may_be_inner = true, .parse = on_exception},
    {"Error: ",
     "^(?:RuntimeError|AssertionError|torch\\.AcceleratorError): "
     ".*(?:CUDAGraphs|cudagraph|captur|static input|donated|double backward|, stride )",
     WITH_FURTHER_LINES, PRINTED, .may_be_inner = true, .parse = on_crash},

    {"TorchDynamo compilation metrics", "^(?:Compile Times: )?TorchDynamo compilation metrics:",
     WITH_FURTHER_LINES, LOGGED | PRINTED, .parse = on_timer_table},
    {"UserWarning: ",
     "UserWarning: (Dynamo (?:does not know how to trace|cannot trace optree) .*"
     "|Graph break (?:due to unsupported builtin|for an optree) .*)",
     .sources = PRINTED, .parse = on_break_warning},
    {"Graph Break Count: ", "^Graph Break Count: (-?\\d+)$", WITH_FURTHER_LINES, PRINTED,
     .last_line = "Ops per Graph:", .parse = on_explanation},
    {"Break Reasons:", "^Break Reasons:$", WITH_FURTHER_LINES, PRINTED, .may_be_inner = true,
     .last_line = "Ops per Graph:", .parse = on_explanation},
    {"TIMING:", "^TIMING:.* entire_frame_compile:\\d", .sources = PRINTED,
     .parse = on_benchmark_times},
    {"Dynamo produced ", "^Dynamo produced \\d+ graphs covering \\d+ ops with (\\d+) graph breaks",
     .sources = PRINTED, .parse = on_benchmark_breaks},
};

/* Each line that a server's rule matches has one of these, so one search rules most lines out. */
static const char SERVER_WORDS[] =
    "took|takes|[Cc]ompil|Dynamo|Directly|finished|Init |Load w|Capture |startup|fired";

static const struct message_rule SERVER_RULES[] = {
    {"Starting torch.compile", VLLM "Starting torch\\.compile$", OF_SERVER, .parse = on_vllm_start},
    {"vLLM's torch.compile",
     VLLM "(?:Using cache directory: (.*) for vLLM's|vLLM's torch\\.compile cache is disabled)",
     OF_SERVER, .parse = on_vllm_cache_folder},
    {"Dynamo bytecode transform", VLLM "Dynamo bytecode transform time: " SECONDS, OF_SERVER,
     .parse = on_vllm_dynamo},
    {"Compiling a graph for ", VLLM "Compiling a graph for .* takes " SECONDS, OF_SERVER,
     .parse = on_vllm_backend},
    {"Directly load ",
     VLLM "Directly load (?:AOT compilation|the compiled graph.* from the cache(?:, took " SECONDS
          ")?)",
     OF_SERVER, .parse = on_vllm_load},
    {" s in total", VLLM "torch\\.compile (?:and initial .* )?(?:takes|took) " SECONDS " in total",
     OF_SERVER, .parse = on_vllm_total},
    {"cache factors: ", VLLM "torch\\.compile cache factors: (env=.*) dir=", OF_SERVER,
     .parse = on_vllm_hashes},
    {"Compile env factors", VLLM "Compile env factors \\(raw\\):", WITH_FURTHER_LINES, OF_SERVER,
     .last_line = "Vllm config hash", .parse = on_vllm_environment},
    {"Compiling model again", VLLM "Compiling model again due to a load failure .*?, reason: (.*)",
     OF_SERVER, .parse = on_vllm_load_error},
    {"Loading weights took", VLLM "Loading weights took " SECONDS, OF_SERVER,
     .step = PRINTED_WEIGHTS, .parse = on_vllm_step},
    {"Model loading took", VLLM "Model loading took .* and " SECONDS, OF_SERVER,
     .step = PRINTED_MODEL, .parse = on_vllm_step},
    {"Memory profiling takes", VLLM "Memory profiling takes " SECONDS, OF_SERVER,
     .step = PRINTED_PROFILING, .parse = on_vllm_step},
    {"Initial profiling/", VLLM "Initial profiling/warmup run took " SECONDS, OF_SERVER,
     .step = PRINTED_WARM_UP, .parse = on_vllm_step},
    {"JIT kernel warmup", VLLM "JIT kernel warmup finished in ([\\d.]+)s", OF_SERVER,
     .step = PRINTED_WARM_UP, .parse = on_vllm_step},
    {"capturing finished", VLLM "(?:Encoder g|G)raph capturing finished in (\\d+) secs", OF_SERVER,
     .step = PRINTED_CAPTURE, .parse = on_vllm_step},
    {"init engine (", VLLM "init engine \\(profile, .*?\\) took " SECONDS, OF_SERVER,
     .step = PRINTED_ENGINE, .parse = on_vllm_step},

    {"Init torch distributed b", SGLANG "Init torch distributed begin", OF_SERVER,
     .step = PRINTED_CONNECTING, .parse = on_sglang_begin},
    {" ends. ", SGLANG "Init (?:torch distributed|parallel) ends\\." ELAPSED "?", OF_SERVER,
     .step = PRINTED_CONNECTING, .parse = on_sglang_end},
    {"Load weight begin", SGLANG "Load weight begin\\.", OF_SERVER, .step = PRINTED_WEIGHTS,
     .parse = on_sglang_begin},
    {"Load weight end", SGLANG "Load weight end\\." ELAPSED "?", OF_SERVER, .step = PRINTED_WEIGHTS,
     .parse = on_sglang_end},
    {" end. ", SGLANG "Capture [\\w -]+ end\\." ELAPSED, OF_SERVER, .step = PRINTED_CAPTURE,
     .parse = on_sglang_end},
    {"Engine startup timings", SGLANG "Engine startup timings .*tokenizer_e2e=([\\d.]+)", OF_SERVER,
     .step = PRINTED_LAUNCH, .parse = on_sglang_end},
    {"Application startup c", "\\] INFO: +Application startup complete", OF_SERVER,
     .step = PRINTED_FIRST_REQUEST, .parse = on_sglang_begin},
    {"is fired up", SGLANG "The server is fired up", OF_SERVER, .step = PRINTED_FIRST_REQUEST,
     .parse = on_sglang_end},
};

/* A paste may start below a recompile message's first line. */
static const struct message_rule FAILED_GUARDS = {
    " ", "^ *(?:triggered by the following guard failure|- !?\\d+/[\\d/]+: )", WITH_FURTHER_LINES,
    .may_be_inner = true, .parse = on_failed_guards};

static bool fits(struct parser *parser, const struct message_rule *rule, struct str line)
{
    return (!rule->needs || rule->needs & parser->options->needs) &&
           str_contains(line, rule->start) && parser_find(parser, rule->pattern, line, NULL);
}

static const struct message_rule *first_fit(struct parser *parser, const struct message_rule *rules,
                                            size_t count, struct str line, unsigned sources)
{
    for (const struct message_rule *rule = rules; rule < rules + count; rule++)
        if (sources & (rule->sources ? rule->sources : LOGGED) && fits(parser, rule, line))
            return rule;
    return NULL;
}

const struct message_rule *messages_find(struct parser *parser, struct str line, unsigned sources)
{
    struct str trimmed = str_trim(line);
    if (sources & LOGGED && (str_starts(trimmed, "- ") || str_starts(trimmed, "triggered ")))
        return fits(parser, &FAILED_GUARDS, line) ? &FAILED_GUARDS : NULL;
    /* Graph dumps are most of a verbose log, and no other message starts with a space, but for a
     * table row whose first cell is empty. */
    if (str_starts(line, " ") && !str_starts(trimmed, "|"))
        return NULL;
    const struct message_rule *rule = first_fit(parser, RULES, COUNT_OF(RULES), line, sources);
    if (rule || !(sources & PRINTED) || !parser_find(parser, SERVER_WORDS, line, NULL))
        return rule;
    return first_fit(parser, SERVER_RULES, COUNT_OF(SERVER_RULES), line, sources);
}

bool message_includes(const struct message_rule *open, bool open_has_header,
                      const struct message_rule *rule)
{
    bool is_traceback = rule->parse == on_traceback || rule->parse == on_exception;
    /* A compile error quotes the exception that it wraps. */
    if (open->parse == on_exception && rule->parse == on_crash)
        return true;
    if (open_has_header || open->parse == on_wont_convert)
        return is_traceback || rule->may_be_inner;
    if (rule == &FAILED_GUARDS)
        return open->parse == on_recompile || open->parse == on_recompile_error || open == rule;
    return rule->may_be_inner && open->parse == rule->parse && rule->parse != on_crash;
}
