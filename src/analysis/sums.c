#include "analysis/sums.h"

#include "analysis/attribution/time_split.h"

phase_vec run_phases(const struct run *run)
{
    phase_vec all = {0};
    CLEANUP(map_free) struct map index = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        CLEANUP(vec_free) phase_vec phases = compile_phases(where.compile);
        VEC_EACH (phase, phases) {
            if (phase->stage == STAGE_NONE)
                continue;
            struct phase *sum = VEC_ENTRY(all, &index, MAP_KEYS(phase->name, phase->stage),
                                          {phase->name, phase->stage, 0, UNKNOWN, 0});
            sum->self = add_known(sum->self, phase->self);
            sum->count = add_known(sum->count, phase->count);
            sum->self_work = add_exact(sum->self_work, phase->self_work);
        }
    }
    VEC_SORT_BY(all, self, DESCENDING);
    return all;
}

static void add_kernel(kernel_time_vec *all, struct map *index, struct kernel_time kernel)
{
    struct kernel_time *sum = VEC_ENTRY(*all, index, MAP_KEYS(kernel.name, kernel.activity),
                                        {kernel.name, kernel.activity, UNKNOWN});
    sum->time = add_known(sum->time, kernel.time);
}

kernel_time_vec run_kernel_times(const struct run *run)
{
    kernel_time_vec all = {0};
    CLEANUP(map_free) struct map index = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        CLEANUP(time_split_free) struct time_split split = time_split_of(where.compile);
        VEC_EACH (kernel, where.compile->kernels)
            add_kernel(&all, &index, *kernel);
        VEC_EACH (build, split.cpp_builds)
            if (build->name)
                add_kernel(&all, &index, *build);
    }
    /* tritonparse's times count only for the kernels that the trace gives none for. */
    size_t traced = all.count;
    VEC_EACH (stage, run->triton_stages)
        if ((size_t)map_get(&index, MAP_KEYS(stage->kernel, KERNEL_COMPILE)) >= traced)
            add_kernel(&all, &index,
                       (struct kernel_time){stage->kernel, KERNEL_COMPILE, stage->time});
    VEC_SORT_BY(all, time, DESCENDING);
    return all;
}

triton_stage_vec run_triton_stages(const struct run *run)
{
    triton_stage_vec totals = {0};
    CLEANUP(map_free) struct map numbers = {0};
    VEC_EACH (each, run->triton_stages) {
        struct triton_stage *sum = VEC_ENTRY(totals, &numbers, MAP_KEY(each->stage),
                                             (struct triton_stage){.stage = each->stage});
        sum->time = add_known(sum->time, each->time);
        sum->count = add_known(sum->count, each->count);
    }
    VEC_SORT_BY(totals, time, DESCENDING);
    return totals;
}

calls_vec run_calls(const struct run *run)
{
    calls_vec all = {0};
    CLEANUP(map_free) struct map index = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (calls, process->calls) {
            struct function_calls *sum =
                VEC_ENTRY(all, &index, MAP_KEYS(calls->function, calls->file, calls->line),
                          {calls->function, calls->file, calls->line, 0, UNKNOWN});
            sum->count = add_exact(sum->count, calls->count);
            sum->per_step = MAX(sum->per_step, calls->per_step);
        }
    }
    VEC_SORT_BY(all, count, DESCENDING);
    return all;
}

stall_vec run_stalls(const struct run *run)
{
    stall_vec all = {0};
    CLEANUP(map_free) struct map index = {0};
    VEC_EACH (process, run->processes) {
        VEC_EACH (stall, process->stalls) {
            struct stall *longest = VEC_ENTRY(all, &index, MAP_KEY(stall->step), *stall);
            if (stall->time > longest->time)
                *longest = *stall;
        }
    }
    VEC_SORT_BY(all, step, ASCENDING);
    return all;
}
