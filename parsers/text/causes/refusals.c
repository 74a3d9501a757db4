#include "parsers/text/causes/refusals.h"

#include "parsers/text/traceback.h"

/* The first row that matches decides. The wordings are those of PyTorch 2.5 to 2.16. */
static const struct regex_kind BYPASS_CAUSES[] = {
    {"autograd_function_apply|FunctionCtx", BYPASS_AUTOGRAD_FUNCTION},
    {"HigherOrderOperator|module: torch\\.ops\\.higher_order", BYPASS_HIGHER_ORDER_OP},
    {"^Unsupported call_function", BYPASS_FUNCTION},
    {"^SAC context_fn", BYPASS_CHECKPOINT_CONTEXT},
    {"^Unsupported .*pass$", BYPASS_CUSTOM_PASS},
    {"activation_memory_budget|^Custom\\w+\\.uuid", BYPASS_PARTITIONER_HOOK},
    {"freezing|frozen constants|mkldnn tensors", BYPASS_FREEZING},
    {"constant folding", BYPASS_CONSTANT_FOLDING},
    {"cache is not enabled", BYPASS_TURNED_OFF},
    {"pickl|Reduce unsupported", BYPASS_UNPICKLABLE},
    {"torchbind", BYPASS_SCRIPT_OBJECT},
    {"requires triton", BYPASS_OLD_TRITON},
    {"No shape env", BYPASS_NO_DYNAMO},
    {"bisector", BYPASS_BISECTOR},
    {0},
};

void bypass_classify(struct text_context context, struct cache_lookup *lookup)
{
    static const char named[] = "Function module: ([\\w.]+),\\s*Function name: (\\w+)";
    struct str reason = str_of(lookup->reason);
    lookup->cause = regex_classify(context.regexes, BYPASS_CAUSES, reason);
    struct match match;
    if (lookup->cause == BYPASS_FUNCTION && regex_find(context.regexes, named, reason, &match))
        lookup->function = pool_format(context.pool, "%.*s.%.*s", STR_ARG(match.group[1]),
                                       STR_ARG(match.group[2]));
}

struct cudagraph_warning cudagraph_warning_parse(struct text_context context,
                                                 enum cudagraph_effect effect, struct str message)
{
    static const char opening[] =
        "^(?:(?:(?:skipping|disabling) cudagraphs?|cudagraph partition) (?:due to )?)+";
    struct match match;
    if (regex_find(context.regexes, opening, message, &match))
        message = match.after;
    struct str reason = str_trim(str_before(str_before(message, "\n"), "Found from"));
    /* Some messages put the stack's first frame on their own line. */
    struct str stack = str_after(message, "Found from");
    return (struct cudagraph_warning){effect, pool_text(context.pool, reason),
                                      .where = traceback_user_frame(context, stack)};
}

/* The first row that matches decides. The wordings are those of PyTorch 2.1 to 2.16. */
static const struct regex_kind CUDAGRAPH_CAUSES[] = {
    {"re-recording", CUDAGRAPH_MOVED_INPUT},
    {"mutated input|input (?:storage )?mutation|mutati?on on input", CUDAGRAPH_MUTATED_INPUT},
    {"no GPU ops|multiple devices: *$", CUDAGRAPH_NO_GPU_WORK},
    {"cudagraph_skip_dynamic_graphs|dynamic shape ops|bisector|TESTING_ONLY|custom partition",
     CUDAGRAPH_BY_SETTING},
    {"\\bcpu\\b|non gpu|non-cuda|DeviceCopy|cross-device", CUDAGRAPH_CPU_TENSOR},
    {"multiple devices|one accelerator", CUDAGRAPH_SEVERAL_GPUS},
    {"_local_scalar|nonzero|masked_select|unique|unbacked|boolean indexing", CUDAGRAPH_READS_VALUE},
    {"control flow|Conditional ops|Switch ops", CUDAGRAPH_CONTROL_FLOW},
    {"incompatible op|unsafe custom op", CUDAGRAPH_UNSAFE_OP},
    {"memory overlap|input striding", CUDAGRAPH_OVERLAPPING_INPUT},
    {"caching allocator|MemPool", CUDAGRAPH_ALLOCATOR},
    {0},
};

void cudagraph_warning_classify(struct text_context context, struct cudagraph_warning *warning)
{
    warning->cause = regex_classify(context.regexes, CUDAGRAPH_CAUSES, str_of(warning->reason));
}
