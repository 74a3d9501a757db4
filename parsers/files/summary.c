/* A saved JSON summary, which stands in for the logs that it was made from. */
#include "base/data/json_scan.h"
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

/* Keys that no schema has: they are read by name below, or are worked out again from the rest. */
static const char OTHER_KEYS[] =
    " format version compact totals stages notes headline fix other_ops findings phases kernels"
    " wait_stages server_start module_costs ranks run_time calls stalls lists strings"
    " matmuls matmul_notes device machine measured_agreement replay_agreement"
    " processes sources compiles outside_compiles cache spans children work partial_graph_breaks ";

static const struct document_kind SUMMARY = {"a summary", SUMMARY_VERSION,
                                             "save it again from the logs", OTHER_KEYS};

/* The kinds of finding whose facts a compact summary leaves out. */
static uint64_t detailed_kinds(const cJSON *json)
{
    /* A cache miss quotes a program's values. The first release, which wrote no "wait_stages",
     * did not mask them. */
    bool is_masked = json_get(json, "wait_stages");
    return 1 << FINDING_RANK_DIVERGENCE | 1 << FINDING_MISSING_WAIT | 1 << FINDING_REPEATED_BLOCK |
           1 << FINDING_SLOW_STAGE | 1 << FINDING_DEVICE_IDLE | is_masked << FINDING_CACHE_MISS;
}

static void read_spans(struct schema_reader *reader, struct compile *compile, const cJSON *json,
                       int depth)
{
    JSON_EACH (item, json) {
        struct span *span = SCHEMA_ADD(compile->spans, SPAN_SCHEMA);
        schema_read(reader, &SPAN_SCHEMA, span, item);
        span->depth = (uint16_t)depth;
        if (depth > MAX_SPAN_DEPTH)
            schema_reject(reader, "children", "less deeply nested");
        else
            read_spans(reader, compile, json_get(item, "children"), depth + 1);
    }
}

static void read_compile(struct schema_reader *reader, struct compile *compile, const cJSON *json)
{
    schema_read(reader, &COMPILE_SCHEMA, compile, json);
    read_spans(reader, compile, json_get(json, "spans"), 0);
    JSON_EACH (time, json_get(json, "stages")) {
        int stage = schema_read_choice(reader, "stage", STAGE_KEYS, time->string);
        if (stage > STAGE_NONE)
            compile->stages[stage] = MAX(from_seconds(cJSON_GetNumberValue(time)), 0);
    }
}

static void read_process(struct schema_reader *reader, struct run *run, struct str text)
{
    struct str compiles;
    cJSON *json = saved_parse_around(text, "compiles", &compiles);
    if (!str_starts(compiles, "["))
        schema_reject(reader, "compiles", "a list of objects");
    struct process *process = run_add_process(run, SOURCE_TRACE);
    schema_read(reader, &PROCESS_SCHEMA, process, json);
    unsigned found = 0;
    JSON_EACH (name, json_get(json, "sources")) {
        int source = schema_read_choice(reader, "source", SOURCE_KEYS, name->valuestring);
        found |= source == UNKNOWN ? 0 : 1u << source;
    }
    process->sources = found ? found : process->sources;
    struct totals totals;
    schema_init(&TOTALS_SCHEMA, &totals);
    schema_read(reader, &TOTALS_SCHEMA, &totals, json_get(json, "totals"));
    process->knows = totals_knowledge(&totals);
    if (cJSON_IsTrue(json_get(json, "partial_graph_breaks")))
        process->knows &= ~(unsigned)KNOWS_BREAKS;
    const cJSON *outside_compiles = json_get(json, "outside_compiles");
    if (cJSON_IsObject(outside_compiles))
        read_compile(reader, &process->outside_compiles, outside_compiles);
    cJSON_Delete(json);
    for (struct str item; json_take_item(&compiles, &item); cJSON_Delete(json)) {
        struct compile *compile = process_add_compile(process);
        read_compile(reader, compile, json = json_parse(item));
        if (!compile->id)
            schema_reject(reader, "id", "a string");
    }
}

/* A compact summary has no measurements, but lists the shapes that only they name. */
static void read_shapes(struct schema_reader *reader, struct run *run, const cJSON *json)
{
    bool is_empty = run_is_empty(run);
    JSON_EACH (shape, json_get(json, "matmuls")) {
        struct str source = str_of(json_get_text(shape, "source"));
        if (is_empty || STR_ANY(source, str_is, "autotune", "profiler", "replay"))
            schema_read(reader, &MEASUREMENT_SCHEMA,
                        SCHEMA_ADD(run->measurements, MEASUREMENT_SCHEMA), shape);
    }
}

/* The times of `report --replay` stand only with the shapes. Those that came from saved results are
 * in the run's own fields as well, and their machine is then the first of "replay_machines". */
static bool has_own_replay(const cJSON *json)
{
    const cJSON *machine = json_get(json, "machine");
    const cJSON *earlier = json_first(json_get(json, "replay_machines"));
    JSON_EACH (member, machine)
        if (!cJSON_Compare(member, json_get(earlier, member->string), true))
            return true;
    return false;
}

void parse_summary(struct parser *parser, struct stream *stream)
{
    CLEANUP(saved_close)
    struct saved_file saved = saved_open(parser, stream, &SUMMARY, "processes");
    struct schema_reader *reader = &saved.reader;
    struct run *run = parser->run;
    if (!schema_read_header(reader, saved.json))
        return;
    if (!str_starts(saved.list, "["))
        schema_reject(reader, "processes", "a list of objects");
    if (has_own_replay(saved.json))
        replay_results_read(&saved);
    schema_read(reader, &RUN_SCHEMA, run, saved.json);
    for (struct str item; json_take_item(&saved.list, &item);)
        read_process(reader, run, item);
    /* A full summary that was made from a compact one lacks the same facts. */
    bool is_compact = cJSON_IsTrue(json_get(saved.json, "compact"));
    VEC_EACH (process, run->processes)
        is_compact |= VEC_ANY(compile, process->compiles, compile_is_compact(compile));
    uint64_t kept = is_compact ? detailed_kinds(saved.json) : 0;
    saved_keep_findings(&saved, run->processes.count ? kept : kept | FINDINGS_OF_COMPILES);
    if (!run->measurements.count)
        read_shapes(reader, run, saved.json);
    run->has_summary = true;
}
