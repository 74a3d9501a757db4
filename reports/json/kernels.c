#include "reports/json/json.h"

static void put_seconds(struct json *json, const char *key, double ns)
{
    json_put_number(json, key, round(ns) / 1e9);
}

static void put_choice(struct json *json, const char *key, const char *const *names, size_t choice)
{
    json_put_text(json, key, *names[choice] ? names[choice] : NULL);
}

static void put_place(struct json *json, const char *file, int64_t line, const char *code)
{
    json_put_text(json, "file", file);
    json_put_line(json, "line", line);
    json_put_text(json, "code", code);
}

static void put_totals(struct json *json, const struct runtime_totals *totals)
{
    json_put_count(json, "calls", totals->calls);
    put_seconds(json, "device_s", totals->device_ns);
    put_seconds(json, "busy_s", totals->busy_ns);
    put_seconds(json, "window_s", totals->window_ns);
    put_seconds(json, "compiled_s", totals->compiled_ns);
    put_seconds(json, "placed_s", totals->placed_ns);
    put_seconds(json, "collective_s", totals->collective_ns);
    put_seconds(json, "exposed_collective_s", totals->exposed_ns);
    json_put_count(json, "steps", totals->steps);
}

static void put_sums(struct json *json, const char *key, const char *by, const char *const *names,
                     const struct time_sum *sums, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        if (!sums[i].calls)
            continue;
        json_open(json, NULL, '{');
        put_choice(json, by, names, i);
        json_put_count(json, "calls", sums[i].calls);
        put_seconds(json, "device_s", sums[i].device_ns);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void put_run_time(struct json *json, const struct runtime_report *report)
{
    json_put_text(json, "device", report->first->host_is_device ? "cpu" : report->first->device);
    json_open(json, "totals", '{');
    put_totals(json, &report->totals);
    json_close(json, '}');
    json_open(json, "step", '{');
    put_seconds(json, "busy_s", report->step.busy_ns);
    put_seconds(json, "profiled_s", report->step.profiled_ns);
    put_seconds(json, "step_s", report->step.clock_ns);
    put_seconds(json, "likely_s", report->step.likely_ns);
    json_close(json, '}');
    put_sums(json, "kinds", "kind", WORK_KIND_KEYS, report->kinds, WORK_KIND_COUNT);
}

static void put_kernel(struct json *json, const struct kernel_row *row)
{
    const struct timed_kernel *kernel = &row->timed;
    json_put_text(json, "name", kernel->name);
    put_choice(json, "kind", WORK_KIND_KEYS, kernel->kind);
    json_put_count(json, "calls", kernel->calls);
    put_seconds(json, "device_s", kernel->device_ns);
    json_put_number(json, "median_ns", kernel->median_ns);
    json_put_count(json, "graph", kernel->graph);
    json_put_text(json, "op", kernel->op);
    json_put_text(json, "shapes", kernel->shapes);
    json_put_text(json, "dtype", kernel->dtype);
    json_put_text(json, "nodes", kernel->sites.count ? kernel->sites.items[0].nodes : NULL);
    json_put_text(json, "module", row->module);
    put_place(json, kernel->file, kernel->line, kernel->code);
    json_put_texts(json, "other_lines", kernel->other_lines ? kernel->other_lines->items : NULL,
                   texts_count(kernel->other_lines));
    put_choice(json, "joined_by", JOIN_KEYS, kernel->joined_by);
    json_put_number(json, "op_ns", kernel->op_ns);
    json_put_number(json, "bytes", kernel->bytes);
    json_put_number(json, "flops", kernel->flops);
    json_put_number(json, "roofline_ns", round(row->roofline_ns));
    json_put_number(json, "roofline_share", row_roofline_share(row));
    json_put_text(json, "bound", BOUND_KEYS[row->bound]);
    json_put_number(json, "estimate_ns", kernel->estimate_ns);
    JSON_OBJECTS_EACH (json, "sites", site, kernel->sites) {
        json_put_text(json, "nodes", site->nodes);
        json_put_text(json, "module", site->module);
        json_put_count(json, "calls", site->calls);
        put_seconds(json, "device_s", site->device_ns);
    }
}

static void put_graphs_and_lines(struct json *json, const struct runtime_report *report)
{
    JSON_OBJECTS_EACH (json, "graphs", row, report->graphs) {
        schema_write(json, &PROFILED_GRAPH_SCHEMA, &row->graph);
        put_seconds(json, "device_s", row->device_ns);
    }
    JSON_OBJECTS_EACH (json, "lines", line, report->lines) {
        put_place(json, line->file, line->line, line->code);
        json_put_text(json, "module", line->module);
        json_put_count(json, "calls", line->calls);
        put_seconds(json, "device_s", line->device_ns);
        put_seconds(json, "backward_s", line->backward_ns);
    }
}

static void put_idle(struct json *json, const struct runtime_report *report)
{
    JSON_OBJECTS_EACH (json, "idle", idle, report->idle) {
        put_choice(json, "cause", IDLE_CAUSE_KEYS, idle->cause);
        put_choice(json, "context", IDLE_CONTEXT_KEYS, idle->context);
        json_put_text(json, "op", idle->op);
        put_seconds(json, "idle_s", idle->idle_ns);
        put_seconds(json, "cost_s", idle->cost_ns);
        json_put_count(json, "gaps", idle->gaps);
        put_place(json, idle->file, idle->line, idle->code);
    }
    JSON_OBJECTS_EACH (json, "breaks", each, report->breaks) {
        json_put_text(json, "id", each->id);
        put_place(json, each->file, each->line, each->code);
        json_put_count(json, "count", each->count);
        put_seconds(json, "host_s", each->host_ns);
    }
}

void kernels_write_json(struct buf *out, const struct analysis *analysis)
{
    const struct runtime_report *report = &analysis->runtime;
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open_document(&json, "pt2scope-kernels", 1);
    put_run_time(&json, report);
    JSON_OBJECTS_EACH (&json, "ranks", rank, report->ranks) {
        json_put_count(&json, "rank", rank->rank);
        put_totals(&json, rank);
    }
    JSON_OBJECTS_EACH (&json, "kernels", row, report->kernels)
        put_kernel(&json, row);
    put_graphs_and_lines(&json, report);
    put_sums(&json, "joins", "joined_by", JOIN_KEYS, report->joins, JOIN_COUNT);
    put_idle(&json, report);
    JSON_OBJECTS_EACH (&json, "estimates", each, report->agreements) {
        put_choice(&json, "group", ESTIMATE_GROUP_KEYS, each->group);
        json_put_count(&json, "calls", each->calls);
        put_seconds(&json, "measured_s", each->measured_ns);
        put_seconds(&json, "estimated_s", each->estimated_ns);
        json_put_number(&json, "median_ratio", each->median_ratio);
        json_put_number(&json, "within_2x", each->close_share);
    }
    finding_vec findings = findings_select(&analysis->findings, finding_is_of_run_time);
    put_findings(&json, "findings", &findings);
    VEC_FREE(findings);
    json_put_texts(&json, "notes", report->notes.items, report->notes.count);
    JSON_PUT_OBJECTS(&json, "damage", &DAMAGE_SCHEMA, analysis->run->damage);
    json_close(&json, '}');
}

static void put_pair(struct json *json, const double ns[2])
{
    put_seconds(json, "before_s", ns[0]);
    put_seconds(json, "after_s", ns[1]);
}

void put_run_time_change(struct json *json, const struct runtime_change *change)
{
    json_open(json, "total", '{');
    put_pair(json, change->window_ns);
    json_put_count(json, "before_steps", change->steps[0]);
    json_put_count(json, "after_steps", change->steps[1]);
    json_put_number(json, "after_scale", change->scale);
    json_close(json, '}');
    JSON_OBJECTS_EACH (json, "changes", each, change->changes) {
        json_put_text(json, "function", each->name);
        json_put_text(json, "phase", each->kind);
        put_pair(json, each->ns);
        json_put_number(json, "before_calls", each->calls[0]);
        json_put_number(json, "after_calls", each->calls[1]);
        json_put_text(json, "op", each->op);
        json_put_text(json, "file", each->file);
        json_put_line(json, "line", each->line);
    }
}
