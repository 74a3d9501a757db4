/* Makes a finding of each cause of recompiles, and of each function that hit the limit. */
#include "analysis/findings/finders.h"
#include "analysis/findings/groups.h"
#include "analysis/findings/places.h"
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

/* The function that the user would name: not a wrapper around it, nor its part after a break. */
static const char *function_label(struct pool *pool, const struct compile *compile)
{
    const struct frames *frames = compile->input_frames;
    for (size_t i = 1; frames && i < frames->count && frames->items[i - 1].is_wrapper; i++)
        if (!frames->items[i].is_wrapper && frames->items[i].function)
            return frames->items[i].function;
    if (compile->guard && compile->caller.file &&
        (compile->guard->is_forwarded ||
         (text_equal(compile->function, "inner") && compile_place(compile).owner == FRAME_TORCH)))
        return pool_format(
            pool, "the call at %s",
            text_or(short_place(pool, compile->caller.file, compile->caller.line), "?"));
    return compile->function ? compile_place(compile).function
                             : pool_format(pool, "frame %" PRId64, compile->frame);
}

/* The stack at which the guard was added, if the logs have it. */
static const struct frames *guard_frames(const struct compile *compile)
{
    const struct dynamic_source *specialization = compile_specialization(compile);
    if (specialization && specialization->frames)
        return specialization->frames;
    const struct frames *frames = compile->input_frames;
    for (size_t i = 0; frames && i < frames->count; i++)
        if (frames->items[i].line == compile->guard->where.line &&
            frames->items[i].function == compile->guard->where.function)
            return frames;
    return NULL;
}

/* The place is the user's line that the guard comes from; else the function, if it is the user's;
 * else the user's call of it. */
static void place(struct finding *finding, struct pool *pool, const struct compile *compile)
{
    static const struct guard none = {0};
    const struct guard *guard =
        compile->guard && !guard_is_of_process(compile->guard) ? compile->guard : &none;
    const struct frames *frames = guard == &none ? NULL : guard_frames(compile);
    struct frame function = compile_place(compile);
    struct frame origin = frames && frames->count ? frames->items[frames->count - 1] : guard->where;
    const struct frame *own = innermost_user_frame(frames);
    if (!frames && origin.file && str_ends(str_of(function.file), origin.file)) {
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
    const char *label = function_label(pool, shown);
    const char *changed = shown->guard ? what_changed(pool, shown->guard) : NULL;
    const char *folded = fold_variable_parts(pool, str_of(changed));
    text_vec values = {0}, other_changes = {0}, other_functions = {0};
    struct set seen = {0};
    VEC_EACH (recompile, cause->recompiles) {
        const struct compile *compile = recompile->where.compile;
        const struct guard *guard = compile->guard;
        const char *own = guard ? what_changed(pool, guard) : NULL;
        if (compile->file != shown->file ||
            compile_place(compile).function != compile_place(shown).function) {
            add_distinct(&other_functions, &seen, function_label(pool, compile));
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
    VEC_FREE(values);
    VEC_FREE(other_changes);
    VEC_FREE(other_functions);
    set_free(&seen);
}

/* If the input is dynamic from the start, the recompile stays and the compile before it goes. Any
 * extra time of that earlier compile was start-up cost, which also stays. */
static micros saving_of(const struct cause *cause, enum advice_id advice, micros cost)
{
    if (advice != ADVICE_SIZE && advice != ADVICE_KV_CACHE && advice != ADVICE_INT)
        return cost;
    micros saving = UNKNOWN;
    VEC_EACH (recompile, cause->recompiles)
        saving = add_known(saving, MIN(recompile->replaced, recompile->where.compile->time));
    return saving;
}

static void advise(struct finding *finding, struct pool *pool, const struct cause *cause,
                   finding_vec *findings)
{
    struct compile_ref where = cause->most_repeated;
    const struct guard *guard = where.compile->guard;
    enum advice_id advice = cause_advice(cause);
    struct finding *graph_break =
        cause->graph_break == UNKNOWN ? NULL : &findings->items[cause->graph_break];
    fix_source_vec sources = cause_sources(cause);
    const char *statements = dynamic_sources_fix(pool, where.process, &sources);
    VEC_FREE(sources);
    /* Without a fix, there may be nothing that the user could mark. */
    bool has_fix = statements && advice_has_fix(advice, where.process);
    if (!has_fix && (advice == ADVICE_INT ||
                     (advice == ADVICE_SIZE && (!guard->name || is_library_input(where.compile)))))
        advice = ADVICE_NUMBER_SETTLED;
    const struct slot *slots = SLOTS(
        {"source", guard ? source_label(guard) : NULL},
        {"expected", guard ? guard->expected : NULL},
        {"dimension", pool_format(pool, "%" PRId64, guard ? guard->dimension : 0)},
        {"sources", statements},
        {"place", graph_break ? short_place(pool, graph_break->file, graph_break->line) : NULL},
        {"remedy", graph_break ? graph_break->remedy : NULL});
    finding_advise(finding, pool, advice, slots);
    finding->saving = saving_of(cause, advice, finding->cost);

    bool is_many = cause->most_in_function >= MANY_RECOMPILES;
    bool is_open = advice == ADVICE_GENERATE || (graph_break && !is_many);
    if (finding->course == COURSE_UNKNOWN && guard && !is_open)
        finding->course = is_many ? COURSE_GROWS : COURSE_SETTLES;
    if (advice_row(advice)->is_fine_if_few && !is_many)
        finding_advise_nothing(finding, pool);
    else if (statements || advice == ADVICE_SIZES_EQUAL)
        finding_offer_fix(finding, pool, advice, where.process, slots);
    if (finding->severity == SEVERITY_INFO)
        finding->saving = 0;
    if (graph_break) {
        finding_follow(finding, graph_break);
        graph_break->saving = add_known(graph_break->saving, finding->cost);
    }
    if (guard && guard->hint)
        finding_add_hint(finding, pool, guard->hint);
}

/* After the limit, new inputs run eagerly. So the cost is every compile of the frame. */
static micros cost_of_limit(struct compile_ref where)
{
    const struct compile *compile = where.compile;
    micros cost = compile->time;
    int64_t left = compile->frame_compile;
    for (const struct compile *earlier = compile;
         left > 0 && earlier > where.process->compiles.items;) {
        earlier--;
        if (earlier->frame == compile->frame && earlier->epoch == compile->epoch) {
            cost = add_known(cost, earlier->time);
            left = earlier->limit ? 0 : left - 1;
        }
    }
    return cost;
}

/* `cause` is the finding that recompiled the function most often, or NULL. */
static void describe_limit(struct finding *finding, struct pool *pool,
                           const struct compile *compile, const struct finding *cause)
{
    finding->message =
        pool_format(pool, "%s hit the recompile limit, %s, and is not compiled again",
                    function_label(pool, compile), compile->limit);
    struct frame function = compile_place(compile);
    bool is_own = function.owner == FRAME_USER || !compile->caller.file;
    finding_place(finding, pool, is_own ? &function : &compile->caller, &(struct frame){0});
    finding->guard = compile->guard;
    finding->course = COURSE_GROWS;
    finding_add_detail(finding, pool,
                       compile->failure.is_at_limit
                           ? "The call fails, because fullgraph=True or "
                             "fail_on_recompile_limit_hit makes the limit an error."
                           : "Calls that fit no compile now run eagerly.");
    if (finding->guard)
        finding_format_detail(finding, pool, "Last guard: %s", finding->guard->test);
    bool has_remedy = cause && cause->guard && cause->severity != SEVERITY_INFO;
    finding_advise(finding, pool, has_remedy ? ADVICE_LIMIT : ADVICE_LIMIT_TOO_LOW,
                   SLOTS({"remedy", has_remedy ? cause->remedy : NULL},
                         {"limit", pool_text(pool, str_before(str_of(compile->limit), " "))}));
    if (has_remedy)
        finding_follow(finding, cause);
}

/* `main_causes` maps a function to the finding that recompiled it most often. */
static void find_limits(const struct run *run, finding_vec *findings, const struct map *main_causes)
{
    struct groups groups = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (compile, process->compiles) {
            if (!compile->limit)
                continue;
            struct group_key key = {NULL, compile->function, compile->file, compile->line};
            struct group *group = groups_find(&groups, findings, FINDING_RECOMPILE_LIMIT, key);
            struct finding *finding = &findings->items[group->finding];
            int64_t cause = map_get(main_causes, MAP_KEY(key));
            if (!finding->count)
                describe_limit(finding, run->pool, compile,
                               cause == UNKNOWN ? NULL : &findings->items[cause]);
            struct compile_ref where = {process, compile};
            finding_count(finding, where, cost_of_limit(where));
        }
    }
    groups_free(&groups);
}

void find_recompiles(const struct run *run, finding_vec *findings)
{
    cause_vec causes = causes_find(run, findings);
    struct map main_causes = {0};
    size_t first = findings->count;
    VEC_EACH (cause, causes) {
        struct finding *finding = finding_add(findings, FINDING_RECOMPILE);
        VEC_EACH (recompile, cause->recompiles) {
            const struct compile *compile = recompile->where.compile;
            finding_count(finding, recompile->where, compile->time);
            struct group_key key = {NULL, compile->function, compile->file, compile->line};
            int64_t *main = map_slot(&main_causes, MAP_KEY(key));
            if (*main == UNKNOWN ||
                causes.items[(size_t)*main - first].most_in_function < cause->most_in_function)
                *main = finding - findings->items;
        }
        /* A guard on a float that was specialized again has no line, but the float's first guard
         * has one. */
        const struct compile *shown = cause->most_repeated.compile;
        finding->guard = shown->guard;
        bool has_line = shown->guard && (shown->guard->where.file || guard_frames(shown));
        place(finding, run->pool, has_line ? shown : cause->recompiles.items[0].where.compile);
        describe(finding, run->pool, cause);
        advise(finding, run->pool, cause, findings);
    }
    find_limits(run, findings, &main_causes);
    map_free(&main_causes);
    causes_free(&causes);
}
