#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"
#include "analysis/findings/networks.h"
#include "analysis/findings/places.h"

const struct finding *break_behind_skip(const struct finder *finder, const struct compile *compile)
{
    if (!compile_is_skipped(compile))
        return NULL;
    const struct graph_break *last = VEC_LAST(compile->breaks);
    int64_t index = map_get(&finder->breaks, MAP_KEYS(last->file, last->line));
    return index == UNKNOWN ? NULL : &finder->findings->items[index];
}

static bool skips_function(const struct compile *compile, const struct graph_break *found)
{
    return found == VEC_LAST(compile->breaks) && compile_is_skipped(compile);
}

/* What the run's compiles show of one line that has a break. */
struct break_site {
    const char *function; /* the user's name for the function that it is in, or NULL */
    int64_t function_line;
    enum value_use later_use; /* of the break's result */
    bool gives_float;
};

struct break_finder {
    struct finder *common;
    struct pool *pool;
    struct networks networks;
    struct set unfixable; /* networks with a break around them, in a library, that no fix removes */
    KEYED_VEC(struct break_site) sites;
    struct map moved;   /* by a library's function: the break whose call should be moved out */
    struct set skipped; /* functions that PyTorch gave up */
    bool cannot_reorder[BREAK_CLOCK + 1];
    bool has_inner_breaks;
    bool has_data_break, cannot_capture_scalars;
    bool shows_low_levels;  /* some logger shows the debug() or info() that it is given */
    bool needs_known_sizes; /* code after a break may not compile with sizes that depend on data */
};

static struct break_site *site_at(struct break_finder *finder, const char *file, int64_t line)
{
    return KEYED_ENTRY(finder->sites, MAP_KEYS(file, line), (struct break_site){0});
}

static bool is_logging(const struct graph_break *found)
{
    return found->kind == BREAK_PRINT || found->kind == BREAK_WARNING ||
           found->kind == BREAK_LOGGER;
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
    static const enum advice_id by_kind[] = {
        [BREAK_OTHER] = ADVICE_BREAK_OTHER,
        [BREAK_SCALAR] = ADVICE_BREAK_SCALAR,
        [BREAK_REQUESTED] = ADVICE_BREAK_REQUESTED,
        [BREAK_DISABLED] = ADVICE_BREAK_DISABLED,
        [BREAK_OPTIMIZER] = ADVICE_BREAK_OPTIMIZER,
        [BREAK_PRINT] = ADVICE_BREAK_PRINT,
        [BREAK_WARNING] = ADVICE_BREAK_WARNING,
        [BREAK_LOGGER] = ADVICE_BREAK_LOGGER,
        [BREAK_BRANCH] = ADVICE_BREAK_BRANCH,
        [BREAK_LOOP] = ADVICE_BREAK_LOOP,
        [BREAK_UNDECIDED] = ADVICE_BREAK_UNDECIDED,
        [BREAK_VALIDATION] = ADVICE_BREAK_VALIDATION,
        [BREAK_BACKWARD] = ADVICE_BREAK_BACKWARD,
        [BREAK_RNN] = ADVICE_BREAK_RNN,
        [BREAK_PARAMETER] = ADVICE_BREAK_PARAMETER,
        [BREAK_UNTRACEABLE] = ADVICE_BREAK_UNTRACEABLE,
        [BREAK_FLOAT_LIST] = ADVICE_BREAK_FLOAT_LIST,
        [BREAK_COMPARISON] = ADVICE_BREAK_COMPARISON,
        [BREAK_DATA_SHAPE] = ADVICE_BREAK_DATA_SHAPE,
        [BREAK_NUMPY] = ADVICE_BREAK_NUMPY,
        [BREAK_CLOCK] = ADVICE_BREAK_UNTRACEABLE,
    };
    return by_kind[kind];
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

static void place(struct finding *finding, struct pool *pool, const struct compile *compile,
                  const struct graph_break *found)
{
    struct frame origin = {
        found->file, found->function, found->code, found->line, frame_owner(str_of(found->file)),
        false};
    const struct frame *own = innermost_user_frame(found->frames);
    struct frame function = compile_place(compile);
    if (!origin.file)
        own = &function;
    else if (!own)
        own = origin.owner != FRAME_USER && compile->caller.file ? &compile->caller : &origin;
    if (found->in_torch && found->frames && origin.owner == FRAME_USER && found->frames->count)
        finding_place(finding, pool, own, &found->frames->items[found->frames->count - 1]);
    else
        finding_place(finding, pool, own, &origin);
    if (!own->function || own->function == compile->function)
        finding->function = function.function;
}

/* Whether the user's own line calls a plain function. A module's call should stay compiled. */
static bool is_movable_call(const struct compile *compile, const struct graph_break *found)
{
    struct frame_range within = compile_frames_within(compile, found->frames);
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
    if (compile->line > site->function_line)
        site->function = compile->name, site->function_line = compile->line;
}

static void survey_libraries(struct break_finder *finder, struct compile_ref where)
{
    const struct network *network = network_around(&finder->networks, where.compile);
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
    struct frame_range within = compile_frames_within(compile, found->frames);
    VEC_EACH (frame, within)
        if (frame->owner == FRAME_LIBRARY)
            *map_slot(&finder->moved, MAP_KEYS(frame->file, frame->function)) =
                (int64_t)finding->index;
}

static void advise(struct finding *finding, struct break_finder *finder, struct compile_ref where,
                   const struct graph_break *found)
{
    struct pool *pool = finder->pool;
    enum advice_id advice = break_advice(finder, found);
    if (advice == ADVICE_BREAK_RNN && skips_function(where.compile, found))
        advice = ADVICE_BREAK_RNN_SKIPS;
    bool has_fix = offers_fix(finder, where.process, found),
         in_library = is_in_library(found, advice);
    const struct network *network = network_around(&finder->networks, where.compile);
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

static void describe(struct finding *finding, struct break_finder *finder, struct compile_ref where,
                     const struct graph_break *found)
{
    struct pool *pool = finder->pool;
    int64_t *first = map_slot(&finder->common->breaks, MAP_KEYS(found->file, found->line));
    *first = *first == UNKNOWN ? (int64_t)finding->index : *first;
    finding->graph_break = found;
    finding->url = found->url;
    finding_add_detail(finding, pool, found->explanation);
    place(finding, pool, where.compile, found);
    /* One call can cause many breaks in a library, so the message names the library's line. */
    bool in_library =
        found->file && frame_owner(str_of(found->file)) == FRAME_LIBRARY && !is_logging(found);
    const char *function = text_or(site_at(finder, found->file, found->line)->function,
                                   in_library ? found->function : finding->function);
    const char *line = in_library ? short_place(pool, found->file, found->line)
                                  : short_place(pool, finding->file, finding->line);
    bool has_function = function && !text_equal(function, "<module>");
    finding->message = pool_format(pool, "Graph break%s%s%s%s: %s%s", has_function ? " in " : "",
                                   has_function ? function : "", found->file ? " at " : "",
                                   found->file ? text_or(line, "") : "",
                                   text_or(found->reason, "reason not logged"),
                                   found->callee ? pool_format(pool, " (%s)", found->callee) : "");
    if (skips_function(where.compile, found))
        finding_format_detail(
            finding, pool,
            "PyTorch cannot resume after it, as in a loop, so all of %s (%s) runs eagerly.",
            text_or(compile_own_name(where.compile), "the function"),
            text_or(short_place(pool, where.compile->file, where.compile->line), "?"));
    advise(finding, finder, where, found);
    TEXTS_EACH (hint, found->hints)
        finding_add_hint(finding, pool, *hint);
}

/* One call can break several times, as Dynamo resumes in the middle of it. A break without a place
 * of its own is put at the function that it is in. */
static struct group_key key_of(struct pool *pool, const struct compile *compile,
                               const struct graph_break *found)
{
    if (!found->file)
        return (struct group_key){fold_variable_parts(pool, str_of(found->reason)),
                                  compile->function, compile->file, compile->line};
    enum break_kind kind = found->kind == BREAK_UNTRACEABLE ? BREAK_OTHER : found->kind;
    if (kind == BREAK_VALIDATION || kind == BREAK_OPTIMIZER)
        return (struct group_key){.line = kind};
    const struct frame *call = innermost_user_frame(found->frames);
    if (call && found->kind == BREAK_LOGGER && !found->log_method)
        return (struct group_key){pool_format(pool, "%d", kind), NULL, call->file, call->line};
    return (struct group_key){pool_format(pool, "%d", kind), NULL, found->file, found->line};
}

/* The tracing that a compile's breaks threw away. One that cannot be resumed from throws it all. */
static micros discarded_time(const struct process *process, const struct compile *compile)
{
    bool is_whole =
        compile_is_skipped(compile) ||
        (compile->attempts == 1 && !process_compile_after(process, compile)->resumed_from);
    return is_whole ? compile->time : compile->discarded_time;
}

/* A recompile's time, thrown away or not, belongs to its own cause. */
static void add_breaks(struct break_finder *finder, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    micros saving = UNKNOWN, cost = UNKNOWN, count = (micros)compile->breaks.count;
    if (compile->time != UNKNOWN && compile != &where.process->outside_compiles) {
        const struct compile *next = process_compile_after(where.process, compile);
        cost = saving = compile_is_recompile(compile) ? 0 : discarded_time(where.process, compile);
        /* The code after the break would still be compiled, as part of one graph. */
        if (next->resumed_from && !compile_is_recompile(next) && next->time != UNKNOWN)
            cost = add_known(cost, next->time - (next->breaks.count
                                                     ? MAX(discarded_time(where.process, next), 0)
                                                     : 0));
    }
    VEC_EACH (found, compile->breaks) {
        struct finding *finding =
            finder_group(finder->common, FINDING_GRAPH_BREAK, key_of(finder->pool, compile, found));
        if (!finding->count)
            describe(finding, finder, where, found);
        bool is_first_here =
            !finding->compiles.count || VEC_LAST(finding->compiles)->compile != compile;
        if (finding->severity == SEVERITY_INFO ||
            finding_has_advice(finding, ADVICE_BREAK_IN_LIBRARY))
            finding->saving = 0;
        else if (saving != UNKNOWN && is_first_here)
            finding->saving = add_known(finding->saving, saving / count);
        finding_count(finding, where, cost == UNKNOWN ? UNKNOWN : cost / count);
    }
}

void find_graph_breaks(struct finder *finder)
{
    const struct run *run = finder->run;
    struct break_finder breaks = {finder, run->pool, .networks = networks_find(run)};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        survey(&breaks, where.compile);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        survey_scalars(&breaks, where);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        survey_libraries(&breaks, where);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        if (where.compile->breaks.count)
            add_breaks(&breaks, where);
    networks_free(&breaks.networks);
    set_free(&breaks.unfixable);
    KEYED_FREE(breaks.sites);
    map_free(&breaks.moved);
    set_free(&breaks.skipped);
}
