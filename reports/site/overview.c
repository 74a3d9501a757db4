/* The data that the first screen needs. It grows by one short row for each compile. */
#include "analysis/findings/advice.h"
#include "reports/json/findings.h"
#include "reports/json/matmuls.h"
#include "reports/site/page.h"
#include "reports/site/stored.h"

enum {
    STRIP_BUDGET = 40000, /* spans that the whole run's timeline may draw, about */
    STRIP_MOST = 300,     /* of one compile */
    COST_ROWS = 2000,
};

static void put_stages(struct json *json, const micros *stages)
{
    json_open(json, "stages", '[');
    for (enum stage stage = STAGE_NONE; stage < STAGE_COUNT; stage++) {
        json_open(json, NULL, '{');
        json_put_text(json, "key", STAGE_KEYS[stage]);
        json_put_text(json, "label", stage_label(stage));
        json_put_seconds(json, "time_s", stage == STAGE_NONE ? 0 : stages[stage]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_findings(struct json *json, const struct page *page)
{
    json_open(json, "findings", '[');
    VEC_EACH (finding, page->analysis->findings) {
        json_open(json, NULL, '{');
        schema_write(json, &FINDING_SCHEMA, finding);
        fix_write_json(json, finding->fix);
        json_open(json, "compiles", '[');
        VEC_EACH (where, finding->compiles)
            json_put_count(json, NULL, map_get(&page->index_of_compile, MAP_KEY(where->compile)));
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_processes(struct json *json, const struct run *run)
{
    const struct process *earliest = run_earliest(run);
    json_open(json, "processes", '[');
    VEC_EACH (process, run->processes) {
        json_open(json, NULL, '{');
        json_put_count(json, "rank", process->rank);
        json_put_count(json, "pid", process->pid);
        json_put_text(json, "torch", process->torch);
        json_put_text(json, "benchmark", process->benchmark);
        json_put_seconds(json, "offset_s", MAX(clock_distance(earliest, process), 0));
        JSON_PUT_OBJECTS(json, "executors", &EXECUTOR_SCHEMA, process->executors);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Start, duration and stage of the roots, and of the longer spans at which the stage changes. */
static void put_strip(struct json *json, const struct compile *compile, int64_t most)
{
    enum stage shown[MAX_SPAN_DEPTH + 1] = {STAGE_NONE};
    json_open(json, "strip", '[');
    VEC_EACH (span, compile->spans) {
        enum stage above = span->depth ? shown[span->depth - 1] : STAGE_NONE;
        bool drawn =
            !span->depth || (span->stage != above &&
                             (above == STAGE_NONE || span->duration > compile->time / most));
        shown[span->depth] = drawn ? span->stage : above;
        if (!drawn)
            continue;
        json_open(json, NULL, '[');
        json_put_seconds(json, NULL, span->start);
        json_put_seconds(json, NULL, span->duration);
        json_put_count(json, NULL, span->stage);
        json_put_count(json, NULL, span->depth);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void put_row(struct json *json, const struct page *page, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    bool knows_breaks = where.process->knows & KNOWS_BREAKS || compile->breaks.count;
    int64_t most = STRIP_BUDGET / (int64_t)page->compiles.count;
    json_open(json, NULL, '{');
    json_put_count(json, "process", where.process - page->analysis->run->processes.items);
    json_put_text(json, "id", compile == &where.process->outside_compiles ? NULL : compile->id);
    json_put_count(json, "epoch", compile->epoch);
    json_put_text(json, "function", compile->function);
    json_put_text(json, "file", compile->file);
    json_put_line(json, "line", compile->line);
    json_put_text(json, "status", COMPILE_STATUS_KEYS[compile->status]);
    json_put_flag(json, "knows_outcome", where.process->knows & KNOWS_FAILURES);
    json_put_flag(json, "recompile", compile_is_recompile(compile));
    json_put_text(json, "cache", compile_cache_result(compile));
    json_put_count(json, "breaks", knows_breaks ? (int64_t)compile->breaks.count : UNKNOWN);
    json_put_seconds(json, "start_s", compile->start);
    json_put_seconds(json, "compile_s", compile->time);
    json_put_count(json, "artifacts", artifacts_count(compile));
    put_strip(json, compile, MAX(MIN(most, STRIP_MOST), 1));
    json_close(json, '}');
}

static void put_featured(struct json *json, const struct page *page)
{
    json_open(json, "featured", '[');
    VEC_EACH (where, page->compiles) {
        VEC_EACH (artifact, where->compile->artifacts) {
            if (!artifact_is_featured(artifact))
                continue;
            json_open(json, NULL, '{');
            json_put_count(json, "compile", where - page->compiles.items);
            page_put_artifact(json, page, artifact);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

/* For each folder, the processes that have artifacts in it. */
static void put_logs(struct json *json, const struct page *page)
{
    struct map seen = {0};
    json_open(json, "logs", '[');
    VEC_EACH (where, page->compiles) {
        VEC_EACH (artifact, where->compile->artifacts) {
            const void *key[] = {where->process, artifact->log};
            if (++*map_slot(&seen, MAP_KEY(key)) || str_starts(str_of(artifact->chunk), "debug/"))
                continue;
            json_open(json, NULL, '{');
            json_put_text(json, "folder", site_folder_of(page->site, artifact));
            json_put_count(json, "process", where->process - page->analysis->run->processes.items);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
    map_free(&seen);
}

static void put_remarks(struct json *json, const struct analysis *analysis)
{
    json_put_object(json, "headline", &HEADLINE_SCHEMA, &analysis->headline);
    json_put_texts(json, "notes", analysis->notes.items, analysis->notes.count);
    schema_write(json, &RUN_SCHEMA, analysis->run);
    json_open(json, "damage_meanings", '{');
    VEC_EACH (damage, analysis->run->damage)
        json_put_text(json, DAMAGE_KEYS[damage->kind], damage_meaning(damage->kind));
    json_close(json, '}');
    json_open(json, "export_advice", '{');
    for (enum export_issue_kind kind = 0; kind < EXPORT_KIND_COUNT; kind++) {
        const struct advice *advice = advice_row(export_advice(kind));
        json_open(json, EXPORT_ISSUE_KEYS[kind], '{');
        json_put_text(json, "title", advice->title);
        json_put_text(json, "meaning", advice->explanation);
        json_put_text(json, "remedy", advice->remedy);
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* Leaves out what would be too narrow to see, so that the page does not grow with the model. */
static void put_costs(struct json *json, const struct analysis *analysis)
{
    struct attribution shown = analysis->costs;
    memset(&shown.modules, 0, sizeof shown.modules);
    VEC_EACH (module, analysis->costs.modules)
        if (analysis->costs.modules.count < COST_ROWS ||
            module->cost.time >= shown.total / COST_ROWS)
            VEC_PUSH(shown.modules, *module);
    shown.lines.count = MIN(shown.lines.count, COST_ROWS);
    json_put_object(json, "costs", &ATTRIBUTION_SCHEMA, &shown);
    VEC_FREE(shown.modules);
    json_put_text(json, "costs_method", ATTRIBUTION_METHOD);
    JSON_PUT_OBJECTS(json, "triton_totals", &TRITON_STAGE_SCHEMA, analysis->triton_stages);
}

void page_write_overview(struct buf *out, const struct page *page)
{
    const struct analysis *analysis = page->analysis;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_text(&json, "title", page->site->options.title);
    json_put_flag(&json, "single_file", page->site->options.single_file);
    json_put_count(&json, "compiles_per_script", COMPILES_PER_SCRIPT);
    json_put_object(&json, "totals", &TOTALS_SCHEMA, &analysis->totals);
    put_stages(&json, analysis->totals.stages);
    put_findings(&json, page);
    fix_write_json(&json, analysis->fix);
    put_remarks(&json, analysis);
    JSON_PUT_OBJECTS(&json, "phases", &PHASE_SCHEMA, analysis->phases);
    JSON_PUT_OBJECTS(&json, "kernels", &KERNEL_TIME_SCHEMA, analysis->kernels);
    json_put_object(&json, "ranks", &RANK_REPORT_SCHEMA, &analysis->ranks);
    matmuls_put_json(&json, &analysis->matmuls);
    put_costs(&json, analysis);
    put_processes(&json, analysis->run);
    put_logs(&json, page);
    put_featured(&json, page);
    json_open(&json, "compiles", '[');
    VEC_EACH (where, page->compiles)
        put_row(&json, page, *where);
    json_close(&json, ']');
    json_close(&json, '}');
}
