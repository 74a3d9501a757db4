/* Functions that hit the recompile limit, or are about to. */
#include "analysis/findings/groups.h"
#include "analysis/findings/places.h"
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

enum {
    DEFAULT_LIMIT = 8,
    NEAR_PERCENT = 75,
    WITH_LIMIT_ARGUMENT = 212,
};

struct limit_finder {
    struct pool *pool;
    finding_vec *findings;
    struct groups groups;
    struct map main_causes; /* by function: the finding that recompiled it most often */
};

static struct group_key key_of(const struct compile *compile)
{
    return (struct group_key){NULL, compile->function, compile->file, compile->line};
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

static bool has_remedy(const struct finding *cause)
{
    return cause && cause->guard && cause->severity != SEVERITY_INFO &&
           cause->course != COURSE_SETTLES &&
           cause->advice != advice_row(ADVICE_CASE_AT_LIMIT)->key &&
           cause->advice != advice_row(ADVICE_RECOMPILE_IN_LIBRARY)->key;
}

static void advise(struct limit_finder *finder, struct finding *finding, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    struct group_key key = key_of(compile);
    int64_t index = map_get(&finder->main_causes, MAP_KEY(key)),
            version = process_torch_version(where.process);
    const struct finding *cause = index == UNKNOWN ? NULL : &finder->findings->items[index];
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
static struct finding *count_function(struct limit_finder *finder, enum finding_kind kind,
                                      struct compile_ref where)
{
    const struct compile *compile = where.compile;
    struct group *group = groups_find(&finder->groups, finder->findings, kind, key_of(compile));
    struct finding *finding = &finder->findings->items[group->finding];
    finding_count(finding, where, cost_of_limit(where));
    if (finding->count > 1)
        return NULL;
    struct frame function = compile_place(compile);
    bool is_own = function.owner == FRAME_USER || !compile->caller.file;
    finding_place(finding, finder->pool, is_own ? &function : &compile->caller, &(struct frame){0});
    finding->guard = compile->guard;
    return finding;
}

static void add_limit(struct limit_finder *finder, struct compile_ref where)
{
    struct pool *pool = finder->pool;
    const struct compile *compile = where.compile;
    struct finding *finding = count_function(finder, FINDING_RECOMPILE_LIMIT, where);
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
    advise(finder, finding, where);
}

/* `where` is a function's last compile. A console gives no limit, so there the default is assumed.
 */
static void add_if_near(struct limit_finder *finder, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    bool is_logged = compile->cache_limit > 0;
    int64_t limit = is_logged ? compile->cache_limit : DEFAULT_LIMIT;
    int64_t earlier = compile->cached != UNKNOWN ? compile->cached : compile->frame_compile;
    if (compile->limit || compile->status != COMPILE_OK || !compile->function || earlier < 1 ||
        earlier >= limit || 100.0 * (double)(earlier + 1) < NEAR_PERCENT * (double)limit)
        return;
    struct finding *finding = count_function(finder, FINDING_NEAR_LIMIT, where);
    if (!finding)
        return;
    finding->message = pool_format(
        finder->pool,
        "%s has used %" PRId64 " of the %" PRId64 " compiles that the %srecompile limit allows",
        compile_phrase(finder->pool, compile), earlier + 1, limit, is_logged ? "" : "default ");
    finding_add_detail(finding, finder->pool,
                       "Past the limit, calls that fit no compile run eagerly.");
    advise(finder, finding, where);
}

static void search_process(struct limit_finder *finder, const struct process *process)
{
    struct map last = {0};
    VEC_EACH (compile, process->compiles) {
        int64_t frame[] = {compile->frame, compile->epoch};
        *map_slot(&last, MAP_KEY(frame)) = compile - process->compiles.items;
    }
    VEC_EACH (compile, process->compiles) {
        int64_t frame[] = {compile->frame, compile->epoch};
        if (compile->limit)
            add_limit(finder, (struct compile_ref){process, compile});
        else if (map_get(&last, MAP_KEY(frame)) == compile - process->compiles.items)
            add_if_near(finder, (struct compile_ref){process, compile});
    }
    map_free(&last);
}

void find_limits(const struct run *run, finding_vec *findings, const cause_vec *causes,
                 size_t first)
{
    struct limit_finder finder = {.pool = run->pool, .findings = findings};
    VEC_EACH (cause, *causes) {
        VEC_EACH (recompile, cause->recompiles) {
            struct group_key key = key_of(recompile->where.compile);
            int64_t *main = map_slot(&finder.main_causes, MAP_KEY(key));
            if (*main == UNKNOWN ||
                causes->items[(size_t)*main - first].most_in_function < cause->most_in_function)
                *main = (int64_t)first + (cause - causes->items);
        }
    }
    VEC_EACH (process, run->processes)
        search_process(&finder, process);
    groups_free(&finder.groups);
    map_free(&finder.main_causes);
}
