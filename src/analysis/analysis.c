#include "analysis/analysis.h"

#include "analysis/attribution/time_split.h"
#include "analysis/findings/finders.h"
#include "analysis/findings/fixes.h"
#include "analysis/notes.h"
#include "analysis/slow_compile/slow_compile.h"
#include "analysis/steps.h"
#include "base/map.h"

static void add_phases(struct analysis *analysis, struct map *seen, const struct compile *compile)
{
    CLEANUP(vec_free) phase_vec phases = compile_phases(compile);
    VEC_EACH (phase, phases) {
        if (phase->stage == STAGE_NONE)
            continue;
        struct phase *sum = VEC_ENTRY(analysis->phases, seen, MAP_KEYS(phase->name, phase->stage),
                                      (struct phase){phase->name, phase->stage, 0, UNKNOWN, 0});
        sum->self = add_known(sum->self, phase->self);
        sum->count = add_known(sum->count, phase->count);
        sum->self_work = add_exact(sum->self_work, phase->self_work);
    }
}

static void add_kernel(struct analysis *analysis, struct map *seen, struct kernel_time kernel)
{
    struct kernel_time *sum =
        VEC_ENTRY(analysis->kernels, seen, MAP_KEYS(kernel.name, kernel.activity),
                  (struct kernel_time){kernel.name, kernel.activity, UNKNOWN});
    sum->time = add_known(sum->time, kernel.time);
}

static void add_kernels(struct analysis *analysis, struct map *seen, const struct compile *compile)
{
    CLEANUP(time_split_free) struct time_split split = time_split_of(compile);
    VEC_EACH (kernel, compile->kernels)
        add_kernel(analysis, seen, *kernel);
    VEC_EACH (build, split.cpp_builds)
        if (build->name)
            add_kernel(analysis, seen, *build);
}

/* tritonparse's times, for the kernels that the trace gives none for. */
static void add_triton_kernels(struct analysis *analysis, struct map *seen)
{
    size_t traced = analysis->kernels.count;
    VEC_EACH (stage, analysis->run->triton_stages)
        if ((size_t)map_get(seen, MAP_KEYS(stage->kernel, KERNEL_COMPILE)) >= traced)
            add_kernel(analysis, seen,
                       (struct kernel_time){stage->kernel, KERNEL_COMPILE, stage->time});
}

struct analysis analysis_create(const struct run *run, const struct analysis_options *options)
{
    struct analysis analysis = {.run = run, .totals = run_totals(run)};
    CLEANUP(map_free) struct map phases = {0}, kernels = {0};
    RUN_EACH_COMPILE (where, run)
        VEC_PUSH(analysis.slowest, where);
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        add_phases(&analysis, &phases, where.compile);
        add_kernels(&analysis, &kernels, where.compile);
    }
    add_triton_kernels(&analysis, &kernels);
    VEC_SORT_BY_KEY(each, analysis.slowest, each->compile->time, DESCENDING);
    VEC_SORT_BY(analysis.phases, self, DESCENDING);
    VEC_SORT_BY(analysis.kernels, time, DESCENDING);

    struct finder finder = {run, run->pool, .findings = &analysis.findings};
    find_graph_breaks(&finder);
    find_failures(&finder);
    find_export_issues(&finder);
    analysis.ranks = ranks_compare(&finder);
    find_recompiles(&finder);
    find_uncompiled(&finder);
    find_crashes(&finder);
    find_cudagraph_trouble(&finder);
    find_wasted_profiling(&finder);
    find_cache_bypasses(&finder);
    find_cache_misses(&finder, options->baseline);
    find_vllm_misses(&finder, options->baseline);
    analysis.matmuls = matmuls_analyze(run, &options->matmuls, &analysis.findings);
    analysis.runtime =
        runtime_analyze(run, &analysis.matmuls.device, options->profiled_id, &analysis.findings);
    micros step = analysis.totals.step_time;
    find_repeated_blocks(&finder,
                         step > 0 ? step : from_seconds(analysis.runtime.step.likely_ns / 1e9));
    analysis.server_start = server_start_of(run);
    find_slow_server_start(run, &analysis.server_start, &analysis.findings);
    find_slow_stages(run, &analysis.phases, &analysis.findings);
    map_free(&finder.groups);
    analysis.costs = attribution_create(run, NULL);
    analysis.triton_stages = triton_stage_totals(run);
    findings_rank(&analysis.findings);
    findings_restore_saved(run, &analysis.findings);
    analysis.headline = headline_choose(run, &analysis.totals, analysis.server_start.total,
                                        &analysis.findings, &analysis.phases);
    text_vec fixes = {0};
    VEC_EACH (finding, analysis.findings)
        if (finding->fix)
            VEC_PUSH(fixes, finding->fix);
    analysis.fix = fixes_join(run->pool, &fixes);
    VEC_FREE(fixes);
    analysis.calls = run_calls(run);
    analysis.stalls = run_stalls(run);
    analysis.notes = run_notes(run, &analysis.totals);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    VEC_FREE(analysis->slowest);
    VEC_FREE(analysis->phases);
    VEC_FREE(analysis->kernels);
    findings_free(&analysis->findings);
    attribution_free(&analysis->costs);
    VEC_FREE(analysis->triton_stages);
    rank_report_free(&analysis->ranks);
    matmul_report_free(&analysis->matmuls);
    VEC_FREE(analysis->calls);
    VEC_FREE(analysis->stalls);
    runtime_report_free(&analysis->runtime);
    VEC_FREE(analysis->notes);
}
