#include "tests/gemm/bench/timing.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gemm/measure/clock.h"

static const double sample_seconds = 30e-6;

/* In a virtual machine, a thread that has slept can take milliseconds to join in. */
static const double turn_seconds = 1e-3, threaded_turn_seconds = 4e-3;

/* Buffers that are large enough for every shape. */
struct matrices {
    void *a, *b, *c;
};

/* A shape's speeds have a row for each call, and a column for each round. */
enum {
    OUR_ROW = PEER_COUNT * MAX_CALLS_PER_PEER,
    FLOAT32_ROW,
    ROWS,
};

static size_t count_running_threads(void)
{
    glob_t files;
    if (glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &files) != 0)
        return 0;
    size_t running = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r");
        char state;
        if (file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1)
            running += state == 'R';
        if (file)
            fclose(file);
    }
    globfree(&files);
    return running;
}

/* Every library's threads spin for a while after a call, and would slow the next library down. */
static void wait_for_idle_threads(void)
{
    double deadline = gemm_now() + 1;
    while (count_running_threads() > 1) {
        if (gemm_now() > deadline) {
            fputs("warning: idle threads keep spinning; check OMP_WAIT_POLICY\n", stderr);
            return;
        }
    }
}

/* The speed of the fastest sample. Short calls are repeated within a sample. L3 can take ten passes
 * to hold a large operand, so a turn goes on while its samples still get faster. */
static double take_turn(const struct call *call, double seconds)
{
    const double gain = 1.03;
    wait_for_idle_threads();
    double best = INFINITY, deadline = gemm_now() + seconds;
    size_t repeats = 1;
    for (int without_gain = 0; without_gain < 3 || gemm_now() < deadline;) {
        double start = gemm_now();
        for (size_t i = 0; i < repeats; i++)
            call->run(call);
        double elapsed = gemm_now() - start, each = elapsed / (double)repeats;
        if (elapsed < sample_seconds) {
            repeats *= 2;
        } else {
            without_gain = each * gain < best ? 0 : without_gain + 1;
            best = fmin(best, each);
        }
    }
    const struct gemm_problem *problem = call->problem;
    return 2e-9 * (double)(problem->batch * problem->m * problem->n * problem->k) / best;
}

/* Runs the call, sets its speed, and returns whether C was right. */
static bool time_call(const struct setup *setup, const struct call *call, bool verifies,
                      double *speed)
{
    const struct gemm_problem *problem = call->problem;
    size_t size = gemm_dtype_size(gemm_output_dtype(problem->a.dtype));
    if (verifies)
        memset(problem->c.data, 0, problem->batch * problem->m * problem->n * size);
    bool is_threaded = gemm_threads(setup->context) > 1;
    *speed = take_turn(call, is_threaded ? threaded_turn_seconds : turn_seconds);
    return !verifies || gemm_verify(problem, 3) == GEMM_OK;
}

static void run_ours(const struct call *call)
{
    gemm_run(call->prepared, call->problem);
}

/* A peer whose product is wrong is reported, and its speed still counts against us. */
static void time_peers(const struct setup *setup, const struct gemm_problem *problem, bool verifies,
                       double *column)
{
    for (enum peer_id id = 0; id < PEER_COUNT; id++) {
        struct call calls[MAX_CALLS_PER_PEER];
        size_t count = setup->peers[id] ? peer_calls(setup->peers[id], problem, calls) : 0;
        for (size_t i = 0; i < count; i++) {
            if (!time_call(setup, &calls[i], verifies,
                           column + ((size_t)id * MAX_CALLS_PER_PEER + i) * setup->rounds))
                fprintf(stderr, "warning: %s's product for %zux%zux%zu is wrong\n", peer_name(id),
                        problem->m, problem->n, problem->k);
            if (calls[i].release)
                calls[i].release(&calls[i]);
        }
    }
}

/* The first round sets the tuning, and the later ones use it. */
static bool time_ours(const struct setup *setup, struct gemm_problem *problem, bool is_first,
                      uint64_t *tuning, double *speed)
{
    if (is_first && setup->tuning_seconds > 0) {
        wait_for_idle_threads();
        gemm_tune(setup->context, problem, setup->tuning_seconds);
        *tuning = problem->tuning;
    }
    problem->tuning = *tuning;
    struct call ours = {.run = run_ours, .prepared = setup->context, .problem = problem};
    if (time_call(setup, &ours, is_first, speed))
        return true;
    fprintf(stderr, "our product for %zux%zux%zu is wrong\n", problem->m, problem->n, problem->k);
    return false;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void summarize(const struct setup *setup, double *rows, struct speeds *speeds)
{
    size_t rounds = setup->rounds;
    for (size_t i = 0; i < ROWS; i++) {
        double *row = rows + i * rounds;
        qsort(row, rounds, sizeof(*row), by_value);
        double *speed = i == OUR_ROW       ? &speeds->ours
                        : i == FLOAT32_ROW ? &speeds->float32
                                           : &speeds->peers[i / MAX_CALLS_PER_PEER];
        *speed = fmax(*speed, row[setup->keeps_best ? rounds - 1 : rounds / 2]);
    }
}

/* A matrix with one row or one column is the same in both layouts, and is given as row-major. */
static struct gemm_input dense(const void *data, enum gemm_dtype dtype, size_t rows, size_t cols,
                               bool transposed)
{
    transposed &= rows > 1 && cols > 1;
    return (struct gemm_input){.data = data,
                               .dtype = dtype,
                               .row_stride = transposed ? 1 : cols,
                               .col_stride = transposed ? rows : 1,
                               .batch_stride = rows * cols};
}

static struct gemm_problem problem_for(struct shape shape, enum gemm_dtype dtype,
                                       const struct matrices *matrices)
{
    return (struct gemm_problem){
        .batch = shape.batch,
        .m = shape.m,
        .n = shape.n,
        .k = shape.k,
        .a = dense(matrices->a, dtype, shape.m, shape.k, shape.a_transposed),
        .b = dense(matrices->b, dtype, shape.k, shape.n, shape.b_transposed),
        .c = {.data = matrices->c,
              .row_stride = shape.n,
              .col_stride = 1,
              .batch_stride = shape.m * shape.n},
    };
}

/* Aligned as PyTorch aligns its tensors. */
static void *random_matrix(enum gemm_dtype dtype, double count, uint64_t seed)
{
    void *data;
    if (count > 0x1p31 || posix_memalign(&data, 64, (size_t)count * gemm_dtype_size(dtype)) != 0)
        return NULL;
    gemm_fill(data, dtype, (size_t)count, seed);
    return data;
}

bool time_shapes(const struct setup *setup, const struct shape *shapes, size_t count,
                 struct speeds *speeds, double *peak)
{
    double a = 0, b = 0, c = 0;
    for (const struct shape *shape = shapes; shape < shapes + count; shape++) {
        a = fmax(a, (double)shape->batch * (double)(shape->m * shape->k));
        b = fmax(b, (double)shape->batch * (double)(shape->k * shape->n));
        c = fmax(c, (double)shape->batch * (double)(shape->m * shape->n));
    }
    struct matrices matrices = {.a = random_matrix(setup->dtype, a, 1),
                                .b = random_matrix(setup->dtype, b, 2),
                                .c = random_matrix(gemm_output_dtype(setup->dtype), c, 3)};
    bool is_narrow = gemm_dtype_size(setup->dtype) < sizeof(float);
    struct matrices floats = {.a = random_matrix(GEMM_F32, is_narrow ? a : 1, 1),
                              .b = random_matrix(GEMM_F32, is_narrow ? b : 1, 2),
                              .c = matrices.c};
    double *turns = calloc(count * ROWS * setup->rounds + 1, sizeof(*turns));
    bool ok = matrices.a && matrices.b && matrices.c && floats.a && floats.b && turns;
    if (!ok)
        fputs("a shape is too large\n", stderr);

    /* Each round visits every shape, so that a busy spell cannot spoil all the turns of one. */
    memset(speeds, 0, count * sizeof(*speeds));
    *peak = 0;
    for (size_t round = 0; ok && round < setup->rounds; round++) {
        for (size_t i = 0; ok && i < count; i++) {
            struct gemm_problem problem = problem_for(shapes[i], setup->dtype, &matrices);
            struct gemm_problem wide = problem_for(shapes[i], GEMM_F32, &floats);
            double *column = turns + i * ROWS * setup->rounds + round;
            time_peers(setup, &problem, round == 0, column);
            ok = time_ours(setup, &problem, round == 0, &speeds[i].tuning,
                           column + OUR_ROW * setup->rounds) &&
                 gemm_describe(setup->context, &problem, &speeds[i].choice) == GEMM_OK &&
                 (!is_narrow || time_ours(setup, &wide, round == 0, &speeds[i].float32_tuning,
                                          column + FLOAT32_ROW * setup->rounds));
            if (i % 16 == 0)
                *peak = fmax(*peak, 1e-9 * gemm_probe_peak(setup->context, setup->dtype, 0.005));
        }
    }
    for (size_t i = 0; ok && i < count; i++)
        summarize(setup, turns + i * ROWS * setup->rounds, &speeds[i]);
    free(turns);
    free(matrices.a);
    free(matrices.b);
    free(matrices.c);
    free(floats.a);
    free(floats.b);
    return ok;
}
