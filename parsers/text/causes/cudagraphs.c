#include "parsers/text/causes/cudagraphs.h"

#include "parsers/text/traceback.h"

struct cudagraph_warning cudagraph_warning_parse(struct text_context context,
                                                 enum cudagraph_effect effect, struct str message)
{
    static const char opening[] =
        "^(?:(?:(?:skipping|disabling) cudagraphs?|cudagraph partition) (?:due to )?)+";
    struct match match;
    if (regex_find(context.regexes, opening, message, &match))
        message = str_skip(message, match.group[0].len);
    struct str reason = str_trim(str_before(str_before(message, "\n"), "Found from"));
    /* Some messages put the stack's first frame on their own line. */
    struct str stack = str_after(message, "Found from");
    return (struct cudagraph_warning){effect, pool_text(context.pool, reason),
                                      .where = traceback_user_frame(context, stack)};
}

/* The first row that matches decides. The wordings are those of PyTorch 2.1 to 2.16. */
static const struct {
    const char *pattern;
    enum cudagraph_cause cause;
} CAUSES[] = {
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
};

void cudagraph_warning_classify(struct text_context context, struct cudagraph_warning *warning)
{
    for (size_t i = 0; i < COUNT_OF(CAUSES) && !warning->cause; i++)
        if (regex_find(context.regexes, CAUSES[i].pattern, str_of(warning->reason), NULL))
            warning->cause = CAUSES[i].cause;
}
