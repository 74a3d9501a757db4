/* The JSON that `replay` printed, perhaps on another machine. */
#include "base/data/json_scan.h"
#include "parsers/files/format.h"
#include "parsers/files/profile/json_objects.h"

#include <math.h>

static bool is_true(struct str object, const char *key)
{
    return str_is(json_member(object, key), "true");
}

static double positive(struct str object, const char *key)
{
    double value = json_number(json_member(object, key));
    return value > 0 ? value : NAN;
}

static struct replay_result read_result(struct pool *pool, struct str json)
{
    struct str padded = json_member(json, "padded"), size;
    struct replay_result result = replay_skipped(json_text(pool, json_member(json, "skipped")));
    if (result.skipped)
        return result;
    if (!is_true(json, "verified") || isnan(positive(json, "median_ns")))
        return replay_skipped("its saved result is no verified time");
    result.verified = true;
    result.extrapolated = is_true(json, "extrapolated");
    result.median_ns = positive(json, "median_ns");
    result.best_ns = positive(json, "best_ns");
    result.spread = json_number(json_member(json, "spread"));
    result.predicted_ns = positive(json, "predicted_ns");
    result.peak_gflops = positive(json, "peak_gflops");
    result.samples = json_count(json_member(json, "samples"));
    result.threads = json_count(json_member(json, "threads"));
    result.kernel = json_text(pool, json_member(json, "kernel"));
    result.dtype = json_text(pool, json_member(json, "dtype"));
    result.padded_ns = positive(padded, "median_ns");
    result.padded_spread = json_number(json_member(padded, "spread"));
    struct json_cursor sizes = json_enter(json_member(json, "timed_sizes"));
    for (size_t i = 0; i < MATMUL_SIZES && json_next_item(&sizes, &size); i++)
        result.timed[i] = json_count(size);
    return result;
}

/* Reads the plain fields that a schema has. One of another type stays unknown. */
static void read_fields(struct pool *pool, const struct schema *schema, void *object,
                        struct str json)
{
    schema_init(schema, object);
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        struct str text = json_member(json, field->key);
        union field_value value = field_get(field, object);
        if (field->type == FIELD_TEXT)
            value.text = json_text(pool, text);
        else if (field->type == FIELD_TEXTS)
            value.texts = json_texts(pool, text);
        else if (field->type == FIELD_COUNT)
            value.integer = json_count(text);
        else if (field->type == FIELD_NUMBER)
            value.number = json_number(text);
        else if (field->type == FIELD_FLAG)
            value.flag = str_is(text, "true");
        for (int i = 0; field->type == FIELD_CHOICE && field->choices[i]; i++)
            value.choice = str_is(json_raw_string(text), field->choices[i]) ? i : value.choice;
        field_set(field, object, value);
    }
}

static void read_shape(struct parser *parser, struct str json)
{
    struct matmul matmul;
    read_fields(parser->pool, &MATMUL_SCHEMA, &matmul, json);
    struct str replay = json_member(json, "replay");
    if (!matmul.key || !matmul.op) {
        parser_damage(parser, DAMAGE_BAD_JSON);
        return;
    }
    if (!replay.len)
        return;
    matmul.source = MATMUL_FROM_REPLAY;
    matmul.file = matmul.code = NULL;
    struct replay_result result = read_result(parser->pool, replay);
    struct measurement measurement = measurement_of(&matmul, result.samples, result.kernel);
    measurement.shape.count = matmul.count;
    measurement.time_ns = result.median_ns;
    measurement.replay = result;
    VEC_PUSH(parser->run->measurements, measurement);
}

/* The values of symbols are not saved, so a figure takes the place of its expression. */
static const char *figure(struct pool *pool, struct str json, const char *key)
{
    double value = json_number(json_member(json, key));
    return value >= 0 ? pool_format(pool, "%.0f", value) : NULL;
}

struct reader {
    struct parser *parser;
    other_op_vec other_ops;
};

static void read_other_op(struct reader *reader, struct str json)
{
    struct pool *pool = reader->parser->pool;
    struct other_op op;
    read_fields(pool, &OTHER_OP_SCHEMA, &op, json);
    op.flops = figure(pool, json, "flops");
    op.bytes = figure(pool, json, "bytes");
    op.source = MATMUL_FROM_REPLAY;
    op.file = NULL;
    if (op.op)
        VEC_PUSH(reader->other_ops, op);
    else
        parser_damage(reader->parser, DAMAGE_BAD_JSON);
}

static void read_object(void *context, struct str key, struct str object)
{
    struct reader *reader = context;
    struct parser *parser = reader->parser;
    if (str_is(key, "matmuls")) {
        read_shape(parser, object);
    } else if (str_is(key, "other_ops")) {
        read_other_op(reader, object);
    } else if (str_is(key, "machine") && !parser->run->machines.count) {
        struct replay_machine *machine = VEC_ADD(parser->run->machines);
        read_fields(parser->pool, &MACHINE_SCHEMA, machine, object);
        /* The first release had one back end, and did not name it. */
        machine->backend = text_or(machine->backend, pool_text(parser->pool, str_of("gemm")));
        machine->label = machine_label(parser->pool, machine);
    }
}

static void parse_results(struct parser *parser, struct stream *stream)
{
    struct run *run = parser->run;
    struct reader reader = {.parser = parser};
    json_objects_read(parser, stream, read_object, &reader);
    VEC_EACH (machine, run->machines)
        VEC_EACH (op, reader.other_ops)
            VEC_PUSH(machine->other_ops, *op);
    VEC_FREE(reader.other_ops);
    if (!run->machines.count) {
        run->measurements.count = 0;
        run_warn(run, pool_format(parser->pool,
                                  "%s holds no replayed times; save those with `pt2scope replay "
                                  "--format json`",
                                  parser->file));
    }
    VEC_EACH (measurement, run->measurements)
        measurement->device = VEC_LAST(run->machines)->label;
}

static bool recognize_results(struct parser *parser, struct str head)
{
    return parser_find(parser, "(?s)^\\s*\\{.*?(?<!\\\\)\"format\"\\s*:\\s*\"pt2scope-matmuls\"",
                       head, NULL);
}

const struct format REPLAY_RESULTS_FILE = {recognize_results, parse_results};
