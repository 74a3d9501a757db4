#include "model/link/logs.h"

#include "model/link/calls.h"

struct candidate {
    struct logged_graph logged;
    int64_t part;            /* among the graphs of its compile, or UNKNOWN if it has only one */
    struct call_table table; /* filled when it is first needed */
};

struct choice {
    struct candidate *candidate; /* or NULL */
    enum join join;
};

struct linker {
    struct profile_events *events;
    struct profile *profile;
    VEC(struct candidate) candidates;
    struct call_table all;
    struct chains ops_of_run, work_of_replay;
    KEYED_VEC(struct choice) choices;
    struct map graphs;
};

/* Higher for a process that is more likely the one that was profiled. */
static int likeness(const struct process *process, const struct profile_events *events)
{
    bool has_ranks = process->rank != UNKNOWN && events->rank != UNKNOWN;
    if (has_ranks && process->rank != events->rank)
        return 0;
    return 1 + has_ranks + 2 * (process->pid != UNKNOWN && process->pid == events->pid);
}

/* A compile id has a place only if all its breaks are on one line. */
static void note_breaks(struct profile_events *events, const struct compile *compile)
{
    VEC_EACH (each, compile->breaks) {
        const struct graph_break **known =
            KEYED_ENTRY(events->break_places, str_of(compile->id), each);
        if (*known && ((*known)->line != each->line || !text_equal((*known)->file, each->file)))
            *known = NULL;
    }
}

/* DDP splits a compile into several graphs, which are compiled in the order that they run. */
static void add_candidates(struct linker *linker, const struct process *process,
                           const struct compile *compile)
{
    CLEANUP(map_free) struct map parts = {0};
    int64_t forwards = 0;
    VEC_EACH (graph, compile->graphs)
        if (!graph->is_backward)
            *map_slot(&parts, MAP_KEY(graph->number)) = forwards++;
    /* A backward has the number of its forward, unless a cache hit has brought another's. */
    bool has_numbers = (int64_t)parts.count == forwards;
    int64_t next = 0;
    VEC_EACH (graph, compile->graphs) {
        int64_t part = !graph->is_backward ? next++
                       : has_numbers       ? map_get(&parts, MAP_KEY(graph->number))
                                           : UNKNOWN;
        VEC_PUSH(linker->candidates,
                 (struct candidate){.logged = {process, compile, graph},
                                    .part = forwards > 1 && compile->id ? part : UNKNOWN});
    }
}

static void read_processes(struct linker *linker, const struct run *run)
{
    int best = 0;
    VEC_EACH (process, run->processes)
        best = MAX(best, likeness(process, linker->events));
    VEC_EACH (process, run->processes) {
        if (likeness(process, linker->events) < best)
            continue;
        VEC_EACH (compile, process->compiles)
            note_breaks(linker->events, compile);
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            add_candidates(linker, process, compile);
    }
}

static struct call_table *table_of(struct candidate *candidate)
{
    if (!candidate->table.calls.count)
        call_table_add(&candidate->table, &candidate->logged);
    return &candidate->table;
}

/* Ranks, and a program that resets Dynamo, log one graph several times. */
static bool is_copy(const struct logged_graph *a, const struct logged_graph *b)
{
    return a->compile != b->compile && text_equal(a->compile->id, b->compile->id) &&
           a->compile->line == b->compile->line && text_equal(a->compile->file, b->compile->file) &&
           a->graph->is_backward == b->graph->is_backward && a->graph->number == b->graph->number &&
           text_equal(a->graph->cache_key, b->graph->cache_key);
}

static bool agrees(const struct graph_run *run, const struct candidate *candidate)
{
    const struct logged_graph *logged = &candidate->logged;
    bool has_part = run->id && !run->is_inferred && (!run->is_backward || run->has_forward);
    /* A replay by itself shows no direction. */
    bool has_direction = run->id || run->is_backward || !run->is_inferred;
    return (!run->id || !logged->compile->id || text_equal(run->id, logged->compile->id)) &&
           (!has_direction || run->is_backward == logged->graph->is_backward) &&
           (!has_part || candidate->part == UNKNOWN || candidate->part == run->part);
}

/* A key alone may not decide: equal graphs share one, and a graph may have none. */
static struct choice choose(struct linker *linker, const struct graph_run *run,
                            const observed_vec *observed)
{
    enum {
        BY_KEY_AND_ID,
        BY_KEY,
        BY_KERNELS
    };
    for (int test = run->key ? BY_KEY_AND_ID : BY_KERNELS; test <= BY_KERNELS; test++) {
        struct candidate *found = NULL;
        VEC_EACH (each, linker->candidates) {
            const struct logged_graph *logged = &each->logged;
            if ((test != BY_KEY && !agrees(run, each)) ||
                (test == BY_KERNELS ? !calls_fit(table_of(each), observed)
                                    : !text_equal(run->key, logged->graph->cache_key)))
                continue;
            if (found && !is_copy(&found->logged, logged))
                return (struct choice){0};
            found = found ? found : each;
        }
        if (found)
            return (struct choice){found, test == BY_KERNELS ? JOIN_KERNELS : JOIN_KEY};
    }
    return (struct choice){0};
}

static struct choice find_choice(struct linker *linker, const struct graph_run *run,
                                 const observed_vec *observed)
{
    uint64_t names = 0;
    VEC_EACH (each, *observed)
        names = (names + (uintptr_t)each->label->name + (uintptr_t)each->label->source_hash) *
                0x9e3779b97f4a7c15u;
    struct str key =
        MAP_KEYS(run->key, run->id, run->is_backward + 2 * run->has_forward, run->part, names);
    struct choice *known = KEYED_FIND(linker->choices, key);
    return known ? *known : *KEYED_ENTRY(linker->choices, key, choose(linker, run, observed));
}

static void count_run(struct linker *linker, struct graph_run *run, struct choice choice,
                      bool has_calls)
{
    const struct logged_graph *logged = choice.candidate ? &choice.candidate->logged : NULL;
    /* A region need not hold a graph. */
    if (run->is_inferred && !logged && !(run->id && has_calls))
        return;
    struct profiled_graph graph = {.key = run->key,
                                   .id = run->id,
                                   .is_backward =
                                       logged ? logged->graph->is_backward : run->is_backward,
                                   .part = logged ? choice.candidate->part : UNKNOWN,
                                   .joined_by = choice.join};
    if (logged) {
        graph.id = text_or(run->id, logged->compile->id);
        graph.function = logged->compile->function;
        graph.file = logged->compile->file;
        graph.line = logged->compile->line;
    }
    struct profiled_graph *row =
        VEC_ENTRY(linker->profile->graphs, &linker->graphs,
                  MAP_KEYS(graph.key, graph.id, graph.is_backward, logged), graph);
    row->calls++;
    row->replays += run->is_replay;
    run->graph = (row_id)(row - linker->profile->graphs.items);
}

/* A backward whose forward ran before the trace began has the id of the others with its key. */
static void share_ids(struct profile_events *events)
{
    CLEANUP(keyed_free) KEYED_VEC(const char *) ids = {0};
    VEC_EACH (run, events->runs) {
        if (!run->key || !run->id)
            continue;
        const char **id = KEYED_ENTRY(ids, MAP_KEY(run->key), run->id);
        *id = *id == run->id ? *id : NULL;
    }
    VEC_EACH (run, events->runs) {
        const char **id = KEYED_FIND(ids, MAP_KEY(run->key));
        run->id = !run->id && id ? *id : run->id;
    }
}

/* Lists the outermost calls of each run, and of no run; and the events of each replay. */
static void list_rows(struct linker *linker)
{
    const struct profile_events *events = linker->events;
    for (size_t row = events->ops.count; row--;) {
        const struct op_call *op = &events->ops.items[row];
        bool is_listed =
            op->run != UNKNOWN || events_label(events, op->label)->role == ROLE_GENERATED;
        if (op->outer == (row_id)row && !op->in_compile && is_listed)
            chains_prepend(&linker->ops_of_run, MAP_KEY(op->run), row);
    }
    for (size_t row = events->work.count; row--;)
        if (op_is_replay(events, events->work.items[row].op))
            chains_prepend(&linker->work_of_replay, MAP_KEY(events->work.items[row].op), row);
}

static void observe(struct linker *linker, row_id run, observed_vec *observed)
{
    const struct profile_events *events = linker->events;
    observed->count = 0;
    CHAIN_EACH (op, linker->ops_of_run, MAP_KEY(run)) {
        struct observed each = {op_label(events, (row_id)op), (row_id)op, UNKNOWN, UNKNOWN,
                                UNKNOWN};
        if (!op_is_replay(events, each.op)) {
            VEC_PUSH(*observed, each);
            continue;
        }
        CHAIN_EACH (event, linker->work_of_replay, MAP_KEY(each.op)) {
            each.event = (row_id)event;
            each.label = events_label(events, events->work.items[event].label);
            VEC_PUSH(*observed, each);
        }
        linker->profile->empty_replays += each.event == UNKNOWN;
    }
}

static void link_without_graph(struct linker *linker, observed_vec *observed)
{
    if (!linker->all.calls.count && observed->count)
        VEC_EACH (each, linker->candidates)
            call_table_add(&linker->all, &each->logged);
    calls_link_by_name(linker->events, &linker->all, observed);
}

void link_logs(const struct run *run, struct profile_events *events, struct profile *profile)
{
    struct linker linker = {.events = events, .profile = profile};
    read_processes(&linker, run);
    share_ids(events);
    list_rows(&linker);
    CLEANUP(vec_free) observed_vec observed = {0};
    VEC_EACH (each, events->runs) {
        observe(&linker, (row_id)(each - events->runs.items), &observed);
        struct choice choice = find_choice(&linker, each, &observed);
        count_run(&linker, each, choice, observed.count > 0);
        profile->has_graph_ranges |= !each->is_inferred;
        if (choice.candidate)
            calls_link(events, table_of(choice.candidate), &observed);
        else if (each->is_inferred && !each->id)
            link_without_graph(&linker, &observed);
    }
    observe(&linker, UNKNOWN, &observed);
    link_without_graph(&linker, &observed);

    VEC_EACH (each, linker.candidates)
        call_table_free(&each->table);
    VEC_FREE(linker.candidates);
    call_table_free(&linker.all);
    KEYED_FREE(linker.choices);
    map_free(&linker.graphs);
    chains_free(&linker.ops_of_run);
    chains_free(&linker.work_of_replay);
}
