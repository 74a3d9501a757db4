/* Runs matmuls on this CPU, through the included GEMM. */
#include "base/system/progress.h"
#include "gemm/gemm.h"
#include "model/matmul/matmul_op.h"
#include "replay/backend.h"

#include <math.h>

enum {
    MIN_SAMPLES = 3,
    ENOUGH_SAMPLES = 15,
    MAX_SAMPLES = 1000,
    MIN_TUNING_RUNS = 20,
    BUFFER_ALIGNMENT = 64,
    CALIBRATION_SIZE = 192, /* a cube of it fits in MIN_MEMORY, even in float64 */
    MIN_MEMORY = 1 << 20,
};

/* A sample must be long enough for the clock, and all of them long enough to outlast a stall. */
static const double MIN_SAMPLE_S = 50e-6, ENOUGH_S = 0.1;

static const double MAX_TUNING_S = 0.25;

struct gemm_state {
    struct gemm_context *context;
    struct speed speeds[GEMM_DTYPE_COUNT]; /* each measured when it is first needed */
    double latest_setup_s;
};

/* Types that differ only in their exponent bias or sign take the same time, so one stands in for
 * the other. GEMM_DTYPE_COUNT for a type that the GEMM does not know. */
static enum gemm_dtype dtype_of(const char *name)
{
    if (text_equal(name, "float8_e4m3fnuz"))
        return GEMM_F8_E4M3;
    if (text_equal(name, "float8_e5m2fnuz"))
        return GEMM_F8_E5M2;
    if (text_equal(name, "uint8"))
        return GEMM_I8;
    enum gemm_dtype dtype;
    return name && gemm_dtype_from_name(name, &dtype) && dtype != GEMM_I32 ? dtype
                                                                           : GEMM_DTYPE_COUNT;
}

/* Not mem_alloc(): a shape that does not fit is skipped, and the others still run. */
static void *allocate(enum gemm_dtype dtype, size_t count)
{
    void *block;
    size_t size = MAX(count, 1) * gemm_dtype_size(dtype);
    return posix_memalign(&block, BUFFER_ALIGNMENT, size) ? NULL : block;
}

static struct gemm_input operand(const void *data, enum gemm_dtype dtype, size_t rows,
                                 size_t columns, bool transposed)
{
    return (struct gemm_input){.data = data,
                               .dtype = dtype,
                               .row_stride = transposed ? 1 : columns,
                               .col_stride = transposed ? rows : 1,
                               .batch_stride = rows * columns};
}

/* Seconds for one call. */
static double time_calls(struct gemm_context *context, const struct gemm_problem *problem,
                         size_t calls)
{
    double start = clock_seconds();
    for (size_t i = 0; i < calls; i++)
        gemm_run(context, problem);
    return (clock_seconds() - start) / (double)calls;
}

static void take_samples(struct gemm_context *context, const struct gemm_problem *problem,
                         double deadline, struct samples *samples)
{
    size_t calls = 1;
    while (time_calls(context, problem, calls) * (double)calls < MIN_SAMPLE_S)
        calls *= 2;
    double start = clock_seconds();
    for (bool more = true; more;) {
        VEC_PUSH(samples->seconds, time_calls(context, problem, calls));
        size_t count = samples->seconds.count;
        double sample_s = *VEC_LAST(samples->seconds) * (double)calls, now = clock_seconds();
        bool enough = count >= MAX_SAMPLES || (count >= ENOUGH_SAMPLES && now - start >= ENOUGH_S);
        bool is_cheap = sample_s < ENOUGH_S / ENOUGH_SAMPLES;
        more = !enough && (now + sample_s < deadline || (count < MIN_SAMPLES && is_cheap));
    }
}

/* Spends a quarter of the shape's time on tuning, if that allows MIN_TUNING_RUNS. */
static void tune(const struct gemm_state *state, struct gemm_problem *problem, double flops,
                 double seconds)
{
    enum gemm_dtype dtype = problem->a.dtype == problem->b.dtype ? problem->a.dtype : GEMM_F32;
    seconds = fmin(seconds / 4, MAX_TUNING_S);
    if (MIN_TUNING_RUNS * flops < seconds * state->speeds[dtype].usual_flops_per_s)
        gemm_tune(state->context, problem, seconds);
}

static const char *time_matmul(struct replay_session *session, const struct matmul *matmul,
                               double seconds, struct samples *samples)
{
    static const float scale = 0.5f;
    struct gemm_state *state = session->state;
    double start = clock_seconds();
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    size_t batch = (size_t)matmul->batch, m = (size_t)matmul->m, n = (size_t)matmul->n;
    size_t k = (size_t)matmul->k, bias_count = (size_t)matmul_bias_elements(matmul);
    enum gemm_dtype a_type = dtype_of(matmul->dtype), b_type = dtype_of(matmul->b_dtype);
    enum gemm_dtype sum = gemm_output_dtype(a_type);
    CLEANUP(pointer_free)
    void *a = allocate(a_type, batch * m * k), *b = allocate(b_type, batch * k * n),
         *c = allocate(sum, batch * m * n), *bias = allocate(sum, bias_count);
    struct gemm_problem problem = {
        .batch = batch,
        .m = m,
        .n = n,
        .k = k,
        .a = operand(a, a_type, m, k, str_starts(str_of(matmul->layout), "T")),
        .b = operand(b, b_type, k, n, str_ends(str_of(matmul->layout), "T")),
        .c = {.data = c, .row_stride = n, .col_stride = 1, .batch_stride = m * n},
        .bias = operand(bias_count ? bias : NULL, sum, m, n, false),
    };
    if (op && op->is_scaled && sum == GEMM_F32)
        problem.scale_a.data = problem.scale_b.data = &scale;
    if (!matmul->full_bias)
        problem.bias.row_stride = problem.bias.batch_stride = 0;
    struct gemm_choice choice;
    enum gemm_status status =
        a && b && c && bias ? gemm_describe(state->context, &problem, &choice) : GEMM_NO_MEMORY;
    if (status != GEMM_OK)
        return status == GEMM_NO_MEMORY ? "memory ran out; lower --max-memory"
                                        : gemm_status_message(status);
    gemm_fill(a, a_type, batch * m * k, 1);
    gemm_fill(b, b_type, batch * k * n, 2);
    gemm_fill(bias, sum, bias_count, 3);
    /* Verifying takes about as long as filling, so that much time is kept back. */
    double fill_s = clock_seconds() - start;
    tune(state, &problem, matmul_flops(matmul), seconds - 2 * fill_s);
    gemm_describe(state->context, &problem, &choice);
    take_samples(state->context, &problem, start + seconds - fill_s, samples);
    start = clock_seconds();
    samples->verified = gemm_verify(&problem, 4) == GEMM_OK;
    state->latest_setup_s = fill_s + clock_seconds() - start;
    samples->kernel = choice.kernel;
    samples->threads = choice.threads;
    return NULL;
}

static struct speed speed_of(struct replay_session *session, enum gemm_dtype dtype)
{
    struct gemm_state *state = session->state;
    struct speed *speed = &state->speeds[dtype];
    if (speed->peak_flops_per_s > 0)
        return *speed;
    double budget_s = session->options->budget_s;
    speed->peak_flops_per_s = gemm_probe_peak(state->context, dtype, fmin(budget_s / 50, 0.1));
    struct matmul cube = {.sizes = {1, CALIBRATION_SIZE, CALIBRATION_SIZE, CALIBRATION_SIZE}};
    cube.dtype = cube.b_dtype = gemm_dtype_name(dtype);
    cube.out_dtype = gemm_dtype_name(gemm_output_dtype(dtype));
    struct samples samples = {0};
    time_matmul(session, &cube, fmin(budget_s / 200, 0.02), &samples);
    /* Without this minimum, one busy moment would make every shape seem too slow to run whole. */
    speed->usual_flops_per_s = speed->peak_flops_per_s / 8;
    VEC_EACH (seconds, samples.seconds)
        speed->usual_flops_per_s = fmax(speed->usual_flops_per_s, matmul_flops(&cube) / *seconds);
    /* Adds 50%, because the calibration fitted in the caches and large buffers do not. */
    speed->setup_s_per_byte = 1.5 * state->latest_setup_s / matmul_bytes(&cube);
    VEC_FREE(samples.seconds);
    return *speed;
}

static const char *prepare_matmul(struct replay_session *session, struct matmul *matmul,
                                  struct speed *speed)
{
    enum gemm_dtype a = dtype_of(matmul->dtype), b = dtype_of(matmul->b_dtype);
    if (a == GEMM_DTYPE_COUNT)
        return pool_format(session->pool, "the GEMM has no kernel for %s", matmul->dtype);
    /* Quantized weights under float activations are widened first, as PyTorch's kernels do. */
    if (b == GEMM_DTYPE_COUNT || gemm_output_dtype(a) != gemm_output_dtype(b))
        b = a;
    matmul->dtype = gemm_dtype_name(a);
    matmul->b_dtype = gemm_dtype_name(b);
    matmul->out_dtype = gemm_dtype_name(gemm_output_dtype(a));
    /* Floats of two types run on the float32 kernel. */
    *speed = speed_of(session, a == b ? a : GEMM_F32);
    return NULL;
}

static bool open_gemm(struct replay_session *session, struct error *error)
{
    const struct replay_options *options = session->options;
    struct gemm_state *state = session->state = mem_zeroed(1, sizeof *state);
    enum gemm_status status = gemm_create((unsigned)MIN(options->threads, GEMM_MAX_THREADS),
                                          options->kernel, &state->context);
    if (status != GEMM_OK)
        return FAIL(error, "cannot start the GEMM: %s; try fewer --threads",
                    gemm_status_message(status));
    size_t packing = MIN(gemm_workspace_bytes(gemm_threads(state->context)), session->memory / 2);
    session->memory = MAX(session->memory - packing, MIN_MEMORY);
    struct gemm_bandwidth bandwidth = {.bytes_per_second = NAN};
    gemm_probe_bandwidth(state->context, fmin(options->budget_s * 0.08, 0.5), session->memory,
                         &bandwidth);
    struct replay_machine *machine = session->machine;
    machine->kernel = text_or(options->kernel, gemm_usable_kernel(0));
    machine->threads = gemm_threads(state->context);
    machine->peak_gflops = speed_of(session, GEMM_F32).peak_flops_per_s / 1e9;
    machine->bandwidth_gbs = bandwidth.bytes_per_second / 1e9;
    machine->bandwidth_bytes = (int64_t)bandwidth.buffer_bytes;
    return true;
}

static void close_gemm(struct replay_session *session)
{
    gemm_destroy(((struct gemm_state *)session->state)->context);
    free(session->state);
}

const struct backend GEMM_BACKEND = {"gemm", open_gemm, prepare_matmul, time_matmul, close_gemm};
