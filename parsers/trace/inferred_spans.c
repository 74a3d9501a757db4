/* A timeline for traces without spans: from compilation_metrics (2.4), or else from the times at
 * which a compile logs its graphs (2.3). */
#include "parsers/trace/records.h"

enum {
    DEFAULT_RECOMPILE_LIMIT = 8
};

static void mark(struct record_context *context, enum milestone_kind kind)
{
    struct compile_state *state = current_compile_state(context);
    if (state && !context->trace_state->has_events)
        VEC_PUSH(state->milestones,
                 (struct milestone){kind, context->trace_state->now, state->finished});
}

void parse_traced_graph(struct record_context *context, const struct record *record)
{
    (void)record;
    context->compile->merge.reached_backend = true;
    mark(context, MILESTONE_GRAPH);
}

static uint64_t signature(struct str graph)
{
    return str_hash(str_before(str_after(graph, "def forward("), "\n")) | 1;
}

void parse_backward_graph(struct record_context *context, const struct record *record)
{
    struct compile_state *state = current_compile_state(context);
    if (state)
        state->backward_signature = signature(record->payload);
}

/* In 2.3 a later backward has no id. It is found by the inputs that AOTAutograd logged. */
static void select_by_inputs(struct record_context *context, struct str graph)
{
    enum {
        SEARCH_LIMIT = 4096
    };
    struct trace_state *trace_state = context->trace_state;
    uint64_t wanted = signature(graph);
    trace_state->default_compile = OUTSIDE_COMPILES;
    size_t count = trace_state->states.count;
    for (size_t i = count - MIN(count, SEARCH_LIMIT); i < count; i++)
        if (trace_state->states.items[i].backward_signature == wanted)
            trace_state->default_compile = (int64_t)i;
    trace_state_select(context, trace_state->default_compile);
}

void parse_inductor_start(struct record_context *context, const struct record *record)
{
    if (record->id.frame == UNKNOWN)
        select_by_inputs(context, record->payload);
    struct compile_state *state = current_compile_state(context);
    if (state && state->backward_signature == signature(record->payload))
        state->backward_signature = 0;
    mark(context, MILESTONE_INDUCTOR);
}

void parse_inductor_end(struct record_context *context, const struct record *record)
{
    (void)record;
    mark(context, MILESTONE_CODE);
    context->trace_state->default_compile = OUTSIDE_COMPILES;
}

void parse_guards_built(struct record_context *context, const struct record *record)
{
    (void)record;
    struct compile_state *state = current_compile_state(context);
    if (state)
        state->finished = true;
}

static struct span *add(struct record_context *context, const char *name, enum stage stage,
                        micros start, micros end)
{
    struct span *span = compile_add_span(context->compile, pool_text(context->pool, str_of(name)),
                                         start, MAX(end - start, 0));
    span->stage = stage;
    return span;
}

static void add_backend(struct record_context *context, const struct compile_state *state,
                        micros start, micros end)
{
    add(context, "backend_compile", STAGE_AOT_AUTOGRAD, start, end);
    /* 2.4 logs code before it builds it, so each graph's Inductor span runs until the next
     * graph. */
    micros since = UNKNOWN;
    VEC_EACH (milestone, state->milestones) {
        if (milestone->kind != MILESTONE_INDUCTOR || milestone->after_forward)
            continue;
        micros time = MIN(MAX(milestone->time, start), end);
        if (since != UNKNOWN)
            add(context, "inductor_compile", STAGE_UNSPLIT, since, time);
        since = time;
    }
    if (since == UNKNOWN && state->inductor_time > 0)
        since = MAX(end - state->inductor_time, start);
    if (since != UNKNOWN)
        add(context, "inductor_compile", STAGE_UNSPLIT, since, end);
}

static void add_forward(struct record_context *context, const struct compile_state *state,
                        micros end)
{
    micros start = state->first, traced = UNKNOWN, backend_end = end;
    if (state->forward_time != UNKNOWN)
        end = start + state->forward_time;
    add(context, "entire_frame_compile", STAGE_DYNAMO, start, end)->unclosed =
        context->compile->status == COMPILE_UNFINISHED;
    VEC_EACH (milestone, state->milestones) {
        if (milestone->kind == MILESTONE_GRAPH && traced == UNKNOWN)
            traced = milestone->time;
        if (milestone->kind == MILESTONE_CODE && !milestone->after_forward && state->finished)
            backend_end = milestone->time;
    }
    if (state->backend_time != UNKNOWN) {
        micros latest_start = MAX(end - state->backend_time, start);
        traced = traced == UNKNOWN ? latest_start : MIN(traced, latest_start);
        backend_end = traced + state->backend_time;
    }
    if (traced != UNKNOWN)
        add_backend(context, state, MAX(traced, start), MIN(backend_end, end));
}

static void add_backward(struct record_context *context, const struct compile_state *state)
{
    if (state->backward_time != UNKNOWN) {
        micros end = state->backward_end;
        micros start = MAX(end - state->backward_time, span_end(&context->compile->spans.items[0]));
        add(context, "entire_backward_compile", STAGE_UNSPLIT, start, end);
        return;
    }
    struct span *backward = NULL;
    VEC_EACH (milestone, state->milestones) {
        if (milestone->after_forward && milestone->kind == MILESTONE_INDUCTOR) {
            backward = add(context, "entire_backward_compile", STAGE_UNSPLIT, milestone->time, 0);
            backward->unclosed = true;
        } else if (milestone->kind == MILESTONE_CODE && backward) {
            backward->duration = MAX(milestone->time - backward->start, 0);
            backward->unclosed = context->trace_state->has_metrics;
        }
    }
}

/* In 2.3, a skipped frame and one that dies while tracing both log only their start. A frame with a
 * graph but no guards failed in its backend. */
static void judge_outcome(struct record_context *context, const struct compile_state *state)
{
    struct trace_state *trace_state = context->trace_state;
    struct compile *compile = context->compile;
    bool logs_outcomes = trace_state->has_metrics || trace_state->has_events;
    bool is_last = state == VEC_LAST(trace_state->states);
    /* In 2.5 the compile that hits the limit logs its failed guards, and never starts. */
    if (!state->finished && !state->started && compile->failed_guards && trace_state->has_events &&
        (!is_last || compile->frame_compile >= DEFAULT_RECOMPILE_LIMIT)) {
        compile->status = COMPILE_FAILED;
        compile->limit = pool_text(context->pool, str_of("cache_size_limit"));
    }
    if (state->finished || !state->started)
        return;
    if (is_last &&
        (logs_outcomes || compile->merge.reached_backend || trace_state->states.count == 1)) {
        compile->status = COMPILE_UNFINISHED;
    } else if (compile->merge.reached_backend && !logs_outcomes) {
        compile->status = COMPILE_FAILED;
        compile->failure.reason =
            pool_text(context->pool, str_of("the backend did not return; see the console"));
    }
}

void inferred_spans_add(struct record_context *context)
{
    const struct compile_state *state = current_compile_state(context);
    struct compile *compile = context->compile;
    judge_outcome(context, state);
    if (!state->started && state->forward_time == UNKNOWN && state->first == state->last) {
        compile->start = MAX(state->first, 0);
        return;
    }
    bool unfinished = compile->status == COMPILE_UNFINISHED;
    add_forward(context, state, unfinished ? context->trace_state->latest : state->last);
    if (unfinished)
        compile->died_in = VEC_LAST(compile->spans)->name;
    add_backward(context, state);
    compile->timing = state->forward_time != UNKNOWN ? TIMING_METRICS : TIMING_HEADERS;
}
