/* A timeline from the "Step N:" lines. */
#include "parsers/console/messages.h"

static int64_t open_span(struct message *message, struct compile *compile, const char *name,
                         enum stage stage)
{
    const char *kept = pool_text(message->pool, str_of(name));
    compile_add_span(compile, kept, message->console_state->now, UNKNOWN)->stage = stage;
    return (int64_t)compile->spans.count - 1;
}

static void close_span(struct compile *compile, int64_t *index, micros end)
{
    if (*index == UNKNOWN)
        return;
    struct span *span = &compile->spans.items[*index];
    span->duration = MAX(end - span->start, 0);
    *index = UNKNOWN;
}

/* Ends the forward's previous step, or opens its root if there was none. */
static void begin_step(struct message *message, struct compile *compile, struct step_state *state)
{
    if (state->root == UNKNOWN)
        state->root = open_span(message, compile, "entire_frame_compile", STAGE_DYNAMO);
    close_span(compile, &state->tracing, message->console_state->now);
    close_span(compile, &state->backend, message->console_state->now);
}

static void finish_compile(struct message *end, struct compile *compile, struct step_state *state);

/* A job that is restarted into the same log can have the same pid, as in a container. */
void on_process_start(struct message *message)
{
    struct console_state *console_state = message->console_state;
    console_state->logs_steps = true;
    if (console_state->current == UNKNOWN)
        return;
    struct compile *compile = &message->process->compiles.items[console_state->current];
    struct step_state *state = &console_state->states.items[console_state->current];
    micros now = console_state->now;
    console_state->now =
        compile->spans.count ? MAX(state->last, VEC_LAST(compile->spans)->start) : now;
    finish_compile(message, compile, state);
    *state = (struct step_state){NO_OPEN_SPANS, .has_shape_env = state->has_shape_env,
                                 .forward_ended = true};
    console_state->now = now;
    console_state->current = UNKNOWN;
    console_state->exited = false;
    on_reset(message);
}

void on_traced_frames(struct message *message)
{
    message->console_state->logs_steps = true;
}

void on_shape_env(struct message *message)
{
    struct step_state *state = message_state(message, message_compile(message));
    if (state)
        state->has_shape_env = true;
}

/* A debug directory's log has neither ids nor restart messages. */
static bool starts_over(const struct compile *compile, const struct step_state *state,
                        const struct str *group)
{
    return state->tracing != UNKNOWN && group[2].len && str_is(group[1], compile->function) &&
           str_is(group[2], compile->file) && number_or(group[3], 0) == compile->line;
}

void on_tracing_start(struct message *message)
{
    bool has_id = message->id.frame != UNKNOWN;
    struct compile *compile =
        has_id ? message_compile_of(message, message->group + 1) : message_compile(message);
    struct step_state *state = message_state(message, compile);
    bool is_retry = state && (state->restarting || message->id.attempt > 0 ||
                              (!has_id && starts_over(compile, state, message->group)));
    bool is_first_sight = state && has_id && state->root == UNKNOWN;
    if (!is_retry && !is_first_sight) {
        if (has_id && message->id.frame == 0 && message->id.frame_compile == 0)
            on_process_start(message);
        compile = message_begin(message, message->group + 1, 0);
        state = message_state(message, compile);
    }
    message->console_state->has_steps = message->console_state->logs_steps = true;
    compile->merge.start_is_logged |= message->id.attempt <= 0;
    message->console_state->announced = UNKNOWN;
    if (!has_id || message->id.attempt == 0)
        compile->attempts = state->root == UNKNOWN ? 1 : add_known(compile->attempts, 1);
    begin_step(message, compile, state);
    state->tracing = open_span(message, compile, "bytecode_tracing", STAGE_DYNAMO);
    state->restarting = false;
}

void on_tracing_done(struct message *message)
{
    struct compile *compile = message_compile(message);
    struct step_state *state = message_state(message, compile);
    if (state)
        close_span(compile, &state->tracing, message->console_state->now);
}

void on_restart(struct message *message)
{
    struct step_state *state = message_state(message, message_compile(message));
    if (state) {
        state->restarting = true;
        state->breaks_implied += message->group[1].len > 0;
    }
}

void on_backend_start(struct message *message)
{
    struct compile *compile = message_compile(message);
    struct step_state *state = message_state(message, compile);
    if (!state)
        return;
    /* Only a graph break ends tracing without a "done tracing". */
    if (state->tracing != UNKNOWN)
        state->breaks_implied = MAX(state->breaks_implied, 1);
    begin_step(message, compile, state);
    state->backend = open_span(message, compile, "backend_compile", STAGE_AOT_AUTOGRAD);
    state->backend_done = state->forward_ended = false;
    compile->merge.reached_backend = true;
}

void on_backend_done(struct message *message)
{
    struct compile *compile = message_compile(message);
    struct step_state *state = message_state(message, compile);
    if (state) {
        close_span(compile, &state->backend, message->console_state->now);
        /* The log begins inside this compile. */
        if (state->root == UNKNOWN) {
            state->root = open_span(message, compile, "entire_frame_compile", STAGE_UNSPLIT);
            VEC_LAST(compile->spans)->start = MAX(compile->start, 0);
        }
        state->backend_done = true;
        state->last = message->console_state->now;
    }
}

/* A backward may have no id, but it has its forward's graph number. */
static struct compile *compile_of_graph(struct message *message, bool is_backward)
{
    struct console_state *console_state = message->console_state;
    struct str number = message->group[3];
    int64_t known = map_get(&console_state->by_graph, number);
    if (is_backward && message->id.frame == UNKNOWN && known >= 0) {
        console_state->current = known;
        return &message->process->compiles.items[known];
    }
    struct compile *compile = message_compile(message);
    const struct step_state *state = message_state(message, compile);
    /* With only Inductor's logger on, or without Dynamo, nothing else marks a compile. */
    bool is_new = !message->group[1].len && message->id.frame == UNKNOWN &&
                  (!state || (state->backend == UNKNOWN && !console_state->has_steps));
    if (is_new && !is_backward) {
        map_free(&console_state->by_place);
        compile = message_begin(message, NULL, 0);
    }
    if (compile != &message->process->outside_compiles)
        *map_slot(&console_state->by_graph, number) = console_state->current;
    return compile;
}

void on_inductor_step(struct message *message)
{
    bool is_done = message->group[1].len, is_backward = message->group[2].len;
    struct compile *compile = compile_of_graph(message, is_backward);
    struct step_state *state = message_state(message, compile);
    if (!state)
        return;
    micros now = message->console_state->now;
    close_span(compile, &state->inductor, now);
    close_span(compile, &state->backward, now);
    if (is_done)
        return;
    if (is_backward && state->backend == UNKNOWN) {
        state->forward_ended = true;
        state->backward = open_span(message, compile, "entire_backward_compile", STAGE_UNSPLIT);
    }
    state->inductor = open_span(message, compile, "inductor_compile", STAGE_UNSPLIT);
}

void on_compile_end(struct message *message)
{
    struct step_state *state = message_state(message, message_compile(message));
    if (state && !state->forward_ended) {
        state->last = message->console_state->now;
        state->forward_ended = true;
    }
}

void steps_note_line(struct message *message)
{
    bool has_id = message->id.frame != UNKNOWN;
    struct step_state *state = message_state(message, message_compile(message));
    if (state && !state->forward_ended &&
        (has_id || state->tracing != UNKNOWN || state->backend != UNKNOWN) &&
        (has_id || !message->console_state->by_id.count) && !message->console_state->exited)
        state->last = message->console_state->now;
}

static void judge_outcome(struct message *end, struct compile *compile, struct step_state *state)
{
    struct console_state *console_state = end->console_state;
    bool went_on =
        console_state->exited || state != &console_state->states.items[console_state->current];
    int64_t innermost = state->inductor != UNKNOWN  ? state->inductor
                        : state->backend != UNKNOWN ? state->backend
                                                    : state->tracing;
    /* A frame that is skipped also stops in mid-tracing. */
    bool only_tracing = innermost == state->tracing;
    if (innermost == UNKNOWN || compile->status != COMPILE_OK ||
        (only_tracing && (went_on || state->forward_ended || compile->breaks.count)))
        return;
    compile->status = went_on ? COMPILE_FAILED : COMPILE_UNFINISHED;
    if (went_on)
        compile->failure.reason = pool_text(end->pool, str_of("the backend did not return"));
    else
        compile->died_in = compile->spans.items[innermost].name;
}

/* Consoles before 2.6 print a repeated break only the first time. */
static void add_implied_breaks(struct process *process, struct compile *compile, int64_t implied)
{
    enum {
        SEARCH_LIMIT = 1024
    };
    const struct compile *earlier = compile;
    while (earlier > process->compiles.items && compile - earlier < SEARCH_LIMIT &&
           (earlier == compile || earlier->frame != compile->frame || !earlier->breaks.count))
        earlier--;
    while ((int64_t)compile->breaks.count < implied) {
        size_t next = compile->breaks.count;
        struct graph_break *added = SCHEMA_ADD(compile->breaks, GRAPH_BREAK_SCHEMA);
        if (earlier != compile && earlier->frame == compile->frame && next < earlier->breaks.count)
            *added = earlier->breaks.items[next];
    }
}

static void finish_compile(struct message *end, struct compile *compile, struct step_state *state)
{
    judge_outcome(end, compile, state);
    add_implied_breaks(end->process, compile, state->breaks_implied);
    bool unfinished = compile->status == COMPILE_UNFINISHED;
    bool in_backward = state->backward != UNKNOWN;
    close_span(compile, &state->root,
               unfinished && !in_backward ? end->console_state->now : state->last);
    VEC_EACH (span, compile->spans) {
        if (span->duration == UNKNOWN) {
            span->duration =
                MAX((unfinished ? end->console_state->now : state->last) - span->start, 0);
            span->unclosed = compile->status != COMPILE_OK;
        }
    }
    if (!end->console_state->has_clock)
        VEC_FREE(compile->spans);
    if (compile->spans.count)
        compile->timing = TIMING_STEPS;
}

/* torch.export takes an id too. It logs no Step line, which a compile lacks only if the log starts
 * inside it. */
static void drop_exports(struct console_state *console_state, struct process *process)
{
    size_t kept = 0;
    VEC_EACH (compile, process->compiles) {
        size_t index = (size_t)(compile - process->compiles.items);
        bool lacks_steps =
            console_state->logs_steps && (index || console_state->states.items[0].has_shape_env);
        if (!(lacks_steps || console_state->has_exported) || compile_is_recompile(compile) ||
            !compile_is_only_an_id(compile)) {
            process->compiles.items[kept++] = *compile;
            continue;
        }
        /* AOTInductor compiles the symbols that the export before it made. */
        if (index + 1 < process->compiles.count && compile[1].synthetic)
            VEC_APPEND(compile[1].symbols, compile->symbols);
        schema_free(&COMPILE_SCHEMA, compile);
    }
    console_state->has_facts |= kept < process->compiles.count;
    process->compiles.count = kept;
}

void steps_finish(struct message *end)
{
    struct console_state *console_state = end->console_state;
    struct process *process = end->process;
    bool timed = false;
    VEC_EACH (state, console_state->states) {
        struct compile *compile = &process->compiles.items[state - console_state->states.items];
        finish_compile(end, compile, state);
        timed |= compile->timing != TIMING_NONE;
        process->knows |= compile->synthetic ? 0u : KNOWS_RECOMPILES;
    }
    drop_exports(console_state, process);
    if (console_state->has_steps)
        process->knows |= KNOWS_COMPILES | KNOWS_RECOMPILES | KNOWS_BREAKS | KNOWS_FAILURES;
    timed = timed || vllm_finish(end);
    printed_finish(end, timed);
    process_finalize(process);
    VEC_FREE(console_state->printed.vllm);
    map_free(&console_state->printed.sglang_beginnings);
    VEC_FREE(console_state->states);
    map_free(&console_state->by_graph);
    on_reset(end);
}
