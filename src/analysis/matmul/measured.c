/* Real times of the shapes, and how well the estimates agree with them. */
#include "analysis/matmul/steps.h"

#include <math.h>

/* The time that a CPU takes to launch a kernel says nothing of the kernel. Unless the logs say that
 * a matmul runs on the CPU, it is taken to run on the GPU that a profile shows. */
static bool is_only_launch(const struct measurement *measurement, const struct matmul *matmul)
{
    bool on_gpu = matmul->device ? matmul_device_kind(matmul) != ON_CPU
                                 : measurement->in_gpu_profile || measurement->device;
    return measurement->host_side && on_gpu;
}

/* Higher is better, and 0 is unusable. A profile is of real calls, so it beats autotuning. */
static int fitness(const struct measurement *measurement, const struct matmul *matmul)
{
    const struct matmul *timed = &measurement->shape;
    if (!(measurement->time_ns > 0) || is_only_launch(measurement, matmul) ||
        (timed->dtype && matmul->dtype && timed->dtype != matmul->dtype))
        return 0;
    return 1 + (timed->source == MATMUL_FROM_PROFILER) + 2 * (timed->layout == matmul->layout);
}

/* Several measurements can fit equally well, such as one from each rank. Takes their median. */
static const struct measurement *choose(const struct measurement *all,
                                        const struct chains *by_sizes, const struct matmul *matmul)
{
    CLEANUP(vec_free) VEC(const struct measurement *) best = {0};
    int best_fitness = 1;
    CHAIN_EACH (i, *by_sizes, MATMUL_SIZES_KEY(matmul)) {
        int fit = fitness(&all[i], matmul);
        best.count = fit > best_fitness ? 0 : best.count;
        best_fitness = MAX(best_fitness, fit);
        if (fit == best_fitness)
            VEC_PUSH(best, &all[i]);
    }
    VEC_SORT_BY_KEY(each, best, (*each)->time_ns, ASCENDING);
    return best.count ? best.items[(best.count - 1) / 2] : NULL;
}

/* Graphs number their kernels separately, so one name can stand for different matmuls. Gives each
 * shape that has no time yet that of a template kernel whose name only it has. */
static void join_by_kernel_name(struct matmul_report *report, const struct run *run)
{
    CLEANUP(keyed_free) KEYED_VEC(const char *) keys = {0}; /* by name; NULL if it has several */
    CLEANUP(map_free) struct map shapes_by_key = {0};
    RUN_EACH_COMPILE_AND_OUTSIDE (where, run) {
        VEC_EACH (kernel, where.compile->templates) {
            const char **key = KEYED_ENTRY(keys, MAP_KEY(kernel->name), kernel->key);
            *key = *key == kernel->key ? *key : NULL;
        }
    }
    VEC_EACH (shape, report->shapes)
        map_set_unique(&shapes_by_key, MAP_KEY(shape->matmul.key), shape - report->shapes.items);
    VEC_EACH (each, run->measurements) {
        const char **key = KEYED_FIND(keys, MAP_KEY(each->shape.key));
        int64_t row = key && each->time_ns > 0 ? map_get(&shapes_by_key, MAP_KEY(*key)) : UNKNOWN;
        struct shape *shape = row >= 0 ? &report->shapes.items[row] : NULL;
        if (shape && !shape->matmul.expressions &&
            (!shape->measured || shape->measured->shape.source != MATMUL_FROM_PROFILER))
            shape->measured = each;
    }
}

/* Returns the number of measured shapes that no shape in the report has. */
static size_t join_by_sizes(struct matmul_report *report, const struct run *run)
{
    const struct measurement *all = run->measurements.items;
    CLEANUP(chains_free) struct chains by_sizes = {0};
    CLEANUP(set_free) struct set used = {0};
    for (size_t i = run->measurements.count; i--;)
        if (matmul_is_sized(&all[i].shape) && all[i].shape.source != MATMUL_FROM_REPLAY)
            chains_prepend(&by_sizes, MATMUL_SIZES_KEY(&all[i].shape), i);
    VEC_EACH (shape, report->shapes) {
        int64_t first = map_get(&by_sizes.firsts, MATMUL_SIZES_KEY(&shape->matmul));
        if (first < 0)
            continue;
        set_add(&used, MAP_KEY(first));
        shape->measured = choose(all, &by_sizes, &shape->matmul);
        shape->has_only_launch_time = is_only_launch(&all[first], &shape->matmul);
    }
    return by_sizes.firsts.count - set_count(&used);
}

static struct timing_pair measured_pair(const struct shape *shape)
{
    return (struct timing_pair){shape->matmul.estimate_ns,
                                shape->measured ? shape->measured->time_ns : NAN};
}

static struct timing_pair replay_pair(const struct shape *shape)
{
    return (struct timing_pair){shape->matmul.estimate_ns,
                                shape->replay.verified ? shape->replay.median_ns : NAN};
}

static void find_agreement(const struct matmul_report *report, struct validation *validation)
{
    CLEANUP(vec_free) VEC(struct timing_pair) pairs = {0};
    VEC_EACH (shape, report->shapes) {
        struct timing_pair pair = validation->pair_of(shape);
        if (pair.estimated > 0 && pair.measured > 0)
            VEC_PUSH(pairs, pair);
    }
    validation->agreement = agreement_of(pairs.items, pairs.count);
}

/* A device that was only guessed from the estimates does not count. */
static bool is_logged_device(const struct audit_device *device, const char *name)
{
    if (!name)
        return false;
    if (device->choice != DEVICE_FROM_OPTION && text_equal(name, device->logged_name))
        return true;
    return device->choice <= DEVICE_FROM_LOG && device->row && !device_is_partial(name) &&
           device->row == device_by_name(name, NAN);
}

void replay_validate(struct matmul_report *report)
{
    struct replay_machine *machine = &report->machine;
    machine->is_logged_device =
        machine->on_gpu && is_logged_device(&report->device, machine->device);
    report->with_replay =
        (struct validation){replay_pair, .is_absolute = machine->is_logged_device};
    find_agreement(report, &report->with_replay);
    bottlenecks_find(report);
}

/* Autotuning ran where the logs were made. A profile must name the same GPU. */
static void validate_measured(struct matmul_report *report)
{
    bool is_absolute = true;
    VEC_EACH (shape, report->shapes) {
        const struct measurement *measured = shape->measured;
        if (!measured || !(shape->matmul.estimate_ns > 0))
            continue;
        if (measured->shape.source == MATMUL_FROM_REPLAY)
            is_absolute &= report->with_replay.is_absolute;
        else if (measured->shape.source == MATMUL_FROM_AUTOTUNE)
            is_absolute &= matmul_device_kind(&shape->matmul) == ON_GPU;
        else
            is_absolute &=
                !measured->host_side && is_logged_device(&report->device, measured->device);
    }
    report->with_measured = (struct validation){measured_pair, .is_absolute = is_absolute};
    find_agreement(report, &report->with_measured);
}

static int64_t *result_slot(struct map *results, const struct matmul *matmul)
{
    uint64_t sizes = str_hash(MAP_KEY(matmul->sizes));
    return map_slot(results, MAP_KEYS(matmul->op, matmul->dtype, matmul->layout, sizes));
}

static struct replay_result saved_result(const struct measurement *saved,
                                         const struct matmul *matmul, bool on_gpu)
{
    if (!saved)
        return replay_skipped("the saved results do not have it");
    if (on_gpu && saved->shape.tf32 != matmul->tf32 && saved->shape.tf32 != TF32_UNKNOWN &&
        matmul->tf32 != TF32_UNKNOWN)
        return replay_skipped("its saved result is for the other TF32 setting");
    return saved->replay;
}

/* Times of different machines cannot be compared, so only those of the first are used. They also
 * serve as the measured times, if there are no others. */
static void join_saved_replay(struct matmul_report *report, const struct run *run,
                              const struct replay_machine *machine)
{
    report->machine = *machine;
    /* The report has these already. */
    report->machine.other_ops.count = 0;
    report->machine.logged_device = NULL;
    report->machine.implied_bandwidth_gbs = NAN;
    report->machine_is_saved = true;
    const char *label = report->machine.label, *other_label = NULL;
    CLEANUP(map_free) struct map results = {0};
    for (size_t i = run->measurements.count; i--;) {
        const struct measurement *each = &run->measurements.items[i];
        if (each->shape.source == MATMUL_FROM_REPLAY && each->device == label)
            *result_slot(&results, &each->shape) = (int64_t)i;
        else if (each->shape.source == MATMUL_FROM_REPLAY)
            other_label = text_or(each->device, other_label);
    }
    bool has_measured = VEC_ANY(shape, report->shapes, shape->measured);
    VEC_EACH (shape, report->shapes) {
        int64_t at = *result_slot(&results, &shape->matmul);
        const struct measurement *saved = at >= 0 ? &run->measurements.items[at] : NULL;
        shape->replay = saved_result(saved, &shape->matmul, report->machine.on_gpu);
        if (!has_measured && shape->replay.verified)
            shape->measured = saved;
    }
    if (other_label)
        VEC_PUSH(report->notes,
                 pool_format(run->pool,
                             "The saved results of %s are not used; give those of one "
                             "machine at a time.",
                             other_label));
    replay_validate(report);
}

void measured_join(struct matmul_report *report, const struct run *run)
{
    size_t unused = join_by_sizes(report, run);
    join_by_kernel_name(report, run);
    if (VEC_ANY(shape, report->shapes, shape->has_only_launch_time && !shape->measured))
        VEC_PUSH(report->notes,
                 "The profile has no kernel for some GPU matmuls, so their times are unknown; "
                 "record it with ProfilerActivity.CUDA, and without CUDA graphs.");
    if (unused)
        VEC_PUSH(report->notes,
                 pool_format(run->pool,
                             "Measured times for %zu shape%s fit no matmul in these graphs; for a "
                             "dynamic size, --bind gives it the measured value.",
                             unused, plural((int64_t)unused)));
    if (!report->shapes.count && run->measurements.count)
        VEC_PUSH(report->notes, "The profile has matmuls but not their shapes; record it with "
                                "record_shapes=True.");
}

void measured_validate(struct matmul_report *report, const struct run *run)
{
    const struct replay_machine *machine = VEC_FIND(each, run->machines, each->backend);
    if (machine)
        join_saved_replay(report, run, machine);
    validate_measured(report);
}

bool is_misestimated(const struct validation *validation, const struct shape *shape)
{
    struct timing_pair pair = validation->pair_of(shape);
    double ratio = pair.measured / pair.estimated;
    return validation->is_absolute && (ratio > OUTLIER_FACTOR || ratio * OUTLIER_FACTOR < 1);
}

bool is_outlier(const struct validation *validation, const struct shape *shape)
{
    return agreement_is_outlier(&validation->agreement, validation->pair_of(shape));
}
