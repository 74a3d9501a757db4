/* Counts a trace's steps, and keeps the timeline of a typical one. */
#include "model/measure/parts.h"

/* Neighbours that are shorter than this part of the step are drawn as one bar. */
enum {
    FINEST_PART = 2000,
    MAX_LANES = 12,
};

typedef VEC(int64_t) time_vec;

/* The profiler's own steps. Stopping it after its last step() leaves one that launched nothing. */
static time_vec marked_starts(const struct profile_events *events)
{
    CLEANUP(pointer_free) bool *has_work = mem_zeroed(events->steps.count + 1, sizeof *has_work);
    VEC_EACH (event, events->work) {
        int64_t launch_ns = event_launch_time(events, event);
        has_work[VEC_BISECT(step, events->steps, step->start_ns <= launch_ns)] = true;
    }
    time_vec starts = {0};
    for (size_t i = 0; i < events->steps.count; i++)
        if (has_work[i + 1])
            VEC_PUSH(starts, events->steps.items[i].start_ns);
    return starts;
}

static int64_t greatest_divisor(int64_t a, int64_t b)
{
    return b ? greatest_divisor(b, a % b) : a;
}

/* Without those, a step is the cycle of graphs that repeats. */
static time_vec cycle_starts(const struct profile_events *events, const struct profile *profile)
{
    time_vec starts = {0};
    int64_t cycles = 0;
    VEC_EACH (graph, profile->graphs)
        cycles = greatest_divisor(graph->calls, cycles);
    const struct graph_run *first = NULL;
    VEC_EACH (run, events->runs)
        if (run->graph != UNKNOWN && (!first || run->start_ns < first->start_ns))
            first = run;
    int64_t seen = 0;
    VEC_EACH (run, events->runs)
        if (first && cycles > 1 && run->graph == first->graph &&
            seen++ % (profile->graphs.items[run->graph].calls / cycles) == 0)
            VEC_PUSH(starts, run->start_ns);
    VEC_SORT_VALUES(starts, ASCENDING);
    return starts;
}

struct lane {
    const char *name;
    size_t last; /* its latest bar, plus 1 */
};

struct drawing {
    struct pool *pool;
    struct profile *profile;
    int64_t start_ns;
    double finest_ns;
};

static void add_bar(const struct drawing *drawing, struct lane *lane, const char *name,
                    const char *category, int64_t start_ns, int64_t end_ns)
{
    struct profile *profile = drawing->profile;
    struct timeline_bar bar = {lane->name,
                               name,
                               category,
                               (double)(start_ns - drawing->start_ns),
                               (double)(end_ns - start_ns),
                               .events = 1};
    struct timeline_bar *last = lane->last ? &profile->timeline.items[lane->last - 1] : NULL;
    double joined_ns = last ? bar.start_ns + bar.duration_ns - last->start_ns : 0;
    if (last && bar.start_ns >= last->start_ns && joined_ns < drawing->finest_ns) {
        last->duration_ns = MAX(last->duration_ns, joined_ns);
        last->events++;
        return;
    }
    VEC_PUSH(profile->timeline, bar);
    lane->last = profile->timeline.count;
}

static void draw_host(const struct drawing *drawing, const struct profile_events *events,
                      int64_t from_ns, int64_t to_ns)
{
    struct lane graphs = {.name = "Host: graphs"}, waits = {.name = "Host: waits"};
    VEC_EACH (run, events->runs) {
        const struct profiled_graph *graph = profile_graph(drawing->profile, run->graph);
        if (graph && run->start_ns >= from_ns && run->start_ns < to_ns)
            add_bar(drawing, &graphs, graph_title(drawing->pool, graph), "graph", run->start_ns,
                    run->end_ns);
    }
    VEC_EACH (launch, events->launches) {
        const struct label *label = events_label(events, launch->label);
        if (label->role == ROLE_WAIT && launch->start_ns >= from_ns && launch->start_ns < to_ns)
            add_bar(drawing, &waits, label->name, "wait", launch->start_ns, launch->end_ns);
    }
}

static bool is_launched_in(const struct profile_events *events, const struct device_event *event,
                           int64_t from_ns, int64_t to_ns)
{
    int64_t time_ns = event_launch_time(events, event);
    return time_ns >= from_ns && time_ns < to_ns;
}

/* The work that the host launched from one time to another, which may run later. */
static void draw_step(struct pool *pool, const struct profile_events *events,
                      struct profile *profile, int64_t from_ns, int64_t to_ns)
{
    int64_t start_ns = INT64_MAX, end_ns = INT64_MIN;
    VEC_EACH (event, events->work) {
        if (!is_launched_in(events, event, from_ns, to_ns))
            continue;
        int64_t launch_ns = event_launch_time(events, event);
        start_ns = MIN(start_ns, launch_ns == INT64_MIN ? event->start_ns : launch_ns);
        end_ns = MAX(end_ns, event->start_ns + event->duration_ns);
    }
    if (end_ns == INT64_MIN)
        return;
    VEC_EACH (run, events->runs)
        if (run->start_ns >= from_ns && run->start_ns < to_ns)
            start_ns = MIN(start_ns, run->start_ns);
    struct drawing drawing = {pool, profile, start_ns, (double)(end_ns - start_ns) / FINEST_PART};
    draw_host(&drawing, events, MAX(from_ns, start_ns), MIN(to_ns, end_ns));
    CLEANUP(keyed_free) KEYED_VEC(struct lane) lanes = {0};
    VEC_EACH (event, events->work) {
        if (!is_launched_in(events, event, from_ns, to_ns))
            continue;
        const uint16_t key[] = {event->device, event->stream};
        struct lane *lane = KEYED_FIND(lanes, MAP_KEY(key));
        if (!lane && lanes.count == MAX_LANES) {
            lane = VEC_LAST(lanes);
        } else if (!lane) {
            lane = KEYED_ENTRY(lanes, MAP_KEY(key), {0});
            lane->name = pool_format(
                pool, "%s %zu", events->host_is_device ? "CPU thread" : "GPU stream", lanes.count);
        }
        add_bar(&drawing, lane, events_label(events, event->label)->name,
                WORK_KIND_KEYS[event_kind(events, event)], event->start_ns,
                event->start_ns + event->duration_ns);
    }
}

void measure_steps(struct pool *pool, const struct profile_events *events, struct profile *profile)
{
    CLEANUP(vec_free)
    time_vec starts = events->steps.count ? marked_starts(events) : cycle_starts(events, profile);
    profile->steps = starts.count ? (int64_t)starts.count : UNKNOWN;
    size_t middle = starts.count / 2;
    draw_step(pool, events, profile, starts.count ? starts.items[middle] : INT64_MIN,
              middle + 1 < starts.count ? starts.items[middle + 1] : INT64_MAX);
}
