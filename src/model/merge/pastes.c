/* Leaves out a paste that only repeats another log. It has no pid or time, so its facts decide. */
#include "model/merge/steps.h"

enum {
    PARTS = 4
};

enum fact_kind {
    FACT_COMPILE,
    FACT_FAILURE,
    FACT_BREAK,
    FACT_CUDAGRAPH_SKIP,
    FACT_LOOKUP,
    FACT_MATMUL,
    FACT_TIMER,
    FACT_TIME,
    FACT_PRINTED_TIME,
    FACT_CRASH,
};

/* Each part is an interned string, a number, or 0 if it is unknown, as in a paste that was cut. */
struct fact {
    uintptr_t kind, parts[PARTS];
};

typedef VEC(struct fact) fact_vec;

static void add_fact(fact_vec *facts, const struct process *process, enum fact_kind kind,
                     const void *what, const void *where, int64_t number)
{
    VEC_PUSH(*facts, (struct fact){kind,
                                   {(uintptr_t)(process->rank + 1), (uintptr_t)what,
                                    (uintptr_t)where, (uintptr_t)MAX(number, 0)}});
}

static void add_compile(fact_vec *facts, const struct process *process,
                        const struct compile *compile)
{
    const char *guard =
        texts_count(compile->failed_guards) ? compile->failed_guards->items[0] : NULL;
    if (compile->function || guard)
        add_fact(facts, process, FACT_COMPILE, guard, compile->function, compile->line);
    if (compile->failure.type)
        add_fact(facts, process, FACT_FAILURE, compile->failure.type, NULL, 0);
    if (compile->timing == TIMING_REPORTED && !process->timers.count)
        add_fact(facts, process, FACT_TIME, NULL, NULL, compile->time);
    VEC_EACH (found, compile->breaks)
        add_fact(facts, process, FACT_BREAK, NULL, found->file, found->line);
    VEC_EACH (skip, compile->cudagraph_skips)
        add_fact(facts, process, FACT_CUDAGRAPH_SKIP, skip->reason, NULL, 0);
    VEC_EACH (lookup, compile->lookups)
        add_fact(facts, process, FACT_LOOKUP, lookup->key, NULL, 0);
    VEC_EACH (matmul, compile->matmuls)
        if (matmul->source != MATMUL_FROM_OVERVIEW)
            add_fact(facts, process, FACT_MATMUL, matmul->key, NULL, 0);
}

static fact_vec facts_of(const struct process *processes, size_t count)
{
    fact_vec facts = {0};
    for (const struct process *process = processes; process < processes + count; process++) {
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            add_compile(&facts, process, compile);
        VEC_EACH (timer, process->timers)
            add_fact(&facts, process, FACT_TIMER, timer->name, NULL, timer->total);
        VEC_EACH (printed, process->printed_times)
            add_fact(&facts, process, FACT_PRINTED_TIME, printed->worker, NULL, printed->time);
        VEC_EACH (warning, process->cudagraph_warnings)
            add_fact(&facts, process, FACT_CUDAGRAPH_SKIP, warning->reason, NULL, 0);
        VEC_EACH (crash, process->crashes)
            add_fact(&facts, process, FACT_CRASH, crash->error, NULL, 0);
    }
    return facts;
}

/* Counts each fact under every choice of its parts, so that a paste may know fewer of them. */
static void count_facts(struct map *counts, const fact_vec *facts)
{
    VEC_EACH (fact, *facts) {
        for (unsigned unknown = 0; unknown < 1u << PARTS; unknown++) {
            struct fact less = *fact;
            bool is_new = true;
            for (size_t part = 0; part < PARTS; part++) {
                is_new &= less.parts[part] || !(unknown >> part & 1);
                less.parts[part] = unknown >> part & 1 ? 0 : less.parts[part];
            }
            if (is_new)
                map_increment(counts, MAP_KEY(less));
        }
    }
}

static bool has_all(const struct map *counts, const fact_vec *facts)
{
    CLEANUP(map_free) struct map needed = {0};
    return facts->count &&
           !VEC_ANY(fact, *facts,
                    map_increment(&needed, MAP_KEY(*fact)) > map_get(counts, MAP_KEY(*fact)));
}

/* The processes that one file has, which lie side by side. */
struct file_facts {
    struct process *processes;
    size_t count;
    bool is_paste;
    fact_vec facts;
};

void run_drop_repeated_pastes(struct run *run)
{
    CLEANUP(vec_free) VEC(struct file_facts) files = {0};
    bool has_paste = false;
    VEC_EACH (process, run->processes) {
        if (process->sources != 1u << SOURCE_CONSOLE || !process->file)
            continue;
        if (!files.count || VEC_LAST(files)->processes->file != process->file)
            VEC_PUSH(files, (struct file_facts){process, .is_paste = true});
        VEC_LAST(files)->count++;
        VEC_LAST(files)->is_paste &= process_is_anonymous(process);
        has_paste |= process_is_anonymous(process);
    }
    if (!has_paste || files.count < 2)
        return;
    VEC_EACH (file, files)
        file->facts = facts_of(file->processes, file->count);
    VEC_SORT_BY(files, facts.count, DESCENDING);
    VEC_SORT_BY(files, is_paste, ASCENDING);
    CLEANUP(map_free) struct map counts = {0};
    VEC_EACH (file, files) {
        if (file->is_paste && has_all(&counts, &file->facts)) {
            run_warn(run, pool_format(run->pool, "%s only repeats another log, so it is left out",
                                      file->processes->file));
            for (size_t i = 0; i < file->count; i++)
                file->processes[i].sources = 0;
        } else {
            count_facts(&counts, &file->facts);
        }
        VEC_FREE(file->facts);
    }
}
