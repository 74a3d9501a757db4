/* The device that a run's times are judged on, and the least time that work takes there. */
#include "analysis/matmul/steps.h"
#include "model/process_estimates.h"

#include <math.h>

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

/* Not every version of Inductor heeds TF32. */
struct roofline roofline_near(const struct matmul *matmul, const struct audit_device *device,
                              double estimate_ns)
{
    double flops = matmul_flops(matmul), bytes = matmul_bytes(matmul);
    struct roofline plain = roofline_of(device, flops, bytes, matmul->dtype, false);
    struct roofline tf32 = roofline_of(device, flops, bytes, matmul->dtype, true);
    if (isnan(estimate_ns))
        return matmul->tf32 == TF32_ON ? tf32 : plain;
    return estimate_ns * estimate_ns < plain.time_ns * tf32.time_ns ? tf32 : plain;
}

double error_factor(double estimate_ns, struct roofline roofline)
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
        CLEANUP(vec_free) tally_vec errors = {0};
        RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
            VEC_EACH (matmul, where.compile->matmuls) {
                double ns = matmul->estimate_ns;
                double error = ns > 0 ? error_factor(ns, roofline_near(matmul, &device, ns)) : 0;
                if (error > 0)
                    tallies_add(&errors, error, 1);
            }
        }
        double error = tallies_median(&errors);
        best = error < least ? row : best;
        least = fmin(least, error);
    }
    return best;
}

static void read_logged_device(struct audit_device *device, const struct run *run)
{
    CLEANUP(vec_free) tally_vec bandwidths = {0};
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
}

struct audit_device choose_device(const struct run *run, const struct matmul_options *options)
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
