/* The end of one process's trace. */
#include "parsers/trace/records.h"

/* What an export logs belongs to no compile, in every version. */
static void drop_exports(const struct trace_state *trace_state, struct process *process)
{
    size_t kept = 0;
    VEC_EACH (compile, process->compiles) {
        if (trace_state->states.items[compile - process->compiles.items].is_compile) {
            process->compiles.items[kept++] = *compile;
            continue;
        }
        VEC_APPEND(process->outside_compiles.export_issues, compile->export_issues);
        VEC_APPEND(process->outside_compiles.artifacts, compile->artifacts);
        schema_free(&COMPILE_SCHEMA, compile);
    }
    process->compiles.count = kept;
}

/* Before 2.4 the stack ends at the caller, not at the function that is compiled. */
static void forget_callers(struct process *process)
{
    VEC_EACH (compile, process->compiles) {
        compile->function = compile->file = NULL;
        compile->line = 0;
    }
}

void trace_finish_process(struct record_context *context)
{
    struct trace_state *trace_state = context->trace_state;
    struct process *process = context->process;
    trace_state->latest = MAX(trace_state->latest, trace_state->now);
    trace_state_close_spans(context, &trace_state->open_without_id, trace_state->latest);
    VEC_EACH (state, trace_state->states) {
        trace_state_select(context, state - trace_state->states.items);
        trace_state_close_spans(context, &state->open, trace_state->latest);
        context->compile->merge.start_is_logged |= state->started;
        if (!context->compile->spans.count)
            inferred_spans_add(context);
        VEC_FREE(state->milestones);
    }
    drop_exports(trace_state, process);
    process->knows = KNOWS_COMPILES | KNOWS_RECOMPILES | KNOWS_FAILURES;
    if (trace_state->has_events || trace_state->has_metrics || !process->compiles.count)
        process->knows |= KNOWS_BREAKS;
    else if (process->thread != UNKNOWN)
        forget_callers(process);
    if (trace_state->has_events)
        process->knows |= KNOWS_CACHE;
    process_finalize(process);
    VEC_FREE(trace_state->states);
    VEC_FREE(trace_state->counting);
    VEC_FREE(trace_state->graph.calls);
    for (size_t i = 0; i < COUNT_OF(trace_state->last_key); i++)
        json_memo_free(&trace_state->last_key[i]);
    map_free(&trace_state->by_id);
    module_names_free(&trace_state->module_names);
    traced_graph_free(&trace_state->traced);
    traced_graph_free(&trace_state->part);
    VEC_FREE(trace_state->part_outline.lines);
    traced_graph_free(&trace_state->lowered);
    VEC_FREE(trace_state->lowered_outline.lines);
}
