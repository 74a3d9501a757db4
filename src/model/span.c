#include "model/span.h"

static const struct field SPAN_FIELDS[] = {
    {FIELD(struct span, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct span, timer, "timer", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct span, start, "start_s", FIELD_SECONDS), .flags = FIELD_REQUIRED},
    {FIELD(struct span, duration, "duration_s", FIELD_SECONDS), .flags = FIELD_REQUIRED},
    {FIELD(struct span, self, "self_s", FIELD_SECONDS), .flags = FIELD_REQUIRED},
    {FIELD(struct span, self_work, "self_work", FIELD_COUNT)},
    {FIELD(struct span, stage, "stage", FIELD_CHOICE), .choices = STAGE_KEYS},
    {FIELD(struct span, unclosed, "unclosed", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {FIELD(struct span, concurrent, "concurrent", FIELD_FLAG), .flags = FIELD_OPTIONAL},
};
const struct schema SPAN_SCHEMA = SCHEMA(struct span, SPAN_FIELDS);

static const struct field PHASE_FIELDS[] = {
    {FIELD(struct phase, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct phase, stage, "stage", FIELD_CHOICE), .choices = STAGE_KEYS},
    {FIELD(struct phase, self, "self_s", FIELD_SECONDS), .flags = FIELD_REQUIRED},
    {FIELD(struct phase, self_work, "self_work", FIELD_COUNT)},
    {FIELD(struct phase, count, "count", FIELD_COUNT)},
};
const struct schema PHASE_SCHEMA = SCHEMA(struct phase, PHASE_FIELDS);

bool span_is_capture(const char *name)
{
    return text_equal(name, "fullgraph_capture");
}

bool span_is_backward(const char *name)
{
    return text_equal(name, "entire_backward_compile") ||
           text_equal(name, "compile_fx.<locals>.bw_compiler");
}

bool span_is_total(const char *name)
{
    return text_equal(name, "entire_frame_compile") || span_is_capture(name) ||
           span_is_backward(name);
}

bool span_is_wrapper(const char *name)
{
    return text_equal(name, "dynamo") || text_equal(name, "_compile.compile_inner") ||
           text_equal(name, "backward");
}

bool span_is_backend_entry(const char *name)
{
    return str_starts(str_of(name), "compile_fx") || text_equal(name, "inductor_compile") ||
           text_equal(name, "backend_compile") || text_equal(name, "fx_codegen_and_compile") ||
           text_equal(name, "create_aot_dispatcher_function");
}

bool span_is_known_outside(const char *name)
{
    struct str text = str_of(name);
    enum stage stage = stage_of_phase(name);
    return stage == STAGE_AUTOTUNE || stage == STAGE_KERNEL_COMPILE || stage == STAGE_WAITING ||
           span_is_wrapper(name) || str_is(text, "gc") || str_is(text, "compiled_autograd") ||
           str_starts(text, "pgo.") || str_starts(text, "CachingAutotuner.") ||
           strcasestr(name, "cudagraph");
}

static bool encloses(const struct span *outer, const struct span *inner)
{
    return span_end(inner) <= span_end(outer) &&
           (inner->start < span_end(outer) || inner->start == outer->start ||
            (inner->unclosed && outer->unclosed));
}

static enum stage choose_stage(const struct span *span, const struct span *parent)
{
    bool inside_compile = parent && parent->stage != STAGE_NONE;
    if (!inside_compile && !span_is_total(span->name) && !span_is_backend_entry(span->name))
        return STAGE_NONE;
    enum stage own = span->stage != STAGE_NONE ? span->stage : stage_of_phase(span->name);
    return own != STAGE_NONE || !inside_compile ? own : parent->stage;
}

static void nest(span_vec *spans)
{
    struct span *ancestors[MAX_SPAN_DEPTH];
    const struct span *total = NULL; /* the latest outermost span that counts as compile time */
    size_t depth = 0;
    VEC_EACH (span, *spans) {
        if (total && span->start < span_end(total))
            span->duration = MIN(span->duration, span_end(total) - span->start);
        while (depth && !encloses(ancestors[depth - 1], span))
            depth--;
        const struct span *parent = depth ? ancestors[depth - 1] : NULL;
        span->depth = (uint16_t)depth;
        span->stage = choose_stage(span, parent);
        if (span->stage != STAGE_NONE && (!parent || parent->stage == STAGE_NONE))
            total = span;
        if (!span->concurrent && depth < MAX_SPAN_DEPTH)
            ancestors[depth++] = span;
    }
}

/* Each instant goes to one span, so overlapping threads never add up to more than the clock. */
static void share_out_time(span_vec *spans)
{
    VEC(struct span *) running = {0};
    micros now = 0;
    for (size_t i = 0; i <= spans->count; i++) {
        micros until = i < spans->count ? spans->items[i].start : INT64_MAX;
        while (running.count && now < until) {
            struct span *latest = *VEC_LAST(running);
            micros stop = MAX(now, MIN(span_end(latest), until));
            latest->self += stop - now;
            now = stop;
            running.count -= span_end(latest) <= until;
        }
        if (i < spans->count) {
            now = until;
            spans->items[i].self = 0;
            VEC_PUSH(running, &spans->items[i]);
        }
    }
    VEC_FREE(running);
}

void spans_finalize(span_vec *spans)
{
    VEC_SORT_BY(*spans, start, ASCENDING);
    nest(spans);
    share_out_time(spans);
}

int64_t span_work(const span_vec *spans, size_t index)
{
    const struct span *span = &spans->items[index];
    int64_t work = span->self_work;
    while (work != UNKNOWN && ++index < spans->count && spans->items[index].depth > span->depth)
        work = add_exact(work, spans->items[index].self_work);
    return work;
}
