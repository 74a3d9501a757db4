#include "base/data/json_writer.h"
#include "reports/check/verdict.h"

#include <math.h>

enum {
    CHECK_VERSION = 1
};

static const char *const SCOPE_KEYS[] = {"total",          "function",  "phase",
                                         "function-phase", "benchmark", "budget"};

static void put_value(struct json *json, const char *key, double value, bool is_time)
{
    if (is_time)
        json_put_seconds(json, key, from_seconds(value));
    else
        json_put_count(json, key, value >= 0 && value < 0x1p63 ? (int64_t)value : UNKNOWN);
}

static void put_change(struct json *json, const struct verdict *verdict,
                       const struct change *change)
{
    const struct measure *measure = &verdict->measures.items[change->measure];
    json_put_text(json, "metric", measure->metric);
    json_put_text(json, "function", change->function);
    json_put_text(json, "phase", change->phase);
    put_value(json, "baseline", change->baseline, measure->metric == TIME_METRIC);
    put_value(json, "current", change->current, measure->metric == TIME_METRIC);
    json_put_text(json, "scope", SCOPE_KEYS[change->scope]);
    json_put_text(json, "file", change->file);
    json_put_line(json, "line", change->line);
    json_put_text(json, "reason", change->reason);
    json_put_text(json, "code", change->code);
    json_put_text(json, "test", change->test);
    json_put_text(json, "remedy", change->remedy);
    json_put_text(json, "fix", change->fix);
    json_put_text(json, "message", change->message);
}

static void put_changes(struct json *json, const char *key, const struct verdict *verdict,
                        const change_vec *changes)
{
    JSON_OBJECTS_EACH (json, key, change, *changes) {
        put_change(json, verdict, change);
        JSON_OBJECTS_EACH (json, "effects", effect, change->effects)
            put_change(json, verdict, effect);
    }
}

static void put_coverage(struct json *json, const struct verdict *verdict)
{
    json_open(json, "compared", '{');
    json_put_text(json, "metric",
                  isnan(verdict->compared[BEFORE]) ? NULL
                  : verdict->clock == COST_WORK    ? WORK_METRIC
                                                   : TIME_METRIC);
    json_put_number(json, "baseline", round(1e4 * verdict->compared[BEFORE]) / 1e4);
    json_put_number(json, "current", round(1e4 * verdict->compared[AFTER]) / 1e4);
    json_close(json, '}');
    JSON_OBJECTS_EACH (json, "unmatched", unmatched, verdict->unmatched) {
        const struct unit *unit = unmatched->unit;
        json_put_text(json, "change", unmatched->change);
        json_put_text(json, "reason", unmatched->reason);
        json_put_text(json, "function", unit->function);
        json_put_text(json, "file", unit->file);
        json_put_line(json, "line", unit->line);
        json_put_text(json, "test", unit->test);
        json_put_count(json, "rank", unit->rank);
        json_put_seconds(json, "compile_s", unit->time);
        json_put_count(json, "work", unit->work);
    }
}

static void put_messages(struct json *json, const char *key, const change_vec *remarks)
{
    json_open(json, key, '[');
    VEC_EACH (remark, *remarks)
        json_put_text(json, NULL, remark->message);
    json_close(json, ']');
}

void verdict_write_json(struct buf *out, const struct verdict *verdict)
{
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open_document(&json, "pt2scope-check", CHECK_VERSION);
    json_put_text(&json, "verdict", verdict->regressions.count ? "regression" : "pass");
    json_put_text(&json, "rule", verdict->rule);
    json_put_count(&json, "baseline_runs", (int64_t)verdict->baseline_runs);
    json_put_count(&json, "current_runs", (int64_t)verdict->current_runs);
    put_value(&json, "detectable_total_s", verdict->visible_total, true);
    put_value(&json, "detectable_phase_s", verdict->visible_phase, true);
    put_value(&json, "detectable_work", verdict->visible_work, false);
    JSON_OBJECTS_EACH (&json, "checks", measure, verdict->measures) {
        json_put_text(&json, "name", measure->label);
        json_put_text(&json, "metric", measure->metric);
        put_value(&json, "baseline", measure->baseline, measure->metric == TIME_METRIC);
        put_value(&json, "current", measure->current, measure->metric == TIME_METRIC);
        put_value(&json, "limit", measure->limit, measure->metric == TIME_METRIC);
        json_put_text(&json, "result", CHECK_RESULT_KEYS[measure->result]);
    }
    put_changes(&json, "regressions", verdict, &verdict->regressions);
    put_changes(&json, "improvements", verdict, &verdict->improvements);
    put_coverage(&json, verdict);
    put_messages(&json, "warnings", &verdict->warnings);
    put_messages(&json, "notes", &verdict->notes);
    json_close(&json, '}');
}
