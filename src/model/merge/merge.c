#include "model/merge/merge.h"

#include "model/merge/steps.h"
#include "model/runtime/events.h"

static bool is_same_table(const struct table *a, const struct table *b)
{
    size_t size = a->rows.count * sizeof *a->rows.items;
    return a->name == b->name && a->columns == b->columns && a->rows.count == b->rows.count &&
           (!size || memcmp(a->rows.items, b->rows.items, size) == 0);
}

void run_absorb(struct run *run, struct run *part)
{
    for (size_t i = part->tables.count; i--;) {
        if (VEC_ANY(known, run->tables, is_same_table(known, &part->tables.items[i]))) {
            VEC_FREE(part->tables.items[i].rows);
            VEC_REMOVE(part->tables, i);
        }
    }
    if (part->processes.count)
        saved_findings_free(&run->saved_findings);
    if (!run->processes.count && !run->saved_findings.kinds) {
        run->saved_findings = part->saved_findings;
        part->saved_findings = (struct saved_findings){0};
    }
    VEC_APPEND(run->processes, part->processes);
    VEC_EACH (damage, part->damage)
        run_add_damage(run, *damage);
    VEC_EACH (unknown, part->unknown_kinds)
        run_count_unknown_kind(run, unknown->kind, unknown->count);
    VEC_EACH (warning, part->warnings)
        run_warn(run, warning->message);
    if (text_compare(part->recorded_at, run->recorded_at) < 0)
        run->recorded_at = part->recorded_at;
    VEC_APPEND(run->profile_events, part->profile_events);
    part->processes.count = part->profile_events.count = 0;
    schema_fill(&RUN_SCHEMA, run, part);
    run_free(part);
}

/* Ids start again after torch._dynamo.reset(). A compile that stops before it logs its function,
 * as at the recompile limit, takes it from its frame. */
static void number_epochs(struct process *process)
{
    CLEANUP(map_free) struct map epoch_of_id = {0}, latest_of_frame = {0};
    int64_t epoch = 0;
    VEC_EACH (compile, process->compiles) {
        int64_t *seen_in = map_slot(&epoch_of_id, MAP_KEYS(compile->id, compile->synthetic));
        epoch += *seen_in == epoch;
        *seen_in = compile->epoch = epoch;

        int64_t *latest =
            map_slot(&latest_of_frame, MAP_KEYS(compile->frame, compile->synthetic, epoch));
        if (*latest >= 0 && !compile->function) {
            const struct compile *earlier = &process->compiles.items[*latest];
            compile->function = earlier->function;
            compile->file = earlier->file;
            compile->line = earlier->line;
        }
        *latest = compile - process->compiles.items;
    }
}

/* A merge costs as much as both sides hold, so merging many files one by one would be quadratic.
 * After the first few, files wait on a stack, where only groups of equal size are merged. */
enum {
    MERGED_IN_TURN = 16
};

struct file_group {
    struct process process;
    size_t files;
};

struct pending {
    size_t merged;
    VEC(struct file_group) stack;
};

static void merge_top(struct pending *pending)
{
    struct file_group *top = &pending->stack.items[--pending->stack.count];
    process_merge(&top[-1].process, &top->process);
    top[-1].files += top->files;
}

static void merge_pending(struct process *into, struct pending *pending)
{
    while (pending->stack.count > 1)
        merge_top(pending);
    if (pending->stack.count)
        process_merge(into, &pending->stack.items[0].process);
    VEC_FREE(pending->stack);
}

static void merge_or_defer(struct process *into, struct pending *pending, struct process *from)
{
    bool tells_more = (into->rank == UNKNOWN && from->rank != UNKNOWN) ||
                      (into->pid == UNKNOWN && from->pid != UNKNOWN) ||
                      (into->thread == UNKNOWN && from->thread != UNKNOWN) ||
                      (!into->debug_folder && from->debug_folder) || from->sources & ~into->sources;
    if (pending->merged++ < MERGED_IN_TURN || tells_more) {
        merge_pending(into, pending);
        process_merge(into, from);
        return;
    }
    if (pending->stack.count && pending->stack.items[0].process.sources != from->sources)
        merge_pending(into, pending);
    VEC_PUSH(pending->stack, (struct file_group){*from, 1});
    while (pending->stack.count > 1 &&
           VEC_LAST(pending->stack)[-1].files == VEC_LAST(pending->stack)->files)
        merge_top(pending);
}

/* A debug directory gives a process for each file. Joining those first is cheaper. */
static void join_graph_files(struct run *run)
{
    struct process *kept = run->processes.items;
    struct pending pending = {0};
    size_t count = 0;
    VEC_EACH (process, run->processes) {
        struct process *last = count ? &kept[count - 1] : NULL;
        if (last && process_best_source(last) == SOURCE_DEBUG_GRAPH &&
            last->sources == process->sources && last->debug_folder == process->debug_folder &&
            last->pid == process->pid) {
            merge_or_defer(last, &pending, process);
        } else {
            merge_pending(last, &pending);
            kept[count++] = *process;
        }
    }
    if (count)
        merge_pending(&kept[count - 1], &pending);
    run->processes.count = count;
}

/* What a program printed names no process, and would count twice beside the traces. */
static bool is_only_printed(const struct process *process)
{
    return process->sources == 1u << SOURCE_CONSOLE && process->rank == UNKNOWN &&
           process_is_anonymous(process);
}

static bool has_compile_facts(const struct process *process)
{
    const struct compile *outside = &process->outside_compiles;
    return process->compiles.count || process->timers.count || outside->time != UNKNOWN ||
           outside->breaks.count || outside->cudagraph_skips.count || outside->lookups.count ||
           outside->matmuls.count;
}

/* Without a pid, vLLM's printed times may belong to another run than the trace that replaces
 * them. */
static void warn_of_replaced_times(struct run *run, const struct process *trace,
                                   const struct process *printed)
{
    if (process_has_source(trace, SOURCE_TRACE) && is_only_printed(printed) &&
        VEC_ANY(compile, printed->compiles, compile->timing == TIMING_REPORTED))
        run_warn(run, pool_format(run->pool,
                                  "printed compile times are left out, as the trace beside them "
                                  "gives the totals; if it is of another run, pass each alone"));
}

static void join_processes(struct run *run)
{
    struct process *kept = run->processes.items;
    CLEANUP(pointer_free)
    struct pending *pending = mem_zeroed(run->processes.count, sizeof *pending);
    CLEANUP(process_index_free) struct process_index index = {0};
    size_t count = 0;
    bool has_timed_logs = false, has_trace = false;
    VEC_EACH (process, run->processes) {
        has_timed_logs |= VEC_ANY(compile, process->compiles, compile->time != UNKNOWN);
        has_trace |= process_has_source(process, SOURCE_TRACE);
        int64_t same = process_index_find(&index, kept, process);
        if (has_timed_logs && process_is_benchmark(process)) {
            run_warn(run, pool_format(run->pool, "benchmark results are shown as a table only, as "
                                                 "the logs beside them give the totals"));
            process_free(process);
        } else if (same != UNKNOWN) {
            warn_of_replaced_times(run, &kept[same], process);
            merge_or_defer(&kept[same], &pending[same], process);
            process_index_add(&index, kept, (size_t)same);
        } else if (has_trace && is_only_printed(process)) {
            process_take_console_facts(&kept[0], process);
            if (has_compile_facts(process))
                run_warn(run, pool_format(run->pool,
                                          "console lines that name no process are left out, as "
                                          "the traces beside them give the totals"));
            process_free(process);
        } else {
            kept[count] = *process;
            process_index_add(&index, kept, count++);
        }
    }
    run->processes.count = count;
    for (size_t i = 0; i < count; i++)
        merge_pending(&kept[i], &pending[i]);
}

static void take_steps(struct process *process, const struct probe_log *log)
{
    process->steps = log->steps;
    process->calls.count = process->stalls.count = 0;
    VEC_APPEND(process->calls, log->calls);
    VEC_APPEND(process->stalls, log->stalls);
}

/* Pids repeat between machines, so a log that has a rank is matched by that too. */
static void add_step_times(struct run *run)
{
    CLEANUP(map_free) struct map log_of_process = {0};
    VEC_EACH (log, run->probe_logs)
        if (log->steps.median != UNKNOWN || log->calls.count)
            *map_slot(&log_of_process, MAP_KEYS(log->pid, log->rank)) = log - run->probe_logs.items;
    VEC_EACH (process, run->processes) {
        int64_t found = map_get(&log_of_process, MAP_KEYS(process->pid, process->rank));
        found = found < 0 ? map_get(&log_of_process, MAP_KEYS(process->pid, UNKNOWN)) : found;
        if (found >= 0)
            take_steps(process, &run->probe_logs.items[found]);
    }
}

void run_merge(struct run *run)
{
    run_drop_repeated_pastes(run);
    run_drop_excerpts(run);
    VEC_EACH (process, run->processes)
        if (!process->sources)
            process_free(process);
    VEC_KEEP(process, run->processes, process->sources);
    VEC_SORT_BY_KEY(process, run->processes, process_best_source(process), ASCENDING);
    join_graph_files(run);
    join_processes(run);
    VEC_SORT_BY(run->processes, pid, ASCENDING);
    VEC_SORT_BY(run->processes, clock, ASCENDING);
    VEC_SORT_BY_KEY(process, run->processes, (uint64_t)process->rank, ASCENDING); /* unknown last */
    VEC_EACH (process, run->processes)
        number_epochs(process);
    add_step_times(run);
    run_finalize_matmuls(run);
    run_mark_cache_writers(run);
    run_check_trace_lengths(run);
}
