#include "parsers/text/causes/bypasses.h"

/* The first row that matches decides. The wordings are those of PyTorch 2.5 to 2.16. */
static const struct {
    const char *pattern;
    enum bypass_cause cause;
} CAUSES[] = {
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
};

void bypass_classify(struct text_context context, struct cache_lookup *lookup)
{
    static const char named[] = "Function module: ([\\w.]+),\\s*Function name: (\\w+)";
    struct str reason = str_of(lookup->reason);
    for (size_t i = 0; i < COUNT_OF(CAUSES) && !lookup->cause; i++)
        if (regex_find(context.regexes, CAUSES[i].pattern, reason, NULL))
            lookup->cause = CAUSES[i].cause;
    struct match match;
    if (lookup->cause == BYPASS_FUNCTION && regex_find(context.regexes, named, reason, &match))
        lookup->function = pool_format(context.pool, "%.*s.%.*s", STR_ARG(match.group[1]),
                                       STR_ARG(match.group[2]));
}
