/* The time of a step without the profiler, and what leaves the device idle in it. */
#include "analysis/findings/advice.h"
#include "analysis/runtime/steps.h"
#include "base/data/quantity.h"

/* Of a step. Launches get the higher limit, as their cost depends most on the profiler's. */
static const double MIN_LAUNCH_SHARE = 0.1, MIN_WAIT_SHARE = 0.03;

static bool is_caused_by_host(const struct idle_time *idle)
{
    return idle->cause != IDLE_OTHER && idle->cause != IDLE_COMPILE;
}

/* A step as `record` timed it, if every profile is of a process that it timed. Else NaN. */
static double clock_step_ns(const struct run *run)
{
    CLEANUP(map_free) struct map times = {0};
    VEC_EACH (process, run->processes)
        if (process->steps.median > 0 && process->pid != UNKNOWN)
            *map_slot(&times, MAP_KEY(process->pid)) = process->steps.median;
    double sum_ns = 0;
    VEC_EACH (profile, run->profiles) {
        micros time = map_get(&times, MAP_KEY(profile->pid));
        sum_ns += time > 0 ? 1000 * (double)time : NAN;
    }
    return sum_ns / (double)run->profiles.count;
}

/* Shares out `wanted_ns` over the host's rows. Their costs keep their proportions, up to twice what
 * they were. Any more comes from the idle time that was put down to the profiler. */
static void fit_costs(struct runtime_report *report, double wanted_ns)
{
    double cost_ns =
        VEC_SUM(double, idle, report->idle, is_caused_by_host(idle) ? idle->cost_ns : 0);
    double factor = fmin(wanted_ns / cost_ns, 2), spare_ns = 0;
    VEC_EACH (idle, report->idle) {
        idle->cost_ns *= is_caused_by_host(idle) ? factor : 1;
        spare_ns += is_caused_by_host(idle) ? fmax(idle->idle_ns - idle->cost_ns, 0) : 0;
    }
    double part = fmin(fmax(wanted_ns - cost_ns * factor, 0) / spare_ns, 1);
    VEC_EACH (idle, report->idle)
        if (is_caused_by_host(idle))
            idle->cost_ns += fmax(idle->idle_ns - idle->cost_ns, 0) * part;
}

void time_steps(struct runtime_report *report, const struct run *run, const char *id)
{
    double count = 0, busy_ns = 0, idle_ns = 0, cost_ns = 0, other_ns = 0;
    VEC_EACH (profile, run->profiles)
        count += profile->steps > 0 ? (double)profile->steps * (double)profile->devices : NAN;
    count = count > 0 ? count : NAN;
    VEC_EACH (row, report->kernels)
        busy_ns += row->timed.has_no_launch ? 0 : row->timed.busy_ns;
    VEC_EACH (idle, report->idle) {
        if (idle->cause == IDLE_COMPILE || idle->context == CONTEXT_NO_LAUNCH)
            continue;
        idle_ns += idle->idle_ns;
        cost_ns += idle->cost_ns;
        other_ns += is_caused_by_host(idle) ? 0 : idle->idle_ns;
    }
    /* A program's own profiler may count other steps than the clock does, and then the clock's is
     * not between the busy time and the profile's. */
    double clock_ns = id ? NAN : clock_step_ns(run);
    bool is_same_step =
        clock_ns * count > 0.7 * busy_ns && clock_ns * count < 1.6 * (busy_ns + idle_ns);
    double left_ns = clock_ns * count - busy_ns - other_ns;
    /* On a CPU the profiler slows the work too, so no time left does not mean that none is idle. */
    if (is_same_step && left_ns <= 0 && report->first->host_is_device) {
        VEC_EACH (idle, report->idle)
            idle->cost_ns = is_caused_by_host(idle) ? NAN : idle->cost_ns;
    } else if (is_same_step) {
        fit_costs(report, fmax(left_ns, 0));
    }
    report->step_total_ns = is_same_step ? clock_ns * count : busy_ns + cost_ns;
    report->step = (struct step_times){.count = count,
                                       .busy_ns = busy_ns / count,
                                       .profiled_ns = (busy_ns + idle_ns) / count,
                                       .clock_ns = is_same_step ? clock_ns : NAN,
                                       .likely_ns = report->step_total_ns / count};
}

static void explain_allowance(struct finding *finding, struct pool *pool,
                              const struct runtime_report *report, double idle_ns)
{
    const char *shown =
        isnan(report->step.count)
            ? nanoseconds_text(idle_ns).text
            : pool_format(pool, "%s a step", nanoseconds_text(idle_ns / report->step.count).text);
    if (isnan(report->step.clock_ns))
        finding_format_detail(finding, pool,
                              "The profile shows %s, but the profiler slows the host. This is what "
                              "would be left with a host %.1f times as fast.",
                              shown, profiler_slowdown(report->first->has_stacks));
    else
        finding_format_detail(finding, pool,
                              "The profile shows %s, but the profiler slows the host. Without it a "
                              "step takes %s, of which %s are busy.",
                              shown, nanoseconds_text(report->step.clock_ns).text,
                              nanoseconds_text(report->step.busy_ns).text);
}

static struct finding *add_finding(const struct runtime_report *report, struct pool *pool,
                                   finding_vec *findings, const struct idle_time *idle,
                                   const char *why)
{
    struct finding *finding = finding_add(findings, FINDING_DEVICE_IDLE);
    finding->count = 1;
    finding->message = pool_format(pool, "The GPU is idle for %s, as %s",
                                   step_cost_text(pool, report, idle->cost_ns), why);
    finding->file = idle->file, finding->line = idle->line, finding->code = idle->code;
    finding_set_step_cost(finding, report, idle->cost_ns);
    explain_allowance(finding, pool, report, idle->idle_ns);
    return finding;
}

/* A trace has no record of a skip, but its cache keys show the setting. */
static bool asks_for_cuda_graphs(const struct run *run)
{
    RUN_EACH_COMPILE (where, run) {
        VEC_EACH (lookup, where.compile->lookups) {
            TEXTS_EACH (component, lookup->components) {
                const struct setting *setting = run_setting(run, *component);
                if (text_equal(setting->name, "inductor_config[triton.cudagraphs]") &&
                    text_equal(setting->value, "True"))
                    return true;
            }
        }
    }
    return false;
}

static void advise_launches(struct finding *finding, const struct runtime_report *report,
                            const struct run *run, const finding_vec *findings,
                            enum idle_context context)
{
    bool replays = VEC_ANY(row, report->graphs, row->graph.replays > 0) ||
                   VEC_ANY(idle, report->idle, idle->context == CONTEXT_REPLAY);
    bool is_fused = VEC_ANY(row, report->kernels,
                            str_starts(str_of(row->timed.op), "aten::_fused_") &&
                                str_ends(str_of(row->timed.op), "_"));
    const struct finding *skip = VEC_FIND(
        each, *findings, each->kind == FINDING_CUDAGRAPH_SKIP && each->severity != SEVERITY_INFO);
    enum advice_id advice = ADVICE_IDLE_NO_REMEDY;
    if (context == CONTEXT_COMPILED && (skip || asks_for_cuda_graphs(run)))
        advice = ADVICE_IDLE_CUDA_GRAPHS_SKIPPED;
    else if (context == CONTEXT_COMPILED && !replays)
        advice = ADVICE_IDLE_CUDA_GRAPHS;
    else if (context == CONTEXT_OPTIMIZER)
        advice = is_fused ? ADVICE_IDLE_FUSED_OPTIMIZER : ADVICE_IDLE_OPTIMIZER;
    else if (context == CONTEXT_EAGER && report->graphs.count)
        advice = ADVICE_IDLE_COMPILE_MORE;
    else if (context == CONTEXT_EAGER && !replays)
        advice = ADVICE_IDLE_NOT_COMPILED;
    finding_advise(finding, run->pool, advice, NULL);
    if (advice == ADVICE_IDLE_CUDA_GRAPHS_SKIPPED && skip) {
        finding_add_detail(finding, run->pool, skip->message);
        finding->remedy = skip->remedy;
    }
}

static void find_slow_launches(const struct runtime_report *report, const struct run *run,
                               finding_vec *findings)
{
    static const char *const reasons[CONTEXT_COUNT] = {
        [CONTEXT_EAGER] = "the host is slow to launch operators that are not compiled",
        [CONTEXT_OPTIMIZER] = "the host is slow to launch the optimizer's kernels",
        [CONTEXT_COMPILED] = "the host is slow to launch the compiled kernels",
        [CONTEXT_REPLAY] = "the host is slow to reach the next CUDA graph"};
    struct idle_time all = {0};
    const struct idle_time *worst = NULL;
    VEC_EACH (idle, report->idle) {
        if (idle->cause != IDLE_LAUNCH)
            continue;
        if (idle->context == CONTEXT_DATA_LOADER &&
            idle->cost_ns > MIN_WAIT_SHARE * report->step_total_ns)
            finding_advise(
                add_finding(report, run->pool, findings, idle, "the host waits for the DataLoader"),
                run->pool, ADVICE_IDLE_DATA_LOADER, NULL);
        if (!reasons[idle->context])
            continue;
        all.idle_ns += idle->idle_ns, all.cost_ns += idle->cost_ns;
        worst = !worst || idle->cost_ns > worst->cost_ns ? idle : worst;
    }
    if (worst && all.cost_ns > MIN_LAUNCH_SHARE * report->step_total_ns)
        advise_launches(add_finding(report, run->pool, findings, &all, reasons[worst->context]),
                        report, run, findings, worst->context);
}

static void cost_break(const struct runtime_report *report, struct pool *pool,
                       struct finding *finding, const struct idle_time *place)
{
    if (place && isnan(place->cost_ns))
        return;
    if (place || VEC_ANY(each, report->breaks,
                         each->host_ns > 0 && each->line == finding->line &&
                             text_equal(each->file, finding->file)))
        finding_set_step_cost(finding, report, place ? place->cost_ns : 0);
    if (place)
        finding->message = pool_format(pool, "%s; it costs %s", finding->message,
                                       step_cost_text(pool, report, place->cost_ns));
}

void find_idle_device(const struct runtime_report *report, const struct run *run,
                      finding_vec *findings)
{
    struct pool *pool = run->pool;
    /* A break's wait and its time between graphs are one problem, so they add up by place. */
    CLEANUP(keyed_free) KEYED_VEC(struct idle_time) places = {0};
    VEC_EACH (idle, report->idle) {
        if (idle->cause != IDLE_WAIT && idle->cause != IDLE_GRAPH_BREAK)
            continue;
        struct idle_time *place =
            KEYED_ENTRY(places, MAP_KEYS(idle->file, idle->line, idle->file ? NULL : idle->op),
                        {.file = idle->file, .line = idle->line, .code = idle->code});
        place->op = text_or(place->op, idle->op);
        place->idle_ns += idle->idle_ns, place->cost_ns += idle->cost_ns;
    }
    VEC_EACH (finding, *findings)
        if (finding->kind == FINDING_GRAPH_BREAK && finding->file)
            cost_break(report, pool, finding,
                       KEYED_FIND(places, MAP_KEYS(finding->file, finding->line)));
    if (report->first->host_is_device || VEC_ANY(profile, run->profiles, profile->empty_replays))
        return;
    VEC_EACH (place, places) {
        if (!(place->cost_ns > MIN_WAIT_SHARE * report->step_total_ns))
            continue;
        const char *why =
            !place->op ? "the host is at a graph break"
            : place->file
                ? pool_format(pool, "the host waits for a value at a graph break, in %s", place->op)
                : pool_format(pool, "the host waits for it in %s", place->op);
        finding_advise(add_finding(report, pool, findings, place, why), pool,
                       !place->op    ? ADVICE_IDLE_GRAPH_BREAK
                       : place->file ? ADVICE_IDLE_VALUE_AT_BREAK
                                     : ADVICE_IDLE_WAIT,
                       NULL);
    }
    find_slow_launches(report, run, findings);
}
