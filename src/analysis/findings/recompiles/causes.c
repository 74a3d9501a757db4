#include "analysis/findings/recompiles/causes.h"

/* One compiled function of one process. */
struct function {
    micros first_time, latest_time; /* of its compiles so far */
    bool is_decoder, is_per_layer, is_at_limit;
};

struct cause_finder {
    struct pool *pool;
    cause_vec causes;
    KEYED_VEC(struct function) functions;
    struct map by_key, latest_of_frame, breaks, counts;
    struct map interrupted_lines; /* by each line that the break is inside of */
    struct map splitting_breaks;  /* by each function that the break is inside of */
    bool has_breaks;
};

/* Frame ids are numbered by process, and start again in each epoch. */
static struct function *function_of(struct cause_finder *finder, struct compile_ref where)
{
    return KEYED_ENTRY(finder->functions,
                       MAP_KEYS(where.process, where.compile->frame, where.compile->epoch),
                       {.first_time = UNKNOWN, .latest_time = UNKNOWN});
}

/* Sizes 0 and 1 get a compile of their own. A guard on a range does not give the new size, but an
 * older compile's guard on the same dimension may. */
static bool is_for_size_one(const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    bool saw_other_size = false, has_new_one = false;
    for (size_t i = 0; i < compile->guards->count; i++) {
        const struct guard *other = compile->guards->items[i];
        has_new_one |= other->kind == GUARD_SIZE && is_zero_or_one(other->actual);
        if (other->kind != GUARD_SIZE || other->source != guard->source ||
            other->dimension != guard->dimension)
            continue;
        if (is_zero_or_one(other->actual) || guard->kind == GUARD_SIZE_RANGE)
            return is_zero_or_one(other->actual);
        saw_other_size |= !is_zero_or_one(other->expected);
    }
    return guard->kind == GUARD_SIZE_RANGE
               ? guard->excludes_only_one
               : !saw_other_size || (is_zero_or_one(guard->expected) && has_new_one);
}

static bool is_of_cache(const struct guard *guard)
{
    return guard && (guard->role == ROLE_GENERATE_CACHE || guard->role == ROLE_KV_CACHE);
}

static bool is_slowed_by_resize(const struct recompile *recompile)
{
    enum {
        SLOWER = 4
    };
    const struct compile *compile = recompile->where.compile;
    return compile->resizer.file && recompile->first > 0 &&
           compile->time / SLOWER >= recompile->first;
}

static enum topic topic_of(struct cause_finder *finder, const struct recompile *recompile)
{
    struct compile_ref where = recompile->where;
    const struct guard *guard = where.compile->guard;
    if (!guard)
        return TOPIC_GUARD;
    const struct function *function = function_of(finder, where);
    bool is_size = guard->kind == GUARD_SIZE || guard->kind == GUARD_SIZE_VALUE;
    bool is_decoder = where.compile->is_under_generate || function->is_decoder;
    bool is_shape = is_size || guard->kind == GUARD_STRIDE || guard_is_symbolic(guard);
    bool is_structure = guard->kind >= GUARD_NONE && guard->kind <= GUARD_OBJECT_ID;
    if (function->is_per_layer &&
        (is_of_cache(guard) || guard->role == ROLE_LAYER_INDEX ||
         (where.compile->is_under_generate && (is_shape || is_structure))))
        return TOPIC_LAYER_CACHE;
    if (finder->has_breaks && is_structure && guard->where.file &&
        compile_place(where.compile).owner == FRAME_LIBRARY &&
        (text_equal(guard->source, "args") ||
         (text_equal(guard->source, "args[0]") && guard->kind == GUARD_TYPE) ||
         text_equal(guard->source, "kwargs") || text_equal(guard->source, "func")))
        return TOPIC_DECORATOR;
    if (is_decoder && guard->kind != GUARD_INT && (is_shape || is_structure || is_of_cache(guard)))
        return TOPIC_GENERATE;
    if (is_shape && is_slowed_by_resize(recompile))
        return TOPIC_RESIZE;
    if ((guard->kind == GUARD_SIZE || guard->kind == GUARD_SIZE_RANGE) &&
        is_for_size_one(where.compile))
        return TOPIC_SIZE_ONE;
    return is_size ? TOPIC_SIZES : TOPIC_GUARD;
}

static bool breaks_in(const struct compile *compile, const char *function)
{
    return VEC_ANY(found, compile->breaks,
                   found->function == function ||
                       VEC_ANY(frame, found->frames, frame->function == function));
}

/* The finding of the graph break whose result a resumed function was given, or UNKNOWN. */
static int64_t break_behind(const struct cause_finder *finder, const struct compile *compile)
{
    return recompiles_for_break_result(compile)
               ? map_get(&finder->breaks, MAP_KEYS(compile->file, compile->line))
               : UNKNOWN;
}

/* One changed input recompiles, in turn, each function that a graph break split off. Their guards
 * name different variables, so only their order links them. */
static bool continues(const struct cause_finder *finder, const struct cause *cause,
                      enum topic topic, const struct compile *compile)
{
    const struct compile *previous = VEC_LAST(cause->recompiles)->where.compile;
    const struct guard *guard = compile->guard, *before = previous->guard;
    if (!guard && !before && compile->resumed_from && previous->frame != compile->frame)
        return true;
    if (!guard || !before || topic != cause->topic || previous->frame == compile->frame ||
        compile->frame == cause->recompiles.items[0].where.compile->frame ||
        (topic == TOPIC_GUARD && guard->kind != before->kind))
        return false;
    bool same_values = guard->expected == before->expected && guard->actual == before->actual;
    bool is_split_off = compile->resumed_from || breaks_in(previous, compile->function);
    if (same_values && guard->expected)
        return is_split_off || guard->actual;
    return is_split_off && topic != TOPIC_GUARD && break_behind(finder, compile) == UNKNOWN;
}

/* The finding of the break that made a library's function a frame of its own, or that interrupted
 * the call whose result changed. UNKNOWN if there is none. */
static int64_t break_splitting(const struct cause_finder *finder, const struct compile *compile)
{
    if (recompiles_for_break_result(compile))
        return map_get(&finder->interrupted_lines, MAP_KEYS(compile->file, compile->line));
    struct frame place = compile_place(compile);
    return place.owner == FRAME_LIBRARY && !text_equal(place.function, "forward")
               ? map_get(&finder->splitting_breaks, MAP_KEYS(place.file, place.function))
               : UNKNOWN;
}

/* The last attribute of a source such as `self.acc.count`, or NULL. */
static const char *attribute_of(struct pool *pool, const struct guard *guard)
{
    const char *dot = guard->name ? strrchr(guard->name, '.') : NULL;
    return dot ? fold_variable_parts(pool, str_of(dot)) : NULL;
}

/* Equal for the recompiles that have one cause. */
struct cause_key {
    int64_t topic, kind, graph_break, line;
    const char *subject, *function, *file;
};

/* Sizes that became dynamic are one cause, and those that stayed fixed another. Each line that
 * needs a size as a constant is one more. */
static void tell_sizes_apart(struct cause_key *key, const struct compile *compile)
{
    const struct dynamic_source *specialization = compile_specialization(compile);
    const struct texts *stack = specialization ? specialization->stack : NULL;
    key->kind = compile->source_form == FORM_FIXED || compile->guard->kind == GUARD_SIZE_VALUE;
    key->subject = stack && stack->count ? stack->items[stack->count - 1] : NULL;
}

static struct cause_key key_of(struct pool *pool, const struct compile *compile, enum topic topic)
{
    const struct guard *guard = compile->guard;
    struct cause_key key = {.topic = topic, .graph_break = UNKNOWN};
    if (topic == TOPIC_GENERATE || (topic == TOPIC_LAYER_CACHE && compile->is_under_generate))
        return key;
    if (!guard || !guard_is_of_process(guard)) {
        /* One wrapper serves many functions, but is itself the cause when it is given another. */
        bool is_callee = guard && (topic == TOPIC_DECORATOR || text_equal(guard->name, "fn"));
        key.function = is_callee ? compile->function : compile_own_name(compile);
        key.file = compile->file;
        key.line = compile->function ? compile->line : compile->frame;
    }
    if (guard && topic == TOPIC_SIZES)
        tell_sizes_apart(&key, compile);
    if (!guard || topic != TOPIC_GUARD)
        return key;
    key.kind = guard->kind;
    const char *subject = guard->kind == GUARD_OTHER ? guard->test : guard->source;
    if (guard->is_forwarded && !attribute_of(pool, guard))
        key.subject = subject; /* args[0] and args[1] are no instances of one thing */
    else if (guard->kind != GUARD_PARAMETER_SIZE)
        key.subject = fold_variable_parts(pool, str_of(subject));
    /* One line that reads one attribute is one cause, on whichever object. */
    if (key.file && guard->where.file && attribute_of(pool, guard) && guard->kind >= GUARD_INT) {
        key.subject = attribute_of(pool, guard);
        key.function = NULL;
        key.file = guard->where.file;
        key.line = guard->where.line;
    }
    return key;
}

static size_t cause_index(struct cause_finder *finder, struct compile_ref where, enum topic topic)
{
    const struct compile *compile = where.compile;
    int64_t graph_break = break_behind(finder, compile);
    struct cause_key key = graph_break == UNKNOWN ? key_of(finder->pool, compile, topic)
                                                  : (struct cause_key){.graph_break = graph_break};
    /* The compile that hits the limit has no graph, so it joins its function's latest cause. */
    int64_t *latest = map_slot(&finder->latest_of_frame,
                               MAP_KEYS(topic, where.process, compile->frame, compile->file));
    if (compile->limit && topic == TOPIC_SIZES && *latest != UNKNOWN)
        return (size_t)*latest;
    size_t index = map_index(&finder->by_key, MAP_KEY(key));
    *latest = (int64_t)index;
    if (index == finder->causes.count)
        VEC_PUSH(finder->causes, (struct cause){.topic = topic,
                                                .graph_break = graph_break,
                                                .split_by = break_splitting(finder, compile)});
    return index;
}

static void add_recompile(struct cause_finder *finder, size_t index, struct recompile recompile)
{
    struct cause *cause = &finder->causes.items[index];
    VEC_PUSH(cause->recompiles, recompile);
    const struct function *function = function_of(finder, recompile.where);
    cause->is_at_limit |= function->is_at_limit;
    const struct guard *guard = recompile.where.compile->guard;
    ptrdiff_t number = function - finder->functions.items;
    int64_t in_function = map_increment(&finder->counts, MAP_KEYS(number, index, UNKNOWN));
    int64_t repeats = guard ? map_increment(&finder->counts, MAP_KEYS(number, index, guard->source,
                                                                      guard->dimension))
                            : in_function;
    cause->most_in_function = MAX(cause->most_in_function, in_function);
    /* The second recompile is the first to show what kept a value from becoming dynamic. */
    if (repeats > cause->repeats && repeats <= (cause->topic == TOPIC_RESIZE ? 1 : 2))
        cause->most_repeated = recompile.where;
    cause->repeats = MAX(cause->repeats, repeats);
}

/* A console has no stacks, so generate() is recognized by guards on its cache. Guards on different
 * layers' caches fail in turn only if the function is a single layer. */
static void survey(struct cause_finder *finder, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    struct function *function = function_of(finder, where);
    finder->has_breaks |= compile->breaks.count > 0;
    function->is_at_limit |= compile->limit != NULL;
    if (!is_of_cache(compile->guard))
        return;
    function->is_decoder |= !compile->frames.count && compile->guard->role == ROLE_GENERATE_CACHE;
    const char *source = compile->guard->source,
               *folded = fold_variable_parts(finder->pool, str_of(source));
    for (size_t i = 0; i < compile->guards->count; i++) {
        const char *other = compile->guards->items[i]->source;
        function->is_per_layer |=
            other != source && fold_variable_parts(finder->pool, str_of(other)) == folded;
    }
}

static void search_process(struct cause_finder *finder, const struct process *process)
{
    VEC_EACH (compile, process->compiles)
        survey(finder, (struct compile_ref){process, compile});
    int64_t latest = UNKNOWN; /* the cause of the compile before, if that was a recompile */
    VEC_EACH (compile, process->compiles) {
        struct compile_ref where = {process, compile};
        struct function *function = function_of(finder, where);
        struct recompile recompile = {where, .replaced = function->latest_time,
                                      .first = function->first_time};
        function->latest_time = compile->time;
        if (!compile_is_recompile(compile)) {
            function->first_time = compile->time;
            latest = compile->resumed_from ? latest : UNKNOWN;
            continue;
        }
        enum topic topic = topic_of(finder, &recompile);
        recompile.follows =
            latest != UNKNOWN && continues(finder, &finder->causes.items[latest], topic, compile);
        if (!recompile.follows)
            latest = (int64_t)cause_index(finder, recompile.where, topic);
        add_recompile(finder, (size_t)latest, recompile);
    }
}

static void keep_first(struct map *map, struct str key, const struct finding *finding)
{
    int64_t *first = map_slot(map, key);
    *first = *first == UNKNOWN ? (int64_t)finding->index : *first;
}

static void index_break(struct cause_finder *finder, const struct finding *finding)
{
    const struct graph_break *found = finding->graph_break;
    if (found->kind >= BREAK_SCALAR)
        *map_slot(&finder->breaks, MAP_KEYS(found->file, found->line)) = (int64_t)finding->index;
    /* A break's stack may lack the user's line, which is then the caller of its later compiles. */
    VEC_EACH (where, finding->compiles)
        keep_first(&finder->interrupted_lines,
                   MAP_KEYS(where->compile->caller.file, where->compile->caller.line), finding);
    if (!finding->compiles.count)
        return;
    struct stack within = compile_frames_within(finding->compiles.items[0].compile, found->frames);
    VEC_EACH (frame, within) {
        keep_first(&finder->interrupted_lines, MAP_KEYS(frame->file, frame->line), finding);
        if (frame != within.items)
            keep_first(&finder->splitting_breaks, MAP_KEYS(frame->file, frame->function), finding);
    }
}

cause_vec causes_find(const struct run *run, const finding_vec *findings)
{
    struct cause_finder finder = {.pool = run->pool};
    VEC_EACH (finding, *findings)
        if (finding->graph_break)
            index_break(&finder, finding);
    VEC_EACH (process, run->processes)
        search_process(&finder, process);
    map_free(&finder.by_key);
    map_free(&finder.latest_of_frame);
    map_free(&finder.splitting_breaks);
    map_free(&finder.interrupted_lines);
    map_free(&finder.breaks);
    map_free(&finder.counts);
    KEYED_FREE(finder.functions);
    return finder.causes;
}

void causes_free(cause_vec *causes)
{
    VEC_EACH (cause, *causes)
        VEC_FREE(cause->recompiles);
    VEC_FREE(*causes);
}
