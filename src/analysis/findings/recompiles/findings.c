/* Makes a finding of each cause of recompiles. */
#include "analysis/findings/recompiles/causes.h"

/* The place is the user's line that the guard comes from; else the function, if it is the user's;
 * else the user's call of it. */
static void place(struct finding *finding, struct pool *pool, const struct compile *compile)
{
    static const struct guard none = {0};
    const struct guard *guard =
        compile->guard && !guard_is_of_process(compile->guard) ? compile->guard : &none;
    struct stack frames = guard == &none ? (struct stack){0} : guard_frames(compile);
    struct frame function = compile_place(compile);
    struct frame origin = frames.count ? *VEC_LAST(frames) : guard->where;
    const struct frame *own = innermost_user_frame(frames);
    if (!frames.count && origin.file && str_ends(str_of(function.file), origin.file)) {
        origin.file = function.file;
        own = (function.owner == FRAME_USER && !origin.is_wrapper) || !compile->caller.file
                  ? &origin
                  : NULL;
    }
    if (!own && guard->is_forwarded)
        own = innermost_user_frame(compile->input_frames);
    if (!own)
        own = (function.owner != FRAME_USER || guard->is_forwarded) && compile->caller.file
                  ? &compile->caller
                  : &function;
    if (!origin.file && own == &compile->caller && !guard->is_forwarded)
        origin = function;
    finding_place(finding, pool, own, &origin);
    if (own->function == compile->function)
        finding->function = function.function;
}

static void add_distinct(text_vec *list, struct set *seen, const char *text)
{
    if (text && set_add(seen, MAP_KEY(text)))
        VEC_PUSH(*list, text);
}

/* The message is about one guard, and a detail names the others. */
static void describe(struct finding *finding, struct pool *pool, const struct cause *cause)
{
    const struct compile *shown = cause->most_repeated.compile;
    const char *label = cause->topic == TOPIC_DECORATOR
                            ? pool_format(pool, "the decorator %s", text_or(shown->function, "?"))
                            : compile_phrase(pool, shown);
    const char *changed = shown->guard ? what_changed(pool, shown->guard) : NULL;
    const char *folded = fold_variable_parts(pool, str_of(changed));
    CLEANUP(vec_free) text_vec values = {0}, other_changes = {0}, other_functions = {0};
    CLEANUP(set_free) struct set seen = {0};
    VEC_EACH (recompile, cause->recompiles) {
        const struct compile *compile = recompile->where.compile;
        const struct guard *guard = compile->guard;
        const char *own = guard ? what_changed(pool, guard) : NULL;
        if (cause->topic != TOPIC_DECORATOR &&
            (compile->file != shown->file ||
             compile_own_name(compile) != compile_own_name(shown))) {
            add_distinct(&other_functions, &seen, compile_phrase(pool, compile));
        } else if (own && guard->dimension == shown->guard->dimension &&
                   fold_variable_parts(pool, str_of(own)) == folded) {
            add_distinct(&values, &seen, guard_has_values(guard) ? guard->expected : NULL);
            add_distinct(&values, &seen, guard_has_values(guard) ? guard->actual : NULL);
        } else if (!recompile->follows && own != changed) {
            add_distinct(&other_changes, &seen, own);
        }
    }
    const char *values_text = pool_format(
        pool, " (%s %s)", values.count == 1 ? "was" : "values seen:", list_text(pool, &values));
    finding->message =
        pool_format(pool, "Recompile of %s: %s%s", label, text_or(changed, "no guard was logged"),
                    values.count ? values_text : "");
    if (shown->guard && !guard_has_values(shown->guard) && changed != shown->guard->test)
        finding_format_detail(finding, pool, "Guard: %s", shown->guard->test);
    if (other_changes.count)
        finding_format_detail(finding, pool, "Also: %s", list_text(pool, &other_changes));
    if (other_functions.count)
        finding_format_detail(finding, pool, "The same change recompiles %s.",
                              list_text(pool, &other_functions));
}

void find_recompiles(struct finder *finder)
{
    CLEANUP(causes_free) cause_vec causes = causes_find(finder->run, finder->findings);
    size_t first = finder->findings->count;
    VEC_EACH (cause, causes) {
        struct finding *finding = finding_add(finder->findings, FINDING_RECOMPILE);
        VEC_EACH (recompile, cause->recompiles)
            finding_count(finding, recompile->where, recompile->where.compile->time);
        /* A guard on a float that was specialized again has no line, but the float's first guard
         * has one. */
        const struct compile *shown = cause->most_repeated.compile;
        finding->guard = shown->guard;
        bool has_line = shown->guard && (shown->guard->where.file || guard_frames(shown).count);
        place(finding, finder->pool, has_line ? shown : cause->recompiles.items[0].where.compile);
        describe(finding, finder->pool, cause);
        cause_advise(finding, finder, cause);
    }
    find_limits(finder, &causes, first);
}
