/* The JSON that `replay` or `matmuls` printed, perhaps on another machine. */
#include "parsers/files/format.h"
#include "parsers/files/saved.h"

#include <math.h>

/* Most of its keys are worked out again from the rest, so none is reported as unknown. */
static const struct document_kind RESULTS = {"a file of replay results", SUMMARY_VERSION,
                                             "save it again with `pt2scope replay --format json`",
                                             NULL};

#define OF(member, key, type) FIELD(struct replay_result, member, key, type)

static const struct field RESULT_FIELDS[] = {
    {OF(skipped, "skipped", FIELD_TEXT)},
    {OF(median_ns, "median_ns", FIELD_NUMBER)},
    {OF(best_ns, "best_ns", FIELD_NUMBER)},
    {OF(spread, "spread", FIELD_NUMBER)},
    {OF(predicted_ns, "predicted_ns", FIELD_NUMBER)},
    {OF(peak_gflops, "peak_gflops", FIELD_NUMBER)},
    {OF(samples, "samples", FIELD_COUNT)},
    {OF(threads, "threads", FIELD_COUNT)},
    {OF(verified, "verified", FIELD_FLAG)},
    {OF(extrapolated, "extrapolated", FIELD_FLAG)},
    {OF(kernel, "kernel", FIELD_TEXT)},
    {OF(dtype, "dtype", FIELD_TEXT)},
};
static const struct schema RESULT_SCHEMA = SCHEMA(struct replay_result, RESULT_FIELDS);

static const struct field PADDED_FIELDS[] = {
    {OF(padded_ns, "median_ns", FIELD_NUMBER)},
    {OF(padded_spread, "spread", FIELD_NUMBER)},
};
static const struct schema PADDED_SCHEMA = SCHEMA(struct replay_result, PADDED_FIELDS);

static const struct field DEVICE_FIELDS[] = {
    {FIELD(struct replay_machine, logged_device, "logged_name", FIELD_TEXT)},
    {FIELD(struct replay_machine, implied_bandwidth_gbs, "implied_bandwidth_gbs", FIELD_NUMBER)},
};
static const struct schema DEVICE_SCHEMA = SCHEMA(struct replay_machine, DEVICE_FIELDS);

static struct replay_result read_result(struct schema_reader *reader, const cJSON *json)
{
    struct replay_result result = replay_skipped(NULL);
    if (!cJSON_IsObject(json))
        return result;
    schema_read(reader, &RESULT_SCHEMA, &result, json);
    if (result.skipped || !result.verified || !(result.median_ns > 0))
        return replay_skipped(text_or(result.skipped, "its saved result is no verified time"));
    if (cJSON_IsObject(json_get(json, "padded")))
        schema_read(reader, &PADDED_SCHEMA, &result, json_get(json, "padded"));
    double *positive[] = {&result.best_ns, &result.predicted_ns, &result.peak_gflops,
                          &result.padded_ns};
    for (size_t i = 0; i < COUNT_OF(positive); i++)
        *positive[i] = *positive[i] > 0 ? *positive[i] : NAN;
    for (int i = 0; i < MATMUL_SIZES; i++)
        result.timed[i] = json_to_count(cJSON_GetArrayItem(json_get(json, "timed_sizes"), i));
    return result;
}

static void read_shape(struct schema_reader *reader, struct run *run, const cJSON *json)
{
    struct matmul matmul;
    bool is_known = schema_read(reader, &MATMUL_SCHEMA, schema_init(&MATMUL_SCHEMA, &matmul), json);
    schema_free(&MATMUL_SCHEMA, &matmul);
    if (!is_known)
        return;
    matmul.source = MATMUL_FROM_REPLAY;
    struct replay_result result = read_result(reader, json_get(json, "replay"));
    struct measurement measurement = measurement_of(&matmul, result.samples, result.kernel);
    measurement.shape.count = matmul.count;
    measurement.time_ns = result.median_ns;
    measurement.replay = result;
    measurement.device = VEC_LAST(run->machines)->label;
    VEC_PUSH(run->measurements, measurement);
}

/* The values of symbols are not saved, so a figure takes the place of its expression. */
static const char *figure(struct pool *pool, const cJSON *json, const char *key)
{
    double value = cJSON_GetNumberValue(json_get(json, key));
    return value >= 0 ? pool_format(pool, "%.0f", value) : NULL;
}

static void read_other_op(struct schema_reader *reader, other_op_vec *ops, const cJSON *json)
{
    struct other_op op;
    if (!schema_read(reader, &OTHER_OP_SCHEMA, schema_init(&OTHER_OP_SCHEMA, &op), json))
        return;
    op.flops = figure(reader->pool, json, "flops");
    op.bytes = figure(reader->pool, json, "bytes");
    op.source = MATMUL_FROM_REPLAY;
    VEC_PUSH(*ops, op);
}

void replay_results_read(struct saved_file *saved)
{
    const cJSON *json = saved->json;
    struct schema_reader *reader = &saved->reader;
    reader->expects_any_key = true;
    struct run *run = saved->parser->run;
    struct replay_machine *machine = SCHEMA_ADD(run->machines, MACHINE_SCHEMA);
    if (cJSON_IsObject(json_get(json, "machine"))) {
        schema_read(reader, &MACHINE_SCHEMA, machine, json_get(json, "machine"));
        /* The first release had one back end, and did not name it. */
        machine->backend = text_or(machine->backend, pool_text(run->pool, str_of("gemm")));
        machine->label = machine_label(run->pool, machine);
    }
    if (cJSON_IsObject(json_get(json, "device")))
        schema_read(reader, &DEVICE_SCHEMA, machine, json_get(json, "device"));
    machine->other_ops.count = 0;
    JSON_EACH (op, json_get(json, "other_ops"))
        read_other_op(reader, &machine->other_ops, op);
    JSON_EACH (shape, json_get(json, "matmuls"))
        read_shape(reader, run, shape);
    reader->expects_any_key = false;
}

void parse_replay_results(struct parser *parser, struct stream *stream)
{
    CLEANUP(saved_close) struct saved_file saved = saved_open(parser, stream, &RESULTS, NULL);
    bool has_times = cJSON_IsObject(json_get(saved.json, "machine"));
    /* Shapes without times add nothing to a folder of logs. */
    if (schema_read_header(&saved.reader, saved.json) && (has_times || parser->named)) {
        replay_results_read(&saved);
        saved_keep_findings(&saved, FINDINGS_OF_COMPILES);
    }
    if (!has_times)
        parser_warn(parser,
                    "%s holds no replayed times; save those with `pt2scope "
                    "replay --format json`",
                    parser->file);
}
