#include "model/finding.h"

#include <math.h>

const char *const FINDING_KEYS[] = {
    [FINDING_GRAPH_BREAK] = "graph-break",
    [FINDING_RECOMPILE] = "recompile",
    [FINDING_RECOMPILE_LIMIT] = "recompile-limit",
    [FINDING_NEAR_LIMIT] = "near-limit",
    [FINDING_NOT_COMPILED] = "not-compiled",
    [FINDING_FAILURE] = "failure",
    [FINDING_UNFINISHED] = "unfinished",
    [FINDING_CACHE_MISS] = "cache-miss",
    [FINDING_CACHE_BYPASS] = "cache-bypass",
    [FINDING_CUDAGRAPH_SKIP] = "cudagraph-skip",
    [FINDING_CUDAGRAPH_OVERHEAD] = "cudagraph-overhead",
    [FINDING_EXPORT_ISSUE] = "export-issue",
    [FINDING_WASTED_PROFILING] = "wasted-profiling",
    [FINDING_RANK_DIVERGENCE] = "rank-divergence",
    [FINDING_MISSING_WAIT] = "missing-wait",
    [FINDING_REPEATED_BLOCK] = "repeated-block",
    [FINDING_SLOW_STAGE] = "slow-stage",
    [FINDING_ESTIMATE_MISSING] = "estimate-missing",
    [FINDING_ESTIMATE_UNIT] = "estimate-unit",
    [FINDING_ESTIMATE_IMPLAUSIBLE] = "estimate-implausible",
    [FINDING_MATMUL_MISALIGNED] = "matmul-misaligned",
    [FINDING_MATMUL_TF32] = "matmul-tf32",
    [FINDING_SLOW_KERNEL] = "slow-kernel",
    [FINDING_DEVICE_IDLE] = "device-idle",
    [FINDING_MISESTIMATED] = "misestimated",
    NULL,
};

const char *const SEVERITY_KEYS[] = {"info", "warning", "error", NULL};

static const char *const COURSE_KEYS[] = {"", "settles", "grows", NULL};

size_t finding_error_rank(enum finding_kind kind)
{
    static const enum finding_kind errors[] = {
        FINDING_EXPORT_ISSUE,    FINDING_ESTIMATE_IMPLAUSIBLE,
        FINDING_MISSING_WAIT,    FINDING_RANK_DIVERGENCE,
        FINDING_RECOMPILE_LIMIT, FINDING_NOT_COMPILED,
        FINDING_FAILURE,         FINDING_UNFINISHED};
    size_t rank = COUNT_OF(errors);
    while (rank && errors[rank - 1] != kind)
        rank--;
    return rank;
}

#define OF(member, key, type) FIELD(struct finding, member, key, type)

static const struct field FINDING_FIELDS[] = {
    {OF(kind, "kind", FIELD_CHOICE), .choices = FINDING_KEYS},
    {OF(severity, "severity", FIELD_CHOICE), .choices = SEVERITY_KEYS},
    {OF(message, "message", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(count, "count", FIELD_COUNT)},
    {OF(cost, "cost_s", FIELD_SECONDS)},
    {OF(saving, "saving_s", FIELD_SECONDS)},
    {OF(step_cost, "step_cost_s", FIELD_SECONDS), .flags = FIELD_OPTIONAL},
    {OF(step_share, "step_share", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(course, "course", FIELD_CHOICE), .choices = COURSE_KEYS, .flags = FIELD_OPTIONAL},
    {OF(is_crash, "crash", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(is_routine, "routine", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(never_leads, "never_leads", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(cause, "cause", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(repeats, "repeats", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(function, "function", FIELD_TEXT)},
    {OF(file, "file", FIELD_TEXT)},
    {OF(line, "line", FIELD_LINE)},
    {OF(code, "code", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(details, "details", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {OF(advice, "advice", FIELD_TEXT)},
    {OF(remedy, "remedy", FIELD_TEXT)},
    {OF(example, "example", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(key, "key", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(padded_key, "padded_key", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(url, "url", FIELD_TEXT), .flags = FIELD_OPTIONAL},
};
const struct schema FINDING_SCHEMA = SCHEMA(struct finding, FINDING_FIELDS);

static const struct field COMPILE_NAME_FIELDS[] = {
    {FIELD(struct compile_name, rank, "rank", FIELD_COUNT)},
    {FIELD(struct compile_name, id, "id", FIELD_TEXT)},
    {FIELD(struct compile_name, epoch, "epoch", FIELD_COUNT)},
};
static const struct schema COMPILE_NAME_SCHEMA = SCHEMA(struct compile_name, COMPILE_NAME_FIELDS);

static const struct field SAVED_FINDING_FIELDS[] = {
    {FIELD(struct saved_finding, compiles, "compiles", FIELD_LIST), .items = &COMPILE_NAME_SCHEMA},
};
const struct schema SAVED_FINDING_SCHEMA = SCHEMA(struct saved_finding, SAVED_FINDING_FIELDS);

struct finding *finding_add(finding_vec *findings, enum finding_kind kind)
{
    struct finding *finding = SCHEMA_ADD(*findings, FINDING_SCHEMA);
    finding->kind = kind;
    finding->severity = finding_error_rank(kind) ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->index = findings->count - 1;
    finding->count = 0;
    return finding;
}

void finding_count(struct finding *finding, struct compile_ref where, micros cost)
{
    finding->count++;
    if (finding->compiles.count && VEC_LAST(finding->compiles)->compile == where.compile)
        return;
    finding->cost = add_known(finding->cost, cost);
    if (where.compile && where.compile != &where.process->outside_compiles)
        VEC_PUSH(finding->compiles, where);
}

void finding_follow(struct finding *finding, const struct finding *cause)
{
    finding->cause = cause->cause == UNKNOWN ? (int64_t)cause->index : cause->cause;
    finding->fix = cause->fix;
    finding->example = cause->example;
}

void findings_rank(finding_vec *findings)
{
    VEC_SORT_BY(*findings, severity, DESCENDING);
    VEC_SORT_BY_KEY(each, *findings, fmax(each->step_share, -1), DESCENDING);
    VEC_SORT_BY_KEY(each, *findings, finding_weight(each), DESCENDING);
    VEC_SORT_BY_KEY(each, *findings,
                    each->kind == FINDING_NOT_COMPILED && each->severity == SEVERITY_ERROR,
                    DESCENDING);
    CLEANUP(map_free) struct map moved_to = {0};
    VEC_EACH (finding, *findings) {
        *map_slot(&moved_to, MAP_KEYS(finding->index)) = finding - findings->items;
        finding->index = (size_t)(finding - findings->items);
    }
    VEC_EACH (finding, *findings)
        finding->cause = map_get(&moved_to, MAP_KEYS(finding->cause));
}

finding_vec findings_select(const finding_vec *findings, bool (*is_wanted)(const struct finding *))
{
    finding_vec chosen = {0};
    VEC_APPEND(chosen, *findings);
    VEC_KEEP(finding, chosen, is_wanted(finding));
    VEC_EACH (finding, chosen)
        finding->cause = UNKNOWN; /* which is an index among all the findings */
    return chosen;
}

void findings_free(finding_vec *findings)
{
    VEC_EACH (finding, *findings)
        VEC_FREE(finding->compiles);
    VEC_FREE(*findings);
}

void saved_findings_drop(struct saved_findings *saved, enum finding_kind kind)
{
    VEC_EACH (each, saved->list)
        if (each->finding.kind == kind)
            VEC_FREE(each->compiles);
    VEC_KEEP(each, saved->list, each->finding.kind != kind);
    saved->kinds &= ~(UINT64_C(1) << kind);
}

void saved_findings_free(struct saved_findings *saved)
{
    VEC_EACH (each, saved->list)
        VEC_FREE(each->compiles);
    VEC_FREE(saved->list);
    saved->kinds = 0;
}
