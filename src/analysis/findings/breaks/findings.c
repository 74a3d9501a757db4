/* Makes a finding of each line that has graph breaks, with its place, cost and saving. */
#include "analysis/findings/breaks/advise.h"

const struct finding *break_behind_skip(const struct finder *finder, const struct compile *compile)
{
    if (!compile_is_skipped(compile))
        return NULL;
    const struct graph_break *last = VEC_LAST(compile->breaks);
    int64_t index = map_get(&finder->breaks, MAP_KEYS(last->file, last->line));
    return index == UNKNOWN ? NULL : &finder->findings->items[index];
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
    bool is_in_call = found->in_torch && found->frames.count && origin.owner == FRAME_USER;
    finding_place(finding, pool, own, is_in_call ? VEC_LAST(found->frames) : &origin);
    if (!own->function || own->function == compile->function)
        finding->function = function.function;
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
    break_advise(finding, finder, where, found);
    TEXTS_EACH (hint, found->hints)
        finding_add_hint(finding, pool, *hint);
}

/* One call can break several times, as Dynamo resumes in the middle of it. A break without a place
 * of its own is put at the function that it is in. */
static struct finding *finding_of(struct finder *finder, const struct compile *compile,
                                  const struct graph_break *found)
{
    if (!found->file)
        return finder_group(finder, FINDING_GRAPH_BREAK,
                            fold_variable_parts(finder->pool, str_of(found->reason)),
                            compile_frame(compile));
    enum break_kind kind = found->kind == BREAK_UNTRACEABLE ? BREAK_OTHER : found->kind;
    const struct frame *call = innermost_user_frame(found->frames);
    struct frame line = {found->file, .line = found->line};
    if (kind == BREAK_VALIDATION || kind == BREAK_OPTIMIZER)
        line = NO_PLACE;
    else if (call && kind == BREAK_LOGGER && !found->log_method)
        line = (struct frame){call->file, .line = call->line};
    return finder_group(finder, FINDING_GRAPH_BREAK, pool_format(finder->pool, "%d", kind), line);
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
        struct finding *finding = finding_of(finder->common, compile, found);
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
    CLEANUP(break_finder_free) struct break_finder breaks = break_finder_create(finder);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, finder->run)
        if (where.compile->breaks.count)
            add_breaks(&breaks, where);
}
