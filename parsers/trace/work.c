/*
 * The work clock's readings, which `pt2scope record` adds to each chromium_event record. One gives
 * a thread's allocations since its previous event, and they belong to its innermost open span.
 */
#include "parsers/trace/records.h"

void work_read_event(struct record_context *context, const struct record *record)
{
    struct trace_state *trace_state = context->trace_state;
    struct pool *pool = context->pool;
    struct str thread, work, import_work, python, problem;
    JSON_FIELDS(record->body, {"thread", &thread}, {"work", &work}, {"import_work", &import_work},
                {"python", &python}, {"problem", &problem});
    trace_state->thread = json_count(thread);
    if (!context->process->python)
        context->process->python = json_text(pool, python);
    if (json_is_string(problem)) /* from release 0.1, whose probe had no log */
        parser_warn(context->parser, "work was not counted: %s", json_text(pool, problem));

    size_t at = trace_state->counting.count;
    while (at && trace_state->counting.items[at - 1].thread != trace_state->thread)
        at--;
    if (!at)
        return;
    const struct counting_span *innermost = &trace_state->counting.items[at - 1];
    struct compile *compile = trace_state_compile(context, innermost->owner);
    struct span *span = &compile->spans.items[innermost->index];
    span->self_work = add_exact(span->self_work, json_count(work));
    compile->import_work = add_known(compile->import_work, json_count(import_work));
}

void work_open_span(struct record_context *context, const struct record *record,
                    const struct open_span *span)
{
    struct trace_state *trace_state = context->trace_state;
    if (trace_state->thread == UNKNOWN || trace_state->counting.count >= MAX_SPAN_DEPTH)
        return;
    struct compile *compile = context->compile;
    if (!span->index && span->owner != OUTSIDE_COMPILES)
        compile->test = json_text(context->pool, json_member(record->body, "test"));
    if (json_member(record->body, "work").len)
        compile->spans.items[span->index].self_work = 0;
    VEC_PUSH(trace_state->counting,
             (struct counting_span){trace_state->thread, span->owner, span->index});
}

/* Spans of the same thread that began later and are still open have lost their ends. */
void work_close_span(struct trace_state *trace_state, const struct open_span *span)
{
    const struct counting_span *own = VEC_FIND(
        open, trace_state->counting, open->owner == span->owner && open->index == span->index);
    int64_t thread = own ? own->thread : UNKNOWN;
    VEC_KEEP(open, trace_state->counting, open->thread != thread || open < own);
}
