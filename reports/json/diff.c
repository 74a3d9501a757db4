#include "reports/json/json.h"

enum {
    DIFF_VERSION = 1,
    TREND_VERSION = 1
};

static void put_function(struct json *json, const struct function *function)
{
    json_put_text(json, "function", function ? function->name : NULL);
    json_put_text(json, "file", function ? function->file : NULL);
    json_put_line(json, "line", function ? function->line : 0);
}

static int64_t whole(double count)
{
    return count >= 0 && count < 0x1p63 ? (int64_t)(count + 0.5) : UNKNOWN;
}

static void put_costs(struct json *json, const struct cost_change *change)
{
    json_put_seconds(json, "before_s", from_seconds(change->costs[COST_TIME][BEFORE]));
    json_put_seconds(json, "after_s", from_seconds(change->costs[COST_TIME][AFTER]));
    json_put_count(json, "before_work", whole(change->costs[COST_WORK][BEFORE]));
    json_put_count(json, "after_work", whole(change->costs[COST_WORK][AFTER]));
}

static void put_sites(struct json *json, occurrence_vec sites, const char *change)
{
    VEC_EACH (each, sites) {
        const struct compile_site *site = each->site;
        json_open(json, NULL, '{');
        json_put_text(json, "change", change);
        json_put_text(json, "metric", SITE_WORDS[site->kind].metric);
        put_function(
            json, &(struct function){.name = site->name, .file = site->file, .line = site->line});
        json_put_text(json, "reason", site->reason);
        json_put_text(json, "code", site->code);
        json_put_text(json, "test", site->compile ? site->compile->test : NULL);
        json_put_count(json, "count", each->count);
        json_close(json, '}');
    }
}

static void put_code(struct json *json, const struct comparison *comparison)
{
    json_open(json, "sites", '[');
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++) {
        put_sites(json, comparison->sites[kind].added, "added");
        put_sites(json, comparison->sites[kind].removed, "removed");
    }
    json_close(json, ']');
    JSON_OBJECTS_EACH (json, "graphs", change, comparison->sizes) {
        put_function(json, change->function);
        for (enum side side = BEFORE; side < SIDES; side++) {
            json_open(json, side == BEFORE ? "before" : "after", '{');
            for (enum size_kind kind = 0; kind < SIZE_KINDS; kind++)
                json_put_count(json, SIZE_KEYS[kind], change->sizes[kind][side]);
            json_close(json, '}');
        }
    }
}

/* `keys` are for an item's name, its detail, and its amounts before and after. */
static void put_items(struct json *json, const char *key, item_change_vec items,
                      const char *const keys[4],
                      void (*put_amount)(struct json *json, const char *key, int64_t amount))
{
    JSON_OBJECTS_EACH (json, key, item, items) {
        json_put_text(json, keys[0], item->name);
        json_put_text(json, keys[1], item->detail);
        put_amount(json, keys[2], item->amounts[BEFORE]);
        put_amount(json, keys[3], item->amounts[AFTER]);
    }
}

static void put_difference(struct json *json, const struct difference *difference)
{
    const struct compared_run *runs = difference->comparison.runs.all.items;
    json_open(json, "total", '{');
    put_costs(json, &(struct cost_change){
                        .costs = {{runs[BEFORE].digest.seconds, runs[AFTER].digest.seconds},
                                  {(double)runs[BEFORE].digest.totals.work,
                                   (double)runs[AFTER].digest.totals.work}}});
    json_close(json, '}');
    json_open(json, "step", '{');
    json_put_seconds(json, "before_s", runs[BEFORE].digest.totals.steps.median);
    json_put_seconds(json, "after_s", runs[AFTER].digest.totals.steps.median);
    json_close(json, '}');
    JSON_OBJECTS_EACH (json, "causes", cause, difference->causes) {
        json_put_text(json, "kind", cause->kind);
        json_put_text(json, "message", cause->message);
        put_function(json, cause->function);
        json_put_text(json, "phase", cause->phase);
    }
    JSON_OBJECTS_EACH (json, "settings", change, difference->comparison.settings) {
        json_put_text(json, "name", change->name);
        json_put_text(json, "before", change->values[BEFORE]);
        json_put_text(json, "after", change->values[AFTER]);
    }
    json_put_number(json, "machine_factor", difference->machine_factor);
    JSON_OBJECTS_EACH (json, "changes", change, difference->changes) {
        put_function(json, change->function);
        json_put_text(json, "phase", change->phase);
        put_costs(json, change);
    }
    put_code(json, &difference->comparison);
    put_items(json, "matmuls", difference->matmuls,
              (const char *const[]){"key", "dtype", "before", "after"}, json_put_count);
    put_items(json, "kernels", difference->kernels,
              (const char *const[]){"name", "work", "before_s", "after_s"}, json_put_seconds);
}

static void put_run(struct json *json, const char *key, const struct compared_run *run)
{
    json_open(json, key, '{');
    json_put_text(json, "path", run->path);
    json_put_text(json, "label", run->run.label);
    json_put_text(json, "recorded_at", run->run.recorded_at);
    json_put_object(json, "totals", &TOTALS_SCHEMA, &run->digest.totals);
    put_stages(json, "stages", run->digest.totals.stages);
    json_close(json, '}');
}

void difference_write_json(struct buf *out, const struct difference *difference,
                           const struct runtime_change *run_time)
{
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open_document(&json, "pt2scope-diff", DIFF_VERSION);
    if (difference) {
        put_difference(&json, difference);
        put_run(&json, "before", &difference->comparison.runs.all.items[BEFORE]);
        put_run(&json, "after", &difference->comparison.runs.all.items[AFTER]);
    } else {
        put_run_time_change(&json, run_time);
        json_put_texts(&json, "settings", NULL, 0);
    }
    if (run_time) {
        json.lines_to_depth = 3;
        json_open(&json, "run_time", '{');
        put_run_time_change(&json, run_time);
        json_close(&json, '}');
    }
    json_close(&json, '}');
}

void trend_write_json(struct buf *out, const struct trend *trend)
{
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open_document(&json, "pt2scope-trend", TREND_VERSION);
    json_open(&json, "runs", '[');
    VEC_EACH (run, trend->comparison.runs.all)
        put_run(&json, NULL, run);
    json_close(&json, ']');
    json.lines_to_depth = 4; /* a change on each line */
    JSON_OBJECTS_EACH (&json, "steps", step, trend->steps) {
        json_put_count(&json, "run", (int64_t)step->run);
        put_difference(&json, &step->difference);
    }
    json_close(&json, '}');
}
