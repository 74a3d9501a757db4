/* Functions that hit the recompile limit, or are about to. */
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

enum {
    DEFAULT_LIMIT = 8,
    NEAR_PERCENT = 75,
    WITH_LIMIT_ARGUMENT = 212,
};

/* One function's compiles, up to `where`. */
struct history {
    struct compile_ref where;
    micros cost;   /* of every compile of the frame, as new inputs run eagerly after the limit */
    int64_t cause; /* the finding that recompiled the function most often, or UNKNOWN */
};

static bool has_remedy(const struct finding *cause)
{
    return cause && cause->guard && cause->severity != SEVERITY_INFO &&
           cause->course != COURSE_SETTLES && !finding_has_advice(cause, ADVICE_CASE_AT_LIMIT) &&
           !finding_has_advice(cause, ADVICE_RECOMPILE_IN_LIBRARY);
}

static void advise(struct finder *finder, struct finding *finding, const struct history *history)
{
    const struct compile *compile = history->where.compile;
    int64_t version = process_torch_version(history->where.process);
    const struct finding *cause =
        history->cause == UNKNOWN ? NULL : &finder->findings->items[history->cause];
    if (has_remedy(cause)) {
        finding_advise(finding, finder->pool, ADVICE_LIMIT, SLOTS({"remedy", cause->remedy}));
        finding_follow(finding, cause);
        return;
    }
    struct str setting = str_before(str_of(text_or(compile->limit, "recompile_limit")), " ");
    bool has_argument = str_is(setting, "recompile_limit") &&
                        (version == UNKNOWN || version >= WITH_LIMIT_ARGUMENT);
    finding_advise(finding, finder->pool,
                   has_argument ? ADVICE_LIMIT_ARGUMENT : ADVICE_LIMIT_TOO_LOW,
                   SLOTS({"limit", pool_text(finder->pool, setting)}));
    if (compile->cache_limit > 0 && compile->cache_limit != DEFAULT_LIMIT)
        finding_format_detail(finding, finder->pool,
                              "The program has changed the limit already, to %" PRId64 ".",
                              compile->cache_limit);
}

/* Counts the compile in its function's finding. Returns that finding if it is new, else NULL. */
static struct finding *count_function(struct finder *finder, enum finding_kind kind,
                                      const struct history *history)
{
    const struct compile *compile = history->where.compile;
    struct finding *finding = finder_group(finder, kind, NULL, compile_frame(compile));
    finding_count(finding, history->where, history->cost);
    if (finding->count > 1)
        return NULL;
    struct frame function = compile_place(compile);
    bool is_own = function.owner == FRAME_USER || !compile->caller.file;
    finding_place_at(finding, is_own ? function : compile->caller);
    finding->guard = compile->guard;
    return finding;
}

static void add_limit(struct finder *finder, const struct history *history)
{
    struct pool *pool = finder->pool;
    const struct compile *compile = history->where.compile;
    struct finding *finding = count_function(finder, FINDING_RECOMPILE_LIMIT, history);
    if (!finding)
        return;
    finding->message =
        pool_format(pool, "%s hit the recompile limit, %s, and is not compiled again",
                    compile_phrase(pool, compile), compile->limit);
    finding->course = COURSE_GROWS;
    finding_add_detail(finding, pool,
                       compile->failure.is_at_limit
                           ? "The call fails, because fullgraph=True or "
                             "fail_on_recompile_limit_hit makes the limit an error."
                           : "Calls that fit no compile now run eagerly.");
    if (finding->guard)
        finding_format_detail(finding, pool, "Last guard: %s", finding->guard->test);
    advise(finder, finding, history);
}

/* The history is up to the function's last compile. Without a logged limit, the default holds. */
static void add_if_near(struct finder *finder, const struct history *history)
{
    const struct compile *compile = history->where.compile;
    bool is_logged = compile->cache_limit > 0;
    int64_t limit = is_logged ? compile->cache_limit : DEFAULT_LIMIT;
    int64_t earlier = compile->cached != UNKNOWN ? compile->cached : compile->frame_compile;
    if (compile->limit || compile->status != COMPILE_OK || !compile->function || earlier < 1 ||
        earlier >= limit || 100.0 * (double)(earlier + 1) < NEAR_PERCENT * (double)limit)
        return;
    struct finding *finding = count_function(finder, FINDING_NEAR_LIMIT, history);
    if (!finding)
        return;
    finding->message = pool_format(
        finder->pool,
        "%s has used %" PRId64 " of the %" PRId64 " compiles that the %srecompile limit allows",
        compile_phrase(finder->pool, compile), earlier + 1, limit, is_logged ? "" : "default ");
    finding_add_detail(finding, finder->pool,
                       "Past the limit, calls that fit no compile run eagerly.");
    advise(finder, finding, history);
}

void find_limits(struct finder *finder, const cause_vec *causes, size_t first)
{
    CLEANUP(map_free) struct map main_causes = {0}; /* by function */
    VEC_EACH (cause, *causes) {
        VEC_EACH (recompile, cause->recompiles) {
            const struct compile *compile = recompile->where.compile;
            int64_t *main =
                map_slot(&main_causes, MAP_KEYS(compile->function, compile->file, compile->line));
            if (*main == UNKNOWN ||
                causes->items[(size_t)*main - first].most_in_function < cause->most_in_function)
                *main = (int64_t)first + (cause - causes->items);
        }
    }
    CLEANUP(keyed_free) KEYED_VEC(struct history) histories = {0};
    RUN_EACH_COMPILE (where, finder->run) {
        const struct compile *compile = where.compile;
        struct history *history = KEYED_ENTRY(
            histories, MAP_KEYS(where.process, compile->frame, compile->epoch), {.cost = UNKNOWN});
        micros earlier = compile_is_recompile(compile) ? history->cost : UNKNOWN;
        *history = (struct history){
            where, add_known(earlier, compile->time),
            map_get(&main_causes, MAP_KEYS(compile->function, compile->file, compile->line))};
        if (compile->limit) {
            add_limit(finder, history);
            history->cost = compile->time;
        }
    }
    VEC_EACH (history, histories)
        add_if_near(finder, history);
}
