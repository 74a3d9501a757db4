#include "parsers/text/causes/names.h"

#include "parsers/text/causes/source_code.h"
#include "parsers/text/syntax.h"

/* The line of the tree that starts with a source's manager, and all after it. */
static struct str manager_of(struct pool *pool, struct str tree, const char *source)
{
    return str_after(tree, pool_format(pool, "Manager: source=%s, ", source));
}

/* "torch.nn.modules.linear.Linear" */
static struct str class_in(struct str manager)
{
    return str_before(str_after(str_before(manager, "\n"), "type=<class '"), "'");
}

static bool is_function_class(struct str type)
{
    return str_is(type, "function") || str_is(type, "method");
}

struct locals {
    struct str self, fn;
    bool has_star_arguments, has_function;
};

static struct locals read_locals(struct str tree)
{
    struct locals locals = {0};
    for (struct str line; str_cut(tree, "\n| +- ", NULL, &tree);) {
        line = str_before(tree, "\n");
        struct str source = str_before(str_after(line, "Manager: source="), ", ");
        locals.self = str_is(source, "L['self']") ? line : locals.self;
        locals.fn = str_is(source, "L['fn']") ? line : locals.fn;
        locals.has_star_arguments |= str_is(source, "L['args']") || str_is(source, "L['kwargs']");
        locals.has_function |= str_starts(source, "L[") && is_function_class(class_in(line));
    }
    return locals;
}

/* The method that first reads a module's children or weights, as a guard's comment names it. */
static struct str method_reading(struct pool *pool, struct str tree, const char *module)
{
    static const char *const registries[] = {"._modules", "._parameters", "._buffers"};
    for (size_t i = 0; i < COUNT_OF(registries); i++) {
        struct str rest = manager_of(pool, tree, pool_format(pool, "%s%s", module, registries[i]));
        if (str_cut(rest, ".py:", NULL, &rest))
            return leading_name(str_after(str_before(rest, "\n"), " in "));
    }
    return str_of("");
}

/* The first parameter of forward in PyTorch's own modules. */
static const char *first_parameter(struct str type)
{
    return str_contains(type, ".TransformerDecoder") ? "tgt"
           : str_contains(type, ".Transformer")      ? "src"
           : str_ends(type, ".MultiheadAttention")   ? "query"
                                                     : "input";
}

/* The name of an argument in the line that first uses it, if that line reads no other variable. A
 * guard's comment is "  # code  # file:line in function". */
static const char *name_in_first_use(struct text_context context, struct str manager)
{
    static const char variable[] =
        "(?:\"[^\"]*\"|'[^']*')(*SKIP)(*F)|(?<![\\w.])(?!(?:self|torch|F|np|math|return|if|elif|"
        "else|for|in|is|not|and|or|assert|None|True|False)\\b)[A-Za-z_]\\w*+(?!\\(| ?=[^=])";
    struct str guard = str_before(str_after(manager, "\n"), "\n"), code, place, name = {0};
    if (!str_cut(str_after(guard, "  # "), "  # ", &code, &place) || str_starts(place, "nn/") ||
        str_contains(code, "args"))
        return NULL;
    code = str_head(code, MAX_MATCHED);
    for (struct match match; regex_next(context.regexes, variable, &code, &match);) {
        if (name.len && !str_equal(name, match.group[0]))
            return NULL;
        name = match.group[0];
        code = str_skip(code, leading_name(code).len);
    }
    return pool_optional(context.pool, name);
}

/* `first` is the first argument's name, where that is known. */
static void read_arguments(struct text_context context, struct compile *compile, struct str tree,
                           const char *first)
{
    enum {
        MAX_ARGUMENTS = 8
    };
    text_vec names = {0};
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        struct str manager =
            manager_of(context.pool, tree, pool_format(context.pool, "L['args'][%zu]", i));
        if (!manager.len)
            break;
        const char *name = !i && first ? pool_text(context.pool, str_of(first))
                                       : name_in_first_use(context, manager);
        VEC_PUSH(names, text_or(name, pool_format(context.pool, "args[%zu]", i)));
    }
    compile->arguments = pool_texts_optional(context.pool, &names);
}

void names_read_guard_tree(struct text_context context, struct compile *compile, struct str tree)
{
    struct pool *pool = context.pool;
    const char *first = NULL;
    struct locals locals = read_locals(tree);
    struct str owner = class_in(locals.self), method = {0};
    bool is_torch_wrapper = locals.fn.len && frame_owner(str_of(compile->file)) == FRAME_TORCH;
    compile->merge.is_wrapper =
        is_torch_wrapper || (locals.has_star_arguments && locals.has_function &&
                             !text_equal(compile->function, "forward"));
    if (is_torch_wrapper) {
        owner = class_in(locals.fn);
        if (is_function_class(owner))
            owner = class_in(manager_of(pool, tree, "L['fn'].__self__"));
        bool is_built_in = str_starts(owner, "torch.nn.modules.");
        first = is_built_in ? first_parameter(owner) : NULL;
        if (is_built_in || (owner.len && !is_function_class(class_in(locals.fn))))
            method = str_of("forward");
    } else if (compile->merge.is_wrapper && owner.len) {
        method = method_reading(pool, tree, "L['self']");
    } else if (compile->merge.is_wrapper) {
        /* A function may take a module too, so only forward proves that this one is `self`. */
        if (str_is(method_reading(pool, tree, "L['args'][0]"), "forward")) {
            owner = class_in(manager_of(pool, tree, "L['args'][0]"));
            method = str_of("forward");
            first = "self";
        }
    } else if (str_contains(locals.self, "framelocals_idx=") &&
               !str_contains(locals.self, "framelocals_idx=0)") &&
               !str_contains(str_of(compile->function), "resume_in_")) {
        return; /* a nested function, which only captured `self` */
    }
    if (compile->merge.is_wrapper)
        read_arguments(context, compile, tree, first);
    compile->merge.owner = pool_optional(pool, last_part(owner, "."));
    compile->merge.wrapped = pool_optional(pool, method);
}

/* The function below the wrappers that a stack starts with, or NULL. */
static const char *below_wrappers(const struct compile *compile, struct stack frames)
{
    struct stack within = compile_frames_within(compile, frames);
    for (size_t i = 1; i < within.count && within.items[i - 1].is_wrapper; i++)
        if (!within.items[i].is_wrapper)
            return within.items[i].function;
    return NULL;
}

/* The function that all of a graph's operators come from, or NULL. */
static const char *only_function(const struct outline *outline)
{
    const char *first = outline->lines.count ? outline->lines.items[0].function : NULL;
    return VEC_ANY(line, outline->lines, line->function != first) ? NULL : first;
}

/* NULL where the logs add nothing to PyTorch's name. */
static const char *own_name(struct pool *pool, const struct compile *compile)
{
    const char *function = compile->merge.wrapped;
    /* A forward that passes its arguments on is no decorator. */
    if (!text_equal(compile->function, "forward")) {
        function = text_or(function, below_wrappers(compile, compile->input_frames));
        VEC_EACH (found, compile->breaks)
            function = text_or(function, below_wrappers(compile, found->frames));
    }
    if (!function && compile->merge.is_wrapper)
        function = only_function(&compile->outline);
    if (!function && !compile->merge.is_wrapper && compile->merge.owner)
        function = text_or(compile->resumed_from, compile->function);
    return function && compile->merge.owner
               ? pool_format(pool, "%s.%s", compile->merge.owner, function)
               : function;
}

/* "args[1].shape" becomes "x.shape". Any other name stays as it is. */
static const char *with_argument_name(struct pool *pool, const struct compile *compile,
                                      const char *name)
{
    struct str rest = str_of(name);
    int64_t position;
    if (!str_eat(&rest, "args[") || !str_eat_digits(&rest, &position) || !str_eat(&rest, "]") ||
        (uint64_t)position >= texts_count(compile->arguments))
        return name;
    return pool_format(pool, "%s%.*s", compile->arguments->items[position], STR_ARG(rest));
}

/* The part of a function after a break in `a(b(x))` gets the pending callees as ___stack0 and so
 * on. `code` is that line. A module that it does not tell is named by its class. */
static const char *pending_callee(struct pool *pool, const struct outline_module *module,
                                  struct str code)
{
    int64_t depth = number_or(str_after(str_of(module->name), "___stack"), UNKNOWN);
    str_eat(&code, "return ");
    if (str_contains(str_before(code, "("), " = "))
        code = str_after(code, " = ");
    for (struct str callee; depth >= 0 && (callee = leading_name(code)).len; depth--) {
        code = str_skip(code, callee.len);
        if (!str_eat(&code, "("))
            break;
        if (!depth)
            return pool_text(pool, callee);
    }
    return pool_format(pool, "(%s)", text_or(module->type, "module"));
}

typedef KEYED_VEC(const char *) code_by_line;

static void note_line(code_by_line *lines, const struct frame *frame)
{
    if (frame->code)
        *KEYED_ENTRY(*lines, MAP_KEYS(frame->file, frame->line), NULL) = frame->code;
}

/* A part after a break has no `self` if it no longer uses it. A break's stack may lack its line,
 * which is then the caller of a compile in between. */
static void name_resumed_parts(struct pool *pool, struct process *process)
{
    CLEANUP(keyed_free) KEYED_VEC(const struct compile *) broken = {0}; /* by function */
    CLEANUP(keyed_free) code_by_line lines = {0};
    VEC_EACH (compile, process->compiles) {
        const struct compile **start = KEYED_ENTRY(
            broken, MAP_KEYS(compile->file, text_or(compile->resumed_from, compile->function)),
            NULL);
        if (compile->resumed_from && *start && (*start)->line <= compile->line)
            compile->name = text_or(compile->name, (*start)->name);
        const char *code = *KEYED_ENTRY(lines, MAP_KEYS(compile->file, compile->line), NULL);
        VEC_EACH (module, compile->outline.modules)
            if (str_starts(str_of(module->name), "___stack"))
                module->name = pending_callee(pool, module, str_of(code));
        if (compile->breaks.count && !compile->resumed_from)
            *start = compile;
        note_line(&lines, &compile->caller);
        VEC_EACH (found, compile->breaks) {
            struct stack within = compile_frames_within(compile, found->frames);
            if (within.count)
                note_line(&lines, within.items);
        }
    }
}

static void name_arguments(struct pool *pool, struct compile *compile)
{
    VEC_EACH (module, compile->outline.modules)
        if (module->parent == 0)
            module->name = with_argument_name(pool, compile, module->name);
    if (!compile->guard || !compile->guard->is_forwarded)
        return;
    /* Compiles share their guards, so this one gets a copy. */
    struct guard *guard = pool_alloc(pool, sizeof *guard);
    *guard = *compile->guard;
    guard->name = with_argument_name(pool, compile, guard->name);
    compile->guard = guard;
}

/* The last compile of a frame that the logs name, and whether they name another differently. */
struct frame_name {
    const struct compile *compile;
    bool differs;
};

static bool has_names(const struct compile *compile)
{
    return compile->merge.owner || compile->merge.wrapped || compile->merge.is_wrapper;
}

void names_assign(struct pool *pool, struct process *process)
{
    CLEANUP(keyed_free) KEYED_VEC(struct frame_name) frames = {0};
    VEC_EACH (compile, process->compiles) {
        struct frame_name *frame =
            KEYED_ENTRY(frames, MAP_KEYS(compile->frame, compile->epoch), {0});
        if (!has_names(compile))
            continue;
        compile->name = text_or(compile->name, own_name(pool, compile));
        frame->differs |= frame->compile && frame->compile->name != compile->name;
        frame->compile = compile;
    }
    VEC_EACH (compile, process->compiles) {
        const struct frame_name *frame =
            KEYED_FIND(frames, MAP_KEYS(compile->frame, compile->epoch));
        if (!has_names(compile) && frame->compile && (!frame->differs || compile->limit)) {
            compile->name = text_or(compile->name, frame->compile->name);
            compile->arguments =
                compile->arguments ? compile->arguments : frame->compile->arguments;
        }
        compile->name = text_or(compile->name, own_name(pool, compile));
        name_arguments(pool, compile);
    }
    name_resumed_parts(pool, process);
}
