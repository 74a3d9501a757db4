#include "analysis/compare/compare.h"

struct cost_selection verdict_costs(const struct comparison *comparison, enum cost_kind kind)
{
    /* Logs of different kinds miss different compiles, so only their totals can be compared. */
    const struct compared_runs *runs = &comparison->runs;
    bool by_unit = runs->by_function && runs->same_timing;
    return (struct cost_selection){kind, true, .left_out = by_unit ? &comparison->left_out : NULL};
}

struct comparison compare_runs(run_vec all, enum comparison_purpose purpose)
{
    struct comparison found = {.runs = compared_runs_of(all, purpose == FOR_VERDICT)};
    const struct compared_runs *runs = &found.runs;
    const struct digest *baseline = runs->typical[BEFORE] ? &runs->typical[BEFORE]->digest : NULL;
    VEC_EACH (run, runs->all) {
        run->pairing = pairing_create(runs, baseline, &run->digest);
        /* A function that went must not pay for one that grew. */
        VEC_EACH (pair, run->pairing->sides[BEFORE])
            if (pair->result != PAIRED && pair->result != GONE_WITH_BREAK &&
                (pair->result != GONE || pair->unit->function || !pair->unit->outside_compiles))
                set_add(&found.left_out, MAP_KEY(pair->unit));
    }
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        found.sites[kind] = sites_compare(runs, kind);
    for (enum cost_kind kind = COST_TIME; kind <= (runs->has_work ? COST_WORK : COST_TIME); kind++)
        found.costs[kind] =
            costs_tabulate(runs, purpose == FOR_VERDICT ? verdict_costs(&found, kind)
                                                        : (struct cost_selection){.kind = kind});
    found.sizes = sizes_compare(runs->typical[AFTER]->pairing);
    found.settings = settings_compare(runs);
    return found;
}

void comparison_free(struct comparison *comparison)
{
    VEC_EACH (run, comparison->runs.all)
        pairing_free(run->pairing);
    compared_runs_free(&comparison->runs);
    set_free(&comparison->left_out);
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        site_difference_free(&comparison->sites[kind]);
    costs_free(&comparison->costs[COST_TIME]);
    costs_free(&comparison->costs[COST_WORK]);
    VEC_FREE(comparison->sizes);
    VEC_FREE(comparison->settings);
}
