#include "model/totals.h"

#define OF(member, key, type) FIELD(struct totals, member, key, type)

static const struct field TOTALS_FIELDS[] = {
    {OF(time, "compile_s", FIELD_SECONDS)},
    {OF(other_time, "other_s", FIELD_SECONDS)},
    {OF(wait, "wait_s", FIELD_SECONDS)},
    {OF(work, "work", FIELD_COUNT)},
    {OF(import_work, "import_work", FIELD_COUNT)},
    {OF(compiles, "compiles", FIELD_COUNT)},
    {OF(recompiles, "recompiles", FIELD_COUNT)},
    {OF(graph_breaks, "graph_breaks", FIELD_COUNT)},
    {OF(failures, "failures", FIELD_COUNT)},
    {OF(unfinished, "unfinished", FIELD_COUNT)},
    {OF(cache_hits, "cache_hits", FIELD_COUNT)},
    {OF(cache_misses, "cache_misses", FIELD_COUNT)},
    {OF(cache_bypasses, "cache_bypasses", FIELD_COUNT)},
    {OF(aot_cache_hits, "aot_cache_hits", FIELD_COUNT)},
    {OF(aot_cache_misses, "aot_cache_misses", FIELD_COUNT)},
    {OF(aot_cache_bypasses, "aot_cache_bypasses", FIELD_COUNT)},
    {OF(steps.median, "step_s", FIELD_SECONDS)},
    {OF(steps.low, "step_low_s", FIELD_SECONDS)},
    {OF(steps.high, "step_high_s", FIELD_SECONDS)},
    {OF(steps.count, "steps", FIELD_COUNT)},
};
const struct schema TOTALS_SCHEMA = SCHEMA(struct totals, TOTALS_FIELDS);

static void count_if(int64_t *total, bool happened)
{
    if (happened)
        *total = add_known(*total, 1);
}

static void add_compile(struct totals *totals, const struct compile *compile)
{
    int64_t *lookups[][CACHE_BYPASS + 1] = {
        {&totals->cache_misses, &totals->cache_hits, &totals->cache_bypasses},
        {&totals->aot_cache_misses, &totals->aot_cache_hits, &totals->aot_cache_bypasses},
    };
    VEC_EACH (lookup, compile->lookups)
        count_if(lookups[lookup->cache][lookup->result], true);
    if (compile->breaks.count)
        totals->graph_breaks = add_known(totals->graph_breaks, (int64_t)compile->breaks.count);
    count_if(&totals->recompiles, compile_is_recompile(compile));
    count_if(&totals->failures, compile->status == COMPILE_FAILED);
    count_if(&totals->unfinished, compile->status == COMPILE_UNFINISHED);
    totals->time = add_known(totals->time, compile->time);
    totals->other_time = add_known(totals->other_time, compile->other_time);
    totals->work = add_known(totals->work, compile->work);
    totals->import_work = add_known(totals->import_work, compile->import_work);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        totals->stages[stage] = add_known(totals->stages[stage], compile->stages[stage]);
}

static void add_outside_stages(micros *stages, const struct compile *compile)
{
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    micros left = compile->other_time;
    VEC_EACH (phase, phases) {
        if (phase->stage != STAGE_NONE)
            continue;
        enum stage stage = stage_outside_compile(phase->name);
        micros time = MIN(phase->self, left);
        stages[stage] = add_known(stages[stage], time);
        left -= time;
    }
    stages[STAGE_OTHER] = add_known(stages[STAGE_OTHER], left);
}

/* The console's tables are printed inside the backend, so their time moves out of its stages. */
static void add_printed_tuning(struct totals *totals, micros tuning)
{
    static const enum stage holders[] = {STAGE_UNSPLIT, STAGE_BACKEND, STAGE_AOT_AUTOGRAD};
    micros *stages = totals->wait_stages;
    stages[STAGE_AUTOTUNE] = add_known(stages[STAGE_AUTOTUNE], tuning);
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        micros moved = MIN(tuning, stages[holders[i]]);
        stages[holders[i]] -= moved;
        tuning -= moved;
    }
    totals->wait = add_known(totals->wait, tuning);
}

static void add_wait(struct totals *totals, const struct process *process)
{
    totals->wait = add_known(totals->time, totals->other_time);
    memcpy(totals->wait_stages, totals->stages, sizeof totals->stages);
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        if (compile->other_time > 0)
            add_outside_stages(totals->wait_stages, compile);
    micros tuning = process_printed_tuning(process);
    if (tuning)
        add_printed_tuning(totals, tuning);
}

static bool lacks_work(const struct process *process)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        if (compile->time > 0 && compile->work == UNKNOWN)
            return true;
    return false;
}

struct totals process_totals(const struct process *process)
{
    struct totals totals;
    schema_init(&TOTALS_SCHEMA, &totals);
    if (process->knows & KNOWS_COMPILES || process->compiles.count)
        totals.compiles = (int64_t)process->compiles.count;
    if (process->knows & KNOWS_COMPILES)
        totals.unfinished = 0;
    if (process->knows & KNOWS_COMPILES && !process->compiles.count)
        totals.time = totals.other_time = 0;
    if (process->knows & KNOWS_RECOMPILES)
        totals.recompiles = 0;
    if (process->knows & KNOWS_BREAKS)
        totals.graph_breaks = 0;
    if (process->knows & KNOWS_FAILURES)
        totals.failures = 0;
    if (process->knows & KNOWS_CACHE) {
        totals.cache_hits = totals.cache_misses = totals.cache_bypasses = 0;
        totals.aot_cache_hits = totals.aot_cache_misses = totals.aot_cache_bypasses = 0;
    }
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        add_compile(&totals, compile);
    add_wait(&totals, process);
    totals.compiles = add_known(totals.compiles, process->reported_compiles);
    totals.graph_breaks = add_known(totals.graph_breaks, process->reported_breaks);
    count_if(&totals.failures, process->benchmark_error != NULL);
    totals.steps = process->steps;
    if (lacks_work(process))
        totals.work = totals.import_work = UNKNOWN;
    return totals;
}

struct totals processes_totals(const struct process *processes, size_t count)
{
    struct totals sum;
    schema_init(&TOTALS_SCHEMA, &sum);
    for (const struct process *process = processes; count && process < processes + count;
         process++) {
        struct totals totals = process_totals(process);
        for (size_t i = 0; i < COUNT_OF(TOTALS_FIELDS); i++) {
            const struct field *field = &TOTALS_FIELDS[i];
            int64_t both =
                add_known(field_get(field, &sum).integer, field_get(field, &totals).integer);
            field_set(field, &sum, (union field_value){.integer = both});
        }
        for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
            sum.stages[stage] = add_known(sum.stages[stage], totals.stages[stage]);
            sum.wait_stages[stage] = add_known(sum.wait_stages[stage], totals.wait_stages[stage]);
        }
    }
    sum.steps = (struct steady_steps){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    for (size_t i = 0; i < count; i++) {
        const struct process *process = &processes[i];
        if (lacks_work(process))
            sum.work = sum.import_work = UNKNOWN;
        if (process->steps.median > sum.steps.median)
            sum.steps = process->steps;
    }
    return sum;
}

unsigned totals_knowledge(const struct totals *totals)
{
    /* A log can show some lookups without listing all, and then gives no count as 0. */
    bool lists_lookups = !totals->cache_hits || !totals->cache_misses || !totals->cache_bypasses ||
                         !totals->aot_cache_hits || !totals->aot_cache_misses ||
                         !totals->aot_cache_bypasses;
    return (totals->unfinished >= 0 ? KNOWS_COMPILES : 0u) |
           (totals->recompiles >= 0 ? KNOWS_RECOMPILES : 0u) |
           (totals->graph_breaks >= 0 ? KNOWS_BREAKS : 0u) |
           (totals->failures >= 0 ? KNOWS_FAILURES : 0u) | (lists_lookups ? KNOWS_CACHE : 0u);
}
