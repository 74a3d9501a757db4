/* Spans, from chromium_event records (2.5 on). */
#include "parsers/trace/records.h"

#include <math.h>

/* To the nearest microsecond. PyTorch's own form is read here, as strtod() is slow on 17 digits. */
static double whole_micros(struct str number)
{
    struct str rest = number;
    int64_t whole;
    if (!str_eat_digits(&rest, &whole) || !str_eat(&rest, ".") || rest.len != 1 ||
        !is_digit(*rest.ptr))
        return round(json_number(number));
    return (double)whole + (*rest.ptr >= '5');
}

static bool set_time(struct record_context *context, struct str logged)
{
    struct trace_state *trace_state = context->trace_state;
    double timestamp = whole_micros(logged);
    if (!(fabs(timestamp) < 1e18))
        return false;
    if (!trace_state->has_events) {
        trace_state->epoch_of_zero = timestamp - (double)trace_state->now;
        run_note_time(context->parser->run, (micros)timestamp);
    }
    trace_state->has_events = true;
    double since_zero = timestamp - trace_state->epoch_of_zero;
    const double year = 366.0 * 86400 * MICROS_PER_SECOND;
    if (fabs(since_zero) > year)
        return false;
    trace_state->now = (micros)since_zero;
    trace_state->header_lag = trace_state->now - trace_state->header_time;
    return true;
}

static struct span *span_of(const struct record_context *context, const struct open_span *open)
{
    return &trace_state_compile(context, open->owner)->spans.items[open->index];
}

static bool inside_compile_time_without_id(const struct record_context *context)
{
    return VEC_ANY(open, context->trace_state->open_without_id,
                   open->owner == OUTSIDE_COMPILES &&
                       span_has(span_of(context, open)->name, SPAN_TOTAL));
}

/* Finds the compile for a span without an id. Returns whether the span ran on a worker thread: the
 * thread that compiles always logs the id. */
static bool place_without_id(struct record_context *context, const struct record *record,
                             const char *name, bool names_compile)
{
    struct trace_state *trace_state = context->trace_state;
    if (record->id.autograd != UNKNOWN || trace_state->default_compile != OUTSIDE_COMPILES)
        return false;
    if (!names_compile && trace_state->active != OUTSIDE_COMPILES &&
        VEC_ANY(span, trace_state->states.items[trace_state->active].open, !span->parent_ended)) {
        trace_state_select(context, trace_state->active);
        return true;
    }
    bool is_entry = span_has(name, SPAN_CAPTURE) ||
                    (span_has(name, SPAN_BACKEND_ENTRY) && !span_has(name, SPAN_TOTAL));
    if ((is_entry || span_has(name, SPAN_DYNAMO_ENTRY)) && !inside_compile_time_without_id(context))
        trace_state_begin_synthetic(context);
    return false;
}

static const char *tuned_kernel(struct pool *pool, const char *name, struct str kernel,
                                struct str shape)
{
    if (stage_of_phase(name) != STAGE_AUTOTUNE)
        return NULL;
    if (!str_ends(str_of(name), "_template_autotuning"))
        return json_text(pool, kernel);
    return pool_format(pool, "%.*s(%.*s)", STR_ARG(str_before(str_of(name), "_template_")),
                       STR_ARG(json_raw_string(shape)));
}

static void open_span(struct record_context *context, const struct record *record, const char *name,
                      struct str args)
{
    struct trace_state *trace_state = context->trace_state;
    struct pool *pool = context->pool;
    struct str timer, named_id, kernel, shape;
    JSON_FIELDS(args, {"fn_name", &timer}, {"compile_id", &named_id}, {"kernel_name", &kernel},
                {"autotune_shape", &shape});
    struct compile_id id;
    bool names_compile = compile_id_parse(json_raw_string(named_id), &id);

    bool concurrent = false;
    open_spans *open = &trace_state->open_without_id;
    if (record->id.frame == UNKNOWN) {
        concurrent = place_without_id(context, record, name, names_compile);
    } else {
        if (span_has(name, SPAN_DYNAMO_ENTRY)) {
            struct compile_state *state = &trace_state->states.items[trace_state->current];
            state->finished |=
                state->open.count && span_of(context, state->open.items)->name == name;
            trace_state_begin(context, record);
            context->compile->merge.start_is_logged = true;
            open_spans_end_parent(&trace_state->open_without_id, 0, trace_state->now);
        }
        trace_state->active = trace_state->current;
        open = &trace_state->states.items[trace_state->current].open;
    }
    if (open->count >= MAX_SPAN_DEPTH) {
        parser_damage(context->parser, DAMAGE_TOO_DEEP);
        return;
    }
    struct span *span = compile_add_span(context->compile, name, trace_state->now, UNKNOWN);
    span->timer = json_text(pool, timer);
    span->timer = span->timer == name ? NULL : span->timer;
    span->concurrent = concurrent;
    /* PyTorch 2.5 logs no span for building kernels. That is most of code_gen's self time, so count
     * it as kernel compile. */
    if (text_equal(name, "code_gen") && !span->timer)
        span->stage = STAGE_KERNEL_COMPILE;
    context->compile->timing = TIMING_SPANS;

    struct open_span *entry = VEC_ADD(*open);
    entry->owner = entry->kernel_owner = trace_state->current;
    entry->index = context->compile->spans.count - 1;
    entry->line = record->line;
    work_open_span(context, record, entry);
    if (kernel.len || shape.len)
        entry->kernel = tuned_kernel(pool, name, kernel, shape);
    if (names_compile && trace_state->current == OUTSIDE_COMPILES)
        entry->kernel_owner = trace_state_find(trace_state, id);
}

static bool close_span(struct record_context *context, open_spans *open, const char *name)
{
    struct trace_state *trace_state = context->trace_state;
    size_t at = open->count;
    while (at && span_of(context, &open->items[at - 1])->name != name)
        at--;
    if (!at--)
        return false;
    struct open_span closed = open->items[at];
    struct span *span = span_of(context, &closed);
    span->duration = MAX(trace_state->now - span->start, 0);
    VEC_REMOVE(*open, at);
    work_close_span(trace_state, &closed);
    if (!span->concurrent)
        open_spans_end_parent(open, at, trace_state->now);
    if (closed.kernel)
        VEC_PUSH(trace_state_compile(context, closed.kernel_owner)->kernels,
                 (struct kernel_time){closed.kernel, KERNEL_AUTOTUNE, span->duration});
    if (closed.owner != OUTSIDE_COMPILES && span_has(name, SPAN_DYNAMO_ENTRY))
        trace_state->states.items[closed.owner].finished = true;
    if (closed.owner == trace_state->default_compile && closed.index == 0)
        trace_state->default_compile = OUTSIDE_COMPILES;
    return true;
}

struct event {
    struct str name, timestamp, phase, args;
};

/* The args of ends and instants are half of a trace, and go unused. PyTorch writes the name and
 * time before them and the phase after, so a large event is read at its two ends. */
static bool read_around_args(struct str payload, struct event *event)
{
    enum {
        LARGE = 1024,
        TAIL = 96
    };
    if (payload.len < LARGE || !str_ends(payload, "\n}"))
        return false;
    struct str tail = str_skip(payload, payload.len - TAIL), first, second;
    event->phase = str_before(str_after(tail, "},\n\"ph\": "), ",");
    struct json_cursor cursor = json_enter(payload);
    return (str_is(event->phase, "\"E\"") || str_is(event->phase, "\"i\"")) &&
           json_next_member(&cursor, &first, &event->name) && str_is(first, "name") &&
           json_next_member(&cursor, &second, &event->timestamp) && str_is(second, "ts");
}

void parse_event(struct record_context *context, const struct record *record)
{
    work_read_event(context, record);
    struct event event = {0};
    bool is_read = read_around_args(record->payload, &event) ||
                   JSON_FIELDS(record->payload, {"name", &event.name}, {"ts", &event.timestamp},
                               {"ph", &event.phase}, {"args", &event.args});
    bool begins = str_is(event.phase, "\"B\"");
    if (!check_payload(context, is_read && event.phase.len))
        return;
    context->event_name = json_raw_string(event.name);
    if (!begins && !str_is(event.phase, "\"E\""))
        return;
    struct trace_state *trace_state = context->trace_state;
    const char *name = json_text(context->pool, event.name);
    if (!check_payload(context, name && set_time(context, event.timestamp)))
        return;
    if (begins) {
        open_span(context, record, name, event.args);
        return;
    }
    bool has_id = record->id.frame != UNKNOWN;
    int64_t owner = has_id ? trace_state->current : trace_state->active;
    open_spans *own = owner == OUTSIDE_COMPILES ? NULL : &trace_state->states.items[owner].open;
    if (!(has_id && own && close_span(context, own, name)) &&
        !close_span(context, &trace_state->open_without_id, name) &&
        !(own && close_span(context, own, name)))
        parser_damage(context->parser, DAMAGE_UNMATCHED_END);
}
