/* Picks the advice for a graph break. A fix is a global setting, so all of the run's breaks count.
 */
#include "analysis/findings/breaks/advise.h"

struct break_site *site_at(struct break_finder *finder, const char *file, int64_t line)
{
    return KEYED_ENTRY(finder->sites, MAP_KEYS(file, line), (struct break_site){0});
}

/* What a skipped function calls is compiled by itself now, but is inlined once the skip is gone.
 * Stacks cannot rule that out, as PyTorch leaves out their last callers. */
static bool may_be_below_skipped(const struct break_finder *finder, const struct compile *compile)
{
    return set_count(&finder->skipped) >
           set_has(&finder->skipped, MAP_KEYS(compile->file, compile_place(compile).function));
}

/* PyTorch reorders only the calls of the outermost function, and silently drops those of functions
 * that it inlines. The setting is global, so it has to be safe for every call in the run. */
static void survey(struct break_finder *finder, const struct compile *compile)
{
    VEC_EACH (found, compile->breaks) {
        bool is_inlined = found->file != compile->file || found->function != compile->function ||
                          may_be_below_skipped(finder, compile);
        finder->cannot_reorder[found->kind] |= !found->is_reorderable;
        finder->shows_low_levels |= found->is_low_level && !found->is_below_level;
        if (found->kind != BREAK_OPTIMIZER)
            finder->has_inner_breaks |=
                is_inlined || (skips_function(compile, found) && !is_logging(found));
    }
    if (compile_is_skipped(compile))
        set_add(&finder->skipped, MAP_KEYS(compile->file, compile_place(compile).function));
    if (recompiles_for_break_result(compile)) {
        const struct guard *guard = compile->guard;
        struct break_site *site = site_at(finder, compile->file, compile->line);
        bool is_needed = guard->kind == GUARD_INT && compile_specialization(compile);
        site->later_use =
            MAX(site->later_use, is_needed && guard->use != USE_BRANCH ? USE_CONSTANT : guard->use);
        site->gives_float = guard->kind == GUARD_FLOAT;
    }
    /* A recompile of a function from before the break does not get the break's result. */
    if (finder->has_data_break && (compile->resumed_from || !compile_is_recompile(compile)))
        finder->needs_known_sizes |= compile->needs_known_sizes;
    VEC_EACH (found, compile->breaks)
        finder->has_data_break |= found->kind == BREAK_SCALAR || found->kind == BREAK_DATA_SHAPE;
}

/* Capturing a number helps only if all that is done with it can be traced. */
static enum advice_id scalar_advice(struct break_finder *finder, const struct graph_break *found)
{
    enum value_use later_use = site_at(finder, found->file, found->line)->later_use;
    switch (MAX(later_use, found->use)) {
    case USE_MATH:
        return ADVICE_BREAK_SCALAR_MATH;
    case USE_BRANCH:
        return ADVICE_BREAK_BRANCH;
    case USE_INDEX:
    case USE_CONSTANT:
        return ADVICE_BREAK_SCALAR_NEEDED;
    default:
        return ADVICE_BREAK_SCALAR;
    }
}

enum advice_id break_kind_advice(enum break_kind kind)
{
    return advice_for_cause(ADVICE_BREAK_OTHER, kind == BREAK_CLOCK ? BREAK_UNTRACEABLE : kind);
}

static enum advice_id break_advice(struct break_finder *finder, const struct graph_break *found)
{
    if (found->is_disabled_module)
        return ADVICE_BREAK_DISABLED_MODULE;
    if (found->kind == BREAK_OTHER)
        return found->reason ? ADVICE_BREAK_OTHER : ADVICE_BREAK_NOT_LOGGED;
    if (found->kind == BREAK_REQUESTED && found->in_torch)
        return ADVICE_BREAK_IN_TORCH;
    if (found->tests_for_empty)
        return ADVICE_BREAK_EMPTY_TEST;
    if (found->is_below_level)
        return ADVICE_BREAK_SILENT_LOGGER;
    return found->kind == BREAK_SCALAR ? scalar_advice(finder, found)
                                       : break_kind_advice(found->kind);
}

/* Inductor fails to lower attention and convolutions on sizes that depend on data, and its
 * squeeze() keeps such a size when it is 1. Only a trace has the graphs that rule those out. */
static bool can_capture_sizes(const struct break_finder *finder, const struct process *process)
{
    return process_has_source(process, SOURCE_TRACE) && !finder->needs_known_sizes;
}

/* That setting is global too. A float never becomes a size, and an index into a list can raise. */
static void survey_scalars(struct break_finder *finder, struct compile_ref where)
{
    VEC_EACH (found, where.compile->breaks)
        if (found->kind == BREAK_SCALAR && !site_at(finder, found->file, found->line)->gives_float)
            finder->cannot_capture_scalars |=
                !can_capture_sizes(finder, where.process) ||
                scalar_advice(finder, found) == ADVICE_BREAK_SCALAR_NEEDED;
}

/* With that setting, PyTorch 2.11 prints a traceback and loses its metrics at every compile. 2.16
 * does not. */
static bool can_ignore_loggers(const struct process *process)
{
    enum {
        FAULTY_SINCE = 211,
        SOUND_SINCE = 216
    };
    return process->torch_at_least < FAULTY_SINCE || process->torch_at_least >= SOUND_SINCE;
}

static bool fix_is_safe(const struct break_finder *finder, const struct process *process,
                        const struct graph_break *found)
{
    if (found->kind == BREAK_SCALAR)
        return !finder->cannot_capture_scalars;
    if (found->kind == BREAK_DATA_SHAPE)
        return can_capture_sizes(finder, process);
    if (found->is_below_level)
        return !finder->shows_low_levels && can_ignore_loggers(process);
    if (!is_logging(found))
        return true;
    return !finder->cannot_reorder[found->kind] && !finder->has_inner_breaks;
}

/* Whether the user's own line calls a plain function. A module's call should stay compiled. */
static bool is_movable_call(const struct compile *compile, const struct graph_break *found)
{
    struct stack within = compile_frames_within(compile, found->frames);
    for (size_t i = within.count; i-- && !text_equal(within.items[i].function, "forward");)
        if (i && within.items[i - 1].owner == FRAME_USER)
            return true;
    return false;
}

static bool is_in_library(const struct graph_break *found, enum advice_id advice)
{
    return found->file && frame_owner(str_of(found->file)) == FRAME_LIBRARY &&
           (found->kind != BREAK_LOGGER || found->log_method) &&
           !advice_row(advice)->needs_nothing && advice != ADVICE_BREAK_VALIDATION;
}

static bool offers_fix(struct break_finder *finder, const struct process *process,
                       const struct graph_break *found)
{
    return advice_has_fix(break_advice(finder, found), process) &&
           fix_is_safe(finder, process, found);
}

/* The function that holds a break is also compiled by itself, which gives its name. If a file has
 * several methods of that name, it is the last that starts above the break. */
static void note_function(struct break_finder *finder, const struct compile *compile,
                          const struct graph_break *found)
{
    if (found->file != compile->file || found->line < compile->line ||
        (found->function != compile->function && found->function != compile->resumed_from))
        return;
    struct break_site *site = site_at(finder, found->file, found->line);
    if (compile->line > site->function_line) {
        site->function = compile->name;
        site->function_line = compile->line;
    }
}

static void survey_libraries(struct break_finder *finder, struct compile_ref where)
{
    const struct network *network = network_around(&finder->common->networks, where.compile);
    VEC_EACH (found, where.compile->breaks) {
        note_function(finder, where.compile, found);
        if (network && is_in_library(found, break_advice(finder, found)) &&
            !offers_fix(finder, where.process, found))
            set_add(&finder->unfixable, MAP_KEY(network));
    }
}

/* Every mixture of experts in transformers 5 has such a class, and one switch for all. */
static bool is_in_expert_loop(struct break_finder *finder, const struct graph_break *found)
{
    return str_ends(str_of(site_at(finder, found->file, found->line)->function),
                    "Experts.forward") &&
           str_contains(str_of(found->file), "transformers");
}

/* Moving a call out also removes the further breaks in the functions that it runs. */
static void advise_moving(struct finding *finding, struct break_finder *finder,
                          const struct compile *compile, const struct graph_break *found)
{
    int64_t moved =
        map_get(&finder->moved, MAP_KEYS(compile->file, compile_place(compile).function));
    if (moved == UNKNOWN && !is_movable_call(compile, found)) {
        finding_advise(finding, finder->pool, ADVICE_BREAK_IN_LIBRARY, NULL);
        return;
    }
    finding_advise(finding, finder->pool, ADVICE_BREAK_LIBRARY_CALL, NULL);
    if (moved != UNKNOWN)
        finding_follow(finding, &finder->common->findings->items[moved]);
    struct stack within = compile_frames_within(compile, found->frames);
    VEC_EACH (frame, within)
        if (frame->owner == FRAME_LIBRARY)
            *map_slot(&finder->moved, MAP_KEYS(frame->file, frame->function)) =
                (int64_t)finding->index;
}

void break_advise(struct finding *finding, struct break_finder *finder, struct compile_ref where,
                  const struct graph_break *found)
{
    struct pool *pool = finder->pool;
    enum advice_id advice = break_advice(finder, found);
    if (advice == ADVICE_BREAK_RNN && skips_function(where.compile, found))
        advice = ADVICE_BREAK_RNN_SKIPS;
    bool has_fix = offers_fix(finder, where.process, found),
         in_library = is_in_library(found, advice);
    const struct network *network = network_around(&finder->common->networks, where.compile);
    const struct slot *slots = SLOTS({"method", found->log_method});
    if (in_library && is_in_expert_loop(finder, found)) {
        finding_advise(finding, pool, ADVICE_BREAK_EXPERTS, NULL);
        finding_follow_same(finder->common->findings, finding);
    } else if (in_library && set_has(&finder->unfixable, MAP_KEY(network))) {
        finding_advise_network(finder->common->findings, finding, pool, network);
    } else if (in_library && !has_fix) {
        advise_moving(finding, finder, where.compile, found);
    } else {
        finding_advise(finding, pool, in_library ? ADVICE_FIX_FOR_LIBRARY : advice, slots);
        const char *remedy = finding->remedy;
        if (has_fix)
            finding_offer_fix(finding, pool, advice, where.process, slots);
        /* The fix's own words offer an edit as well. */
        finding->remedy = in_library ? remedy : finding->remedy;
    }
}

struct break_finder break_finder_create(struct finder *common)
{
    struct break_finder finder = {common, .pool = common->pool};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, common->run)
        survey(&finder, where.compile);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, common->run)
        survey_scalars(&finder, where);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, common->run)
        survey_libraries(&finder, where);
    return finder;
}

void break_finder_free(struct break_finder *finder)
{
    set_free(&finder->unfixable);
    KEYED_FREE(finder->sites);
    map_free(&finder->moved);
    set_free(&finder->skipped);
}
