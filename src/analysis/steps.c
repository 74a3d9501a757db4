#include "analysis/steps.h"

calls_vec run_calls(const struct run *run)
{
    calls_vec all = {0};
    struct map index = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (calls, process->calls) {
            struct function_calls *sum =
                VEC_ENTRY(all, &index, MAP_KEYS(calls->function, calls->file, calls->line),
                          {calls->function, calls->file, calls->line, 0, UNKNOWN});
            sum->count = add_exact(sum->count, calls->count);
            sum->per_step = MAX(sum->per_step, calls->per_step);
        }
    }
    map_free(&index);
    VEC_SORT_BY(all, count, DESCENDING);
    return all;
}

stall_vec run_stalls(const struct run *run)
{
    stall_vec all = {0};
    struct map index = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (stall, process->stalls) {
            struct stall *longest = VEC_ENTRY(all, &index, MAP_KEY(stall->step), *stall);
            if (stall->time > longest->time)
                *longest = *stall;
        }
    }
    map_free(&index);
    VEC_SORT_BY(all, step, ASCENDING);
    return all;
}
