#include "reports/json/json.h"

#include <inttypes.h>

/* The next span of a compile, whose spans are in start order. */
struct placed {
    const struct span *span;
    const struct compile *compile;
    size_t order; /* of the compile, which settles ties */
};

/* A binary heap with the earliest span on top. Sorting all spans would take megabytes. */
typedef VEC(struct placed) placed_heap;

/* The ends of the slices that are open on one thread track, outermost first. */
typedef VEC(micros) lane;
typedef VEC(lane) lane_vec;

static int by_start(const void *a, const void *b)
{
    const struct placed *x = a, *y = b;
    int order = COMPARE(x->span->start, y->span->start);
    return order ? order : COMPARE(x->order, y->order);
}

static void take_earliest(placed_heap *heap)
{
    struct placed *items = heap->items, moved = items[0];
    if (moved.span++ == VEC_LAST(moved.compile->spans))
        moved = items[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && by_start(&items[child + 1], &items[child]) < 0;
        if (by_start(&moved, &items[child]) < 0)
            break;
        items[at] = items[child];
    }
    items[at] = moved;
}

/* Slices on a track must nest, so one that overlaps another goes on the next track. */
static size_t choose_lane(lane_vec *lanes, const struct span *span)
{
    size_t index = 0;
    for (;; index++) {
        if (index >= lanes->count)
            (void)VEC_ADD(*lanes);
        lane *open = &lanes->items[index];
        while (open->count && *VEC_LAST(*open) <= span->start)
            open->count--;
        bool fits = span->concurrent ? index && !open->count
                                     : !open->count || span_end(span) <= *VEC_LAST(*open);
        if (fits) {
            VEC_PUSH(*open, span_end(span));
            return index;
        }
    }
}

static void put_name(struct json *json, const char *kind, int64_t pid, size_t tid, const char *name)
{
    json_open(json, NULL, '{');
    json_put_text(json, "name", kind);
    json_put_text(json, "ph", "M");
    json_put_count(json, "pid", pid);
    json_put_count(json, "tid", (int64_t)tid);
    json_open(json, "args", '{');
    json_put_text(json, "name", name);
    json_close(json, '}');
    json_close(json, '}');
}

static void put_slice(struct json *json, const struct placed *placed, int64_t pid, size_t tid,
                      micros offset)
{
    const struct span *span = placed->span;
    json_open(json, NULL, '{');
    json_put_text(json, "name", span->name);
    json_put_text(json, "cat", span->stage == STAGE_NONE ? "outside" : STAGE_KEYS[span->stage]);
    json_put_text(json, "ph", "X");
    json_put_count(json, "ts", span->start + offset);
    json_put_count(json, "dur", span->duration);
    json_put_count(json, "pid", pid);
    json_put_count(json, "tid", (int64_t)tid);
    json_open(json, "args", '{');
    json_put_text(json, "compile_id", placed->compile->id);
    json_put_text(json, "function", placed->compile->function);
    if (span->unclosed)
        json_put_flag(json, "unclosed", true);
    json_close(json, '}');
    json_close(json, '}');
}

static void put_process(struct json *json, const struct run *run, const struct process *process,
                        const char *id, micros offset)
{
    /* Ranks on different machines can share a pid, so tracks are numbered here. */
    int64_t pid = process - run->processes.items + 1;
    const char *name =
        process->rank != UNKNOWN  ? pool_format(run->pool, "rank %" PRId64, process->rank)
        : process->pid != UNKNOWN ? pool_format(run->pool, "pid %" PRId64, process->pid)
                                  : "process";
    put_name(json, "process_name", pid, 0, name);

    CLEANUP(vec_free) placed_heap spans = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        if (compile_matches_id(compile, id) && compile->spans.count)
            VEC_PUSH(spans, (struct placed){compile->spans.items, compile, spans.count});
    VEC_SORT(spans, by_start);
    CLEANUP(vec_free) lane_vec lanes = {0};
    for (; spans.count; take_earliest(&spans))
        put_slice(json, spans.items, pid, choose_lane(&lanes, spans.items->span) + 1, offset);
    for (size_t i = 0; i < lanes.count; i++) {
        put_name(json, "thread_name", pid, i + 1, i ? "other threads" : "compile");
        VEC_FREE(lanes.items[i]);
    }
}

void perfetto_write(struct buf *out, const struct run *run, const char *id)
{
    const struct process *earliest = run_earliest(run);
    struct json json = {.out = out, .lines_to_depth = 2};
    json_open(&json, NULL, '{');
    json_put_text(&json, "displayTimeUnit", "ms");
    json_open(&json, "traceEvents", '[');
    VEC_EACH (process, run->processes)
        put_process(&json, run, process, id, MAX(clock_distance(earliest, process), 0));
    json_close(&json, ']');
    json_close(&json, '}');
}
