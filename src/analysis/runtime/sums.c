/* Adds up the rows of all a run's profiles. */
#include "analysis/runtime/steps.h"

struct sums {
    struct runtime_report *report;
    struct pool *pool;
    const char *id;
    struct map graphs, kernels, sites, idle, breaks;
};

#define GRAPH_KEY(graph) MAP_KEYS((graph)->key, (graph)->id, (graph)->part, (graph)->is_backward)

static bool is_chosen(const struct sums *sums, const struct profiled_graph *graph)
{
    return !sums->id || (graph && text_equal(graph->id, sums->id));
}

static struct graph_row *graph_row_of(struct sums *sums, const struct profiled_graph *graph)
{
    struct graph_row row = {*graph, 0};
    row.graph.calls = row.graph.replays = 0;
    return VEC_ENTRY(sums->report->graphs, &sums->graphs, GRAPH_KEY(graph), row);
}

/* Makes the rows of all graphs first, so that they can be sorted before kernels refer to them. */
static void add_graphs(struct sums *sums, const struct run *run)
{
    VEC_EACH (profile, run->profiles) {
        VEC_EACH (graph, profile->graphs) {
            if (!is_chosen(sums, graph))
                continue;
            struct profiled_graph *sum = &graph_row_of(sums, graph)->graph;
            sum->calls = add_known(sum->calls, graph->calls);
            sum->replays = add_known(sum->replays, graph->replays);
        }
        VEC_EACH (kernel, profile->kernels) {
            const struct profiled_graph *graph = profile_graph(profile, kernel->graph);
            if (graph && is_chosen(sums, graph))
                graph_row_of(sums, graph)->device_ns += kernel->device_ns;
        }
    }
    VEC_SORT_BY(sums->report->graphs, device_ns, DESCENDING);
    map_free(&sums->graphs);
    VEC_EACH (row, sums->report->graphs)
        map_index(&sums->graphs, GRAPH_KEY(&row->graph));
}

static void add_sites(struct sums *sums, struct kernel_row *row, const struct timed_kernel *kernel)
{
    VEC_EACH (site, kernel->sites) {
        struct str key = MAP_KEYS(row - sums->report->kernels.items, site->nodes, site->module);
        if (map_get(&sums->sites, key) < 0)
            row->module = row->timed.sites.count
                              ? common_module(sums->pool, row->module, site->module)
                              : site->module;
        struct timed_site *sum = VEC_ENTRY(row->timed.sites, &sums->sites, key,
                                           {.nodes = site->nodes, .module = site->module});
        sum->calls = add_known(sum->calls, site->calls);
        sum->device_ns += site->device_ns;
    }
}

static void add_kernel(struct sums *sums, const struct timed_kernel *kernel,
                       const struct profiled_graph *graph)
{
    struct runtime_report *report = sums->report;
    struct kernel_row empty = {.timed = *kernel};
    empty.timed.graph = graph ? graph_row_of(sums, graph) - report->graphs.items : UNKNOWN;
    empty.timed.calls = 0, empty.timed.device_ns = empty.timed.busy_ns = 0;
    memset(&empty.timed.sites, 0, sizeof empty.timed.sites);
    struct kernel_identity identity = kernel_identity(&empty.timed);
    struct kernel_row *row = VEC_ENTRY(report->kernels, &sums->kernels, MAP_KEY(identity), empty);
    row->timed.calls = add_known(row->timed.calls, kernel->calls);
    row->timed.device_ns += kernel->device_ns;
    row->timed.busy_ns += kernel->busy_ns;
    add_sites(sums, row, kernel);
    tallies_add(&row->medians, kernel->median_ns, kernel->calls);
    if (!isnan(kernel->op_ns))
        tallies_add(&row->op_medians, kernel->op_ns, kernel->calls);
}

static void count_kernel(struct runtime_totals *totals, const struct timed_kernel *kernel)
{
    totals->calls = add_known(totals->calls, kernel->calls);
    totals->device_ns += kernel->device_ns;
    totals->busy_ns += kernel->busy_ns;
    totals->window_ns += kernel->busy_ns;
    totals->compiled_ns += kernel->is_compiled ? kernel->device_ns : 0;
    totals->placed_ns += kernel->file ? kernel->device_ns : 0;
    totals->collective_ns += kernel->kind == WORK_COLLECTIVE ? kernel->device_ns : 0;
}

static void add_idle(struct sums *sums, const struct idle_time *idle)
{
    struct idle_time empty = *idle;
    empty.graph = UNKNOWN, empty.gaps = 0, empty.idle_ns = empty.cost_ns = 0;
    struct idle_time *row =
        VEC_ENTRY(sums->report->idle, &sums->idle,
                  MAP_KEYS(idle->cause, idle->context, idle->op, idle->file, idle->line), empty);
    row->gaps = add_known(row->gaps, idle->gaps);
    row->idle_ns += idle->idle_ns;
    row->cost_ns += idle->cost_ns;
}

static void add_break(struct sums *sums, const struct timed_break *each)
{
    struct timed_break empty = *each;
    empty.count = 0, empty.host_ns = 0;
    struct timed_break *row =
        VEC_ENTRY(sums->report->breaks, &sums->breaks,
                  MAP_KEYS(each->file ? NULL : each->id, each->file, each->line), empty);
    row->count = add_known(row->count, each->count);
    row->host_ns += each->host_ns;
}

static void add_profile(struct sums *sums, const struct profile *profile)
{
    struct runtime_report *report = sums->report;
    if (!report->ranks.count || VEC_LAST(report->ranks)->rank != profile->rank)
        VEC_PUSH(report->ranks, (struct runtime_totals){.rank = profile->rank, .compiled_ns = NAN});
    struct runtime_totals *both[] = {&report->totals, VEC_LAST(report->ranks)};
    both[1]->steps = add_exact(both[1]->steps, profile->steps);
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (profile->has_graph_ranges)
            both[i]->compiled_ns = fmax(both[i]->compiled_ns, 0);
        both[i]->exposed_ns += sums->id ? NAN : profile->exposed_ns;
    }
    VEC_EACH (kernel, profile->kernels) {
        const struct profiled_graph *graph = profile_graph(profile, kernel->graph);
        if (!is_chosen(sums, graph))
            continue;
        add_kernel(sums, kernel, graph);
        count_kernel(both[0], kernel);
        count_kernel(both[1], kernel);
    }
    VEC_EACH (idle, profile->idle) {
        if (!is_chosen(sums, profile_graph(profile, idle->graph)))
            continue;
        add_idle(sums, idle);
        both[0]->window_ns += idle->idle_ns;
        both[1]->window_ns += idle->idle_ns;
    }
    VEC_EACH (each, profile->breaks)
        if (!sums->id || text_equal(each->id, sums->id))
            add_break(sums, each);
}

static void add_to(struct time_sum *sum, const struct timed_kernel *kernel)
{
    sum->calls = add_known(sum->calls, kernel->calls);
    sum->device_ns += kernel->device_ns;
}

/* A fused kernel's time goes whole to its first line. */
static void sum_kernels(struct runtime_report *report, struct pool *pool)
{
    CLEANUP(map_free) struct map lines = {0};
    VEC_EACH (row, report->kernels) {
        const struct timed_kernel *kernel = &row->timed;
        const struct profiled_graph *graph = row_graph(report, row);
        add_to(&report->kinds[kernel->kind], kernel);
        if (kernel->is_compiled || kernel->joined_by != JOIN_NONE)
            add_to(&report->joins[kernel->joined_by], kernel);
        if (!kernel->file)
            continue;
        struct line_row *line =
            VEC_ENTRY(report->lines, &lines, MAP_KEYS(kernel->file, kernel->line),
                      {kernel->file, kernel->code, row->module, kernel->line, 0, 0, 0});
        line->code = text_or(line->code, kernel->code);
        /* The logs name modules only in a forward graph. */
        if (!graph || !graph->is_backward)
            line->module = line->device_ns > line->backward_ns
                               ? common_module(pool, line->module, row->module)
                               : row->module;
        line->calls = add_known(line->calls, kernel->calls);
        line->device_ns += kernel->device_ns;
        line->backward_ns += graph && graph->is_backward ? kernel->device_ns : 0;
    }
    VEC_SORT_BY(report->lines, device_ns, DESCENDING);
}

void sum_profiles(struct runtime_report *report, const struct run *run, const char *id)
{
    struct sums sums = {.report = report, .pool = run->pool, .id = id};
    report->totals = (struct runtime_totals){.rank = UNKNOWN, .steps = UNKNOWN, .compiled_ns = NAN};
    add_graphs(&sums, run);
    VEC_EACH (profile, run->profiles)
        add_profile(&sums, profile);
    VEC_EACH (rank, report->ranks)
        report->totals.steps = MAX(report->totals.steps, rank->steps);
    VEC_EACH (row, report->kernels) {
        row->timed.median_ns = fmax(tallies_median(&row->medians), 0);
        if (!isnan(row->timed.op_ns))
            row->timed.op_ns = fmax(tallies_median(&row->op_medians), 0);
        VEC_FREE(row->medians);
        VEC_FREE(row->op_medians);
    }
    VEC_SORT_BY(report->kernels, timed.device_ns, DESCENDING);
    VEC_SORT_BY(report->idle, idle_ns, DESCENDING);
    VEC_SORT_BY(report->breaks, host_ns, DESCENDING);
    sum_kernels(report, run->pool);
    struct map *maps[] = {&sums.graphs, &sums.kernels, &sums.sites, &sums.idle, &sums.breaks};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
}
