/* Judges Inductor's estimates by its own formula, max(FLOPs / peak, bytes / bandwidth). */
#include "analysis/findings/advice.h"
#include "analysis/findings/finders.h"
#include "analysis/matmul/steps.h"
#include "base/data/quantity.h"

#include <inttypes.h>
#include <math.h>

enum {
    IMPLAUSIBLE_FACTOR = 20
};

/* The factor is 1,000 times the datasheet's peak over Triton's, which can be a few times lower. */
bool is_clock_unit_error(const struct run *run, double factor)
{
    return factor > 450 && factor < 4500 &&
           !VEC_ANY(process, run->processes, process_torch_version(process) >= 216);
}

static bool may_communicate(const struct run *run)
{
    VEC_EACH (profile, run->profiles)
        if (VEC_ANY(kernel, profile->kernels, kernel->kind == WORK_COLLECTIVE))
            return true;
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        if (where.process->rank != UNKNOWN ||
            VEC_ANY(each, where.compile->schedules,
                    texts_count(each->collectives) || each->collective_calls > 0))
            return true;
    return !run->processes.count; /* saved results do not tell */
}

void weigh_wrong_estimates(struct finding *finding, const struct run *run)
{
    if (may_communicate(run))
        return;
    finding->severity = SEVERITY_INFO;
    finding_add_detail(finding, run->pool,
                       "This job has no collectives for Inductor to order by these estimates.");
}

static void count_sites(struct finding *finding, struct compile_ref where, int64_t sites)
{
    int64_t count = add_known(finding->count, sites);
    finding_count(finding, where, UNKNOWN);
    finding->count = MIN(count, INT64_MAX - 1);
}

struct suspect {
    double error, estimate_ns;
    const struct matmul *matmul;
    const char *key; /* of its shape */
};

/* The call sites whose estimates are wrong in one direction. */
struct suspects {
    size_t finding;
    bool has_other_cause; /* than the error of the clock, at some of them */
    VEC(struct suspect) list;
};

struct audit {
    const struct audit_device *device;
    const struct run *run;
    finding_vec *findings;
    struct suspects too_fast, too_slow;
};

static void describe_implausible(const struct audit *audit, struct suspects *suspects)
{
    if (!suspects->list.count)
        return;
    struct pool *pool = audit->run->pool;
    const struct audit_device *device = audit->device;
    struct finding *finding = &audit->findings->items[suspects->finding];
    CLEANUP(set_free) struct set keys = {0}, compiles = {0};
    /* A compile is listed once, though its shapes come in any order. */
    VEC_KEEP(where, finding->compiles, set_add(&compiles, MAP_KEY(where->compile)));
    VEC_EACH (each, suspects->list)
        set_add(&keys, MAP_KEY(each->key));
    size_t others = set_count(&keys) - 1;
    VEC_SORT(suspects->list, compare_doubles);
    const struct suspect *typical = &suspects->list.items[(suspects->list.count - 1) / 2];
    const struct matmul *matmul = typical->matmul;
    struct roofline roofline = roofline_near(matmul, device, typical->estimate_ns);
    struct quantity tflops = number_text(matmul_flops(matmul) / typical->estimate_ns / 1000);
    finding->message = pool_format(
        pool, "%s (%s) is estimated at %s, %sx too %s for %s%s", matmul->key,
        text_or(matmul->dtype, "dtype unknown"), nanoseconds_text(typical->estimate_ns).text,
        number_text(typical->error).text, typical->estimate_ns > roofline.time_ns ? "slow" : "fast",
        device->name ? pool_format(pool, "the %s", device->name) : "the figures given",
        others ? pool_format(pool, ", like %zu other shape%s", others, plural((int64_t)others))
               : "");
    finding->file = matmul->file;
    finding->line = matmul->line;
    finding->code = matmul->code;
    finding_format_detail(
        finding, pool, "That is %s TFLOP/s. At %s TFLOP/s and %s GB/s it takes %s.", tflops.text,
        number_text(roofline.peak_tflops).text, number_text(device->bandwidth_gbs).text,
        nanoseconds_text(roofline.time_ns).text);
    finding_advise(finding, pool,
                   suspects->has_other_cause ? ADVICE_ESTIMATE_IMPLAUSIBLE
                                             : ADVICE_ESTIMATE_CLOCK_UNIT,
                   SLOTS({"tflops", tflops.text}));
    weigh_wrong_estimates(finding, audit->run);
    struct quantity least = number_text(suspects->list.items[0].error);
    struct quantity most = number_text(VEC_LAST(suspects->list)->error);
    if (!text_equal(least.text, most.text))
        finding_format_detail(finding, pool, "Its call sites are off by %sx to %sx.", least.text,
                              most.text);
}

/* Returns the finding for an estimate that is implausible, or else NULL. */
static struct finding *judge_estimate(struct audit *audit, const struct shape *shape,
                                      const struct matmul *matmul, double estimate_ns)
{
    struct roofline roofline = roofline_near(matmul, audit->device, estimate_ns);
    double error = estimate_ns > 0 ? error_factor(estimate_ns, roofline) : 0;
    if (!(error > IMPLAUSIBLE_FACTOR))
        return NULL;
    double tflops = matmul_flops(matmul) / estimate_ns / 1000;
    bool is_clock_error = audit->device->choice <= DEVICE_FROM_BANDWIDTH &&
                          is_clock_unit_error(audit->run, roofline.peak_tflops / tflops);
    struct suspects *suspects =
        estimate_ns > roofline.time_ns ? &audit->too_slow : &audit->too_fast;
    suspects->has_other_cause |= !is_clock_error;
    if (!suspects->list.count)
        suspects->finding = finding_add(audit->findings, FINDING_ESTIMATE_IMPLAUSIBLE)->index;
    VEC_PUSH(suspects->list, (struct suspect){error, estimate_ns, matmul, shape->matmul.key});
    return &audit->findings->items[suspects->finding];
}

/* Judges each call site at its own compile's sizes, as their median could hide a wrong one. */
static void judge_shape(struct audit *audit, struct shape *shape)
{
    bool is_wrong = false;
    for (size_t i = 0; i < shape->entries.count; i++) {
        const struct matmul *matmul = shape->entries.items[i];
        struct compile_ref where = shape->compiles.items[i];
        VEC_EACH (estimate, matmul->estimates) {
            double ns = estimate->value * estimate_unit_ns(where.process->estimate_unit);
            struct finding *finding = judge_estimate(audit, shape, matmul, ns);
            if (finding)
                count_sites(finding, where, estimate->count);
            is_wrong |= finding != NULL;
        }
    }
    /* Saved results without their logs have only the median. */
    const struct matmul *saved = &shape->matmul;
    struct finding *finding =
        shape->entries.count ? NULL : judge_estimate(audit, shape, saved, saved->estimate_ns);
    if (finding)
        finding->count = add_known(finding->count, MAX(saved->count, 1));
    /* --bind can have dropped the estimate. */
    shape->implausible = (is_wrong || finding) && !isnan(shape->matmul.estimate_ns);
}

static void find_wrong_unit(const struct run *run, finding_vec *findings)
{
    struct finding *finding = NULL;
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        VEC_EACH (graph, where.compile->graph_estimates) {
            if (where.process->estimate_unit != UNIT_MILLISECONDS || graph->from_console ||
                !(graph->total > 0))
                continue;
            finding = finding ? finding : finding_add(findings, FINDING_ESTIMATE_UNIT);
            finding_count(finding, where, UNKNOWN);
        }
    }
    if (!finding)
        return;
    finding->message =
        "estimated_runtime_ns holds milliseconds, 1,000,000x less than its name says";
    finding_advise(finding, run->pool, ADVICE_ESTIMATE_UNIT, NULL);
}

static void find_missing(const struct run *run, bool expects_estimates, finding_vec *findings)
{
    bool logged = false, on_gpu = false;
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run)
        logged |= where.compile->graph_estimates.count > 0;
    struct finding *finding = NULL;
    CLEANUP(vec_free) text_vec keys = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        /* A cache hit logs no estimates, as it makes none. */
        if (logged ? !where.compile->graph_estimates.count : !expects_estimates)
            continue;
        VEC_EACH (matmul, where.compile->matmuls) {
            int64_t missing = matmul->count - tallies_positive(&matmul->estimates);
            if (missing <= 0)
                continue;
            finding = finding ? finding : finding_add(findings, FINDING_ESTIMATE_MISSING);
            count_sites(finding, where, missing);
            VEC_PUSH(keys, matmul->key);
            on_gpu |= matmul_device_kind(matmul) != ON_CPU;
        }
    }
    if (!finding)
        return;
    finding->message = pool_format(run->pool, "%" PRId64 " matmul call site%s no runtime estimate",
                                   finding->count, finding->count == 1 ? " has" : "s have");
    finding_add_detail(finding, run->pool, logged ? distinct_text(run->pool, &keys) : NULL);
    enum advice_id on_a_gpu = logged ? ADVICE_ESTIMATE_ZERO : ADVICE_ESTIMATE_NOT_LOGGED;
    finding_advise(finding, run->pool, on_gpu ? on_a_gpu : ADVICE_ESTIMATE_NEEDS_GPU, NULL);
}

void audit_estimates(struct matmul_report *report, const struct run *run,
                     const struct matmul_options *options, finding_vec *findings)
{
    const struct audit_device *device = &report->device;
    struct audit audit = {.device = device, .run = run, .findings = findings};
    VEC_EACH (shape, report->shapes) {
        struct roofline roofline = roofline_near(&shape->matmul, device, shape->matmul.estimate_ns);
        shape->peak_tflops = roofline.peak_tflops;
        shape->roofline_ns = roofline.time_ns;
        judge_shape(&audit, shape);
    }
    describe_implausible(&audit, &audit.too_fast);
    describe_implausible(&audit, &audit.too_slow);
    VEC_FREE(audit.too_fast.list);
    VEC_FREE(audit.too_slow.list);
    find_wrong_unit(run, findings);
    find_missing(run, options->expects_estimates, findings);
}
