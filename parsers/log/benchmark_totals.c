#include "parsers/log/benchmark_totals.h"

void reported_phase_add(struct compile *compile, struct pool *pool, const char *name,
                        enum stage stage, micros time, micros *left)
{
    time = MIN(time, *left);
    if (time <= 0)
        return;
    *left -= time;
    compile->stages[stage] += time;
    VEC_PUSH(compile->phases,
             (struct phase){pool_text(pool, str_of(name)), stage, time, UNKNOWN, UNKNOWN});
}

void benchmark_totals_set(struct process *process, struct pool *pool, struct benchmark_totals times)
{
    struct compile *compile = &process->outside_compiles;
    if (times.total == UNKNOWN)
        return;
    compile->timing = TIMING_REPORTED;
    compile->time = times.total;
    micros left = times.total;
    bool is_split = times.forward != UNKNOWN;
    if (is_split)
        reported_phase_add(compile, pool, "entire_frame_compile", STAGE_DYNAMO,
                           times.forward - MAX(times.backend, 0), &left);
    reported_phase_add(compile, pool, "inductor_compile", STAGE_UNSPLIT, times.inductor, &left);
    reported_phase_add(compile, pool, is_split ? "backend_compile" : "total_wall_time",
                       is_split ? STAGE_AOT_AUTOGRAD : STAGE_OTHER, left, &left);
}

void benchmark_totals_from_timers(struct process *process, struct pool *pool)
{
    micros forward = MAX(process_timer(process, "_compile.compile_inner"),
                         process_timer(process, "_compile.<locals>.compile_inner"));
    forward = MAX(forward, process_timer(process, "_compile"));
    forward = add_known(forward, process_timer(process, "fullgraph_capture"));
    if (forward == UNKNOWN)
        return;
    benchmark_totals_set(
        process, pool,
        (struct benchmark_totals){
            .total = add_known(forward, process_timer(process, "backward._backward_impl")),
            .forward = forward,
            .backend = process_timer(process, "OutputGraph.call_user_compiler"),
            .inductor = process_timer(process, "compile_fx_inner"),
        });
}
