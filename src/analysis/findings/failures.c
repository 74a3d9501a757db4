#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"

#include <inttypes.h>

static enum advice_id failure_advice(const struct compile_failure *failure)
{
    enum advice_id for_break = break_kind_advice(failure->break_kind);
    if (failure->break_kind != BREAK_OTHER && !advice_row(for_break)->needs_nothing)
        return for_break;
    if (failure->hint)
        return ADVICE_FAILURE_HINT;
    return failure->in_compiler ? ADVICE_FAILURE_COMPILER : ADVICE_FAILURE_OTHER;
}

/* The functions that one failure occurred in, or the ranks whose logs end in one phase. */
struct occurrences {
    size_t finding;
    text_vec names;
};

typedef KEYED_VEC(struct occurrences) occurrences_vec;

static void add_name(occurrences_vec *all, const struct finding *finding, const char *name)
{
    struct occurrences *own =
        KEYED_ENTRY(*all, MAP_KEY(finding->index), {.finding = finding->index});
    VEC_PUSH(own->names, name);
}

/* One cause can fail many functions, so failures are not grouped by place. */
static void add_failure(struct finder *finder, occurrences_vec *all, struct compile_ref where)
{
    struct pool *pool = finder->pool;
    const struct compile *compile = where.compile;
    const char *headline = compile->failure.headline;
    struct frame at_break = {0};
    if (compile_is_skipped(compile))
        at_break = (struct frame){VEC_LAST(compile->breaks)->file,
                                  .line = VEC_LAST(compile->breaks)->line};
    struct finding *finding = finder_group(finder, FINDING_FAILURE,
                                           fold_variable_parts(pool, str_of(headline)), at_break);
    const char *file = text_or(compile->failure.file, compile->file);
    int64_t line = compile->failure.file ? compile->failure.line : compile->line;
    if (!finding->count) {
        finding->message = pool_format(pool, "Compile failed: %s", headline);
        finding_place_at(finding,
                         (struct frame){file, compile_place(compile).function, .line = line});
        /* PyTorch logs a function that it skips for a graph break as failed. */
        const struct finding *cause = break_behind_skip(finder, compile);
        finding_advise(
            finding, pool, cause ? ADVICE_FAILURE_BREAK : failure_advice(&compile->failure),
            SLOTS({"hint", compile->failure.hint}, {"remedy", cause ? cause->remedy : NULL}));
        if (cause) {
            finding_follow(finding, cause);
            finding->message = pool_format(
                pool, "Compile of %s (%s) given up: %s",
                text_or(compile_own_name(compile), "a function"),
                text_or(short_place(pool, compile->file, compile->line), "?"), headline);
            finding->severity = cause->severity;
            finding->saving = 0; /* it is in the break's */
        }
    }
    if (compile->function)
        add_name(all, finding,
                 pool_format(pool, "%s (%s)", compile_own_name(compile),
                             text_or(short_place(pool, file, line), "?")));
    finding_count(finding, where, compile->time);
}

static void add_unfinished(struct finder *finder, occurrences_vec *all, struct compile_ref where)
{
    struct pool *pool = finder->pool;
    const struct compile *compile = where.compile;
    struct finding *finding =
        finder_group(finder, FINDING_UNFINISHED, compile->died_in, compile_frame(compile));
    finding->message = pool_format(pool, "The log ends inside %s%s%s",
                                   text_or(compile->died_in, "an unknown phase"),
                                   compile->id ? ", while compiling " : "",
                                   text_or(compile_own_name(compile), text_or(compile->id, "")));
    finding_advise(finding, pool, ADVICE_UNFINISHED, NULL);
    if (where.process->rank != UNKNOWN)
        add_name(all, finding, pool_format(pool, "%" PRId64, where.process->rank));
    finding_count(finding, where, compile->time);
}

void find_failures(struct finder *finder)
{
    struct pool *pool = finder->pool;
    CLEANUP(keyed_free) occurrences_vec all = {0};
    VEC_EACH (process, finder->run->processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            struct compile_ref where = {process, compile};
            if ((compile->status == COMPILE_FAILED || compile->failure.type) && !compile->limit)
                add_failure(finder, &all, where);
            else if (compile->status == COMPILE_UNFINISHED || compile->died_in)
                add_unfinished(finder, &all, where);
        }
        if (process->benchmark_error) {
            struct finding *finding = finding_add(finder->findings, FINDING_FAILURE);
            finding->message =
                pool_format(pool, "Benchmark %s failed: %.*s", text_or(process->benchmark, "?"),
                            STR_ARG(str_before(str_of(process->benchmark_error), "\n")));
            finding_advise(finding, pool, ADVICE_FAILURE_BENCHMARK, NULL);
            finding->count = 1;
        }
    }
    VEC_EACH (each, all) {
        struct finding *finding = &finder->findings->items[each->finding];
        const char *names = distinct_text(pool, &each->names);
        if (finding->kind == FINDING_UNFINISHED)
            finding_format_detail(finding, pool, "Ranks: %s", names);
        else if (each->names.count > 1)
            finding_format_detail(finding, pool, "In %s", names);
        VEC_FREE(each->names);
    }
}
