/* Joins one compile's spans from two sources, where neither has all of them. */
#include "model/merge/steps.h"

/* Two files of one log agree to the millisecond. */
enum {
    SLACK = 2000
};

static bool is_backward(const struct span *root)
{
    return span_has(root->name, SPAN_BACKWARD | SPAN_CAPTURE);
}

static void copy_trees(span_vec *into, const span_vec *from, bool backward)
{
    bool wanted = false;
    VEC_EACH (span, *from) {
        wanted = span->depth ? wanted : is_backward(span) == backward;
        if (wanted)
            VEC_PUSH(*into, *span);
    }
}

void timeline_continue(struct compile *compile, struct compile *rest)
{
    micros known_until = spans_end(&compile->spans);
    if (!compile->spans.count ||
        (rest->start < known_until && spans_end(&rest->spans) <= known_until + SLACK))
        return;
    /* Spans that were open at the cut continue until the next backward, or to the end. */
    micros resumed_until = MAX(known_until, rest->start);
    VEC_EACH (span, rest->spans) {
        if (!span->depth && is_backward(span) && span->start >= known_until)
            break;
        resumed_until = MAX(resumed_until, span_end(span));
    }
    VEC_EACH (span, compile->spans)
        if (compile->status == COMPILE_UNFINISHED && span_end(span) == known_until &&
            span_has(span->name, SPAN_TOTAL | SPAN_WRAPPER))
            span->duration = resumed_until - span->start;
    VEC_EACH (span, rest->spans)
        if (span->start >= known_until)
            VEC_PUSH(compile->spans, *span);
    if (rest->start + SLACK >= known_until)
        VEC_APPEND(compile->lookups, rest->lookups);
    if (compile->status == COMPILE_UNFINISHED) {
        compile->status = rest->status;
        compile->died_in = rest->died_in;
    }
    compile_finalize(compile);
}

void timeline_complete_from_steps(struct compile *compile, struct compile *steps)
{
    if (steps->timing != TIMING_STEPS || compile->timing <= TIMING_STEPS || !compile->spans.count)
        return;
    CLEANUP(vec_free) span_vec joined = {0};
    bool was_cut = compile->status == COMPILE_UNFINISHED && steps->status != COMPILE_UNFINISHED &&
                   steps->merge.start_is_logged;
    if (was_cut) {
        compile->status = steps->status;
        compile->died_in = NULL;
        compile->timing = TIMING_STEPS;
    }
    /* Without spans, a trace may not say when a backward ended. */
    if (compile->timing == TIMING_SPANS)
        copy_trees(&joined, &compile->spans, true);
    bool has_backward = joined.count > 0;
    if (!has_backward)
        copy_trees(&joined, &steps->spans, true);
    if (was_cut || (joined.count && !has_backward)) {
        copy_trees(&joined, was_cut ? &steps->spans : &compile->spans, false);
        compile->spans.count = 0;
        VEC_APPEND(compile->spans, joined);
        compile_finalize(compile);
    }
}
