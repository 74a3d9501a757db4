/* What ranks are compared on: collectives, tensor shapes and the order in which graphs ran. */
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

void parse_collective_schedule(struct record_context *context, const struct record *record)
{
    const struct texts *collectives = json_texts(context->pool, record->payload);
    if (check_payload(context, collectives != NULL))
        schedule_lacking(context, "collectives")->collectives = collectives;
}

static void describe_outputs(struct buf *out, struct str outputs)
{
    for (struct str output, shape, dtype; json_take_item(&outputs, &output);) {
        JSON_FIELDS(output, {"shape", &shape}, {"dtype", &dtype});
        if (!dtype.len)
            continue;
        buf_printf(out, " %.*s[", STR_ARG(json_raw_string(dtype)));
        const char *separator = "";
        for (struct str size; json_take_item(&shape, &size); separator = ", ")
            buf_printf(out, "%s%.*s", separator,
                       STR_ARG(json_is_string(size) ? json_raw_string(size) : size));
        buf_putc(out, ']');
    }
}

void parse_tensor_shapes(struct record_context *context, const struct record *record)
{
    struct str ops;
    if (!check_payload(context, JSON_FIELDS(record->payload, {"ops", &ops})))
        return;
    CLEANUP(buf_free) struct buf line = {0};
    text_vec tensors = {0};
    for (struct str op, name, outputs; json_take_item(&ops, &op); line.len = 0) {
        JSON_FIELDS(op, {"name", &name}, {"outputs", &outputs});
        json_unescape(&line, name);
        buf_putc(&line, ':');
        describe_outputs(&line, outputs);
        VEC_PUSH(tensors, pool_text(context->pool, buf_view(&line)));
    }
    schedule_lacking(context, "tensors")->tensors = pool_texts(context->pool, &tensors);
}

void schedule_add_code(struct record_context *context, const struct code *code)
{
    struct pool *pool = context->pool;
    struct schedule *schedule = schedule_lacking(context, "collective_calls");
    schedule->collective_calls = schedule->wait_calls = 0;
    text_vec called = {0};
    VEC_EACH (step, code->steps) {
        const struct code_kernel *kernel = code_called(code, step);
        if (!kernel || kernel->kind != KERNEL_COLLECTIVE || step->is_repeat)
            continue;
        struct str op = str_before(str_after(kernel->name, "c10d_functional."), ".");
        schedule->wait_calls += str_starts(op, "wait_tensor");
        schedule->collective_calls += STR_ANY(op, str_starts, "all_", "reduce", "broadcast");
        VEC_PUSH(called, pool_text(pool, op));
    }
    schedule->called = pool_texts_optional(pool, &called);
}

void parse_execution_order(struct record_context *context, const struct record *record)
{
    struct str order;
    if (!check_payload(context, JSON_FIELDS(record->payload, {"graph_execution_order", &order})))
        return;
    struct pool *pool = context->pool;
    text_vec ids = {0};
    for (struct str entry; json_take_item(&order, &entry);) {
        const char *id =
            json_text(pool, json_is_string(entry) ? entry : json_member(entry, "compile_id"));
        VEC_PUSH(ids, id ? id : pool_text(pool, str_of("?")));
    }
    context->process->execution_order = pool_texts(pool, &ids);
}
