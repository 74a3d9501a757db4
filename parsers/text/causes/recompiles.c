#include "parsers/text/causes/recompiles.h"

#include "parsers/text/causes/source_code.h"
#include "parsers/text/fx_graph.h"
#include "parsers/text/guards.h"

#include <ctype.h>

static bool has_symbol(struct str sizes)
{
    for (size_t i = 0; i < sizes.len; i++)
        if (isalpha((unsigned char)sizes.ptr[i]))
            return true;
    return false;
}

struct input_reader {
    struct pool *pool;
    struct compile *compile;
    struct buf name;
};

static void add_input(void *context, const struct fx_node *node)
{
    struct input_reader *reader = context;
    struct str sizes = str_starts(node->annotation, "\"Sym(")
                           ? unbracketed(str_skip(node->annotation, strlen("\"Sym")))
                           : fx_tensor(node->annotation).sizes;
    if (node->annotation.len && (has_symbol(sizes) || !str_contains(node->name, "_parameters_")))
        VEC_PUSH(
            reader->compile->merge.inputs,
            (struct graph_input){pool_text(reader->pool, source_key(&reader->name, node->name)),
                                 pool_text(reader->pool, sizes)});
}

void graph_inputs_read(struct pool *pool, struct compile *compile, struct str graph)
{
    struct input_reader reader = {.pool = pool, .compile = compile};
    size_t start = str_before(graph, "def forward(").len;
    compile->merge.inputs.count = 0;
    fx_visit(str_before(str_skip(graph, start), "\n"), add_input, &reader);
    buf_free(&reader.name);
}

struct explainer {
    struct text_context context;
    KEYED_VEC(const struct guard *) parsed; /* by line */
    struct buf key;

    struct process *process;
    struct map by_id;    /* the index of each of its compiles so far */
    struct set compiled; /* the cases that each function has been compiled for */
    /* The parsed guard that stands for each of the current compile's `failed_guards`. */
    VEC(const struct guard *) guard_of_line;
};

static struct str id_key(struct explainer *explainer, struct str id, int64_t epoch)
{
    explainer->key.len = 0;
    buf_add(&explainer->key, MAP_KEY(epoch));
    buf_add(&explainer->key, id);
    return buf_view(&explainer->key);
}

/* The earlier compile that a recompile's guard names, or NULL. */
static struct compile *compile_of(struct explainer *explainer, const struct compile *recompile,
                                  struct str id)
{
    int64_t index =
        id.len ? map_get(&explainer->by_id, id_key(explainer, id, recompile->epoch)) : UNKNOWN;
    return index == UNKNOWN ? NULL : &explainer->process->compiles.items[index];
}

static const struct guard *parsed_guard(struct explainer *explainer, const char *line)
{
    const struct guard **known = KEYED_ENTRY(explainer->parsed, MAP_KEY(line), NULL);
    if (!*known) {
        struct guard *guard = pool_alloc(explainer->context.pool, sizeof *guard);
        *guard = guard_parse(explainer->context, line);
        *known = guard;
    }
    return *known;
}

/* The nth recompile lists n guards, most of which differ only in a number. Parsing each would take
 * several times the memory of their text. */
static void parse_guards(struct explainer *explainer, struct compile *compile)
{
    CLEANUP(keyed_free) KEYED_VEC(const struct guard *) forms = {0};
    explainer->guard_of_line.count = 0;
    TEXTS_EACH (line, compile->failed_guards) {
        explainer->key.len = 0;
        guard_add_form(&explainer->key, *line);
        const struct guard **first = KEYED_ENTRY(forms, buf_view(&explainer->key), NULL);
        *first = *first ? *first : parsed_guard(explainer, *line);
        VEC_PUSH(explainer->guard_of_line, *first);
    }
    struct guards *guards =
        pool_alloc(explainer->context.pool, sizeof *guards + forms.count * sizeof *forms.items);
    VEC_EACH (guard, forms)
        guards->items[guards->count++] = *guard;
    compile->guards = guards;
}

static bool has_few_cases(const struct guard *guard)
{
    return guard->kind == GUARD_REQUIRES_GRAD || guard->kind == GUARD_BOOL ||
           guard->kind == GUARD_NONE || guard->kind == GUARD_DTYPE || guard->kind == GUARD_RANK ||
           guard->kind == GUARD_DISPATCH_KEYS;
}

struct case_key {
    int64_t frame, epoch, kind;
    const char *source, *value;
};

static struct case_key case_of(const struct compile *compile, const struct guard *guard,
                               const char *value)
{
    /* A flag has two cases, and any failure of it involves both. */
    bool is_flag = guard->kind == GUARD_NONE || !guard->actual;
    return (struct case_key){compile->frame, compile->epoch, guard->kind, guard->source,
                             is_flag ? NULL : value};
}

/* Whether the function has a compile for the mode or case that this guard found. */
static bool is_compiled_case(const struct explainer *explainer, const struct compile *compile,
                             const struct guard *guard)
{
    struct case_key key = case_of(compile, guard, guard->actual);
    return guard_is_of_process(guard) ||
           (has_few_cases(guard) && set_has(&explainer->compiled, MAP_KEY(key)));
}

/* Dynamo tries the most recently used compile first, so that compile's guard shows the latest
 * change. Two guards are passed over: one on a mode or case that has its compile already, and one
 * on a fixed size that is dynamic in another compile. */
static const struct guard *choose_guard(struct explainer *explainer, const struct compile *compile)
{
    const struct guard *chosen = NULL;
    for (size_t i = 0; i < compile->guards->count; i++) {
        const struct guard *guard = compile->guards->items[i];
        if (!guard->test)
            continue;
        bool is_fixed = chosen && (chosen->kind == GUARD_SIZE || chosen->kind == GUARD_INT);
        bool says_more =
            guard->kind < GUARD_GRAD_MODE && guard->kind != GUARD_DEALLOCATED && chosen &&
            is_compiled_case(explainer, compile, chosen) &&
            (guard_is_of_process(chosen) || !is_compiled_case(explainer, compile, guard));
        if (!chosen || says_more ||
            (is_fixed && guard_is_symbolic(guard) && guard->path == chosen->path))
            chosen = guard;
    }
    for (int side = 0; chosen && has_few_cases(chosen) && side < 2; side++) {
        struct case_key key = case_of(compile, chosen, side ? chosen->expected : chosen->actual);
        set_add(&explainer->compiled, MAP_KEY(key));
    }
    return chosen;
}

static const struct graph_input *input_of(struct explainer *explainer,
                                          const struct compile *compile, const char *path)
{
    const char *name =
        pool_text(explainer->context.pool, source_key(&explainer->key, str_of(path)));
    return VEC_FIND(input, compile->merge.inputs, input->name == name);
}

/* Under dynamic=False nothing is made dynamic, so only the sizes themselves tell which inputs
 * changed besides the one that a guard names. */
static void add_resized_inputs(struct explainer *explainer, struct compile *compile,
                               const struct compile *before)
{
    enum {
        MAX_COMPARED = 256
    };
    if (compile->dynamic_sources.count || compile->merge.input_paths.count > MAX_COMPARED)
        return;
    VEC_EACH (named, compile->merge.input_paths) {
        const struct graph_input *now = input_of(explainer, compile, named->name),
                                 *then = input_of(explainer, before, named->name);
        struct dimensions sizes = dimensions_of(str_of(now ? now->sizes : NULL)),
                          earlier = dimensions_of(str_of(then ? then->sizes : NULL));
        for (size_t at = 0; sizes.count == earlier.count && at < sizes.count; at++)
            if (!str_equal(sizes.at[at], earlier.at[at]) && !has_symbol(earlier.at[at]))
                VEC_PUSH(compile->dynamic_sources, (struct dynamic_source){.path = named->name,
                                                                           .dimension = (int64_t)at,
                                                                           .is_inferred = true});
    }
}

static bool is_of_number(const struct guard *guard)
{
    return guard->kind == GUARD_SIZE || guard->kind == GUARD_SIZE_VALUE ||
           guard->kind == GUARD_INT || guard->kind == GUARD_FLOAT;
}

/* The graph's own inputs decide. A value that reaches no operator is not among them, and then
 * PyTorch's record of making it dynamic does. */
static enum source_form form_in_trace(struct explainer *explainer, const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    const struct graph_input *input = input_of(explainer, compile, guard->path);
    if (input) {
        struct dimensions sizes = dimensions_of(str_of(input->sizes));
        if (guard->dimension == UNKNOWN)
            return guard->kind == GUARD_FLOAT || has_symbol(str_of(input->sizes)) ? FORM_DYNAMIC
                                                                                  : FORM_FIXED;
        if ((size_t)guard->dimension < sizes.count)
            return has_symbol(sizes.at[guard->dimension]) ? FORM_DYNAMIC : FORM_FIXED;
    }
    if (compile_specialization(compile))
        return FORM_FIXED;
    VEC_EACH (source, compile->dynamic_sources)
        if (source->path == guard->path && !source->is_specialized && !source->is_inferred)
            return FORM_DYNAMIC;
    return guard->dimension == UNKNOWN && compile->merge.inputs.count ? FORM_FIXED : FORM_UNKNOWN;
}

static bool is_same_number(const struct guard *a, const struct guard *b)
{
    return a && b && a->path == b->path && a->dimension == b->dimension;
}

/* A guard that fails later shows what its own compile made of the value. If that one kept it fixed,
 * this one does too, unless its graph shows otherwise. */
static void learn_from_guards(struct explainer *explainer, struct compile *compile)
{
    for (size_t i = 0; i < explainer->guard_of_line.count; i++) {
        const struct guard *guard = explainer->guard_of_line.items[i];
        struct compile *earlier =
            compile_of(explainer, compile, guard_compile_id(compile->failed_guards->items[i]));
        if (!earlier || !is_same_number(earlier->guard, guard) || !is_of_number(earlier->guard) ||
            text_equal(guard->expected, "0") || text_equal(guard->expected, "1"))
            continue;
        if (!earlier->source_form && (is_of_number(guard) || guard_is_symbolic(guard)))
            earlier->source_form = is_of_number(guard) ? FORM_FIXED : FORM_DYNAMIC;
        if (!compile->source_form && is_same_number(compile->guard, guard) && is_of_number(guard) &&
            earlier->source_form == FORM_FIXED)
            compile->source_form = FORM_FIXED;
    }
}

static void explain(struct explainer *explainer, struct compile *compile)
{
    if (!compile->failed_guards)
        return;
    parse_guards(explainer, compile);
    const struct guard *guard = compile->guard = choose_guard(explainer, compile);
    if (!guard || compile == &explainer->process->outside_compiles)
        return;
    /* PyTorch shortens the guard's path, and a compact summary lacks the lines that complete it. */
    VEC_EACH (line, compile->outline.lines)
        if (!compile->guard_file && guard->where.file &&
            str_ends(str_of(line->file), guard->where.file))
            compile->guard_file = line->file;
    const struct compile *before = compile_of(explainer, compile, str_of(guard->compile_id));
    /* PyTorch logs no stack for the compile that hits the limit. */
    if (before && compile->limit && !compile->frames.count) {
        compile->frames = before->frames;
        compile->caller = before->caller;
        compile->is_under_generate = before->is_under_generate;
        compile->is_beam_search = before->is_beam_search;
    }
    if (!compile->source_form && is_of_number(guard) && guard->path &&
        compile->status == COMPILE_OK)
        compile->source_form = form_in_trace(explainer, compile);
    learn_from_guards(explainer, compile);
    if (before && guard->kind == GUARD_SIZE)
        add_resized_inputs(explainer, compile, before);
}

void recompiles_explain(struct text_context context, struct run *run)
{
    struct explainer explainer = {.context = context};
    VEC_EACH (process, run->processes) {
        explainer.process = process;
        VEC_EACH (compile, process->compiles) {
            explain(&explainer, compile);
            struct str key = id_key(&explainer, str_of(compile->id), compile->epoch);
            *map_slot(&explainer.by_id, key) = compile - process->compiles.items;
        }
        explain(&explainer, &process->outside_compiles);
        map_free(&explainer.by_id);
        set_free(&explainer.compiled);
    }
    KEYED_FREE(explainer.parsed);
    VEC_FREE(explainer.guard_of_line);
    buf_free(&explainer.key);
}
