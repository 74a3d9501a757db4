#include "model/measure/measure.h"

#include "model/link/logs.h"
#include "model/measure/parts.h"

/* It fits in a double, as JSON's numbers must. */
static int64_t fingerprint_of(const struct profile_events *events)
{
    int64_t parts[] = {
        events->rank, events->pid, (int64_t)events->work.count, (int64_t)events->ops.count, 0, 0};
    if (events->work.count) {
        parts[4] = events->work.items[0].start_ns;
        parts[5] = VEC_LAST(events->work)->start_ns + VEC_LAST(events->work)->duration_ns;
    }
    return (int64_t)(str_hash(MAP_KEY(parts)) >> 16);
}

static void measure(struct run *run, struct profile_events *events, int64_t fingerprint)
{
    struct profile profile = {.file = events->file,
                              .device = events->device,
                              .rank = events->rank,
                              .pid = events->pid,
                              .fingerprint = fingerprint,
                              .host_is_device = events->host_is_device,
                              .has_stacks = events->has_stacks};
    link_logs(run, events, &profile);
    measure_matmuls(run, events);
    measure_kernels(run->pool, events, &profile);
    measure_idle_time(events, &profile);
    measure_steps(run->pool, events, &profile);
    VEC_PUSH(run->profiles, profile);
}

void run_measure(struct run *run)
{
    /* A folder can have one trace both plain and compressed, or beside a summary of it. The trace
     * itself comes first, as it can be joined to the logs that are given now. */
    CLEANUP(set_free) struct set seen = {0};
    size_t saved = run->profiles.count;
    VEC_EACH (events, run->profile_events) {
        int64_t fingerprint = fingerprint_of(events);
        if (set_add(&seen, MAP_KEY(fingerprint)))
            measure(run, events, fingerprint);
        events_free(events);
    }
    VEC_FREE(run->profile_events);
    for (size_t i = saved; i--;) {
        if (!set_add(&seen, MAP_KEY(run->profiles.items[i].fingerprint))) {
            schema_free(&PROFILE_SCHEMA, &run->profiles.items[i]);
            VEC_REMOVE(run->profiles, i);
        }
    }
    VEC_SORT_BY(run->profiles, rank, ASCENDING);
}
