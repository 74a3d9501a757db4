#include "model/process.h"

#include "base/map.h"

const char *const SOURCE_KEYS[] = {"trace",         "console",     "debug_log",
                                   "debug_graph",   "torchscript", "signpost",
                                   "benchmark_csv", "probe",       NULL};

static const struct field TIMER_FIELDS[] = {
    {FIELD(struct timer, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct timer, total, "total_s", FIELD_SECONDS)},
    {FIELD(struct timer, count, "count", FIELD_COUNT)},
};
static const struct schema TIMER_SCHEMA = SCHEMA(struct timer, TIMER_FIELDS);

#define OF(member, key, type) FIELD(struct process, member, key, type)

/* Compiles are left out: they merge one by one, and their spans nest in JSON. */
static const struct field PROCESS_FIELDS[] = {
    {OF(rank, "rank", FIELD_COUNT), .flags = FIELD_PAGE},
    {OF(pid, "pid", FIELD_COUNT)},
    {OF(thread, "thread", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(debug_folder, "debug_folder", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(torch, "torch", FIELD_TEXT), .flags = FIELD_PAGE},
    {OF(python, "python", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(device, "device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(estimate_unit, "estimate_unit", FIELD_CHOICE), .choices = ESTIMATE_UNIT_KEYS,
     .flags = FIELD_OPTIONAL},
    {OF(clock, "clock_s", FIELD_SECONDS)},
    {OF(steps.median, "step_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL},
    {OF(steps.low, "step_low_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL},
    {OF(steps.high, "step_high_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL},
    {OF(steps.count, "steps", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(calls, "calls", FIELD_LIST), .items = &FUNCTION_CALLS_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(stalls, "stalls", FIELD_LIST), .items = &STALL_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(config, "config", FIELD_SHARED), .flags = FIELD_OPTIONAL},
    {OF(dynamic_sources, "dynamic_sources", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(execution_order, "execution_order", FIELD_SHARED), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(timers, "timers", FIELD_LIST), .items = &TIMER_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(executors, "executors", FIELD_LIST), .items = &EXECUTOR_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(server, "server", FIELD_CHOICE), .choices = SERVER_KEYS, .flags = FIELD_OPTIONAL},
    {OF(printed_times, "printed_times", FIELD_LIST), .items = &PRINTED_TIME_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(cudagraph_warnings, "cudagraph_warnings", FIELD_LIST), .items = &CUDAGRAPH_WARNING_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(crashes, "crashes", FIELD_LIST), .items = &CRASH_SCHEMA, .flags = FIELD_OPTIONAL},
    {OF(benchmark, "benchmark", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(benchmark_error, "benchmark_error", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(reported_compiles, "reported_compiles", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(reported_breaks, "reported_graph_breaks", FIELD_COUNT), .flags = FIELD_OPTIONAL},
};
const struct schema PROCESS_SCHEMA = SCHEMA(struct process, PROCESS_FIELDS);

struct compile *process_compile_after(const struct process *process, const struct compile *compile)
{
    if (compile == &process->outside_compiles)
        return NULL;
    size_t next = compile ? (size_t)(compile - process->compiles.items) + 1 : 0;
    return next < process->compiles.count ? &process->compiles.items[next]
                                          : (struct compile *)&process->outside_compiles;
}

struct compile *process_add_compile(struct process *process)
{
    return SCHEMA_ADD(process->compiles, COMPILE_SCHEMA);
}

int64_t process_torch_version(const struct process *process)
{
    struct str version = str_of(process->torch);
    int64_t major, minor;
    if (!str_eat_digits(&version, &major) || !str_eat(&version, ".") ||
        !str_eat_digits(&version, &minor))
        return UNKNOWN;
    return MIN(major, 99) * 100 + MIN(minor, 99);
}

bool process_lacks_probe(const struct process *process)
{
    return !process->python && process->compiles.count &&
           process->compiles.items[0].timing == TIMING_SPANS;
}

bool process_has_line(const struct process *process, line_mark line)
{
    return process->lines.count &&
           bsearch(&line, process->lines.items, process->lines.count, sizeof line, compare_int64s);
}

micros process_timer(const struct process *process, const char *name)
{
    const struct timer *timer = VEC_FIND(each, process->timers, text_equal(each->name, name));
    return timer ? timer->total : UNKNOWN;
}

bool process_may_lack_backward(const struct process *process)
{
    bool has_steps = false, has_inductor_steps = false;
    VEC_EACH (compile, process->compiles) {
        has_steps |= compile->timing == TIMING_STEPS && compile->stages[STAGE_AOT_AUTOGRAD] > 0;
        has_inductor_steps |= compile->stages[STAGE_UNSPLIT] > 0 && compile->merge.start_is_logged;
    }
    return has_steps && !has_inductor_steps &&
           (!process->timers.count || process_timer(process, "backward._backward_impl") > 0 ||
            process_timer(process, "compile_fx.<locals>.bw_compiler") > 0);
}

micros process_printed_tuning(const struct process *process)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        if (compile->timing == TIMING_SPANS)
            return 0;
    return VEC_SUM_OR_ZERO(each, process->printed_times,
                           each->step == PRINTED_AUTOTUNING ? each->time : 0);
}

void process_shift(struct process *process, micros offset)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        if (compile->start != UNKNOWN)
            compile->start = MAX(compile->start + offset, 0);
        VEC_EACH (span, compile->spans)
            span->start += offset;
    }
    if (process->clock != UNKNOWN)
        process->clock = MAX(process->clock - offset, 0);
}

struct interval {
    micros start, end;
    bool is_compile;
};

/* A root span without an id can surround whole compiles, whose time is already counted. */
static void exclude_compiles_from_other_time(struct process *process)
{
    CLEANUP(vec_free) VEC(struct interval) roots = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        VEC_EACH (span, compile->spans)
            if (span->depth == 0)
                VEC_PUSH(roots,
                         (struct interval){span->start, span_end(span),
                                           .is_compile = compile != &process->outside_compiles});
    VEC_SORT_BY(roots, start, ASCENDING);
    micros reach[2] = {0}, overlap = 0; /* the latest end outside compiles, and in them */
    VEC_EACH (root, roots) {
        micros from = MAX(root->start, reach[root->is_compile]);
        overlap += MAX(MIN(root->end, reach[!root->is_compile]) - from, 0);
        reach[root->is_compile] = MAX(reach[root->is_compile], root->end);
    }
    process->outside_compiles.other_time = MAX(process->outside_compiles.other_time - overlap, 0);
}

void process_rebase(struct process *process)
{
    micros first = INT64_MAX;
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        VEC_EACH (span, compile->spans)
            first = MIN(first, span->start);
        if (compile->start != UNKNOWN && !compile->spans.count)
            first = MIN(first, compile->start);
    }
    if (first != INT64_MAX)
        process_shift(process, -first);
}

/* Looks up each name's stage once, and not once for every span. */
static void set_own_stages(span_vec *spans, struct map *stage_of_name)
{
    VEC_EACH (span, *spans) {
        int64_t *stage = map_slot(stage_of_name, MAP_KEY(span->name));
        if (*stage < 0)
            *stage = stage_of_phase(span->name);
        if (span->stage == STAGE_NONE)
            span->stage = (enum stage) * stage;
    }
}

void process_finalize(struct process *process)
{
    process_rebase(process);
    CLEANUP(map_free) struct map stage_of_name = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        set_own_stages(&compile->spans, &stage_of_name);
        compile_finalize(compile);
    }
    if (process->outside_compiles.spans.count)
        exclude_compiles_from_other_time(process);
}

void process_free(struct process *process)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        schema_free(&COMPILE_SCHEMA, compile);
    VEC_FREE(process->compiles);
    VEC_FREE(process->lines);
    schema_free(&PROCESS_SCHEMA, process);
}
