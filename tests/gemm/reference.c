#include "tests/gemm/reference.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gemm/measure/random.h"
#include "gemm/tuning.h"

enum {
    UNWRITTEN = 0xff
};

static double decode(unsigned bits, int exponent_bits, int fraction_bits, bool has_infinity)
{
    int max_exponent = (1 << exponent_bits) - 1, max_fraction = (1 << fraction_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & max_exponent;
    int fraction = (int)bits & max_fraction;
    int shift = max_exponent / 2 + fraction_bits;
    double sign = bits >> (exponent_bits + fraction_bits) ? -1 : 1;
    if (exponent == max_exponent && has_infinity)
        return fraction ? NAN : sign * INFINITY;
    if (exponent == max_exponent && fraction == max_fraction)
        return NAN;
    if (exponent == 0)
        return sign * ldexp(fraction, 1 - shift);
    return sign * ldexp(fraction + max_fraction + 1, exponent - shift);
}

double reference_load(const void *data, enum gemm_dtype dtype, size_t index)
{
    switch (dtype) {
    case GEMM_F32:
        return ((const float *)data)[index];
    case GEMM_F64:
        return ((const double *)data)[index];
    case GEMM_BF16:
        return decode(((const uint16_t *)data)[index], 8, 7, true);
    case GEMM_F16:
        return decode(((const uint16_t *)data)[index], 5, 10, true);
    case GEMM_F8_E4M3:
        return decode(((const uint8_t *)data)[index], 4, 3, false);
    case GEMM_F8_E5M2:
        return decode(((const uint8_t *)data)[index], 5, 2, true);
    case GEMM_I8:
        return ((const int8_t *)data)[index];
    default:
        return ((const int32_t *)data)[index];
    }
}

static void *checked(void *memory)
{
    if (!memory || memory == MAP_FAILED) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void *allocate(size_t bytes)
{
    return checked(malloc(bytes ? bytes : 1));
}

#if defined(GEMM_TESTS_ARE_SANITIZED)
#define allocate_matrix allocate
#define free_matrix(data) free((void *)(data))
#else
/* Ends at a page that faults, since a sanitizer cannot check the optimized kernels. */
static void *allocate_matrix(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (bytes / page + 3) * page;
    char *start =
        checked(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start + size - page, page, PROT_NONE);
    char *data = start + size - page - bytes;
    memcpy(data - sizeof(size), &size, sizeof(size));
    return data;
}

static void free_matrix(const void *data)
{
    if (!data)
        return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size;
    memcpy(&size, (const char *)data - sizeof(size), sizeof(size));
    munmap((char *)data - 1 - ((uintptr_t)data - 1) % page - page, size);
}
#endif

static bool one_in(uint64_t *state, unsigned odds)
{
    return gemm_random(state) % odds == 0;
}

static struct gemm_input lay_out(enum gemm_dtype dtype, enum layout layout, size_t rows,
                                 size_t cols, size_t padding)
{
    struct gemm_input input = {.dtype = dtype};
    if (layout == COL_MAJOR) {
        input.row_stride = 1;
        input.col_stride = rows + padding;
        input.batch_stride = cols * input.col_stride + padding;
    } else {
        input.col_stride = layout == GAPPED ? 2 : 1;
        input.row_stride = cols * input.col_stride + padding;
        input.batch_stride = rows * input.row_stride + padding;
    }
    return input;
}

static size_t bytes_of(const struct gemm_input *input, size_t batch, size_t rows, size_t cols)
{
    size_t bytes;
    if (!gemm_buffer_bytes(input, batch, rows, cols, &bytes))
        abort();
    return bytes;
}

static void give_data(struct gemm_input *input, size_t batch, size_t rows, size_t cols,
                      uint64_t *state)
{
    size_t bytes = bytes_of(input, batch, rows, cols);
    void *data = allocate_matrix(bytes);
    gemm_fill(data, input->dtype, bytes / gemm_dtype_size(input->dtype), gemm_random(state));
    input->data = data;
}

static void maybe_broadcast(struct gemm_input *input, unsigned odds, uint64_t *state)
{
    if (one_in(state, odds))
        input->row_stride = 0;
    if (one_in(state, odds))
        input->col_stride = 0;
    if (one_in(state, 3))
        input->batch_stride = 0;
}

static struct gemm_scale random_scale(size_t count, uint64_t *state)
{
    size_t stride = gemm_random(state) % 3;
    struct gemm_input factors = {.dtype = GEMM_F32, .row_stride = stride};
    give_data(&factors, 1, count, 1, state);
    return (struct gemm_scale){.data = factors.data, .stride = stride};
}

static void add_extras(struct gemm_problem *problem, uint64_t *state)
{
    enum gemm_dtype output = gemm_output_dtype(problem->a.dtype);
    maybe_broadcast(&problem->a, 16, state);
    maybe_broadcast(&problem->b, 16, state);
    if (output == GEMM_F32 && one_in(state, 6))
        problem->a.dtype = GEMM_F8_E5M2;
    if (one_in(state, 2)) {
        enum gemm_dtype dtype = one_in(state, 2) ? output : problem->a.dtype;
        enum layout layout = one_in(state, 4) ? COL_MAJOR : ROW_MAJOR;
        problem->bias = lay_out(dtype, layout, problem->m, problem->n, 1);
        maybe_broadcast(&problem->bias, 3, state);
        give_data(&problem->bias, problem->batch, problem->m, problem->n, state);
    }
    if (output != GEMM_I32 && one_in(state, 3))
        problem->scale_a = random_scale(problem->m, state);
    if (output != GEMM_I32 && one_in(state, 3))
        problem->scale_b = random_scale(problem->n, state);
}

struct sample sample_create(struct sample_spec spec)
{
    uint64_t state = spec.seed;
    size_t padding = spec.extras ? gemm_random(&state) % 4 : 0;
    struct gemm_problem problem = {
        .batch = spec.batch,
        .m = spec.m,
        .n = spec.n,
        .k = spec.k,
        .a = lay_out(spec.dtype, spec.a, spec.m, spec.k, padding),
        .b = lay_out(spec.dtype, spec.b, spec.k, spec.n, padding),
        .tuning = spec.tuning,
    };
    if (spec.extras)
        add_extras(&problem, &state);
    give_data(&problem.a, spec.batch, spec.m, spec.k, &state);
    give_data(&problem.b, spec.batch, spec.k, spec.n, &state);

    struct gemm_input c = lay_out(gemm_output_dtype(spec.dtype), spec.c, spec.m, spec.n, padding);
    size_t c_bytes = bytes_of(&c, spec.batch, spec.m, spec.n);
    problem.c = (struct gemm_output){
        .data = memset(allocate_matrix(c_bytes), UNWRITTEN, c_bytes),
        .row_stride = c.row_stride,
        .col_stride = c.col_stride,
        .batch_stride = c.batch_stride,
    };
    return (struct sample){.problem = problem, .c_bytes = c_bytes};
}

void sample_destroy(struct sample *sample)
{
    free_matrix(sample->problem.a.data);
    free_matrix(sample->problem.b.data);
    free_matrix(sample->problem.bias.data);
    free_matrix(sample->problem.scale_a.data);
    free_matrix(sample->problem.scale_b.data);
    free_matrix(sample->problem.c.data);
}

static double element(const struct gemm_input *input, size_t item, size_t row, size_t col)
{
    size_t index = item * input->batch_stride + row * input->row_stride + col * input->col_stride;
    return reference_load(input->data, input->dtype, index);
}

static double factor(const struct gemm_scale *scale, size_t index)
{
    return scale->data ? scale->data[index * scale->stride] : 1;
}

/* The worst that k products, two scales and a bias can lose, here and in the library together. */
static double relative_error_bound(const struct gemm_problem *problem)
{
    enum gemm_dtype output = gemm_output_dtype(problem->a.dtype);
    if (output == GEMM_I32)
        return 0;
    return (double)(problem->k + 3) * (output == GEMM_F64 ? DBL_EPSILON : FLT_EPSILON);
}

/* Not instrumented: under a sanitizer this loop would take most of the tests' time. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static double
dot(const double *x, const double *y, size_t count, double *magnitude)
{
    double sum = 0, absolute = 0;
    for (size_t p = 0; p < count; p++) {
        sum += x[p] * y[p];
        absolute += fabs(x[p] * y[p]);
    }
    *magnitude = absolute;
    return sum;
}

/* Compares one batch item, and marks its elements in copy as unwritten. */
static bool item_is_correct(const struct gemm_problem *problem, size_t item, double *lines,
                            unsigned char *copy)
{
    size_t m = problem->m, n = problem->n, k = problem->k;
    double *rows = lines, *cols = lines + m * k;
    for (size_t p = 0; p < k; p++) {
        for (size_t i = 0; i < m; i++)
            rows[i * k + p] = element(&problem->a, item, i, p);
        for (size_t j = 0; j < n; j++)
            cols[j * k + p] = element(&problem->b, item, p, j);
    }

    enum gemm_dtype output = gemm_output_dtype(problem->a.dtype);
    size_t size = gemm_dtype_size(output);
    double bound = relative_error_bound(problem);
    const struct gemm_output *c = &problem->c;
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++) {
            double scale = factor(&problem->scale_a, i) * factor(&problem->scale_b, j);
            double bias = problem->bias.data ? element(&problem->bias, item, i, j) : 0;
            double magnitude;
            double expected = scale * dot(rows + i * k, cols + j * k, k, &magnitude) + bias;
            size_t index = item * c->batch_stride + i * c->row_stride + j * c->col_stride;
            double actual = reference_load(c->data, output, index);
            if (!(fabs(actual - expected) <= bound * (fabs(scale) * magnitude + fabs(bias)))) {
                fprintf(stderr, "C[%zu][%zu][%zu] is %.17g, not %.17g\n", item, i, j, actual,
                        expected);
                return false;
            }
            memset(copy + index * size, UNWRITTEN, size);
        }
    }
    return true;
}

bool sample_is_correct(const struct sample *sample)
{
    const struct gemm_problem *problem = &sample->problem;
    double *lines = allocate((problem->m + problem->n) * problem->k * sizeof(double));
    unsigned char *copy = memcpy(allocate(sample->c_bytes), problem->c.data, sample->c_bytes);
    bool correct = true;
    for (size_t item = 0; correct && item < problem->batch; item++)
        correct = item_is_correct(problem, item, lines, copy);
    for (size_t i = 0; correct && i < sample->c_bytes; i++) {
        if (copy[i] != UNWRITTEN) {
            fprintf(stderr, "byte %zu, in a gap of C, was written\n", i);
            correct = false;
        }
    }
    free(copy);
    free(lines);
    return correct;
}

void spec_print(struct sample_spec spec)
{
    fprintf(
        stderr,
        "failed: %s, batch %zu, m %zu, n %zu, k %zu, layouts %d %d %d, seed %llu, tuning %llx\n",
        gemm_dtype_name(spec.dtype), spec.batch, spec.m, spec.n, spec.k, (int)spec.a, (int)spec.b,
        (int)spec.c, (unsigned long long)spec.seed, (unsigned long long)spec.tuning);
}

bool spec_runs_correctly(struct gemm_context *context, struct sample_spec spec)
{
    struct sample sample = sample_create(spec);
    bool correct = gemm_run(context, &sample.problem) == GEMM_OK && sample_is_correct(&sample) &&
                   gemm_verify(&sample.problem, spec.seed) == GEMM_OK;
    if (!correct)
        spec_print(spec);
    sample_destroy(&sample);
    return correct;
}

uint64_t random_tuning(uint64_t *state)
{
    uint64_t tuning = 0;
    for (enum gemm_option option = 0; option < GEMM_OPTION_COUNT; option++) {
        unsigned draw = gemm_random(state) % 14;
        tuning = gemm_with_option(tuning, option, draw < 5 ? 0 : draw < 9 ? 1 : draw - 7);
    }
    return tuning;
}
