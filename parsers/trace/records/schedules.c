/* What ranks are compared on: collectives, and the order in which graphs ran. */
#include "parsers/trace/records.h"

struct schedule *schedule_lacking(struct record_context *context, const char *key)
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
