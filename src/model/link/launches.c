#include "model/link/launches.h"

#include "model/link/nesting.h"

struct numbered_launch {
    int32_t correlation;
    row_id row;
};

static int by_thread_and_time(const void *a, const void *b)
{
    const struct launch *x = a, *y = b;
    return x->thread != y->thread ? COMPARE(x->thread, y->thread)
                                  : COMPARE(launch_moment(x), launch_moment(y));
}

static int by_device_and_start(const void *a, const void *b)
{
    const struct device_event *x = a, *y = b;
    return x->device != y->device ? COMPARE(x->device, y->device)
                                  : COMPARE(x->start_ns, y->start_ns);
}

/* Replaces each correlation id with its launch. An external id is kept only where it must serve in
 * place of the launch, and is then added to `wanted`. */
static void find_launches(struct profile_events *events, struct map *wanted)
{
    CLEANUP(vec_free) VEC(struct numbered_launch) index = {0};
    VEC_EACH (launch, events->launches)
        if (launch->correlation != UNKNOWN)
            VEC_PUSH(index, (struct numbered_launch){launch->correlation,
                                                     (row_id)(launch - events->launches.items)});
    VEC_SORT_BY(index, correlation, ASCENDING);
    VEC_EACH (event, events->work) {
        int32_t correlation = event->correlation;
        size_t at = VEC_BISECT(each, index, each->correlation < correlation);
        bool is_found = at < index.count && index.items[at].correlation == correlation;
        event->launch = is_found ? index.items[at].row : UNKNOWN;
        const struct launch *launch = event_launch(events, event);
        /* PyTorch 2.0 repeats the correlation id as the external id, where it names no operator. */
        if (launch && (events->threads.items[launch->thread].events.count ||
                       event->external_id == correlation))
            event->external_id = UNKNOWN;
        if (event->external_id != UNKNOWN)
            *map_slot(wanted, MAP_KEY(event->external_id)) = OP_WANTED;
    }
}

static bool has_device_work(const struct profile_events *events)
{
    return events->work.count || VEC_ANY(label, events->labels,
                                         label->role == ROLE_LAUNCH || label->role == ROLE_REPLAY ||
                                             (label->role == ROLE_GENERATED &&
                                              !str_starts(str_of(label->subject), "cpp_")));
}

/* A backward runs in no region, but has the sequence number of its forward. */
static void name_backward_runs(struct profile_events *events)
{
    CLEANUP(map_free) struct map forwards = {0};
    VEC_EACH (run, events->runs)
        if (!run->is_backward && run->sequence != UNKNOWN)
            *map_slot(&forwards, MAP_KEY(run->sequence)) = run - events->runs.items;
    VEC_EACH (run, events->runs) {
        int64_t forward = run->is_backward ? map_get(&forwards, MAP_KEY(run->sequence)) : UNKNOWN;
        if (forward == UNKNOWN)
            continue;
        run->has_forward = true;
        run->id = events->runs.items[forward].id;
        run->part = events->runs.items[forward].part;
    }
}

void link_launches(struct profile_events *events)
{
    CLEANUP(map_free) struct map ops_by_id = {0};
    events->host_is_device = !has_device_work(events);
    VEC_SORT(events->launches, by_thread_and_time);
    find_launches(events, &ops_by_id);
    nest_threads(events, &ops_by_id);
    events_free_threads(events);
    VEC_EACH (event, events->work) {
        if (events->host_is_device)
            break;
        const struct launch *launch = event_launch(events, event);
        row_id op = (row_id)map_get(&ops_by_id, MAP_KEY(event->external_id));
        event->op = op >= 0 ? op : launch ? launch->op : UNKNOWN;
    }
    name_backward_runs(events);
    VEC_SORT(events->work, by_device_and_start);
    VEC_SORT_BY(events->steps, start_ns, ASCENDING);
    VEC_SORT_BY(events->breaks, start_ns, ASCENDING);
    VEC_SORT_BY(events->compiles, start_ns, ASCENDING);
    VEC_SORT_BY(events->data_loads, start_ns, ASCENDING);
}
