#include "reports/json/json.h"

#include <math.h>

static void put_bottleneck(struct json *json, struct bottleneck bottleneck)
{
    json_put_text(json, "bound", BOUND_KEYS[bottleneck.bound]);
    json_put_number(json, "time_share", bottleneck.time_share);
}

static void put_residual(struct json *json, const struct validation *validation,
                         const struct shape *shape)
{
    struct timing_pair pair = validation->pair_of(shape);
    json_put_number(json, "residual", agreement_residual(&validation->agreement, pair));
    json_put_flag(json, "outlier", is_outlier(validation, shape));
    if (validation->is_absolute && pair.estimated > 0)
        json_put_flag(json, "misestimated", is_misestimated(validation, shape));
}

static void put_padded(struct json *json, const struct shape *shape)
{
    json_open(json, "padded", '{');
    json_put_text(json, "key", shape->padded->key);
    json_put_number(json, "median_ns", shape->replay.padded_ns);
    json_put_number(json, "spread", shape->replay.padded_spread);
    json_put_number(json, "speedup", padding_speedup(shape));
    json_put_flag(json, "clear", padding_speedup_is_clear(shape));
    json_close(json, '}');
}

static void put_measured(struct json *json, const struct matmul_report *report,
                         const struct shape *shape)
{
    const struct measurement *measured = shape->measured;
    json_put_number(json, "measured_ns", measured ? measured->time_ns : NAN);
    if (!measured)
        return;
    json_open(json, "measured", '{');
    json_put_text(json, "source", MATMUL_SOURCE_KEYS[measured->shape.source]);
    json_put_count(json, "calls", measured->calls);
    json_put_flag(json, "host_side", measured->host_side);
    json_put_text(json, "kernel", measured->kernel);
    put_residual(json, &report->with_measured, shape);
    json_close(json, '}');
}

static void put_replay(struct json *json, const struct matmul_report *report,
                       const struct shape *shape)
{
    const struct replay_result *replay = &shape->replay;
    json_open(json, "replay", '{');
    json_put_number(json, "median_ns", replay->median_ns);
    json_put_number(json, "best_ns", replay->best_ns);
    json_put_flag(json, "verified", replay->verified);
    json_put_flag(json, "extrapolated", replay->extrapolated);
    json_put_text(json, "kernel", replay->kernel);
    json_put_count(json, "threads", replay->threads);
    json_put_text(json, "skipped", replay->skipped);
    if (!replay->skipped) {
        json_put_number(json, "spread", replay->spread);
        json_put_count(json, "samples", replay->samples);
        json_put_text(json, "dtype", replay->dtype);
        json_open(json, "timed_sizes", '[');
        for (size_t i = 0; i < MATMUL_SIZES; i++)
            json_put_count(json, NULL, replay->timed[i]);
        json_close(json, ']');
        json_put_number(json, "gflops", shape->flops / replay->median_ns);
        json_put_number(json, "peak_gflops", replay->peak_gflops);
        json_put_number(json, "predicted_ns", replay->predicted_ns);
        put_residual(json, &report->with_replay, shape);
        if (shape->padded)
            put_padded(json, shape);
    }
    json_close(json, '}');
}

static void put_shape(struct json *json, const struct matmul_report *report,
                      const struct shape *shape)
{
    schema_write(json, &MATMUL_SCHEMA, &shape->matmul);
    if (json->audience == TO_COMPACT_SUMMARY)
        return;
    double estimate_ns = shape->matmul.estimate_ns;
    json_put_text(json, "problem", shape->problem);
    json_put_number(json, "flops", shape->flops);
    json_put_number(json, "bytes", shape->bytes);
    json_put_number(json, "intensity", shape->flops / shape->bytes);
    json_put_number(json, "share", shape->share);
    put_bottleneck(json, shape->bottleneck);
    json_put_number(json, "implied_tflops", shape->flops / estimate_ns / 1000);
    json_put_number(json, "implied_gbs", shape->bytes / estimate_ns);
    json_put_number(json, "peak_tflops", shape->peak_tflops);
    json_put_number(json, "roofline_ns", shape->roofline_ns);
    json_put_number(json, "estimate_factor", estimate_ns / shape->roofline_ns);
    json_put_flag(json, "implausible", shape->implausible);
    put_measured(json, report, shape);
    if (report->machine.backend)
        put_replay(json, report, shape);
    put_compile_refs(json, shape->compiles.items, shape->compiles.count);
}

static void put_device(struct json *json, const struct audit_device *device)
{
    static const char *const dtypes[] = {"float64",  "float32", "float16",
                                         "bfloat16", "int8",    "float8_e4m3fn"};
    if (device->choice == DEVICE_NONE) {
        json_put_text(json, "device", NULL);
        return;
    }
    json_open(json, "device", '{');
    json_put_text(json, "name", device->name);
    json_put_text(json, "chosen_by", DEVICE_CHOICES[device->choice].key);
    json_put_text(json, "chosen_because", DEVICE_CHOICES[device->choice].reason);
    json_put_text(json, "logged_name", device->logged_name);
    json_put_number(json, "bandwidth_gbs", device->bandwidth_gbs);
    json_put_number(json, "implied_bandwidth_gbs", device->implied_bandwidth_gbs);
    json_open(json, "peak_tflops", '{');
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        json_put_number(json, dtypes[i], audit_device_tflops(device, dtypes[i], false));
    json_close(json, '}');
    json_close(json, '}');
}

static void put_agreement(struct json *json, const char *key, const struct matmul_report *report,
                          const struct validation *validation)
{
    const struct agreement *agreement = &validation->agreement;
    if (!agreement->pairs)
        return;
    json_open(json, key, '{');
    json_put_count(json, "shapes", (int64_t)agreement->pairs);
    json_put_number(json, "rank_correlation", agreement->rank_correlation);
    json_put_number(json, "scale", agreement->scale);
    json_open(json, "outliers", '[');
    VEC_EACH (shape, report->shapes)
        if (is_outlier(validation, shape))
            json_put_text(json, NULL, shape->matmul.key);
    json_close(json, ']');
    json_put_flag(json, "absolute", validation->is_absolute);
    if (validation->is_absolute) {
        json_open(json, "misestimated", '[');
        VEC_EACH (shape, report->shapes)
            if (is_misestimated(validation, shape))
                json_put_text(json, NULL, shape->matmul.key);
        json_close(json, ']');
    }
    json_close(json, '}');
}

void put_matmuls(struct json *json, const struct matmul_report *report)
{
    JSON_OBJECTS_EACH (json, "matmuls", shape, report->shapes)
        put_shape(json, report, shape);
    if (json->audience == TO_COMPACT_SUMMARY)
        return;
    JSON_OBJECTS_EACH (json, "other_ops", other, report->others) {
        schema_write(json, &OTHER_OP_SCHEMA, &other->op);
        json_put_number(json, "flops", other->flops);
        json_put_number(json, "bytes", other->bytes);
        json_put_number(json, "share", other->share);
        put_bottleneck(json, other->bottleneck);
    }
    json_put_texts(json, "matmul_notes", report->notes.items, report->notes.count);
    put_device(json, &report->device);
    if (report->machine.backend)
        json_put_object(json, "machine", &MACHINE_SCHEMA, &report->machine);
    put_agreement(json, "measured_agreement", report, &report->with_measured);
    put_agreement(json, "replay_agreement", report, &report->with_replay);
}

void matmuls_write_json(struct buf *out, const struct analysis *analysis)
{
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open_document(&json, MATMULS_FORMAT, SUMMARY_VERSION);
    put_matmuls(&json, &analysis->matmuls);
    finding_vec findings = findings_select(&analysis->findings, finding_is_of_matmuls);
    put_findings(&json, "findings", &findings);
    VEC_FREE(findings);
    JSON_PUT_OBJECTS(&json, "damage", &DAMAGE_SCHEMA, analysis->run->damage);
    json_close(&json, '}');
}
