#include "analysis/analysis.h"

#include "analysis/findings/fixes.h"
#include "analysis/notes.h"
#include "analysis/slow_compile/slow_compile.h"

struct analysis analysis_create(const struct run *run, const struct analysis_options *options)
{
    struct analysis analysis = {.run = run,
                                .totals = run_totals(run),
                                .phases = run_phases(run),
                                .kernels = run_kernel_times(run),
                                .triton_stages = run_triton_stages(run),
                                .calls = run_calls(run),
                                .stalls = run_stalls(run)};
    RUN_EACH_COMPILE (where, run)
        VEC_PUSH(analysis.slowest, where);
    VEC_SORT_BY_KEY(each, analysis.slowest, each->compile->time, DESCENDING);

    CLEANUP(finder_free)
    struct finder finder = {run, run->pool, &analysis.findings, .networks = networks_find(run)};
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
    micros step = analysis.totals.steps.median;
    find_repeated_blocks(&finder,
                         step > 0 ? step : from_seconds(analysis.runtime.step.likely_ns / 1e9));
    analysis.server_start = server_start_of(run);
    find_slow_server_start(run, &analysis.server_start, &analysis.findings);
    find_slow_stages(&finder, &analysis.totals, &analysis.phases, &analysis.triton_stages);
    analysis.costs = attribution_create(run, NULL);
    findings_rank(&analysis.findings);
    findings_restore_saved(run, &analysis.findings);
    analysis.headline = headline_choose(run, &analysis.totals, analysis.server_start.total,
                                        &analysis.findings, &analysis.phases);
    CLEANUP(vec_free) text_vec fixes = {0};
    VEC_EACH (finding, analysis.findings)
        VEC_PUSH(fixes, finding->fix);
    analysis.fix = fixes_join(run->pool, &fixes);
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
