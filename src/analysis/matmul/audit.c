#include "analysis/matmul/audit.h"

#include "analysis/findings/advice.h"
#include "analysis/findings/groups.h"
#include "base/data/quantity.h"
#include "model/process_estimates.h"

#include <inttypes.h>
#include <math.h>

enum {
    IMPLAUSIBLE_FACTOR = 20
};

const struct device_choice_text DEVICE_CHOICES[] = {
    [DEVICE_FROM_OPTION] = {"option", "as given"},
    [DEVICE_FROM_LOG] = {"log", "which the logs name"},
    [DEVICE_FROM_BANDWIDTH] = {"bandwidth", "the nearest by bandwidth"},
    [DEVICE_FROM_FIT] = {"fit", "on which the estimates fit best; --device names the real one"},
};

double audit_device_tflops(const struct audit_device *device, const char *dtype, bool with_tf32)
{
    return isnan(device->peak_tflops) && device->row ? device_tflops(device->row, dtype, with_tf32)
                                                     : device->peak_tflops;
}

struct roofline roofline_of(const struct audit_device *device, double flops, double bytes,
                            const char *dtype, bool with_tf32)
{
    double peak = audit_device_tflops(device, dtype, with_tf32);
    double compute_ns = flops / peak / 1000, memory_ns = bytes / device->bandwidth_gbs;
    return (struct roofline){peak, compute_ns > 0 ? fmax(compute_ns, memory_ns) : NAN};
}

static struct roofline roofline_at(const struct matmul *matmul, const struct audit_device *device,
                                   bool with_tf32)
{
    return roofline_of(device, matmul_flops(matmul), matmul_bytes(matmul), matmul->dtype,
                       with_tf32);
}

/* The factor is 1,000 times the datasheet's peak over Triton's, which can be a few times lower. */
bool is_clock_unit_error(const struct run *run, double factor)
{
    VEC_EACH (process, run->processes)
        if (process_torch_version(process) >= 216)
            return false;
    return factor > 450 && factor < 4500;
}

static bool may_communicate(const struct run *run)
{
    VEC_EACH (profile, run->profiles)
        VEC_EACH (kernel, profile->kernels)
            if (kernel->kind == WORK_COLLECTIVE)
                return true;
    VEC_EACH (process, run->processes) {
        if (process->rank != UNKNOWN)
            return true;
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            VEC_EACH (schedule, compile->schedules)
                if (texts_count(schedule->collectives) || schedule->collective_calls > 0)
                    return true;
    }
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

/* Not every version of Inductor heeds TF32, so an estimate gets the nearer of the two peaks. */
static struct roofline roofline_near(const struct matmul *matmul, const struct audit_device *device,
                                     double estimate_ns)
{
    struct roofline plain = roofline_at(matmul, device, false);
    struct roofline tf32 = roofline_at(matmul, device, true);
    if (isnan(estimate_ns))
        return matmul->tf32 == TF32_ON ? tf32 : plain;
    return estimate_ns * estimate_ns < plain.time_ns * tf32.time_ns ? tf32 : plain;
}

/* How many times too long or too short, so at least 1. */
static double error_factor(double estimate_ns, struct roofline roofline)
{
    return fmax(estimate_ns / roofline.time_ns, roofline.time_ns / estimate_ns);
}

static void use_row(struct audit_device *device, const struct device *row,
                    const struct matmul_options *options)
{
    device->row = row;
    device->bandwidth_gbs = options->bandwidth_gbs > 0 ? options->bandwidth_gbs
                            : row                      ? row->bandwidth_gbs
                                                       : NAN;
}

/* With nothing else to go by, the device on which the estimates look best. */
static const struct device *best_fit(const struct run *run, struct audit_device device,
                                     const struct matmul_options *options)
{
    const struct device *best = NULL;
    double least = INFINITY;
    for (const struct device *row = DEVICES; row->family; row++) {
        use_row(&device, row, options);
        tally_vec errors = {0};
        VEC_EACH (process, run->processes) {
            EACH_COMPILE_AND_OUTSIDE (compile, process) {
                VEC_EACH (matmul, compile->matmuls) {
                    double ns = matmul->estimate_ns;
                    double error =
                        ns > 0 ? error_factor(ns, roofline_near(matmul, &device, ns)) : 0;
                    if (error > 0)
                        tallies_add(&errors, error, 1);
                }
            }
        }
        double error = tallies_median(&errors);
        best = error < least ? row : best;
        least = fmin(least, error);
        VEC_FREE(errors);
    }
    return best;
}

static void read_logged_device(struct audit_device *device, const struct run *run)
{
    tally_vec bandwidths = {0};
    VEC_EACH (process, run->processes) {
        device->logged_name = text_or(device->logged_name, process->device);
        if (process_implied_bandwidth(process) > 0)
            tallies_add(&bandwidths, process_implied_bandwidth(process) / 1e9, 1);
    }
    VEC_EACH (profile, run->profiles)
        if (!profile->host_is_device)
            device->logged_name = text_or(device->logged_name, profile->device);
    VEC_EACH (measurement, run->measurements)
        if (measurement->shape.source != MATMUL_FROM_REPLAY)
            device->logged_name = text_or(device->logged_name, measurement->device);
    device->implied_bandwidth_gbs = tallies_median(&bandwidths);
    /* Saved results by themselves stand in for the logs that they were made from. */
    if (!run->processes.count && run->machines.count) {
        const struct replay_machine *saved = &run->machines.items[0];
        const char *name =
            text_or(saved->logged_device, saved->is_logged_device ? saved->device : NULL);
        device->logged_name = text_or(device->logged_name, name);
        device->implied_bandwidth_gbs = saved->implied_bandwidth_gbs;
    }
    VEC_FREE(bandwidths);
}

static struct audit_device choose_device(const struct run *run,
                                         const struct matmul_options *options)
{
    struct audit_device device = {.peak_tflops =
                                      options->peak_tflops > 0 ? options->peak_tflops : NAN};
    read_logged_device(&device, run);
    double bandwidth =
        options->bandwidth_gbs > 0 ? options->bandwidth_gbs : device.implied_bandwidth_gbs;
    const char *logged = device_is_partial(device.logged_name) ? NULL : device.logged_name;
    const struct device *named =
        device_by_name(text_or(options->device, text_or(logged, "")), bandwidth);
    const struct device *row = named ? named : device_by_bandwidth(bandwidth);
    if (options->device || (options->peak_tflops > 0 && options->bandwidth_gbs > 0)) {
        device.choice = DEVICE_FROM_OPTION;
        row = options->device ? named : NULL;
    } else if (row) {
        device.choice = named ? DEVICE_FROM_LOG : DEVICE_FROM_BANDWIDTH;
    } else {
        row = best_fit(run, device, options);
        device.choice = row                        ? DEVICE_FROM_FIT
                        : options->peak_tflops > 0 ? DEVICE_FROM_OPTION
                                                   : DEVICE_NONE;
    }
    use_row(&device, row, options);
    if (row)
        device.name = pool_format(run->pool, "%s%s%s%s", is_digit(*row->family) ? "RTX " : "",
                                  row->family, *row->variant ? " " : "", row->variant);
    return device;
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
    bool is_clock_error; /* for all of them */
    VEC(struct suspect) list;
};

struct audit {
    const struct audit_device *device;
    const struct run *run;
    finding_vec *findings;
    KEYED_VEC(struct suspects) reasons;
};

static void describe_implausible(const struct audit *audit, struct suspects *suspects)
{
    struct pool *pool = audit->run->pool;
    const struct audit_device *device = audit->device;
    struct finding *finding = &audit->findings->items[suspects->finding];
    struct set keys = {0};
    VEC_EACH (each, suspects->list)
        set_add(&keys, MAP_KEY(each->key));
    size_t others = set_count(&keys) - 1;
    set_free(&keys);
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
                   suspects->is_clock_error ? ADVICE_ESTIMATE_CLOCK_UNIT
                                            : ADVICE_ESTIMATE_IMPLAUSIBLE,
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
    bool is_too_slow = estimate_ns > roofline.time_ns;
    struct suspects *suspects =
        KEYED_ENTRY(audit->reasons, MAP_KEY(is_too_slow),
                    {.finding = audit->findings->count, .is_clock_error = true});
    suspects->is_clock_error &= is_clock_error;
    if (!suspects->list.count)
        finding_add(audit->findings, FINDING_ESTIMATE_IMPLAUSIBLE);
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

/* A compile is listed once, though its shapes come in any order. */
static void drop_repeated_compiles(struct finding *finding)
{
    struct set seen = {0};
    size_t kept = 0;
    VEC_EACH (where, finding->compiles)
        if (set_add(&seen, MAP_KEY(where->compile)))
            finding->compiles.items[kept++] = *where;
    finding->compiles.count = kept;
    set_free(&seen);
}

static void find_wrong_unit(const struct run *run, finding_vec *findings)
{
    struct finding *finding = NULL;
    VEC_EACH (process, run->processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            VEC_EACH (graph, compile->graph_estimates) {
                if (process->estimate_unit != UNIT_MILLISECONDS || graph->from_console ||
                    !(graph->total > 0))
                    continue;
                finding = finding ? finding : finding_add(findings, FINDING_ESTIMATE_UNIT);
                finding_count(finding, (struct compile_ref){process, compile}, UNKNOWN);
            }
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
    VEC_EACH (process, run->processes)
        EACH_COMPILE_AND_OUTSIDE (compile, process)
            logged |= compile->graph_estimates.count > 0;
    struct finding *finding = NULL;
    struct groups groups = {0};
    struct group *keys = NULL;
    VEC_EACH (process, run->processes) {
        EACH_COMPILE_AND_OUTSIDE (compile, process) {
            /* A cache hit logs no estimates, as it makes none. */
            if (logged ? !compile->graph_estimates.count : !expects_estimates)
                continue;
            VEC_EACH (matmul, compile->matmuls) {
                int64_t missing = matmul->count - tallies_positive(&matmul->estimates);
                if (missing <= 0)
                    continue;
                keys =
                    groups_find(&groups, findings, FINDING_ESTIMATE_MISSING, (struct group_key){0});
                finding = &findings->items[keys->finding];
                count_sites(finding, (struct compile_ref){process, compile}, missing);
                groups_add_value(&groups, keys, matmul->key);
                on_gpu |= matmul_device_kind(matmul) != ON_CPU;
            }
        }
    }
    if (finding) {
        finding->message =
            pool_format(run->pool, "%" PRId64 " matmul call site%s no runtime estimate",
                        finding->count, finding->count == 1 ? " has" : "s have");
        finding_add_detail(finding, run->pool, logged ? group_values(run->pool, keys) : NULL);
        enum advice_id on_a_gpu = logged ? ADVICE_ESTIMATE_ZERO : ADVICE_ESTIMATE_NOT_LOGGED;
        finding_advise(finding, run->pool, on_gpu ? on_a_gpu : ADVICE_ESTIMATE_NEEDS_GPU, NULL);
    }
    groups_free(&groups);
}

void audit_estimates(struct matmul_report *report, const struct run *run,
                     const struct matmul_options *options, finding_vec *findings)
{
    const struct audit_device *device = &report->device;
    report->device = choose_device(run, options);
    struct audit audit = {.device = device, .run = run, .findings = findings};
    VEC_EACH (shape, report->shapes) {
        struct roofline roofline = roofline_near(&shape->matmul, device, shape->matmul.estimate_ns);
        shape->peak_tflops = roofline.peak_tflops;
        shape->roofline_ns = roofline.time_ns;
        judge_shape(&audit, shape);
    }
    VEC_EACH (suspects, audit.reasons) {
        describe_implausible(&audit, suspects);
        drop_repeated_compiles(&findings->items[suspects->finding]);
        VEC_FREE(suspects->list);
    }
    KEYED_FREE(audit.reasons);
    find_wrong_unit(run, findings);
    find_missing(run, options->expects_estimates, findings);
}
