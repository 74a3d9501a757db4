#include "replay/replay.h"

#include "base/system/progress.h"

#include <math.h>

enum {
    PLANNED_RUNS = 6, /* a warm-up and a few samples, with room for a wrong guess */
    MIN_SPREAD_SAMPLES = 3,
    KEPT_ALIGNMENT = 64,
};

/* With less time than this, only tiny slices of a shape would be timed. */
static const double MIN_SHAPE_S = 0.01;

/* A shape as the back end will run it. */
struct job {
    struct matmul matmul;
    struct speed speed;
    double remaining_flops; /* of this job and those after it */
};

/* Logs made without caches may lack the setting. Only with it on does Inductor use its peak. */
static bool estimate_implies_tf32(const struct audit_device *device, const struct shape *shape)
{
    return shape->matmul.tf32 == TF32_UNKNOWN && device->choice <= DEVICE_FROM_LOG &&
           shape->peak_tflops > audit_device_tflops(device, shape->matmul.dtype, false);
}

static const char *prepare_job(const struct backend *backend, struct replay_session *session,
                               const struct audit_device *device, const struct shape *shape,
                               struct job *job)
{
    if (shape->problem)
        return shape->problem;
    if (shape->flops == 0)
        return "it is empty";
    if (shape->flops >= 0x1p63)
        return "its FLOP count overflows 64 bits";
    job->matmul = shape->matmul;
    job->matmul.dtype = text_or(shape->matmul.dtype, matmul_usual_dtype(&shape->matmul));
    if (estimate_implies_tf32(device, shape))
        job->matmul.tf32 = TF32_ON;
    return backend->prepare(session, &job->matmul, &job->speed);
}

static bool fits(const struct replay_session *session, const struct matmul *matmul,
                 struct speed speed, double seconds)
{
    double m = (double)matmul->m, n = (double)matmul->n, k = (double)matmul->k;
    double bytes = matmul_bytes(matmul) + 16 * (m + n + k); /* with the vectors that verify it */
    double call_s = matmul_flops(matmul) / speed.usual_flops_per_s +
                    fmax(bytes / session->machine->bandwidth_gbs / 1e9, 0);
    double setup_s = bytes * speed.setup_s_per_byte;
    return bytes <= (double)session->memory && PLANNED_RUNS * call_s + setup_s <= seconds;
}

/* Halves the batch, or else the largest size. False when all are 1. A large size keeps its
 * remainder, so that a slice is as well or as badly aligned as the whole. */
static bool halve(struct matmul *matmul)
{
    int64_t *largest = &matmul->batch;
    for (size_t i = 1; i < MATMUL_SIZES && matmul->batch == 1; i++)
        largest = matmul->sizes[i] > *largest ? &matmul->sizes[i] : largest;
    if (*largest == 1)
        return false;
    int64_t half = *largest / 2;
    *largest -= half >= KEPT_ALIGNMENT ? half - half % KEPT_ALIGNMENT : half;
    return true;
}

/* Times a slice, and scales the result up to `flops`. */
static struct replay_result time_slice(const struct backend *backend,
                                       struct replay_session *session, const struct matmul *slice,
                                       double flops, double seconds)
{
    struct samples samples = {0};
    struct replay_result result = replay_skipped(backend->time(session, slice, seconds, &samples));
    if (result.skipped)
        return result;
    VEC_SORT_VALUES(samples.seconds, ASCENDING);
    const double *sorted = samples.seconds.items;
    size_t count = samples.seconds.count;
    double median_s = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    double to_whole_ns = flops / matmul_flops(slice) * 1e9;
    result.median_ns = median_s * to_whole_ns;
    result.best_ns = sorted[0] * to_whole_ns;
    if (count >= MIN_SPREAD_SAMPLES)
        result.spread = (sorted[count - 1 - count / 4] - sorted[count / 4]) / median_s;
    result.samples = (int64_t)count;
    result.threads = samples.threads;
    result.verified = samples.verified;
    result.kernel = samples.kernel;
    result.dtype = slice->dtype;
    memcpy(result.timed, slice->sizes, sizeof result.timed);
    VEC_FREE(samples.seconds);
    return result;
}

/* Pads the slice as the whole shape would be padded. False if it is too small to show the gain. */
static bool pad_slice(struct matmul *slice, const struct shape *shape)
{
    bool keeps_alignment = true;
    for (size_t i = 0; i < MATMUL_SIZES; i++) {
        int64_t added = shape->padded->sizes[i] - shape->matmul.sizes[i];
        keeps_alignment &=
            !added || (shape->matmul.sizes[i] - slice->sizes[i]) % KEPT_ALIGNMENT == 0;
        slice->sizes[i] += added;
    }
    return keeps_alignment;
}

static struct replay_result run_job(const struct backend *backend, struct replay_session *session,
                                    const struct shape *shape, const struct job *job,
                                    double seconds)
{
    seconds /= shape->padded ? 2 : 1;
    struct matmul slice = job->matmul;
    while (!fits(session, &slice, job->speed, seconds) && halve(&slice))
        continue;
    struct replay_result result = time_slice(backend, session, &slice, shape->flops, seconds);
    if (result.skipped)
        return result;
    result.peak_gflops = job->speed.peak_flops_per_s / 1e9;
    result.extrapolated = !matmul_same_sizes(&slice, &job->matmul);
    if (shape->padded && pad_slice(&slice, shape)) {
        struct replay_result padded =
            time_slice(backend, session, &slice, matmul_flops(shape->padded), seconds);
        result.padded_ns = padded.verified ? padded.median_ns : NAN;
        result.padded_spread = padded.spread;
    }
    return result;
}

/* The peak comes from a short measurement. If a shape runs faster, its rate becomes the peak of
 * every shape that had the same one. */
static void raise_peaks(struct matmul_report *report)
{
    CLEANUP(keyed_free) KEYED_VEC(double) raised = {0}; /* by the peak that was measured */
    VEC_EACH (shape, report->shapes) {
        const struct replay_result *replay = &shape->replay;
        double *peak = KEYED_ENTRY(raised, MAP_KEY(replay->peak_gflops), replay->peak_gflops);
        if (replay->verified && shape->flops / replay->best_ns > *peak)
            *peak = shape->flops / replay->best_ns;
    }
    VEC_EACH (shape, report->shapes)
        shape->replay.peak_gflops = *KEYED_FIND(raised, MAP_KEY(shape->replay.peak_gflops));
    double *float32 = &report->machine.peak_gflops;
    *float32 = *KEYED_ENTRY(raised, MAP_KEY(*float32), *float32);
}

static void predict_times(struct matmul_report *report, const struct job *jobs)
{
    for (size_t i = 0; i < report->shapes.count; i++) {
        struct shape *shape = &report->shapes.items[i];
        if (shape->replay.skipped)
            continue;
        double bytes = isnan(shape->bytes) ? matmul_bytes(&jobs[i].matmul) : shape->bytes;
        shape->replay.predicted_ns =
            fmax(shape->flops / shape->replay.peak_gflops, bytes / report->machine.bandwidth_gbs);
    }
}

/* Half of the time that is left is shared evenly, and half by FLOPs. What a shape does not use
 * goes to those after it. The heaviest always runs. */
static void run_shapes(const struct backend *backend, struct replay_session *session,
                       struct matmul_report *report)
{
    size_t count = report->shapes.count, runnable = 0;
    struct progress *progress =
        session->options->show_progress ? progress_start("Replaying", count, false) : NULL;
    CLEANUP(pointer_free) struct job *jobs = mem_zeroed(count + 1, sizeof *jobs);
    for (size_t i = count; i--;) {
        struct shape *shape = &report->shapes.items[i];
        const char *skipped = prepare_job(backend, session, &report->device, shape, &jobs[i]);
        shape->replay = replay_skipped(skipped);
        runnable += !skipped;
        jobs[i].remaining_flops = jobs[i + 1].remaining_flops + (skipped ? 0 : shape->flops);
    }
    for (size_t i = 0, done = 0; i < count; i++, progress_advance(progress, 1)) {
        struct shape *shape = &report->shapes.items[i];
        if (shape->replay.skipped)
            continue;
        double left_s = session->deadline - clock_seconds();
        double share = (1 / (double)(runnable - done) + shape->flops / jobs[i].remaining_flops) / 2;
        if (done++ && left_s <= 0)
            shape->replay.skipped = "the time ran out; raise --budget";
        else
            shape->replay =
                run_job(backend, session, shape, &jobs[i], fmax(left_s * share, MIN_SHAPE_S));
    }
    raise_peaks(report);
    predict_times(report, jobs);
    progress_end(progress);
}

const struct backend *replay_backend(const char *name)
{
    return text_equal(name, GEMM_BACKEND.name)    ? &GEMM_BACKEND
           : text_equal(name, TORCH_BACKEND.name) ? &TORCH_BACKEND
                                                  : NULL;
}

bool replay_run(struct matmul_report *report, struct pool *pool,
                const struct replay_options *options, struct error *error)
{
    const struct backend *backend = replay_backend(options->backend);
    double start = clock_seconds();
    struct replay_session session = {.options = options,
                                     .pool = pool,
                                     .machine = schema_init(&MACHINE_SCHEMA, &report->machine),
                                     .memory = options->max_memory,
                                     .deadline = start + options->budget_s};
    bool opened = backend->open(&session, error);
    if (opened)
        run_shapes(backend, &session, report);
    backend->close(&session);
    report->machine.backend = backend->name;
    report->machine.label = machine_label(pool, &report->machine);
    report->machine.budget_s = options->budget_s;
    report->machine.elapsed_s = clock_seconds() - start;
    report->machine_is_saved = false;
    replay_validate(report);
    return opened;
}
