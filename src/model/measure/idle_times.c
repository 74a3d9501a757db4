/* Gives each gap in a device's work to a cause, by what the host did meanwhile. */
#include "model/measure/parts.h"

#include <math.h>

/* The trace's work, as it would run with a faster host. Times count from the first event. */
struct faster_run {
    int64_t origin_ns;    /* a moment on the trace's clock, which moves on at each wait */
    double host_ns;       /* that moment in this run */
    double device_end_ns; /* of the work so far */
};

struct scan {
    const struct profile_events *events;
    struct profile *profile;
    struct map rows;
    VEC(const struct launch *) waits; /* in order of their ends */
    VEC(int64_t) empty_replays;       /* when each began, in order */
    range_vec blocked;                /* the host waited for the device, in order of start */
    size_t next_wait, next_replay;
    const struct launch *open_wait; /* that emptied the device, until more work is launched */
    struct faster_run faster;
    struct faster_run unhindered; /* in which the host never waits either */
    int64_t last_wait;            /* the row of the latest wait that left a gap, or UNKNOWN */
    double slowdown;
    bool has_cpp_kernels;
};

struct gap {
    const struct device_event *next;
    int64_t start_ns, end_ns;
    double left_ns;    /* that has no cause yet */
    double remaining;  /* the part of the gap that a faster host would leave */
    double unhindered; /* and one that never waited */
};

static void add_idle(struct scan *scan, struct gap *gap, struct idle_time idle,
                     const struct graph_break *place, double idle_ns)
{
    idle_ns = fmin(idle_ns, gap->left_ns);
    if (!(idle_ns > 0))
        return;
    gap->left_ns -= idle_ns;
    const struct graph_run *run = event_run(scan->events, gap->next);
    idle.graph = run ? run->graph : UNKNOWN;
    if (place)
        idle.file = place->file, idle.line = place->line, idle.code = place->code;
    const int64_t key[] = {idle.cause,          idle.context, (intptr_t)idle.op,
                           (intptr_t)idle.file, idle.line,    idle.graph};
    struct idle_time *row = VEC_ENTRY(scan->profile->idle, &scan->rows, MAP_KEY(key), idle);
    row->gaps++;
    row->idle_ns += idle_ns;
    row->cost_ns += idle_ns * gap->remaining;
    if (idle.cause == IDLE_WAIT)
        scan->last_wait = row - scan->profile->idle.items;
    /* A wait takes away the host's lead, so slow launches after it are its cost. */
    if (idle.cause == IDLE_LAUNCH && scan->last_wait != UNKNOWN) {
        double lost_lead_ns = idle_ns * fmax(gap->remaining - gap->unhindered, 0);
        row->cost_ns -= lost_lead_ns;
        scan->profile->idle.items[scan->last_wait].cost_ns += lost_lead_ns;
    }
}

/* Gives `idle` the parts of the gap, up to `end_ns`, that lie in the ranges. */
static void add_overlaps(struct scan *scan, struct gap *gap, int64_t end_ns,
                         const range_vec *ranges, struct idle_time idle)
{
    size_t i = VEC_BISECT(range, *ranges, range->start_ns < end_ns);
    while (i-- && ranges->items[i].end_ns > gap->start_ns) {
        const struct host_range *range = &ranges->items[i];
        add_idle(scan, gap, idle, events_break_place(scan->events, range->id),
                 (double)(MIN(range->end_ns, end_ns) - MAX(range->start_ns, gap->start_ns)));
    }
}

static void add_wait(struct scan *scan, struct gap *gap, const struct launch *wait)
{
    const struct profile_events *events = scan->events;
    const struct label *region = events_label(events, wait->region);
    row_id label = wait->op == UNKNOWN ? wait->label
                                       : events->ops.items[events->ops.items[wait->op].outer].label;
    /* Inside a region and outside its graphs, only the line that broke the graph runs. */
    bool is_at_break =
        region && (wait->run == UNKNOWN || events->runs.items[wait->run].is_inferred);
    add_idle(scan, gap,
             (struct idle_time){.cause = IDLE_WAIT, .op = events_label(events, label)->name},
             is_at_break ? events_break_place(events, region->subject) : NULL, INFINITY);
}

static enum idle_context launch_context(const struct scan *scan, const struct device_event *event)
{
    const struct launch *launch = event_launch(scan->events, event);
    const struct graph_run *run = event_run(scan->events, event);
    if (run)
        return run->is_replay ? CONTEXT_REPLAY : CONTEXT_COMPILED;
    return launch && launch->in_optimizer ? CONTEXT_OPTIMIZER : CONTEXT_EAGER;
}

/* Why a gap is not the host's doing, or CONTEXT_NONE if it is. */
static enum idle_context other_reason(struct scan *scan, const struct gap *gap)
{
    const struct profile_events *events = scan->events;
    const struct launch *launch = event_launch(events, gap->next);
    int64_t launch_ns = event_launch_time(events, gap->next);
    bool lacks_work = false;
    for (; scan->next_replay < scan->empty_replays.count &&
           scan->empty_replays.items[scan->next_replay] < launch_ns;
         scan->next_replay++)
        lacks_work = true;
    if (lacks_work)
        return CONTEXT_UNRECORDED;
    if (launch_ns == INT64_MIN)
        return CONTEXT_NO_LAUNCH;
    bool is_queued =
        launch && (launch->end_ns <= gap->start_ns || gap->next->launch == gap->next[-1].launch);
    return is_queued ? CONTEXT_QUEUED : CONTEXT_NONE;
}

static void explain(struct scan *scan, struct gap *gap)
{
    const struct profile_events *events = scan->events;
    enum idle_context reason = other_reason(scan, gap);
    if (reason != CONTEXT_NONE) {
        gap->remaining = gap->unhindered = 1;
        add_idle(scan, gap, (struct idle_time){.context = reason}, NULL, INFINITY);
        return;
    }
    /* Once the host is in the next kernel's graph, another thread's ranges do not hold it up. */
    const struct graph_run *run = event_run(events, gap->next);
    int64_t end_ns = run ? MIN(gap->end_ns, run->start_ns) : gap->end_ns;
    add_overlaps(scan, gap, gap->end_ns, &events->compiles,
                 (struct idle_time){.cause = IDLE_COMPILE});
    add_overlaps(scan, gap, gap->end_ns, &scan->blocked,
                 (struct idle_time){.context = CONTEXT_UNRECORDED});
    add_overlaps(scan, gap, end_ns, &events->data_loads,
                 (struct idle_time){.cause = IDLE_LAUNCH, .context = CONTEXT_DATA_LOADER});
    add_overlaps(scan, gap, end_ns, &events->breaks, (struct idle_time){.cause = IDLE_GRAPH_BREAK});
    bool lacks_kernels = events->host_is_device && !scan->has_cpp_kernels &&
                         scan->profile->has_graph_ranges &&
                         (run || event_run(events, gap->next - 1));
    if (lacks_kernels)
        add_idle(scan, gap, (struct idle_time){.context = CONTEXT_UNRECORDED}, NULL, INFINITY);
    else if (scan->open_wait)
        add_wait(scan, gap, scan->open_wait);
    else
        add_idle(
            scan, gap,
            (struct idle_time){.cause = IDLE_LAUNCH, .context = launch_context(scan, gap->next)},
            NULL, INFINITY);
}

static double host_time(const struct scan *scan, const struct faster_run *run, int64_t time_ns)
{
    return run->host_ns + (double)(time_ns - run->origin_ns) / scan->slowdown;
}

/* The part of a gap that is left in a faster run. A CPU's work and its gaps are all the host's. */
static double part_left(const struct scan *scan, const struct faster_run *run,
                        const struct gap *gap)
{
    double late_ns = host_time(scan, run, gap->end_ns) - run->device_end_ns;
    return scan->events->host_is_device ? 1 / scan->slowdown
                                        : fmin(fmax(late_ns / gap->left_ns, 0), 1);
}

/* A wait counts if the device was out of work when it ended, since even a faster host would be held
 * up until then. Of several waits in a row, only the first blocked. */
static void pass_waits(struct scan *scan, int64_t launch_ns, int64_t reach_ns, bool is_first)
{
    const int64_t clock_skew_ns = 5000;
    scan->open_wait = NULL;
    for (; scan->next_wait < scan->waits.count; scan->next_wait++) {
        const struct launch *wait = scan->waits.items[scan->next_wait];
        if (wait->end_ns > launch_ns)
            break;
        if (is_first || wait->end_ns + clock_skew_ns < reach_ns)
            continue;
        scan->open_wait = scan->open_wait ? scan->open_wait : wait;
        scan->faster.host_ns =
            fmax(host_time(scan, &scan->faster, wait->start_ns), scan->faster.device_end_ns);
        scan->unhindered.host_ns = host_time(scan, &scan->unhindered, wait->start_ns);
        scan->faster.origin_ns = scan->unhindered.origin_ns = wait->end_ns;
    }
}

static void scan_device(struct scan *scan, const struct device_event *first,
                        const struct device_event *end)
{
    int64_t reach_ns = first->start_ns;
    scan->next_wait = scan->next_replay = 0;
    scan->last_wait = UNKNOWN;
    scan->faster = scan->unhindered = (struct faster_run){.origin_ns = first->start_ns};
    for (const struct device_event *event = first; event < end; event++) {
        int64_t launch_ns = event_launch_time(scan->events, event);
        pass_waits(scan, launch_ns, reach_ns, event == first);
        if (event->start_ns > reach_ns) {
            double gap_ns = (double)(event->start_ns - reach_ns);
            struct gap gap = {event, reach_ns, event->start_ns, .left_ns = gap_ns};
            gap.remaining = part_left(scan, &scan->faster, &gap);
            gap.unhindered = part_left(scan, &scan->unhindered, &gap);
            explain(scan, &gap);
            scan->faster.device_end_ns += gap_ns * gap.remaining;
            scan->unhindered.device_end_ns += gap_ns * gap.unhindered;
            reach_ns = event->start_ns;
        }
        int64_t busy_ns = MAX(event->start_ns + event->duration_ns - reach_ns, 0);
        scan->faster.device_end_ns += (double)busy_ns;
        scan->unhindered.device_end_ns += (double)busy_ns;
        reach_ns += busy_ns;
    }
}

static int by_end(const void *a, const void *b)
{
    return COMPARE((*(const struct launch *const *)a)->end_ns,
                   (*(const struct launch *const *)b)->end_ns);
}

static void list_launches(struct scan *scan)
{
    const struct profile_events *events = scan->events;
    CLEANUP(pointer_free) bool *has_work = mem_zeroed(events->launches.count + 1, sizeof *has_work);
    VEC_EACH (event, events->work)
        if (event->launch != UNKNOWN)
            has_work[event->launch] = true;
    VEC_EACH (launch, events->launches) {
        enum event_role role = events_label(events, launch->label)->role;
        /* A device that the host waits for is at work, even where the trace shows none. */
        const int64_t latency_ns = 250000;
        if (role == ROLE_WAIT && launch->end_ns - launch->start_ns > 2 * latency_ns &&
            scan->profile->devices == 1)
            VEC_PUSH(scan->blocked, (struct host_range){launch->start_ns + latency_ns,
                                                        launch->end_ns - latency_ns, NULL});
        if (role == ROLE_WAIT)
            VEC_PUSH(scan->waits, launch);
        else if (role == ROLE_REPLAY && !has_work[launch - events->launches.items])
            VEC_PUSH(scan->empty_replays, launch->start_ns);
    }
    VEC_SORT(scan->waits, by_end);
    VEC_SORT_BY(scan->blocked, start_ns, ASCENDING);
    VEC_SORT_VALUES(scan->empty_replays, ASCENDING);
}

static void measure_breaks(const struct profile_events *events, struct profile *profile)
{
    CLEANUP(map_free) struct map rows = {0};
    VEC_EACH (range, events->breaks) {
        const struct graph_break *place = events_break_place(events, range->id);
        struct timed_break *row =
            VEC_ENTRY(profile->breaks, &rows, MAP_KEY(range->id), {.id = range->id});
        if (place)
            row->file = place->file, row->line = place->line, row->code = place->code;
        row->count++;
        row->host_ns += (double)(range->end_ns - range->start_ns);
    }
}

void measure_idle_time(const struct profile_events *events, struct profile *profile)
{
    struct scan scan = {
        .events = events, .profile = profile, .slowdown = profiler_slowdown(events->has_stacks)};
    scan.has_cpp_kernels = VEC_ANY(label, events->labels, label->role == ROLE_GENERATED);
    list_launches(&scan);
    for (size_t first = 0, end = 0; first < events->work.count; first = end) {
        end = VEC_BISECT(event, events->work, event->device <= events->work.items[first].device);
        scan_device(&scan, &events->work.items[first], &events->work.items[end]);
    }
    measure_breaks(events, profile);
    map_free(&scan.rows);
    VEC_FREE(scan.waits);
    VEC_FREE(scan.blocked);
    VEC_FREE(scan.empty_replays);
}
