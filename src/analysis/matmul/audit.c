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

struct roofline {
    double peak_tflops, time_ns;
};

double audit_device_tflops(const struct audit_device *device, const char *dtype, bool with_tf32)
{
    return isnan(device->peak_tflops) && device->row ? device_tflops(device->row, dtype, with_tf32)
                                                     : device->peak_tflops;
}

static struct roofline roofline_at(const struct matmul *matmul, const struct audit_device *device,
                                   bool with_tf32)
{
    double peak = audit_device_tflops(device, matmul->dtype, with_tf32);
    double compute_ns = matmul_flops(matmul) / peak / 1000;
    double memory_ns = matmul_bytes(matmul) / device->bandwidth_gbs;
    return (struct roofline){peak, compute_ns > 0 ? fmax(compute_ns, memory_ns) : NAN};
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

static void describe_implausible(struct finding *finding, struct pool *pool,
                                 const struct matmul *matmul, double estimate_ns,
                                 const struct audit_device *device)
{
    struct roofline roofline = roofline_near(matmul, device, estimate_ns);
    finding->message =
        pool_format(pool, "%s (%s) is estimated at %s, %sx too %s for %s", matmul->key,
                    text_or(matmul->dtype, "dtype unknown"), nanoseconds_text(estimate_ns).text,
                    number_text(error_factor(estimate_ns, roofline)).text,
                    estimate_ns > roofline.time_ns ? "slow" : "fast",
                    device->name ? pool_format(pool, "the %s", device->name) : "the figures given");
    finding->file = matmul->file;
    finding->line = matmul->line;
    finding->code = matmul->code;
    finding_format_detail(
        finding, pool, "That is %s TFLOP/s. At %s TFLOP/s and %s GB/s it takes %s.",
        number_text(matmul_flops(matmul) / estimate_ns / 1000).text,
        number_text(roofline.peak_tflops).text, number_text(device->bandwidth_gbs).text,
        nanoseconds_text(roofline.time_ns).text);
    finding_advise(finding, pool, ADVICE_ESTIMATE_IMPLAUSIBLE, NULL);
}

struct suspect {
    double error, estimate_ns;
    const struct matmul *matmul;
};

/* Judges each call site at its own compile's sizes, as their median could hide a wrong one. */
static void find_implausible(struct shape *shape, const struct audit_device *device,
                             const struct run *run, finding_vec *findings)
{
    struct finding *finding = NULL;
    VEC(struct suspect) suspects = {0};
    for (size_t i = 0; i < shape->entries.count; i++) {
        const struct matmul *matmul = shape->entries.items[i];
        struct compile_ref where = shape->compiles.items[i];
        VEC_EACH (estimate, matmul->estimates) {
            double ns = estimate->value * estimate_unit_ns(where.process->estimate_unit);
            double error = ns > 0 ? error_factor(ns, roofline_near(matmul, device, ns)) : 0;
            if (!(error > IMPLAUSIBLE_FACTOR))
                continue;
            finding = finding ? finding : finding_add(findings, FINDING_ESTIMATE_IMPLAUSIBLE);
            count_sites(finding, where, estimate->count);
            VEC_PUSH(suspects, (struct suspect){error, ns, matmul});
        }
    }
    /* Saved results without their logs have only the median. */
    const struct matmul *saved = &shape->matmul;
    if (!shape->entries.count && saved->estimate_ns > 0) {
        double error =
            error_factor(saved->estimate_ns, roofline_near(saved, device, saved->estimate_ns));
        if (error > IMPLAUSIBLE_FACTOR) {
            finding = finding_add(findings, FINDING_ESTIMATE_IMPLAUSIBLE);
            finding->count = MAX(saved->count, 1);
            VEC_PUSH(suspects, (struct suspect){error, saved->estimate_ns, saved});
        }
    }
    if (!finding)
        return;
    shape->implausible = !isnan(shape->matmul.estimate_ns); /* --bind can have dropped it */
    VEC_SORT(suspects, compare_doubles);
    const struct suspect *typical = &suspects.items[(suspects.count - 1) / 2];
    describe_implausible(finding, run->pool, typical->matmul, typical->estimate_ns, device);
    struct quantity least = number_text(suspects.items[0].error);
    struct quantity most = number_text(VEC_LAST(suspects)->error);
    if (!text_equal(least.text, most.text))
        finding_format_detail(finding, run->pool, "Its call sites are off by %sx to %sx.",
                              least.text, most.text);
    VEC_FREE(suspects);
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
                on_gpu |= !text_equal(matmul->device, "cpu");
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
    VEC_EACH (shape, report->shapes) {
        struct roofline roofline = roofline_near(&shape->matmul, device, shape->matmul.estimate_ns);
        shape->peak_tflops = roofline.peak_tflops;
        shape->roofline_ns = roofline.time_ns;
        find_implausible(shape, device, run, findings);
    }
    find_wrong_unit(run, findings);
    find_missing(run, options->expects_estimates, findings);
}
