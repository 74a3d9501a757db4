/* What Inductor's compile workers report. */
#include "base/data/quantity.h"
#include "parsers/trace/records.h"

/* Every Triton kernel of one graph, where the metrics have only the slowest of a compile. */
void parse_triton_kernels(struct record_context *context, const struct record *record)
{
    struct json_cursor cursor = json_enter(record->payload);
    for (struct str name, details; json_next_member(&cursor, &name, &details);) {
        double time = json_number(json_member(details, "compile_time_us"));
        VEC_PUSH(context->compile->kernels,
                 (struct kernel_time){pool_text(context->pool, name), KERNEL_COMPILE,
                                      from_seconds(time / MICROS_PER_SECOND)});
        context->trace_state->lists_all_kernels = true;
    }
    check_payload(context, cursor.done);
}

/* A watchdog logs this, again and again, for a job that has run for a minute or more. */
void parse_worker_status(struct record_context *context, const struct record *record)
{
    struct str elapsed, phase;
    if (!check_payload(context,
                       JSON_FIELDS(record->payload, {"elapsed_s", &elapsed}, {"phase", &phase})))
        return;
    struct overheads *overheads = &context->compile->overheads;
    micros time = from_seconds(json_number(elapsed));
    if (time > overheads->longest_job) {
        overheads->longest_job = time;
        overheads->longest_job_phase = json_text(context->pool, phase);
    }
}

void parse_worker_death(struct record_context *context, const struct record *record)
{
    struct parser *parser = context->parser;
    parser_warn(parser, "Inductor's compile workers died: %.*s",
                STR_ARG(str_before(str_head(record->payload, 200), "\n")));
}
