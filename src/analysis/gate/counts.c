/* Judges recompiles, graph breaks, failures and unfinished compiles. */
#include "analysis/findings/finders.h"
#include "analysis/gate/steps.h"

#include <inttypes.h>
#include <math.h>

/* Where to keep the index of the finding that has a site's advice. Only breaks differ by line. */
static int64_t *advice_slot(struct map *advice, const struct compile *compile,
                            enum finding_kind kind, const char *file, int64_t line)
{
    bool is_break = kind == FINDING_GRAPH_BREAK;
    return map_slot(advice, MAP_KEYS(compile, kind, is_break ? file : NULL, is_break ? line : 0));
}

/* Adds a regression for each site. `total` gives the numbers, and `lead` starts each message. */
static void regress_at_each(struct verdict *verdict, const struct compared_run *run,
                            occurrence_vec sites, const char *lead, struct change total)
{
    CLEANUP(findings_free) finding_vec findings = {0};
    CLEANUP(finder_free) struct finder finder = {&run->run, run->run.pool, .findings = &findings};
    find_graph_breaks(&finder);
    find_failures(&finder);
    find_recompiles(&finder);
    CLEANUP(map_free) struct map advice = {0};
    for (size_t i = findings.count; i--;) {
        const struct finding *finding = &findings.items[i];
        VEC_EACH (where, finding->compiles)
            if (finding->remedy)
                *advice_slot(&advice, where->compile, finding->kind, finding->file, finding->line) =
                    (int64_t)i;
    }
    VEC_EACH (each, sites) {
        const struct compile_site *site = each->site;
        const enum finding_kind kinds[] = {
            FINDING_RECOMPILE, FINDING_GRAPH_BREAK,
            site->compile->limit ? FINDING_RECOMPILE_LIMIT : FINDING_FAILURE, FINDING_UNFINISHED};
        int64_t finding =
            *advice_slot(&advice, site->compile, kinds[site->kind], site->file, site->line);
        struct change change = total;
        change.message =
            pool_format(verdict->pool, "%s %s", lead, occurrence_text(verdict->pool, each));
        change.function = site->name;
        change.reason = site->reason;
        change.file = site->file;
        change.line = site->line;
        change.code = site->code;
        change.test = site->compile->test;
        if (finding >= 0) {
            change.remedy = findings.items[finding].remedy;
            change.fix = text_or(findings.items[finding].fix, findings.items[finding].example);
        }
        change.subject = each->pair->function;
        change.site = total.scope == OF_BUDGET ? NULL : each;
        verdict_regress(verdict, change);
    }
    if (!sites.count)
        verdict_regress(verdict, total);
}

static struct change describe_total(struct pool *pool, enum site_kind kind, int64_t before,
                                    int64_t after)
{
    return (struct change){
        OF_TOTAL, (double)before, (double)after,
        .message = pool_format(pool, "The number of %s went from %" PRId64 " to %" PRId64,
                               SITE_WORDS[kind].label, before, after)};
}

static void judge_sites(const struct gate *gate, enum site_kind kind)
{
    struct pool *pool = gate->pool;
    struct verdict *verdict = gate->verdict;
    const struct site_difference *found = &gate->comparison->sites[kind];
    struct site_range before = found->ranges[BEFORE], after = found->ranges[AFTER];
    bool is_suite = gate->runs->typical[BEFORE]->digest.is_suite || found->run->digest.is_suite;
    /* Some logs give a total but no sites. */
    size_t above = VEC_SUM(size_t, run, gate->runs->sides[AFTER],
                           digest_site_count(&run->digest, kind) > before.most);
    size_t worse = MAX(found->runs_adding, is_suite ? 0 : above);
    if (found->varies && before.least != before.most)
        verdict_warn(verdict, "The baseline's %s vary from %" PRId64 " to %" PRId64 ".",
                     SITE_WORDS[kind].label, before.least, before.most);
    /* Where the baseline itself varies, one worse run is chance, so most runs must be. */
    if (found->varies ? worse * 2 > found->runs_matched : worse > 0) {
        regress_at_each(verdict, found->run, found->added, "New",
                        describe_total(pool, kind, before.most, after.most));
        return;
    }
    VEC_EACH (each, found->added)
        verdict_warn(verdict, "Some runs have a new %s.", occurrence_text(pool, each));
    VEC_EACH (each, found->shared)
        verdict_warn(verdict, "Tests that now share a process may be why there is a new %s.",
                     occurrence_text(pool, each));
    if (!is_suite && after.most < before.least)
        verdict_improve(verdict, describe_total(pool, kind, before.least, after.most));
    VEC_EACH (each, found->removed)
        if (is_suite && !found->varies)
            verdict_improve(verdict, (struct change){OF_FUNCTION, (double)each->count, 0,
                                                     pool_format(pool, "No more %s",
                                                                 occurrence_text(pool, each)),
                                                     .function = each->site->name});
}

bool judge_count(const struct gate *gate, enum site_kind kind)
{
    const struct site_range *ranges = gate->comparison->sites[kind].ranges;
    struct site_range before = ranges[BEFORE], after = ranges[AFTER];
    const struct compared_run *silent = (before.worst ? after : before).silent;
    struct measure *measure = verdict_measure(
        gate->verdict, SITE_WORDS[kind].metric, SITE_WORDS[kind].label,
        before.worst ? (double)before.most : NAN, after.worst ? (double)after.most : NAN, NAN);
    /* A version 1 file does not say how often a suite met each break. */
    const struct digest *baseline = &gate->runs->typical[BEFORE]->digest;
    if (kind == SITE_BREAK && baseline->is_suite && baseline->is_unordered && after.worst) {
        CLEANUP(vec_free)
        occurrence_vec sites = sites_of(gate->runs, after.worst, kind);
        measure->label = "graph break sites";
        measure->current = (double)sites.count;
    }
    if (before.worst && after.worst) {
        judge_sites(gate, kind);
        return true;
    }
    measure->result = CHECK_SKIPPED;
    if (before.worst || after.worst)
        verdict_warn(gate->verdict, "The number of %s is not compared: %s does not give it.",
                     SITE_WORDS[kind].label, silent->path);
    return false;
}

void judge_count_budget(struct gate *gate, enum site_kind kind, int64_t budget)
{
    struct site_range range = gate->comparison->sites[kind].ranges[AFTER];
    const char *label = SITE_WORDS[kind].label;
    if (budget != UNKNOWN && range.silent)
        error_set(&gate->obstacle, "%s does not give the number of %s; record it with TORCH_TRACE",
                  range.silent->path, label);
    if (budget == UNKNOWN || !range.worst)
        return;
    verdict_measure(gate->verdict, SITE_WORDS[kind].metric,
                    pool_format(gate->pool, "budget for %s", label), NAN, (double)range.most,
                    (double)budget);
    if (range.most <= budget)
        return;
    const char *lead = pool_format(gate->pool, "%" PRId64 " is over the budget of %" PRId64 ":",
                                   range.most, budget);
    CLEANUP(vec_free)
    occurrence_vec sites = sites_of(gate->runs, range.worst, kind);
    regress_at_each(gate->verdict, range.worst, sites, lead,
                    (struct change){OF_BUDGET, (double)budget, (double)range.most,
                                    .message = pool_format(gate->pool, "%s %s", lead, label)});
}
