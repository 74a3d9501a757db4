#include "model/process_estimates.h"

#include "base/map.h"

#include <math.h>

/* Gives each node estimate to a matmul of the same size, in Inductor's units of 4 bytes. Unmatched
 * nodes stay in the list. */
static void join_by_bytes(struct compile *compile)
{
    CLEANUP(chains_free) struct chains by_size = {0};
    for (size_t i = compile->matmuls.count; i--;) {
        double fours = floor(matmul_bytes(&compile->matmuls.items[i]) / 4);
        chains_prepend(&by_size, MAP_KEY(fours), i);
    }
    size_t left = 0;
    VEC_EACH (node, compile->node_estimates) {
        double fours = floor((double)node->bytes / 4);
        int64_t *at = map_slot(&by_size.firsts, MAP_KEY(fours));
        while (*at >= 0 && !matmul_free_sites(&compile->matmuls.items[*at]))
            *at = chains_next(&by_size, *at);
        if (*at >= 0)
            tallies_add(&compile->matmuls.items[*at].estimates, node->value, 1);
        else
            compile->node_estimates.items[left++] = *node;
    }
    compile->node_estimates.count = left;
}

/* Bytes differ for a view of a larger buffer, and for one tensor given twice. So if as many nodes
 * as call sites are left, pair them in order while their sizes are within a factor of two. */
static void join_in_order(struct compile *compile)
{
    int64_t free_sites = VEC_SUM_KNOWN(matmul, compile->matmuls, matmul_free_sites(matmul));
    if (free_sites != (int64_t)compile->node_estimates.count)
        return;
    size_t next = 0;
    VEC_EACH (matmul, compile->matmuls) {
        while (next < compile->node_estimates.count && matmul_free_sites(matmul)) {
            const struct node_estimate *node = &compile->node_estimates.items[next++];
            if (fabs(log2((double)node->bytes / matmul_bytes(matmul))) > 1)
                return;
            tallies_add(&matmul->estimates, node->value, 1);
        }
    }
}

static void join_nodes(struct compile *compile)
{
    if (!compile->matmuls.count || !compile->node_estimates.count)
        return;
    /* A trace has given its estimates to the matmuls already. */
    if (!VEC_ANY(graph, compile->graph_estimates, !graph->from_console)) {
        join_by_bytes(compile);
        join_in_order(compile);
    }
    VEC_FREE(compile->node_estimates);
}

static double bytes_per_unit(const struct process *process)
{
    CLEANUP(vec_free) tally_vec rates = {0};
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        VEC_EACH (graph, compile->graph_estimates)
            if (graph->bytes_per_unit > 0)
                tallies_add(&rates, graph->bytes_per_unit, 1);
    return tallies_median(&rates);
}

/* Only the bytes that an op writes are logged, so the rates that estimates imply are too low, and
 * for a reduction far too low. A high rate proves milliseconds, but a low one proves nothing. */
static enum estimate_unit decide_unit(const struct process *process)
{
    /* 20 TB/s if the unit is the nanosecond, which no device has. */
    const double impossible_rate = 2e4;
    bool any = false;
    double matmul_rate = NAN;
    EACH_COMPILE_AND_OUTSIDE (compile, process) {
        any |= VEC_ANY(graph, compile->graph_estimates, graph->total > 0);
        VEC_EACH (matmul, compile->matmuls)
            VEC_EACH (estimate, matmul->estimates)
                if (estimate->value > 0)
                    matmul_rate = fmax(matmul_rate, matmul_bytes(matmul) / estimate->value);
    }
    if (!any)
        return UNIT_UNKNOWN;
    double rate = bytes_per_unit(process);
    int64_t version = process_torch_version(process);
    if (rate > impossible_rate || version > 209)
        return UNIT_MILLISECONDS;
    /* Nightly builds of 2.9 have both units, so there a rate that a device could have decides. */
    const double least_gbs = 100;
    if (rate > least_gbs || (version != UNKNOWN && version < 209))
        return UNIT_NANOSECONDS;
    return version == 209 || matmul_rate > 10 * impossible_rate ? UNIT_MILLISECONDS
                                                                : UNIT_NANOSECONDS;
}

void process_finalize_estimates(struct process *process)
{
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        join_nodes(compile);
    process->estimate_unit = decide_unit(process);
    double unit_ns = estimate_unit_ns(process->estimate_unit);
    EACH_COMPILE_AND_OUTSIDE (compile, process)
        VEC_EACH (matmul, compile->matmuls)
            matmul->estimate_ns = tallies_median(&matmul->estimates) * unit_ns;
}

double process_implied_bandwidth(const struct process *process)
{
    return bytes_per_unit(process) / estimate_unit_ns(process->estimate_unit) * 1e9;
}

double compile_estimate_ns(const struct process *process, const struct compile *compile)
{
    double total = VEC_SUM(double, graph, compile->graph_estimates, fmax(graph->total, 0));
    return total > 0 ? total * estimate_unit_ns(process->estimate_unit) : NAN;
}
