#include "analysis/compare/events.h"

#include "analysis/findings/groups.h"

#include <inttypes.h>

const struct event_words EVENT_WORDS[] = {
    [EVENT_RECOMPILE] = {"recompiles", "recompiles", "recompile of"},
    [EVENT_BREAK] = {"graph_breaks", "graph breaks", "graph break in"},
    [EVENT_FAILURE] = {"failures", "failures", "failure in"},
    [EVENT_UNFINISHED] = {"unfinished", "unfinished compiles", "unfinished compile of"},
};

int64_t events_count(const struct compared_run *run, enum event_kind kind)
{
    const int64_t counts[] = {run->totals.recompiles, run->totals.graph_breaks,
                              run->totals.failures, run->totals.unfinished};
    return counts[kind];
}

/* Leaves only the last name of each absolute path in the text. */
static const char *without_folders(struct pool *pool, struct str text)
{
    struct buf kept = {0};
    while (text.len) {
        size_t length = 0;
        while (length < text.len && !strchr(" \n'\"`(),=<>", text.ptr[length]))
            length++;
        struct str word = str_head(text, MAX(length, 1));
        buf_add(&kept, word.len > 1 && word.ptr[0] == '/' ? str_basename(word) : word);
        text = str_skip(text, word.len);
    }
    const char *result = pool_text(pool, buf_view(&kept));
    buf_free(&kept);
    return result;
}

/* `event` is placed at the compile's function, which stands if `file` is NULL. */
static void add_event(event_vec *events, struct pool *pool, struct event event, const char *reason,
                      const char *file, int64_t line)
{
    event.reason = reason;
    event.cause = without_folders(pool, str_of(fold_variable_parts(pool, str_of(reason))));
    event.offset = file ? line - event.line : 0;
    event.line += event.offset;
    event.file = text_or(file, event.file);
    event.file_name = pool_text(pool, str_basename(str_of(event.file)));
    VEC_PUSH(*events, event);
}

static void add_events(event_vec *events, const struct compared_runs *runs, enum event_kind kind,
                       const struct process *process, const struct compile *compile)
{
    struct pool *pool = runs->pool;
    struct event event = {.process = process,
                          .compile = compile,
                          .function = function_of(&runs->functions, compile),
                          .name = text_or(compile->function, process->benchmark),
                          .file = compile->file,
                          .line = compile->line,
                          .count = 1};
    event.owner =
        functions_latest_name(&runs->functions, text_or(compile->resumed_from, event.name));
    for (size_t i = 0; kind == EVENT_BREAK && i < compile->breaks.count; i++) {
        const struct graph_break *found = &compile->breaks.items[i];
        struct event inner = event;
        inner.name = text_or(found->function, event.name);
        if (inner.name != event.name)
            inner.owner = functions_latest_name(&runs->functions, inner.name);
        inner.code = found->code;
        add_event(events, pool, inner, found->reason, found->file, found->line);
    }
    const struct guard *guard = compile->guard;
    if (kind == EVENT_RECOMPILE && compile_is_recompile(compile))
        add_event(events, pool, event, guard ? guard->test : NULL, NULL, 0);
    if (kind == EVENT_FAILURE && compile->status == COMPILE_FAILED)
        add_event(events, pool, event, compile->failure.headline, compile->failure.file,
                  compile->failure.line);
    if (kind == EVENT_FAILURE && process->benchmark_error && compile == &process->outside_compiles)
        add_event(events, pool, event, process->benchmark_error, NULL, 0);
    if (kind == EVENT_UNFINISHED && compile->status == COMPILE_UNFINISHED)
        add_event(events, pool, event,
                  pool_format(pool, "the log ends inside %s",
                              text_or(compile->died_in, "an unknown phase")),
                  NULL, 0);
}

event_vec events_of(const struct compared_runs *runs, const struct compared_run *run,
                    enum event_kind kind)
{
    event_vec events = {0};
    VEC_EACH (process, run->run.processes)
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            add_events(&events, runs, kind, process, compile);
    return events;
}

event_vec events_by_site(event_vec events)
{
    struct map sites = {0};
    VEC_EACH (event, events) {
        uintptr_t key[] = {(uintptr_t)event->name, (uintptr_t)event->cause, (uintptr_t)event->file,
                           (uintptr_t)event->line, (uintptr_t)event->code};
        size_t known = sites.count, index = event->matched ? 0 : map_index(&sites, MAP_KEY(key));
        if (sites.count > known)
            events.items[index] = *event;
        else if (!event->matched)
            events.items[index].count++;
    }
    events.count = sites.count;
    map_free(&sites);
    return events;
}

const char *event_text(struct pool *pool, const struct event *event, enum event_kind kind)
{
    struct function place = {.name = event->name, .file = event->file, .line = event->line};
    return pool_format(
        pool, "%s %s%s%s%s: %s", EVENT_WORDS[kind].noun, function_label(pool, &place),
        event->count > 1 ? pool_format(pool, ", %" PRId64 " times", event->count) : "",
        event->compile->test ? ", in " : "", text_or(event->compile->test, ""),
        text_or(event->reason, "reason not logged"));
}
