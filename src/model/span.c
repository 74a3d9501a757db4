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

static bool encloses(const struct span *outer, const struct span *inner)
{
    return span_end(inner) <= span_end(outer) &&
           (inner->start < span_end(outer) || inner->start == outer->start ||
            (inner->unclosed && outer->unclosed));
}

static enum stage choose_stage(const struct span *span, const struct span *parent)
{
    bool inside_compile = parent && parent->stage != STAGE_NONE;
    if (!inside_compile && !span_has(span->name, SPAN_TOTAL | SPAN_BACKEND_ENTRY))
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

/* Each instant counts for one span, so overlapping threads never add up to more than the clock. */
static void share_out_time(span_vec *spans)
{
    CLEANUP(vec_free) VEC(struct span *) running = {0};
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
}

void spans_finalize(span_vec *spans)
{
    VEC_SORT_BY(*spans, start, ASCENDING);
    nest(spans);
    share_out_time(spans);
}

micros spans_end(const span_vec *spans)
{
    micros last = 0;
    VEC_EACH (span, *spans)
        last = MAX(last, span_end(span));
    return last;
}

int64_t span_work(const span_vec *spans, size_t index)
{
    const struct span *span = &spans->items[index];
    int64_t work = span->self_work;
    while (work != UNKNOWN && ++index < spans->count && spans->items[index].depth > span->depth)
        work = add_exact(work, spans->items[index].self_work);
    return work;
}
