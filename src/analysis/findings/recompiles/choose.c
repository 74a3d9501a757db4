/* Picks the row of advice for a cause of recompiles. */
#include "analysis/findings/recompiles/causes.h"

enum source_form cause_form(const struct cause *cause)
{
    enum source_form form = FORM_DYNAMIC;
    VEC_EACH (recompile, cause->recompiles) {
        const struct compile *compile = recompile->where.compile;
        if (recompile->follows || (compile->limit && cause->recompiles.count > 1))
            continue;
        if (compile->source_form == FORM_FIXED)
            return FORM_FIXED;
        form = compile->source_form == FORM_UNKNOWN ? FORM_UNKNOWN : form;
    }
    return form;
}

/* Without graphs, a value that fails its guard again and again is evidently not dynamic. */
static bool stays_fixed(const struct cause *cause)
{
    enum source_form form = cause_form(cause);
    return form == FORM_FIXED || (form == FORM_UNKNOWN && cause->repeats >= MANY_RECOMPILES);
}

static enum advice_id size_advice(const struct cause *cause, const struct compile *compile)
{
    const struct dynamic_source *specialization = compile_specialization(compile);
    if (specialization && specialization->frames.count &&
        VEC_LAST(specialization->frames)->owner == FRAME_TORCH)
        return ADVICE_SIZE_OF_LAYER;
    if (specialization || compile->guard->kind == GUARD_SIZE_VALUE)
        return ADVICE_SIZE_SPECIALIZED;
    if (compile->limit && cause->recompiles.count == 1)
        return ADVICE_SIZE_AT_LIMIT;
    if (!stays_fixed(cause))
        return compile->guard->role == ROLE_KV_CACHE ? ADVICE_KV_CACHE : ADVICE_SIZE;
    /* A recent trace would show it if the first recompile had made the size dynamic. */
    bool is_static =
        compile->frames.count && cause->most_repeated.process->torch_at_least >= WITH_FIXES;
    VEC_EACH (source, cause->recompiles.items[0].where.compile->dynamic_sources)
        is_static &= source->path != compile->guard->path || source->is_inferred;
    return is_static ? ADVICE_SIZE_STATIC : ADVICE_SIZE_REPEATED;
}

static enum advice_id int_advice(const struct cause *cause, const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    bool is_specialized = guard->is_specialized || compile_specialization(compile);
    if (guard->role == ROLE_LAYER_INDEX && (guard->use != USE_ARITHMETIC || is_specialized))
        return ADVICE_LAYER_INDEX;
    if (guard->use == USE_INDEX && (guard->is_static || is_specialized || stays_fixed(cause)))
        return ADVICE_INDEX;
    if (is_specialized || guard->use == USE_CONSTANT)
        return ADVICE_VALUE_NEEDED;
    if (cause_form(cause) != FORM_DYNAMIC && (guard->is_static || stays_fixed(cause)))
        return ADVICE_INT_STATIC;
    /* A 0 or 1 that ends up as a size gets a compile of its own, even if it is dynamic. */
    bool may_be_special = is_zero_or_one(guard->expected);
    return may_be_special && guard->use != USE_ARITHMETIC ? ADVICE_NUMBER_SETTLED : ADVICE_INT;
}

static enum advice_id float_advice(const struct cause *cause, const struct compile *compile)
{
    const struct guard *guard = compile->guard;
    /* Dynamo starts again when it finds that an operator needs a float's value. */
    bool restarted = guard->expected && compile->attempts > 1 && !compile->breaks.count;
    bool grows = stays_fixed(cause) || guard->is_specialized || restarted;
    if (guard->role == ROLE_LEARNING_RATE)
        return grows ? ADVICE_LEARNING_RATE : ADVICE_LEARNING_RATE_SETTLED;
    if (guard->role == ROLE_OPTIMIZER_SETTING)
        return grows ? ADVICE_OPTIMIZER_SETTING : ADVICE_NUMBER_SETTLED;
    if (cause->recompiles.items[0].where.compile->guard->use == USE_CONSTANT)
        return ADVICE_VALUE_NEEDED;
    if (grows)
        return ADVICE_FLOAT_SPECIALIZED;
    return guard->use == USE_ARITHMETIC ? ADVICE_FLOAT : ADVICE_NUMBER_SETTLED;
}

/* A static cache is written in place, where a dynamic one is concatenated. */
static enum advice_id generate_advice(const struct cause *cause, const struct compile *compile)
{
    bool fills_cache = compile->has_static_cache && compile->guard->kind == GUARD_BOOL;
    if (cause->most_in_function == 1 && (fills_cache || text_equal(compile->guard->actual, "1")))
        return ADVICE_GENERATE_SETTLED;
    if (compile->is_beam_search)
        return ADVICE_GENERATE_BEAMS;
    bool is_static = VEC_ANY(each, cause->recompiles, each->where.compile->has_static_cache);
    return is_static ? ADVICE_GENERATE_STATIC : ADVICE_GENERATE;
}

enum advice_id cause_advice(const struct cause *cause)
{
    const struct compile *compile = cause->most_repeated.compile;
    const struct guard *guard = compile->guard;
    if (!guard)
        return ADVICE_GUARD_NOT_LOGGED;
    if (cause->graph_break != UNKNOWN)
        return ADVICE_AFTER_BREAK;
    switch (cause->topic) {
    case TOPIC_GENERATE:
        return generate_advice(cause, compile);
    case TOPIC_RESIZE:
        return compile->resizer_attribute ? ADVICE_RESIZE_ATTRIBUTE : ADVICE_RESIZE;
    case TOPIC_SIZE_ONE:
        return cause->most_in_function < MANY_RECOMPILES ? ADVICE_SIZE_ONE : ADVICE_SIZE_ONES;
    case TOPIC_LAYER_CACHE:
        if (compile->is_beam_search)
            return ADVICE_GENERATE_BEAMS;
        return compile->is_under_generate ? ADVICE_GENERATE_LAYERS : ADVICE_LAYER_CACHE;
    case TOPIC_DECORATOR:
        return ADVICE_DECORATOR;
    case TOPIC_SIZES:
        return size_advice(cause, compile);
    case TOPIC_GUARD:
        break;
    }
    if (guard->kind == GUARD_INT)
        return int_advice(cause, compile);
    if (guard->kind == GUARD_FLOAT)
        return float_advice(cause, compile);
    if (guard->role == ROLE_OPTIMIZER_STATE && frame_owner(str_of(compile->file)) == FRAME_TORCH &&
        cause->most_in_function < MANY_RECOMPILES)
        return ADVICE_OPTIMIZER_STATE;
    if (guard->role == ROLE_TRAINING_FLAG)
        return ADVICE_GRAD_MODE;
    if (guard->kind == GUARD_BOOL && cause->most_in_function >= MANY_RECOMPILES)
        return ADVICE_CONSTANT;
    bool is_identity = guard->kind == GUARD_OBJECT_ID || guard->kind == GUARD_FUNCTION ||
                       guard->kind == GUARD_TYPE;
    if (is_identity && text_equal(guard->name, "fn") &&
        frame_owner(str_of(compile->file)) == FRAME_TORCH)
        return ADVICE_SHARED_WRAPPER;
    if (guard->is_duck_sized)
        return ADVICE_SIZES_EQUAL;
    return guard->kind == GUARD_TYPE && guard->actual ? ADVICE_TENSOR_TYPE
                                                      : guard_kind_advice(guard->kind);
}

bool is_library_input(const struct compile *compile)
{
    return frame_owner(str_of(compile->file)) != FRAME_USER &&
           text_equal(compile->guard->source, "input");
}

fix_source_vec cause_sources(const struct cause *cause)
{
    fix_source_vec sources = {0};
    /* A console names only the first tensor that changed, and a fix for that alone may save
     * nothing. */
    if (cause->topic != TOPIC_GUARD &&
        !process_has_source(cause->most_repeated.process, SOURCE_TRACE))
        return sources;
    VEC_EACH (recompile, cause->recompiles) {
        const struct compile *compile = recompile->where.compile;
        const struct guard *guard = compile->guard;
        /* Dynamic sizes carry over a graph break by themselves. And the name of a temporary, or of
         * a library layer's argument, would match all over the program. */
        if (!guard || !guard->path || !guard->name || is_library_input(compile))
            continue;
        bool is_parameter = guard->kind == GUARD_PARAMETER_SIZE;
        VEC_PUSH(sources,
                 (struct fix_source){guard->path, is_parameter ? UNKNOWN : guard->dimension,
                                     is_parameter});
        /* Only the first guard to fail is logged, but other inputs may have changed with it. */
        VEC_EACH (source, compile->dynamic_sources)
            if (!source->is_specialized && !source->is_temporary)
                VEC_PUSH(sources, (struct fix_source){source->path, source->dimension, false});
    }
    return sources;
}
