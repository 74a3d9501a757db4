/* Joins what consoles tell of a process as a whole. */
#include "model/merge/steps.h"

/* A time that both files print is one line that was copied. */
static void join_times(struct process *into, const struct process *from)
{
    CLEANUP(set_free) struct set known = {0};
    VEC_EACH (printed, into->printed_times)
        set_add(&known, MAP_KEYS(printed->step, printed->worker, printed->time));
    VEC_EACH (printed, from->printed_times)
        if (!set_has(&known, MAP_KEYS(printed->step, printed->worker, printed->time)))
            VEC_PUSH(into->printed_times, *printed);
}

static void join_warnings(struct process *into, const struct process *from)
{
    CLEANUP(set_free) struct set known = {0};
    VEC_EACH (warning, into->cudagraph_warnings)
        set_add(&known, MAP_KEYS(warning->reason, warning->where.line));
    VEC_EACH (warning, from->cudagraph_warnings)
        if (!set_has(&known, MAP_KEYS(warning->reason, warning->where.line)))
            VEC_PUSH(into->cudagraph_warnings, *warning);
}

void process_take_console_facts(struct process *into, struct process *from)
{
    join_times(into, from);
    join_warnings(into, from);
    if (!into->crashes.count)
        VEC_APPEND(into->crashes, from->crashes);
    into->server = into->server ? into->server : from->server;
    from->printed_times.count = from->cudagraph_warnings.count = from->crashes.count = 0;
}
