#include "analysis/ranks/ranks.h"

#include "analysis/findings/advice.h"
#include "analysis/ranks/rank_partition.h"
#include "model/process_estimates.h"

#include <inttypes.h>

enum {
    GROUPS_IN_FINDING = 12
};

static const char *const ASPECT_KEYS[] = {"compiles", "cache",           "collectives",
                                          "tensors",  "execution_order", NULL};

static const char *const ASPECT_LABELS[] = {"compiles", "cache results", "collective order",
                                            "tensor shapes", "execution order"};
const char *const RANK_RESULT_KEYS[] = {"not logged", "one rank only", "agree", "differ", NULL};

static const struct field GROUP_FIELDS[] = {
    {FIELD(struct rank_group, ranks, "ranks", FIELD_TEXT)},
    {FIELD(struct rank_group, count, "count", FIELD_COUNT)},
    {FIELD(struct rank_group, where, "first_difference", FIELD_TEXT)},
    {FIELD(struct rank_group, has, "has", FIELD_TEXT)},
    {FIELD(struct rank_group, others_have, "others_have", FIELD_TEXT)},
};
static const struct schema GROUP_SCHEMA = SCHEMA(struct rank_group, GROUP_FIELDS);

static const struct field CHECK_FIELDS[] = {
    {FIELD(struct rank_check, aspect, "aspect", FIELD_CHOICE), .choices = ASPECT_KEYS},
    {FIELD(struct rank_check, label, "label", FIELD_TEXT)},
    {FIELD(struct rank_check, result, "result", FIELD_CHOICE), .choices = RANK_RESULT_KEYS},
    {FIELD(struct rank_check, groups, "groups", FIELD_LIST), .items = &GROUP_SCHEMA},
    {FIELD(struct rank_check, missing, "no_data", FIELD_TEXT)},
    {FIELD(struct rank_check, partial, "partial_data", FIELD_TEXT)},
};
static const struct schema CHECK_SCHEMA = SCHEMA(struct rank_check, CHECK_FIELDS);

static const struct field TIME_FIELDS[] = {
    {FIELD(struct rank_time, rank, "rank", FIELD_COUNT)},
    {FIELD(struct rank_time, time, "time_s", FIELD_SECONDS)},
    {FIELD(struct rank_time, compiles, "compiles", FIELD_COUNT)},
    {FIELD(struct rank_time, recompiles, "recompiles", FIELD_COUNT)},
    {FIELD(struct rank_time, differs, "differs", FIELD_FLAG)},
};
static const struct schema TIME_SCHEMA = SCHEMA(struct rank_time, TIME_FIELDS);

static const struct field RUNTIME_FIELDS[] = {
    {FIELD(struct rank_runtime, id, "id", FIELD_TEXT)},
    {FIELD(struct rank_runtime, function, "function", FIELD_TEXT)},
    {FIELD(struct rank_runtime, ranks, "ranks", FIELD_COUNT)},
    {FIELD(struct rank_runtime, fastest_rank, "fastest_rank", FIELD_COUNT)},
    {FIELD(struct rank_runtime, fastest_ns, "fastest_ns", FIELD_NUMBER)},
    {FIELD(struct rank_runtime, slowest_rank, "slowest_rank", FIELD_COUNT)},
    {FIELD(struct rank_runtime, slowest_ns, "slowest_ns", FIELD_NUMBER)},
};
static const struct schema RUNTIME_SCHEMA = SCHEMA(struct rank_runtime, RUNTIME_FIELDS);

static const struct field REPORT_FIELDS[] = {
    {FIELD(struct rank_report, slowest, "slowest_rank", FIELD_COUNT)},
    {FIELD(struct rank_report, longest_wait, "longest_wait_s", FIELD_SECONDS)},
    {FIELD(struct rank_report, total_wait, "total_wait_s", FIELD_SECONDS)},
    {FIELD(struct rank_report, ranks, "times", FIELD_LIST), .items = &TIME_SCHEMA},
    {FIELD(struct rank_report, checks, "checks", FIELD_LIST), .items = &CHECK_SCHEMA},
    {FIELD(struct rank_report, runtimes, "runtimes", FIELD_LIST), .items = &RUNTIME_SCHEMA},
};
const struct schema RANK_REPORT_SCHEMA = SCHEMA(struct rank_report, REPORT_FIELDS);

/* Ascending numbers as "0-4, 7", or NULL for none. */
static const char *rank_ranges(struct pool *pool, rank_vec list)
{
    const int64_t *ranks = list.items;
    size_t count = list.count;
    struct buf text = {0};
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && ranks[last + 1] - 1 == ranks[last];)
            last++;
        buf_printf(&text, "%s%" PRId64, first ? ", " : "", ranks[first]);
        if (last > first)
            buf_printf(&text, "-%" PRId64, ranks[last]);
    }
    return pool_take_optional(pool, &text);
}

/* Fills in where the group first differs from the largest, and returns that compile, if any. */
static struct compile_ref locate(struct pool *pool, struct rank_group *group, enum aspect aspect,
                                 struct first_difference difference)
{
    if (!difference.own)
        return (struct compile_ref){0};
    struct compile_ref where =
        difference.own->where.compile ? difference.own->where : difference.other->where;
    group->has = rank_fact_describe(pool, difference.own, aspect);
    group->others_have = rank_fact_describe(pool, difference.other, aspect);
    if (aspect == ASPECT_COMPILES || !where.compile)
        group->where = pool_format(pool, "at position %zu", difference.step);
    else if (aspect == ASPECT_CACHE)
        group->where = pool_format(pool, "in compile %s", where.compile->id);
    else
        group->where =
            pool_format(pool, "at op %zu of compile %s", difference.step, where.compile->id);
    return where;
}

static const char *describe_group(struct pool *pool, const struct rank_group *group,
                                  const struct rank_group *usual)
{
    bool one = group->count == 1, one_other = usual->count == 1;
    if (!group->where)
        return pool_format(pool, "rank%s %s, from one of the smaller groups", one ? "" : "s",
                           group->ranks);
    return pool_format(pool, "%s, rank%s %s %s %s, but rank%s %s %s %s", group->where,
                       one ? "" : "s", group->ranks, one ? "has" : "have", group->has,
                       one_other ? "" : "s", usual->ranks, one_other ? "has" : "have",
                       group->others_have);
}

static const enum advice_id ASPECT_ADVICE[] = {
    [ASPECT_COMPILES] = ADVICE_RANKS_COMPILES,       [ASPECT_CACHE] = ADVICE_RANKS_CACHE,
    [ASPECT_COLLECTIVES] = ADVICE_RANKS_COLLECTIVES, [ASPECT_TENSORS] = ADVICE_RANKS_TENSORS,
    [ASPECT_EXECUTION] = ADVICE_RANKS_EXECUTION,
};

static void add_divergence(struct pool *pool, finding_vec *findings, const struct rank_check *check,
                           struct compile_ref first)
{
    struct finding *finding = finding_add(findings, FINDING_RANK_DIVERGENCE);
    const struct rank_group *usual = check->groups.items;
    finding->message = pool_format(pool, "Ranks differ in %s: %s", check->label,
                                   describe_group(pool, usual + 1, usual));
    finding_advise(finding, pool, ASPECT_ADVICE[check->aspect], NULL);
    if (first.compile) {
        finding_place_at(finding, compile_frame(first.compile));
        finding_count(finding, first,
                      check->aspect <= ASPECT_CACHE ? first.compile->time : UNKNOWN);
    }
    finding->count = 0;
    for (size_t i = 1; i < check->groups.count; i++) {
        finding->count += usual[i].count;
        if (i > 1 && i <= GROUPS_IN_FINDING)
            finding_add_detail(finding, pool, describe_group(pool, usual + i, usual));
    }
    if (check->groups.count > GROUPS_IN_FINDING + 1)
        finding_format_detail(finding, pool, "and %zu more groups",
                              check->groups.count - GROUPS_IN_FINDING - 1);
    if (check->missing)
        finding_format_detail(finding, pool, "No data from ranks %s", check->missing);
}

static void check_aspect(const struct run *run, struct rank_report *report, enum aspect aspect,
                         finding_vec *findings)
{
    struct rank_check *check = SCHEMA_ADD(report->checks, CHECK_SCHEMA);
    CLEANUP(rank_partition_free)
    struct rank_partition partition = rank_partition_create(run, aspect);
    const struct rank_set *largest = partition.sets.items;
    check->aspect = aspect;
    check->label = ASPECT_LABELS[aspect];
    check->missing = rank_ranges(run->pool, partition.missing);
    check->partial = rank_ranges(run->pool, partition.partial);
    struct compile_ref first = {0};
    VEC_EACH (set, partition.sets) {
        struct rank_group *group = SCHEMA_ADD(check->groups, GROUP_SCHEMA);
        group->ranks = rank_ranges(run->pool, set->ranks);
        group->count = (int64_t)set->ranks.count;
        check->result = set != largest     ? RANKS_DIFFER
                        : group->count > 1 ? RANKS_AGREE
                                           : RANKS_ONLY_ONE;
        if (set == largest)
            continue;
        struct compile_ref where =
            locate(run->pool, group, aspect, rank_sets_first_difference(set, largest));
        first = set == largest + 1 ? where : first;
        VEC_EACH (rank, set->ranks)
            report->ranks.items[VEC_BISECT(each, report->ranks, each->rank < *rank)].differs = true;
    }
    if (check->result == RANKS_DIFFER)
        add_divergence(run->pool, findings, check, first);
}

static void find_missing_waits(struct finder *finder)
{
    struct pool *pool = finder->pool;
    RUN_EACH_COMPILE (where, finder->run) {
        const struct compile *compile = where.compile;
        VEC_EACH (graph, compile->schedules) {
            if (graph->wait_calls == UNKNOWN || graph->collective_calls <= graph->wait_calls)
                continue;
            const char *message = pool_format(pool,
                                              "The code of compile %s starts %" PRId64
                                              " collective%s but waits for %" PRId64,
                                              compile->id, graph->collective_calls,
                                              plural(graph->collective_calls), graph->wait_calls);
            struct finding *finding =
                finder_group(finder, FINDING_MISSING_WAIT, message, compile_frame(compile));
            finding->message = message;
            finding_advise(finding, pool, ADVICE_MISSING_WAIT, NULL);
            finding_count(finding, where, UNKNOWN);
        }
    }
    VEC_EACH (finding, *finder->findings) {
        CLEANUP(vec_free) text_vec ranks = {0};
        VEC_EACH (where, finding->compiles)
            if (finding->kind == FINDING_MISSING_WAIT && where->process->rank != UNKNOWN)
                VEC_PUSH(ranks, pool_format(pool, "%" PRId64, where->process->rank));
        if (ranks.count)
            finding_format_detail(finding, pool, "Ranks: %s", distinct_text(pool, &ranks));
    }
}

static void add_times(const struct run *run, struct rank_report *report)
{
    VEC_EACH (process, run->processes) {
        if (process->rank == UNKNOWN)
            continue;
        if (!report->ranks.count || VEC_LAST(report->ranks)->rank != process->rank)
            SCHEMA_ADD(report->ranks, TIME_SCHEMA)->rank = process->rank;
        struct rank_time *rank = VEC_LAST(report->ranks);
        struct totals totals = process_totals(process);
        micros own = totals.time == UNKNOWN ? UNKNOWN : totals.time - totals.stages[STAGE_WAITING];
        rank->time = add_known(rank->time, add_known(own, totals.other_time));
        rank->compiles = add_known(rank->compiles, totals.compiles);
        rank->recompiles = add_known(rank->recompiles, totals.recompiles);
    }
    micros slowest = UNKNOWN;
    VEC_EACH (rank, report->ranks) {
        report->slowest = rank->time > slowest ? rank->rank : report->slowest;
        slowest = MAX(slowest, rank->time);
    }
    VEC_EACH (rank, report->ranks) {
        if (rank->time == UNKNOWN)
            continue;
        report->longest_wait = MAX(report->longest_wait, slowest - rank->time);
        report->total_wait = add_known(report->total_wait, slowest - rank->time);
    }
}

static void add_runtimes(const struct run *run, struct rank_report *report)
{
    CLEANUP(map_free) struct map by_compile = {0};
    RUN_EACH_COMPILE (where, run) {
        const struct compile *compile = where.compile;
        double ns = compile_estimate_ns(where.process, compile);
        int64_t rank = where.process->rank;
        if (!(ns > 0) || rank == UNKNOWN)
            continue;
        struct rank_runtime first = {compile->id, compile_own_name(compile), 0, rank, rank, ns, ns};
        struct rank_runtime *runtime =
            VEC_ENTRY(report->runtimes, &by_compile, MAP_KEYS(compile->id, compile->epoch), first);
        runtime->ranks++;
        if (ns < runtime->fastest_ns) {
            runtime->fastest_rank = rank;
            runtime->fastest_ns = ns;
        } else if (ns > runtime->slowest_ns) {
            runtime->slowest_rank = rank;
            runtime->slowest_ns = ns;
        }
    }
    VEC_SORT_BY_KEY(each, report->runtimes, each->slowest_ns - each->fastest_ns, DESCENDING);
}

struct rank_report ranks_compare(struct finder *finder)
{
    const struct run *run = finder->run;
    struct rank_report report;
    schema_init(&RANK_REPORT_SCHEMA, &report);
    find_missing_waits(finder);
    add_times(run, &report);
    add_runtimes(run, &report);
    if (report.ranks.count < 2)
        rank_report_free(&report);
    for (enum aspect aspect = 0; report.ranks.count && aspect < ASPECT_COUNT; aspect++)
        check_aspect(run, &report, aspect, finder->findings);
    return report;
}

void rank_report_free(struct rank_report *report)
{
    schema_free(&RANK_REPORT_SCHEMA, report);
}
