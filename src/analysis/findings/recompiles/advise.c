/* Gives a cause's finding the advice that the user can follow, with its course and saving. */
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

struct stack guard_frames(const struct compile *compile)
{
    const struct dynamic_source *specialization = compile_specialization(compile);
    if (specialization && specialization->frames.count)
        return specialization->frames;
    const struct frame *where = &compile->guard->where;
    bool has_line = VEC_ANY(frame, compile->input_frames,
                            frame->line == where->line && frame->function == where->function);
    return has_line ? compile->input_frames : (struct stack){0};
}

/* If the input is dynamic from the start, the recompile stays and the compile before it goes. Any
 * extra time of that earlier compile was start-up cost, which also stays. Without a resize, the
 * code is still traced again, with plain symbols. */
static micros saving_of(const struct cause *cause, enum advice_id advice, micros cost)
{
    bool is_resize = cause->topic == TOPIC_RESIZE;
    if (!is_resize && advice != ADVICE_SIZE && advice != ADVICE_KV_CACHE && advice != ADVICE_INT)
        return cost;
    return VEC_SUM_KNOWN(each, cause->recompiles,
                         is_resize ? each->where.compile->time - 2 * each->first
                                   : MIN(each->replaced, each->where.compile->time));
}

/* A guard's own place has a shortened path, which does not tell whose file it is. */
static bool is_used_in_library(const struct compile *compile)
{
    struct stack frames = guard_frames(compile);
    for (size_t i = frames.count; i--;)
        if (frames.items[i].owner != FRAME_TORCH)
            return frames.items[i].owner == FRAME_LIBRARY;
    if (compile->guard_file)
        return frame_owner(str_of(compile->guard_file)) == FRAME_LIBRARY;
    return compile->guard->where.owner == FRAME_LIBRARY ||
           compile_place(compile).owner == FRAME_LIBRARY;
}

/* Whether a library's model calls the function, so that the user passes it nothing. */
static bool is_called_by_library(const struct compile *compile)
{
    for (size_t i = MAX(compile->frames.count, 1) - 1; i--;) {
        const struct frame *frame = &compile->frames.items[i];
        if (frame->owner == FRAME_USER)
            return false;
        if (frame->owner == FRAME_LIBRARY && text_equal(frame->function, "forward") &&
            !(compile->resumed_from && frame->file == compile->file))
            return true;
    }
    return false;
}

static bool needs_library_edit(enum advice_id advice, const struct compile *compile)
{
    enum edit edit = advice_row(advice)->edit;
    if (edit == EDIT_NONE)
        return false;
    if (compile->guard->is_behind_property)
        return true;
    /* A value of a library's object is the library's to set, whoever calls the function. */
    bool is_state = str_starts(str_of(compile->guard->name), "self.");
    return edit == EDIT_LINE || is_state ? is_used_in_library(compile)
                                         : is_called_by_library(compile);
}

/* The network, if compiling only that leaves the guarded value outside. */
static const struct network *network_without(const struct networks *networks,
                                             const struct compile *compile)
{
    const struct network *network = network_around(networks, compile);
    struct str name = str_of(compile->guard->name);
    return network && str_starts(name, "self.") && !str_starts(name, network->path) &&
                   compile_own_name(compile) == network->function
               ? network
               : NULL;
}

/* How a remedy for a size or number opens. Only a graph shows that PyTorch made it dynamic. */
static const char *course_sentence(const struct cause *cause)
{
    if (cause->is_at_limit)
        return "These compiles count toward the limit that the function hit.";
    return cause_form(cause) == FORM_DYNAMIC
               ? "It has settled: PyTorch has made this dynamic, so nothing needs doing to stop it."
               : "These logs do not show whether PyTorch made this dynamic; a trace from `pt2scope "
                 "record` does.";
}

static bool is_about_dynamic_value(enum advice_id advice)
{
    return advice == ADVICE_SIZE || advice == ADVICE_KV_CACHE || advice == ADVICE_INT ||
           advice == ADVICE_FLOAT || advice == ADVICE_NUMBER_SETTLED ||
           advice == ADVICE_LEARNING_RATE_SETTLED;
}

/* A tensor that the user's own line was computing at a break, which they can name and change. */
static bool is_own_temporary(const struct compile *compile)
{
    return compile->guard && compile->guard->path && !compile->guard->name &&
           compile->guard->kind < GUARD_INT && compile_place(compile).owner == FRAME_USER;
}

/* The cause's row, or the one that replaces it where the user could not follow it. */
static enum advice_id usable_advice(const struct cause *cause, bool has_sources)
{
    struct compile_ref where = cause->most_repeated;
    const struct compile *compile = where.compile;
    enum advice_id advice = cause_advice(cause);
    bool has_fix = has_sources && advice_has_fix(advice, where.process);
    bool needs_library = needs_library_edit(advice, compile);
    /* Without a fix, there may be nothing that the user could mark. */
    if (!has_fix &&
        (advice == ADVICE_INT || (is_about_dynamic_value(advice) && needs_library) ||
         (advice == ADVICE_SIZE && (!compile->guard->name || is_library_input(compile)))))
        advice = ADVICE_NUMBER_SETTLED;
    else if (needs_library && !is_about_dynamic_value(advice))
        advice = has_fix ? ADVICE_STATIC_IN_LIBRARY : ADVICE_RECOMPILE_IN_LIBRARY;
    if (cause->split_by != UNKNOWN && !has_fix && !is_own_temporary(compile) &&
        (needs_library || advice_row(advice)->edit || advice == ADVICE_DECORATOR))
        return compile->guard->name ? ADVICE_SPLIT_OFF : ADVICE_AFTER_BREAK;
    if (cause->is_at_limit && advice_row(advice)->needs_nothing)
        return ADVICE_CASE_AT_LIMIT;
    return advice == ADVICE_NUMBER_SETTLED && cause_form(cause) != FORM_DYNAMIC
               ? ADVICE_NUMBER_NOT_SHOWN
               : advice;
}

/* A count can show that recompiles go on, but never that they have stopped. */
static enum course course_of(const struct cause *cause, enum advice_id advice)
{
    enum course course = advice_row(advice)->course;
    bool is_unproved = is_about_dynamic_value(advice) && cause_form(cause) != FORM_DYNAMIC;
    if (course == COURSE_SETTLES && (cause->is_at_limit || is_unproved))
        return COURSE_UNKNOWN;
    bool is_open = cause->topic == TOPIC_GENERATE || advice == ADVICE_CASE_AT_LIMIT ||
                   !cause->most_repeated.compile->guard;
    return !course && !is_open && cause->most_in_function >= MANY_RECOMPILES ? COURSE_GROWS
                                                                             : course;
}

static bool is_few(const struct cause *cause)
{
    return cause->most_in_function < MANY_RECOMPILES && !cause->is_at_limit;
}

static void advise_by_row(struct finding *finding, struct finder *finder, const struct cause *cause,
                          enum advice_id advice, const char *statements)
{
    struct pool *pool = finder->pool;
    struct compile_ref where = cause->most_repeated;
    const struct guard *guard = where.compile->guard;
    int64_t behind = cause->graph_break;
    if (behind == UNKNOWN && (advice == ADVICE_SPLIT_OFF || advice == ADVICE_AFTER_BREAK))
        behind = cause->split_by;
    struct finding *graph_break = behind == UNKNOWN ? NULL : &finder->findings->items[behind];
    bool names_result = advice_row(advice)->edit == EDIT_CALL && is_own_temporary(where.compile);
    if (names_result)
        finding_add_detail(
            finding, pool,
            "Below, `result` is what this line computes before its graph break and passes on.");
    const struct frame *resizer = &where.compile->resizer;
    const struct slot *slots =
        SLOTS({"source", names_result ? "result"
                         : guard      ? source_label(guard)
                                      : NULL},
              {"expected", guard ? guard->expected : NULL},
              {"dimension", pool_format(pool, "%" PRId64, guard ? guard->dimension : 0)},
              {"sources", statements}, {"course", course_sentence(cause)},
              {"function", compile_phrase(pool, where.compile)},
              {"attribute", where.compile->resizer_attribute},
              {"place", graph_break ? short_place(pool, graph_break->graph_break->file,
                                                  graph_break->graph_break->line)
                                    : short_place(pool, resizer->file, resizer->line)},
              {"remedy", graph_break ? graph_break->remedy : NULL});
    finding_advise(finding, pool, advice, slots);
    finding->saving = saving_of(cause, advice, finding->cost);
    if (advice_row(advice)->is_fine_if_few && is_few(cause))
        finding_advise_nothing(finding, pool);
    else if (statements || advice == ADVICE_SIZES_EQUAL)
        finding_offer_fix(finding, pool, advice, where.process, slots);
    if (finding->fix && needs_library_edit(advice, where.compile) && advice == ADVICE_KV_CACHE)
        finding_offer_fix(finding, pool, ADVICE_SIZE, where.process, slots);
    if (finding->severity == SEVERITY_INFO || advice == ADVICE_RECOMPILE_IN_LIBRARY ||
        advice == ADVICE_CASE_AT_LIMIT || advice == ADVICE_DECORATOR ||
        (graph_break && !graph_break->saving))
        finding->saving = 0;
    if (graph_break)
        finding_follow(finding, graph_break);
}

void cause_advise(struct finding *finding, struct finder *finder, const struct cause *cause)
{
    struct compile_ref where = cause->most_repeated;
    const struct guard *guard = where.compile->guard;
    CLEANUP(vec_free) fix_source_vec sources = cause_sources(cause);
    const char *statements = dynamic_sources_fix(finder->pool, where.process, &sources);
    if (sources.count && !statements)
        finding_add_detail(finding, finder->pool, "dynamic_sources lists this input already.");
    enum advice_id advice = usable_advice(cause, statements);
    const struct network *network =
        advice == ADVICE_STATIC_IN_LIBRARY ||
                (advice == ADVICE_RECOMPILE_IN_LIBRARY && !is_few(cause))
            ? network_without(&finder->networks, where.compile)
            : NULL;
    if (network) {
        finding_advise_network(finder->findings, finding, finder->pool, network);
        finding->saving = finding->cost;
    } else {
        advise_by_row(finding, finder, cause, advice, statements);
    }
    finding->course = course_of(cause, advice);
    /* What a cause leads to is part of its cost, and of what its remedy saves. */
    if (finding->cause != UNKNOWN) {
        struct finding *root = &finder->findings->items[finding->cause];
        root->cost = add_known(root->cost, finding->cost);
        root->saving = add_known(root->saving, finding->saving);
    }
    if (guard && guard->hint)
        finding_add_hint(finding, finder->pool, guard->hint);
}
