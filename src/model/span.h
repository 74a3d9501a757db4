#ifndef PT2SCOPE_MODEL_SPAN_H
#define PT2SCOPE_MODEL_SPAN_H

#include "base/data/schema.h"
#include "model/stage.h"

enum {
    MAX_SPAN_DEPTH = 400
};

/* One timed phase. A compile keeps its spans in start order, so a span's descendants are the
 * deeper ones that follow it. */
struct span {
    const char *name;
    const char *timer; /* PyTorch's timer name, where it differs */
    micros start;      /* from the start of the process's first span */
    micros duration;
    micros self;       /* the time for which it was the latest open span */
    int64_t self_work; /* on the work clock: Python's allocations, less those of imports */
    enum stage stage;
    uint16_t depth;
    bool unclosed;   /* its end is not in the log, and is taken from what surrounds it */
    bool concurrent; /* ran on a worker thread */
};

/* The spans of one name and stage, added up. */
struct phase {
    const char *name;
    enum stage stage;
    micros self;
    int64_t count;
    int64_t self_work;
};

typedef VEC(struct span) span_vec;
typedef VEC(struct phase) phase_vec;

extern const struct schema SPAN_SCHEMA, PHASE_SCHEMA;

static inline micros span_end(const struct span *span)
{
    return span->start + span->duration;
}

/*
 * Orders spans that all have a duration, nests them by their times, and gives each its self time
 * and, if it has none, its stage. Self times of spans with a stage add up to the compile time.
 */
void spans_finalize(span_vec *spans);

/* When the last of them ends, or 0. */
micros spans_end(const span_vec *spans);

/* The work of a finalized span and its descendants. */
int64_t span_work(const span_vec *spans, size_t index);

#endif
