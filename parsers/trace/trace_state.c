#include "parsers/trace/trace_state.h"

enum {
    COMPILES_UNDER_WAY = 8
};

void trace_state_init(struct trace_state *trace_state)
{
    *trace_state = (struct trace_state){.current = OUTSIDE_COMPILES,
                                        .active = OUTSIDE_COMPILES,
                                        .default_compile = OUTSIDE_COMPILES};
}

struct compile *trace_state_compile(const struct record_context *context, int64_t index)
{
    return index == OUTSIDE_COMPILES ? &context->process->outside_compiles
                                     : &context->process->compiles.items[index];
}

void trace_state_select(struct record_context *context, int64_t index)
{
    context->trace_state->current = index;
    context->compile = trace_state_compile(context, index);
}

struct compile_state *current_compile_state(const struct record_context *context)
{
    struct trace_state *trace_state = context->trace_state;
    return trace_state && trace_state->current != OUTSIDE_COMPILES
               ? &trace_state->states.items[trace_state->current]
               : NULL;
}

int64_t trace_state_find(const struct trace_state *trace_state, struct compile_id id)
{
    return map_get(&trace_state->by_id, COMPILE_KEY(id));
}

static void add_compile(struct record_context *context, struct compile_id id, bool synthetic)
{
    struct trace_state *trace_state = context->trace_state;
    /* By now an earlier compile has had its backward too, so its lists are complete. */
    size_t count = context->process->compiles.count;
    if (count >= COMPILES_UNDER_WAY) {
        schema_trim(&COMPILE_SCHEMA, &context->process->compiles.items[count - COMPILES_UNDER_WAY]);
        if (!trace_state->states.items[count - COMPILES_UNDER_WAY].open.count)
            VEC_FREE(trace_state->states.items[count - COMPILES_UNDER_WAY].open);
    }
    struct compile *compile = process_add_compile(context->process);
    compile_set_id(compile, context->pool, id);
    compile->synthetic = compile->merge.start_is_logged = synthetic;
    compile->attempts = 1;
    VEC_PUSH(trace_state->states, (struct compile_state){.first = trace_state->now,
                                                         .last = trace_state->now,
                                                         .is_compile = synthetic,
                                                         .forward_time = UNKNOWN,
                                                         .backend_time = UNKNOWN,
                                                         .inductor_time = UNKNOWN,
                                                         .backward_time = UNKNOWN});
    trace_state_select(context, (int64_t)trace_state->states.count - 1);
    trace_state->default_compile = synthetic ? trace_state->current : OUTSIDE_COMPILES;
    if (!synthetic)
        *map_slot(&trace_state->by_id, COMPILE_KEY(id)) = trace_state->current;
}

static bool is_capture(const struct compile *compile)
{
    return compile->spans.count && span_has(compile->spans.items[0].name, SPAN_CAPTURE);
}

void trace_state_select_capture(struct record_context *context)
{
    const struct trace_state *trace_state = context->trace_state;
    if (trace_state->states.count && !VEC_LAST(trace_state->states)->finished &&
        is_capture(VEC_LAST(context->process->compiles)))
        trace_state_select(context, (int64_t)trace_state->states.count - 1);
}

/* The first id that is logged inside an open fullgraph_capture is that compile's. */
static void give_id_to_capture(struct record_context *context, struct compile_id id)
{
    struct trace_state *trace_state = context->trace_state;
    struct compile *compile = trace_state_compile(context, trace_state->default_compile);
    if (!compile->synthetic || !is_capture(compile))
        return;
    compile_set_id(compile, context->pool, id);
    compile->synthetic = false;
    trace_state->synthetics--;
    *map_slot(&trace_state->by_id, COMPILE_KEY(id)) = trace_state->default_compile;
}

void trace_state_enter(struct record_context *context, const struct record *record,
                       micros header_time)
{
    struct trace_state *trace_state = context->trace_state;
    if (header_time != UNKNOWN)
        trace_state->header_time = header_time;
    trace_state->latest = MAX(trace_state->latest, trace_state->now);
    if (trace_state->current != OUTSIDE_COMPILES)
        trace_state->previous_with_id = trace_state->now;
    trace_state->now = trace_state->header_time + trace_state->header_lag;
    if (record->id.frame == UNKNOWN) {
        trace_state_select(context, record->id.autograd == UNKNOWN ? trace_state->default_compile
                                                                   : OUTSIDE_COMPILES);
        return;
    }
    give_id_to_capture(context, record->id);
    int64_t index = trace_state_find(trace_state, record->id);
    if (index < 0)
        add_compile(context, record->id, false);
    else
        trace_state_select(context, index);
    struct compile_state *state = &trace_state->states.items[trace_state->current];
    state->is_compile = state->is_compile || !export_may_log(record->kind);
    if (!state->finished) {
        state->last = trace_state->now;
        context->compile->attempts =
            MAX(context->compile->attempts, add_known(record->id.attempt, 1));
    }
}

void open_spans_end_parent(open_spans *open, size_t from, micros now)
{
    for (size_t i = from; i < open->count; i++) {
        if (!open->items[i].parent_ended)
            open->items[i].parent_end = now;
        open->items[i].parent_ended = true;
    }
}

void trace_state_close_spans(struct record_context *context, open_spans *open, micros last)
{
    VEC_EACH (entry, *open) {
        struct compile *compile = trace_state_compile(context, entry->owner);
        struct span *span = &compile->spans.items[entry->index];
        micros end = entry->parent_ended ? entry->parent_end : last;
        span->duration = MAX(end - span->start, 0);
        span->unclosed = true;
        if (entry->parent_ended && !span_has(span->name, SPAN_WRAPPER)) {
            run_add_damage(
                context->parser->run,
                (struct damage){DAMAGE_MISSING_END, 1, context->parser->file, entry->line});
        } else if (!entry->parent_ended && !span->concurrent) {
            compile->died_in = span->name;
            if (entry->owner != OUTSIDE_COMPILES && compile->status == COMPILE_OK)
                compile->status = COMPILE_UNFINISHED;
        }
    }
    VEC_FREE(*open);
}

void trace_state_begin(struct record_context *context, const struct record *record)
{
    struct trace_state *trace_state = context->trace_state;
    const struct compile_state *state = current_compile_state(context);
    if (state && state->finished && record->id.frame != UNKNOWN && record->id.attempt <= 0) {
        /* Whatever is still open died with a process that was restarted under the same pid. */
        struct compile_state *active = trace_state->active == OUTSIDE_COMPILES
                                           ? NULL
                                           : &trace_state->states.items[trace_state->active];
        if (active && active->open.count) {
            trace_state_close_spans(context, &active->open, trace_state->previous_with_id);
            active->finished = true;
        }
        add_compile(context, record->id, false);
        VEC_LAST(trace_state->states)->is_compile = true;
    }
}

void trace_state_begin_synthetic(struct record_context *context)
{
    enum {
        MAX_INHERITED_HINTS = 256
    };
    struct trace_state *trace_state = context->trace_state;
    bool follows_export = trace_state->states.count && !VEC_LAST(trace_state->states)->is_compile;
    int64_t export = follows_export ? (int64_t)trace_state->states.count - 1 : OUTSIDE_COMPILES;
    add_compile(context, (struct compile_id){UNKNOWN, trace_state->synthetics++, 0, 0}, true);
    /* AOTInductor compiles the symbols that the export before it made. */
    const symbol_vec *hints = &trace_state_compile(context, export)->symbols;
    for (size_t i = hints->count - MIN(hints->count, MAX_INHERITED_HINTS); i < hints->count; i++)
        VEC_PUSH(context->compile->symbols, hints->items[i]);
}
