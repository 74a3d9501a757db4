#include "model/link/launches.h"

#include "model/link/nesting.h"

struct numbered_launch {
    int32_t correlation;
    row_id row;
};

static int by_correlation(const void *a, const void *b)
{
    return COMPARE(((const struct numbered_launch *)a)->correlation,
                   ((const struct numbered_launch *)b)->correlation);
}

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
    VEC(struct numbered_launch) index = {0};
    VEC_EACH (launch, events->launches)
        if (launch->correlation != UNKNOWN)
            VEC_PUSH(index, (struct numbered_launch){launch->correlation,
                                                     (row_id)(launch - events->launches.items)});
    VEC_SORT(index, by_correlation);
    VEC_EACH (event, events->work) {
        const struct numbered_launch key = {.correlation = event->correlation};
        const struct numbered_launch *found =
            index.count ? bsearch(&key, index.items, index.count, sizeof key, by_correlation)
                        : NULL;
        event->launch = found ? found->row : UNKNOWN;
        const struct launch *launch = event_launch(events, event);
        /* PyTorch 2.0 repeats the correlation id as the external id, where it names no operator. */
        if (launch && (events->threads.items[launch->thread].events.count ||
                       event->external_id == key.correlation))
            event->external_id = UNKNOWN;
        if (event->external_id != UNKNOWN)
            *map_slot(wanted, MAP_KEY(event->external_id)) = OP_WANTED;
    }
    VEC_FREE(index);
}

static bool has_device_work(const struct profile_events *events)
{
    VEC_EACH (label, events->labels)
        if ((label->role == ROLE_GENERATED && !str_starts(str_of(label->subject), "cpp_")) ||
            label->role == ROLE_LAUNCH || label->role == ROLE_REPLAY)
            return true;
    return events->work.count > 0;
}

/* A backward runs in no region, but has the sequence number of its forward. */
static void name_backward_runs(struct profile_events *events)
{
    struct map forwards = {0};
    VEC_EACH (run, events->runs)
        if (!run->is_backward && run->sequence != UNKNOWN)
            *map_slot(&forwards, MAP_KEY(run->sequence)) = run - events->runs.items;
    VEC_EACH (run, events->runs) {
        int64_t forward = run->is_backward ? map_get(&forwards, MAP_KEY(run->sequence)) : UNKNOWN;
        if (forward == UNKNOWN)
            continue;
        run->forward = (row_id)forward;
        run->id = events->runs.items[forward].id;
        run->part = events->runs.items[forward].part;
    }
    map_free(&forwards);
}

void link_launches(struct profile_events *events)
{
    struct map ops_by_id = {0};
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
    map_free(&ops_by_id);
    name_backward_runs(events);
    VEC_SORT(events->work, by_device_and_start);
    VEC_SORT_BY(events->steps, start_ns, ASCENDING);
    VEC_SORT_BY(events->breaks, start_ns, ASCENDING);
    VEC_SORT_BY(events->compiles, start_ns, ASCENDING);
    VEC_SORT_BY(events->data_loads, start_ns, ASCENDING);
}
