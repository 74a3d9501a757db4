/* What ranks are compared on: collectives, tensor shapes and the order in which graphs ran. */
#include "base/data/json_scan.h"
#include "parsers/trace/records.h"

/* Each graph logs each part once, so a part that is already there begins the next graph. */
static struct schedule *schedule_lacking(struct record_context *context, const char *key)
{
    struct compile *compile = context->compile;
    const struct field *part = SCHEDULE_SCHEMA.fields;
    while (!text_equal(part->key, key))
        part++;
    if (compile->schedules.count && !field_is_known(part, VEC_LAST(compile->schedules)))
        return VEC_LAST(compile->schedules);
    return SCHEMA_ADD(compile->schedules, SCHEDULE_SCHEMA);
}

bool parse_collective_schedule(struct record_context *context, const struct record *record)
{
    const struct texts *collectives = json_texts(context->parser->pool, record->payload);
    if (collectives)
        schedule_lacking(context, "collectives")->collectives = collectives;
    return collectives != NULL;
}

static void describe_outputs(struct buf *out, struct str outputs)
{
    struct json_cursor cursor = json_enter(outputs);
    for (struct str output, shape, dtype; json_next_item(&cursor, &output);) {
        const struct json_field fields[] = {{"shape", &shape}, {"dtype", &dtype}};
        json_fields(output, fields, COUNT_OF(fields));
        if (!dtype.len)
            continue;
        buf_printf(out, " %.*s[", STR_ARG(json_raw_string(dtype)));
        struct json_cursor sizes = json_enter(shape);
        const char *separator = "";
        for (struct str size; json_next_item(&sizes, &size); separator = ", ")
            buf_printf(out, "%s%.*s", separator,
                       STR_ARG(json_is_string(size) ? json_raw_string(size) : size));
        buf_putc(out, ']');
    }
}

bool parse_tensor_shapes(struct record_context *context, const struct record *record)
{
    struct str ops;
    if (!json_fields(record->payload, &(struct json_field){"ops", &ops}, 1))
        return false;
    struct buf line = {0};
    text_vec tensors = {0};
    struct json_cursor cursor = json_enter(ops);
    for (struct str op, name, outputs; json_next_item(&cursor, &op); line.len = 0) {
        const struct json_field fields[] = {{"name", &name}, {"outputs", &outputs}};
        json_fields(op, fields, COUNT_OF(fields));
        json_unescape(&line, name);
        buf_putc(&line, ':');
        describe_outputs(&line, outputs);
        VEC_PUSH(tensors, pool_text(context->parser->pool, buf_view(&line)));
    }
    buf_free(&line);
    schedule_lacking(context, "tensors")->tensors = pool_texts(context->parser->pool, &tensors);
    return true;
}

void schedule_add_code(struct record_context *context, const struct code *code)
{
    struct pool *pool = context->parser->pool;
    struct schedule *schedule = schedule_lacking(context, "collective_calls");
    schedule->collective_calls = schedule->wait_calls = 0;
    text_vec called = {0};
    VEC_EACH (step, code->steps) {
        const struct code_kernel *kernel = code_called(code, step);
        if (!kernel || kernel->kind != KERNEL_COLLECTIVE || step->is_repeat)
            continue;
        struct str op = str_before(str_after(kernel->name, "c10d_functional."), ".");
        schedule->wait_calls += str_starts(op, "wait_tensor");
        schedule->collective_calls +=
            parser_find(context->parser, "^(?:all_|reduce|broadcast)", op, NULL);
        VEC_PUSH(called, pool_text(pool, op));
    }
    schedule->called = called.count ? pool_texts(pool, &called) : NULL;
}

bool parse_execution_order(struct record_context *context, const struct record *record)
{
    struct str order;
    if (!json_fields(record->payload, &(struct json_field){"graph_execution_order", &order}, 1))
        return false;
    struct pool *pool = context->parser->pool;
    text_vec ids = {0};
    struct json_cursor cursor = json_enter(order);
    for (struct str entry; json_next_item(&cursor, &entry);) {
        const char *id =
            json_text(pool, json_is_string(entry) ? entry : json_member(entry, "compile_id"));
        VEC_PUSH(ids, id ? id : pool_text(pool, str_of("?")));
    }
    context->process->execution_order = pool_texts(pool, &ids);
    return true;
}
