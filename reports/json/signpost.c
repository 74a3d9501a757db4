/* The record that PyTorch's benchmark harness writes, rebuilt from spans. */
#include "reports/json/json.h"

struct call {
    const char *timer;
    size_t order; /* of its timer's first call */
    micros end, duration;
};

typedef VEC(struct call) call_vec;

static const char *const COARSE_PHASES[] = {
    "_recursive_pre_grad_passes",
    "_recursive_joint_graph_passes",
    "_recursive_post_grad_passes",
    "code_gen",
    "inductor_compile",
    "backend_compile",
    "gc",
    "entire_frame_compile",
    "entire_backward_compile",
};

/* Some spans have no timer behind them: 2.5 logs a phase as a span inside its function's. */
static bool is_timer(const struct span *span)
{
    return span->timer ||
           !STR_ANY(str_of(span->name), str_is, "dynamo", "backward", "compiled_autograd",
                    "entire_frame_compile", "backend_compile", "inductor_compile", "code_gen");
}

static call_vec collect_calls(const struct process *process, struct map *timers)
{
    call_vec calls = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        VEC_EACH (span, compile->spans) {
            const char *timer = text_or(span->timer, span->name);
            if (compile->timing == TIMING_SPANS && is_timer(span))
                VEC_PUSH(calls, (struct call){timer, map_index(timers, str_of(timer)),
                                              span_end(span), span->duration});
        }
    }
    VEC_SORT_BY(calls, end, ASCENDING);
    VEC_SORT_BY(calls, order, ASCENDING);
    return calls;
}

static void put_coarse_phases(struct json *json, const struct process *process)
{
    json_open(json, "compilation_metrics", '{');
    for (size_t i = 0; i < COUNT_OF(COARSE_PHASES); i++) {
        micros total = UNKNOWN;
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            VEC_EACH (span, compile->spans)
                if (text_equal(span->name, COARSE_PHASES[i]))
                    total = add_known(total, span->duration);
        if (total != UNKNOWN)
            json_put_seconds(json, COARSE_PHASES[i], total);
    }
    json_put_seconds(json, "total_wall_time", process_totals(process).time);
    json_close(json, '}');
}

static void put_timers(struct json *json, const struct process *process)
{
    CLEANUP(map_free) struct map from_spans = {0};
    CLEANUP(vec_free) call_vec calls = collect_calls(process, &from_spans);
    json_open(json, "agg_compilation_metrics", '{');
    micros total = 0;
    VEC_EACH (call, calls) {
        total = add_known(total, call->duration);
        if (call == VEC_LAST(calls) || call[1].order != call->order) {
            json_put_seconds(json, call->timer, total);
            total = 0;
        }
    }
    VEC_EACH (timer, process->timers)
        if (map_get(&from_spans, str_of(timer->name)) < 0)
            json_put_seconds(json, timer->name, timer->total);
    json_close(json, '}');

    json_open(json, "detailed_compilation_metrics", '{');
    VEC_EACH (call, calls) {
        if (call == calls.items || call[-1].order != call->order)
            json_open(json, call->timer, '[');
        json_put_seconds(json, NULL, call->duration);
        if (call == VEC_LAST(calls) || call[1].order != call->order)
            json_close(json, ']');
    }
    json_close(json, '}');
}

void signpost_write(struct buf *out, const struct run *run)
{
    VEC_EACH (process, run->processes) {
        struct json json = {.out = out};
        const char *function = process->compiles.count ? process->compiles.items[0].function : NULL;
        json_open(&json, NULL, '{');
        json_put_text(&json, "name", text_or(process->benchmark, text_or(function, "unnamed")));
        json_put_text(&json, "dev", NULL);
        json_put_text(&json, "suite", "pt2scope");
        json_open(&json, "args", '{');
        json_put_count(&json, "rank", process->rank);
        json_close(&json, '}');
        json_put_text(&json, "error", process->benchmark_error);
        put_coarse_phases(&json, process);
        put_timers(&json, process);
        json_open(&json, "simple_call_counter", '{');
        json_close(&json, '}');
        json_close(&json, '}');
    }
}
