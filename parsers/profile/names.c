#include "parsers/profile/names.h"

#include "parsers/text/matmul/templates.h"

/* The capitalized categories are those of PyTorch 1. ROCm's calls are "cuda_runtime" too. */
enum category category_of(struct str name)
{
    if (str_is(name, "cpu_op") || str_is(name, "Operator"))
        return CATEGORY_OPERATOR;
    if (str_is(name, "python_function"))
        return CATEGORY_PYTHON;
    if (str_ends(name, "_runtime") || str_ends(name, "_driver") || str_is(name, "Runtime"))
        return CATEGORY_RUNTIME;
    if (str_is(name, "kernel") || str_is(name, "Kernel"))
        return CATEGORY_KERNEL;
    if (str_is(name, "gpu_memcpy") || str_is(name, "Memcpy"))
        return CATEGORY_COPY;
    if (str_is(name, "gpu_memset") || str_is(name, "Memset"))
        return CATEGORY_MEMSET;
    return str_is(name, "user_annotation") ? CATEGORY_ANNOTATION : CATEGORY_NONE;
}

static enum event_role runtime_role(struct str name)
{
    if (str_contains(name, "GraphLaunch"))
        return ROLE_REPLAY;
    if (str_contains(name, "Synchronize") || str_ends(name, "Memcpy") ||
        str_ends(name, "MemcpyWithStream"))
        return ROLE_WAIT;
    /* These launch nothing, and are most of a trace's calls. */
    bool is_query = STR_ANY(name, str_contains, "Get", "Attribute", "Capture", "Capturing", "Peek",
                            "Query", "Occupancy", "EventRecord");
    return is_query ? ROLE_NONE : ROLE_LAUNCH;
}

/* "cpp_fused_add_0" from "graph_1_cpp_fused_add_0". */
static struct str without_graph_number(struct str name)
{
    struct str rest = name;
    int64_t number;
    return str_eat(&rest, "graph_") && str_eat_digits(&rest, &number) && str_eat(&rest, "_") ? rest
                                                                                             : name;
}

static enum event_role range_role(struct str name)
{
    static const struct {
        const char *prefix;
        enum event_role role;
    } ranges[] = {
        {"## Call CompiledFxGraph", ROLE_GRAPH},
        {"Torch-Compiled Region", ROLE_REGION},
        {"CompiledFunctionBackward", ROLE_BACKWARD},
        {"CompiledFunction", ROLE_FORWARD},
        {"inductor_provenance:", ROLE_MARKER},
        {"ProfilerStep#", ROLE_STEP},
        {"enumerate(DataLoader)", ROLE_DATA_LOADER},
        {"Optimizer.step#", ROLE_OPTIMIZER},
        {"PythonSubclass", ROLE_DISPATCH},
        {"PythonDispatchMode", ROLE_DISPATCH},
        {"gloo:", ROLE_OPERATOR},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (str_starts(name, ranges[i].prefix))
            return ranges[i].role;
    return str_ends(name, "(dynamo_timed)") ? ROLE_COMPILE : ROLE_NONE;
}

static enum event_role host_role(enum category category, struct str name)
{
    enum event_role role = range_role(name);
    if (role != ROLE_NONE || category == CATEGORY_ANNOTATION)
        return role;
    if (str_starts(name, "triton_") || str_starts(without_graph_number(name), "cpp_"))
        return ROLE_GENERATED;
    /* Autograd's nodes have such names too, and only hold operators. */
    bool is_operator = str_contains(name, "::") && !str_contains(name, "autograd::");
    return is_operator ? ROLE_OPERATOR : ROLE_NONE;
}

static struct str subject_of(enum event_role role, struct str name)
{
    struct str key = str_trim(str_before(str_after(name, "CompiledFxGraph"), "##"));
    switch (role) {
    case ROLE_GRAPH:
        return str_is(key, "None") ? str_of("") : key;
    case ROLE_REGION:
        return str_trim(str_after(name, ":"));
    case ROLE_GENERATED:
        return without_graph_number(name);
    case ROLE_KERNEL:
        return template_name(name);
    default:
        return str_of("");
    }
}

struct label label_of(struct pool *pool, enum category category, const char *name)
{
    struct str text = str_of(name);
    struct label label = {.name = name, .handle = UNKNOWN};
    label.role = category == CATEGORY_RUNTIME  ? runtime_role(text)
                 : category == CATEGORY_KERNEL ? ROLE_KERNEL
                 : category == CATEGORY_COPY   ? ROLE_COPY
                 : category == CATEGORY_MEMSET ? ROLE_MEMSET
                                               : host_role(category, text);
    label.subject = pool_optional(pool, subject_of(label.role, text));
    if (label.role == ROLE_MARKER)
        label.handle = (int32_t)MIN(number_or(last_part(text, ":"), UNKNOWN), INT32_MAX);
    else if (label.role == ROLE_OPERATOR)
        label.family = family_of_operator(text);
    else if (label.role == ROLE_KERNEL)
        label.family = family_of_kernel(text);
    if ((label.role == ROLE_KERNEL || label.role == ROLE_GENERATED) && template_op(text))
        label.family = FAMILY_MATMUL;
    return label;
}
