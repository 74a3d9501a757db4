/* The saved summary, and the timeline, which is a part of it. */
#include "reports/json/json.h"

void put_stages(struct json *json, const char *key, const micros *stages)
{
    json_open(json, key, '{');
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++)
        if (stages[stage])
            json_put_seconds(json, STAGE_KEYS[stage], stages[stage]);
    json_close(json, '}');
}

/* Writes the spans from `*next` on that are at `depth`, each with its descendants. */
static void put_spans(struct json *json, const char *key, const span_vec *spans, size_t *next,
                      int depth)
{
    json_open(json, key, '[');
    while (*next < spans->count && spans->items[*next].depth >= depth) {
        json_open(json, NULL, '{');
        schema_write(json, &SPAN_SCHEMA, &spans->items[*next]);
        json_put_count(json, "work", span_work(spans, (*next)++));
        put_spans(json, "children", spans, next, depth + 1);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void put_compile(struct json *json, const char *key, const struct compile *compile)
{
    struct compile shown = *compile;
    if (json->audience == TO_COMPACT_SUMMARY)
        shown.phases = compile_phases(compile);
    json_open(json, key, '{');
    schema_write(json, &COMPILE_SCHEMA, &shown);
    json_put_text(json, "cache", compile_cache_result(compile));
    put_stages(json, "stages", compile->stages);
    if (json->audience == TO_COMPACT_SUMMARY)
        VEC_FREE(shown.phases);
    else
        put_spans(json, "spans", &compile->spans, &(size_t){0}, 0);
    json_close(json, '}');
}

static void put_compiles(struct json *json, const struct process *process, const char *id)
{
    json_open(json, "compiles", '[');
    VEC_EACH (compile, process->compiles)
        if (compile_matches_id(compile, id))
            put_compile(json, NULL, compile);
    json_close(json, ']');
}

static void put_process(struct json *json, const struct process *process)
{
    struct totals totals = process_totals(process);
    schema_write(json, &PROCESS_SCHEMA, process);
    json_open(json, "sources", '[');
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        if (process_has_source(process, source))
            json_put_text(json, NULL, SOURCE_KEYS[source]);
    json_close(json, ']');
    json_put_object(json, "totals", &TOTALS_SCHEMA, &totals);
    /* The total alone would read back as complete, as that of explain() is. */
    if (process->outside_compiles.breaks.count && !(process->knows & KNOWS_BREAKS))
        json_put_flag(json, "partial_graph_breaks", true);
    put_compiles(json, process, NULL);
    int lines_to_depth = json->lines_to_depth;
    json->lines_to_depth = json->depth;
    put_compile(json, "outside_compiles", &process->outside_compiles);
    json->lines_to_depth = lines_to_depth;
}

static void put_rankings(struct json *json, const struct analysis *analysis)
{
    JSON_PUT_OBJECTS(json, "phases", &PHASE_SCHEMA, analysis->phases);
    JSON_PUT_OBJECTS(json, "kernels", &KERNEL_TIME_SCHEMA, analysis->kernels);
    json_put_object(json, "module_costs", &ATTRIBUTION_SCHEMA, &analysis->costs);
    if (analysis->ranks.ranks.count)
        json_put_object(json, "ranks", &RANK_REPORT_SCHEMA, &analysis->ranks);
    else
        json_put_text(json, "ranks", NULL);
}

static void put_steps(struct json *json, const struct analysis *analysis)
{
    if (analysis->calls.count) {
        JSON_PUT_OBJECTS(json, "calls", &FUNCTION_CALLS_SCHEMA, analysis->calls);
        JSON_PUT_OBJECTS(json, "stalls", &STALL_SCHEMA, analysis->stalls);
    } else {
        json_put_text(json, "calls", NULL);
        json_put_text(json, "stalls", NULL);
    }
}

void summary_write_json(struct buf *out, const struct analysis *analysis, bool compact)
{
    const struct run *run = analysis->run;
    struct json json = {
        .out = out, .lines_to_depth = 2, .audience = compact ? TO_COMPACT_SUMMARY : TO_SUMMARY};
    json_open_document(&json, SUMMARY_FORMAT, SUMMARY_VERSION);
    json_put_flag(&json, "compact", compact);
    json_put_object(&json, "totals", &TOTALS_SCHEMA, &analysis->totals);
    put_stages(&json, "stages", analysis->totals.stages);
    put_stages(&json, "wait_stages", analysis->totals.wait_stages);
    if (analysis->server_start.server)
        json_put_object(&json, "server_start", &SERVER_START_SCHEMA, &analysis->server_start);
    put_steps(&json, analysis);
    json_put_texts(&json, "notes", analysis->notes.items, analysis->notes.count);
    json_put_object(&json, "headline", &HEADLINE_SCHEMA, &analysis->headline);
    put_fix(&json, analysis->fix);
    put_findings(&json, "findings", &analysis->findings);
    if (!compact)
        put_rankings(&json, analysis);
    if (!compact && analysis->runtime.first) {
        json_open(&json, "run_time", '{');
        put_run_time(&json, &analysis->runtime);
        json_close(&json, '}');
    }
    put_matmuls(&json, &analysis->matmuls);
    if (!run->processes.count)
        json.audience = TO_SUMMARY; /* the details are all that the run has */
    schema_write(&json, &RUN_SCHEMA, run);

    json.lines_to_depth = 4; /* a compile on each line */
    JSON_OBJECTS_EACH (&json, "processes", process, run->processes)
        put_process(&json, process);
    json_put_shared(&json);
    json_close(&json, '}');
}

void timeline_write_json(struct buf *out, const struct run *run, const char *id)
{
    struct json json = {.out = out, .lines_to_depth = 4};
    json_open_document(&json, "pt2scope-timeline", SUMMARY_VERSION);
    JSON_OBJECTS_EACH (&json, "processes", process, run->processes) {
        schema_write(&json, &PROCESS_SCHEMA, process);
        put_compiles(&json, process, id);
        if (!id)
            put_compile(&json, "outside_compiles", &process->outside_compiles);
    }
    schema_write(&json, &RUN_SCHEMA, run);
    json_put_shared(&json);
    json_close(&json, '}');
}
