#include "model/runtime/events.h"

const struct launch *event_launch(const struct profile_events *events,
                                  const struct device_event *event)
{
    return event->launch == UNKNOWN ? NULL : &events->launches.items[event->launch];
}

const struct graph_run *event_run(const struct profile_events *events,
                                  const struct device_event *event)
{
    const struct launch *launch = event_launch(events, event);
    row_id run = launch ? launch->run : UNKNOWN;
    if (run == UNKNOWN && event->op != UNKNOWN)
        run = events->ops.items[event->op].run;
    return run == UNKNOWN ? NULL : &events->runs.items[run];
}

const struct call_site *op_site(const struct profile_events *events, row_id op)
{
    row_id site = op == UNKNOWN ? UNKNOWN : events->ops.items[events->ops.items[op].outer].site;
    return site == UNKNOWN ? NULL : &events->sites.items[site];
}

int64_t event_launch_time(const struct profile_events *events, const struct device_event *event)
{
    const struct launch *launch = event_launch(events, event);
    return launch ? launch->start_ns : events->host_is_device ? event->start_ns : INT64_MIN;
}

enum work_kind event_kind(const struct profile_events *events, const struct device_event *event)
{
    const struct label *label = events_label(events, event->label);
    const struct label *op = op_label(events, event->op);
    const struct call_site *site = op_site(events, event->op);
    const struct kernel *kernel = site ? site->kernel : NULL;
    struct str name = str_of(label->name);
    if (label->role == ROLE_COPY || label->role == ROLE_MEMSET)
        return WORK_COPY;
    if (label->family == FAMILY_COLLECTIVE)
        return WORK_COLLECTIVE;
    if (str_starts(name, "triton_tem_") || (kernel && kernel->kind == KERNEL_TEMPLATE))
        return WORK_TEMPLATE;
    if (label->role == ROLE_GENERATED)
        return WORK_CPP;
    if (str_starts(name, "triton_") || (op && op->role == ROLE_GENERATED) ||
        (kernel && kernel->kind == KERNEL_TRITON))
        return WORK_TRITON;
    bool has_operator = (op && op->role == ROLE_OPERATOR) || (kernel && kernel->op);
    return has_operator || is_library_kernel(name) ? WORK_LIBRARY : WORK_OTHER;
}

const struct graph_break *events_break_place(const struct profile_events *events, const char *id)
{
    const struct graph_break **place = id ? KEYED_FIND(events->break_places, str_of(id)) : NULL;
    return place ? *place : NULL;
}

void events_free_threads(struct profile_events *events)
{
    VEC_EACH (thread, events->threads)
        VEC_FREE(thread->events);
    VEC_FREE(events->threads);
}

void events_free(struct profile_events *events)
{
    events_free_threads(events);
    VEC_FREE(events->labels);
    VEC_FREE(events->launches);
    VEC_FREE(events->work);
    VEC_FREE(events->ops);
    VEC_FREE(events->matmul_times);
    VEC_FREE(events->runs);
    VEC_FREE(events->sites);
    VEC_FREE(events->steps);
    VEC_FREE(events->breaks);
    VEC_FREE(events->compiles);
    VEC_FREE(events->data_loads);
    KEYED_FREE(events->break_places);
}
