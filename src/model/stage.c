#include "model/stage.h"

#include "base/mem.h"
#include "base/str.h"

const char *const STAGE_KEYS[] = {
    [STAGE_NONE] = "",
    [STAGE_DYNAMO] = "dynamo",
    [STAGE_AOT_AUTOGRAD] = "aot_autograd",
    [STAGE_INDUCTOR] = "inductor",
    [STAGE_CODEGEN] = "codegen",
    [STAGE_KERNEL_COMPILE] = "kernel_compile",
    [STAGE_AUTOTUNE] = "autotune",
    [STAGE_CACHE] = "cache",
    [STAGE_GUARDS] = "guards",
    [STAGE_UNSPLIT] = "inductor_unsplit",
    [STAGE_BACKEND] = "backend",
    [STAGE_WAITING] = "waiting",
    [STAGE_CUDAGRAPHS] = "cudagraphs",
    [STAGE_OTHER] = "other",
    [STAGE_COUNT] = NULL,
};

const char *stage_label(enum stage stage)
{
    static const char *const labels[STAGE_COUNT] = {
        [STAGE_NONE] = "Outside compile time",
        [STAGE_DYNAMO] = "Dynamo tracing",
        [STAGE_AOT_AUTOGRAD] = "AOTAutograd",
        [STAGE_INDUCTOR] = "Inductor passes and lowering",
        [STAGE_CODEGEN] = "Code generation",
        [STAGE_KERNEL_COMPILE] = "Kernel compilation",
        [STAGE_AUTOTUNE] = "Autotuning",
        [STAGE_CACHE] = "Cache",
        [STAGE_GUARDS] = "Guards",
        [STAGE_UNSPLIT] = "Inductor, not broken down",
        [STAGE_BACKEND] = "Other backend work",
        [STAGE_WAITING] = "Waiting for other ranks",
        [STAGE_CUDAGRAPHS] = "CUDA graph recording",
        [STAGE_OTHER] = "Other",
    };
    return labels[stage];
}

enum position {
    WHOLE,
    START,
    ANYWHERE, /* so that the phases of later releases land well too */
};

/* A name has the traits of every row that fits it, and the stage of the first that gives one. The
 * rows with traits come first. */
static const struct name_rule {
    const char *text;
    enum position position;
    enum stage stage;
    unsigned traits;
} RULES[] = {
    {"entire_frame_compile", WHOLE, STAGE_DYNAMO, SPAN_FORWARD | SPAN_DYNAMO_ENTRY},
    {"entire_backward_compile", WHOLE, STAGE_AOT_AUTOGRAD, SPAN_BACKWARD},
    {"compile_fx.<locals>.bw_compiler", WHOLE, STAGE_INDUCTOR, SPAN_BACKWARD},
    {"fullgraph_capture", WHOLE, STAGE_OTHER, SPAN_CAPTURE},
    {"dynamo", WHOLE, STAGE_NONE, SPAN_WRAPPER | SPAN_DYNAMO_ENTRY},
    {"_compile.compile_inner", WHOLE, STAGE_NONE, SPAN_WRAPPER | SPAN_DYNAMO_ENTRY},
    {"backward", WHOLE, STAGE_NONE, SPAN_WRAPPER},
    {"compile_attempt_", START, STAGE_DYNAMO, SPAN_ATTEMPT},

    {"compile_fx", START, STAGE_NONE, SPAN_BACKEND_ENTRY},
    {"inductor_compile", WHOLE, STAGE_INDUCTOR, SPAN_BACKEND_ENTRY},
    {"fx_codegen_and_compile", WHOLE, STAGE_INDUCTOR, SPAN_BACKEND_ENTRY},
    {"backend_compile", WHOLE, STAGE_BACKEND, SPAN_BACKEND_ENTRY},
    {"create_aot_dispatcher_function", WHOLE, STAGE_AOT_AUTOGRAD, SPAN_BACKEND_ENTRY},

    {"gc", WHOLE, STAGE_OTHER, SPAN_OUTSIDE},
    {"compiled_autograd", WHOLE, STAGE_NONE, SPAN_OUTSIDE},
    {"pgo.", START, STAGE_NONE, SPAN_OUTSIDE},
    {"CachingAutotuner.", START, STAGE_NONE, SPAN_OUTSIDE},
    {"cudagraph", ANYWHERE, STAGE_NONE, SPAN_OUTSIDE | SPAN_CUDAGRAPH},
    {"CUDAGraph", ANYWHERE, STAGE_NONE, SPAN_OUTSIDE | SPAN_CUDAGRAPH},
    {"CUDAGraphNode.record", WHOLE, STAGE_NONE, SPAN_CUDAGRAPH_RECORDING},
    {"cudagraphify.get_container", WHOLE, STAGE_NONE, SPAN_CUDAGRAPH_SETUP},

    {"pass.", ANYWHERE, STAGE_INDUCTOR, SPAN_GRAPH_PASS},
    {"_passes", ANYWHERE, STAGE_INDUCTOR, SPAN_GRAPH_PASS},
    {"custom", ANYWHERE, STAGE_NONE, SPAN_CUSTOM},
    {"_template_", ANYWHERE, STAGE_AUTOTUNE, SPAN_TEMPLATE_TUNING},
    {"compile_file", WHOLE, STAGE_KERNEL_COMPILE, SPAN_CPP_BUILD},
    {"pad_mm", START, STAGE_AUTOTUNE, SPAN_PADDING},
    {"pass.joint_graph_passes.pass_pattern_0", WHOLE, STAGE_INDUCTOR, SPAN_PADDING_PASS},
    {"CachingAutotuner.coordinate_descent_tuning", WHOLE, STAGE_AUTOTUNE, SPAN_DESCENT},
    {"CachingAutotuner.benchmark_all_configs", WHOLE, STAGE_AUTOTUNE, SPAN_KERNEL_TUNING},
    {"CachingAutotuner.combo_sequential_autotune", WHOLE, STAGE_AUTOTUNE, SPAN_KERNEL_TUNING},
    {"precompile_load_guards", WHOLE, STAGE_GUARDS, SPAN_PRECOMPILE_LOAD},
    {"after_deserialization", WHOLE, STAGE_NONE, SPAN_PRECOMPILE_LOAD},

    {"compiler_collective", ANYWHERE, STAGE_WAITING, 0},
    {"guard_collective", ANYWHERE, STAGE_WAITING, 0},

    {"load_cached_", ANYWHERE, STAGE_CACHE, 0}, /* autotuners, which it does not run */

    {"enchmark", ANYWHERE, STAGE_AUTOTUNE, 0},
    {"do_bench", ANYWHERE, STAGE_AUTOTUNE, 0},
    {"_autotune", ANYWHERE, STAGE_AUTOTUNE, 0},
    {"_tuning", ANYWHERE, STAGE_AUTOTUNE, 0},

    {"guard", ANYWHERE, STAGE_GUARDS, 0},

    {"async_compile", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"PyCodeCache.load", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"AotCodeCompiler", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"CachingAutotuner.synchronize", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"_precompile", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"aoti_compile", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"cpp_wrapper_compile", ANYWHERE, STAGE_KERNEL_COMPILE, 0},
    {"reload_kernel", ANYWHERE, STAGE_KERNEL_COMPILE, 0},

    {"cache", ANYWHERE, STAGE_CACHE, 0},
    {"Cache", ANYWHERE, STAGE_CACHE, 0},
    {"TritonBundler", ANYWHERE, STAGE_CACHE, 0},
    {"CompiledArtifact", ANYWHERE, STAGE_CACHE, 0},
    {"GraphPickler", ANYWHERE, STAGE_CACHE, 0},
    {"_code_state", ANYWHERE, STAGE_CACHE, 0},

    {"odegen", ANYWHERE, STAGE_CODEGEN, 0},
    {"code_gen", ANYWHERE, STAGE_CODEGEN, 0},
    {".generate", ANYWHERE, STAGE_CODEGEN, 0},
    {"GraphLowering.compile_to", ANYWHERE, STAGE_CODEGEN, 0},

    {"GraphLowering", ANYWHERE, STAGE_INDUCTOR, 0},
    {"Scheduler.", ANYWHERE, STAGE_INDUCTOR, 0},
    {"compile_fx", ANYWHERE, STAGE_INDUCTOR, 0},
    {"inductor_", ANYWHERE, STAGE_INDUCTOR, 0},

    {"aot_", ANYWHERE, STAGE_AOT_AUTOGRAD, 0},
    {"_partition", ANYWHERE, STAGE_AOT_AUTOGRAD, 0},

    {"call_user_compiler", ANYWHERE, STAGE_BACKEND, 0},

    {"bytecode_", ANYWHERE, STAGE_DYNAMO, 0},
};

static bool fits(const struct name_rule *rule, const char *name)
{
    if (rule->position == ANYWHERE)
        return strstr(name, rule->text);
    return *name == *rule->text && (rule->position == WHOLE ? text_equal(name, rule->text)
                                                            : str_starts(str_of(name), rule->text));
}

bool span_has(const char *name, unsigned traits)
{
    for (const struct name_rule *rule = RULES; rule->traits; rule++)
        if (rule->traits & traits && fits(rule, name))
            return true;
    return false;
}

enum stage stage_of_phase(const char *name)
{
    for (const struct name_rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++)
        if (rule->stage != STAGE_NONE && fits(rule, name))
            return rule->stage;
    return STAGE_NONE;
}

enum stage stage_outside_compile(const char *name)
{
    if (span_has(name, SPAN_CUDAGRAPH))
        return STAGE_CUDAGRAPHS;
    enum stage stage = stage_of_phase(name);
    return stage == STAGE_NONE ? STAGE_OTHER : stage;
}
