/*
 * Batched matrix products on the CPU:
 *
 *     C[i][j] = scale_a[i] * scale_b[j] * sum(A[i][p] * B[p][j]) + bias[i][j]
 *
 * Create a context, run any number of problems on it, then destroy it. A context owns its threads
 * and packing buffers and serves one call at a time; separate contexts share nothing. A function
 * that returns a status leaves its outputs untouched on failure.
 */
#ifndef PT2SCOPE_GEMM_GEMM_H
#define PT2SCOPE_GEMM_GEMM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gemm_status {
    GEMM_OK,
    GEMM_NO_MEMORY,
    GEMM_NO_SUCH_KERNEL, /* unknown name, or this CPU cannot run it */
    GEMM_INVALID,        /* the arguments break a rule stated here */
    GEMM_MISMATCH,       /* gemm_verify: C is not the product */
};

/* A lower-case phrase for messages. */
const char *gemm_status_message(enum gemm_status status);

/* Element types */

enum gemm_dtype {
    GEMM_F32,
    GEMM_F64,
    GEMM_BF16,
    GEMM_F16,
    GEMM_F8_E4M3, /* float8_e4m3fn: no infinities */
    GEMM_F8_E5M2,
    GEMM_I8,
    GEMM_I32, /* for C and bias only */
    GEMM_DTYPE_COUNT,
};

/* PyTorch's name for the type, such as "bfloat16" or "float8_e4m3fn". */
const char *gemm_dtype_name(enum gemm_dtype dtype);

/* The inverse of gemm_dtype_name. Returns false for any other name. */
bool gemm_dtype_from_name(const char *name, enum gemm_dtype *dtype);

size_t gemm_dtype_size(enum gemm_dtype dtype);

/*
 * The type in which products of this input type are summed, and so the type of C: GEMM_F64 for
 * itself, GEMM_I32 for integers (exact, wrapping modulo 2^32) and GEMM_F32 for the rest.
 */
enum gemm_dtype gemm_output_dtype(enum gemm_dtype input);

/*
 * Write count pseudo-random elements that depend only on dtype and seed. Floats lie in [-1, 1] and
 * are never subnormal, int8 covers its range, and int32 that of int16.
 */
void gemm_fill(void *data, enum gemm_dtype dtype, size_t count, uint64_t seed);

/* Problems */

/*
 * Element (i, j) of batch item t is data[t * batch_stride + i * row_stride + j * col_stride].
 * Strides count elements, and 0 broadcasts. data is aligned to the element size.
 */
struct gemm_input {
    const void *data;
    enum gemm_dtype dtype;
    size_t row_stride, col_stride, batch_stride;
};

/* Laid out like an input, of type gemm_output_dtype(a.dtype). It may start uninitialized. */
struct gemm_output {
    void *data;
    size_t row_stride, col_stride, batch_stride;
};

/* Factor i is data[i * stride], so stride 0 scales a whole tensor. All batch items share it. */
struct gemm_scale {
    const float *data;
    size_t stride;
};

/*
 * Any size may be 0; a single product has batch 1. A and B may differ in type if they have the same
 * output type. Elements of C overlap neither each other nor an input.
 */
struct gemm_problem {
    size_t batch, m, n, k;
    struct gemm_input a;  /* m by k */
    struct gemm_input b;  /* k by n */
    struct gemm_output c; /* m by n */

    /* Each of these is absent when its data is NULL. Scales need a float output. */
    struct gemm_input bias;    /* m by n, of any type with the same output type as A */
    struct gemm_scale scale_a; /* one for each row of C */
    struct gemm_scale scale_b; /* one for each column of C */

    /* How to run it: 0 for the planner's way, or what gemm_tune found. Every value is valid. */
    uint64_t tuning;
};

/*
 * Work out the size of the buffer behind a batch of rows-by-cols matrices; layout->data is ignored.
 * Returns false if the size overflows.
 */
bool gemm_buffer_bytes(const struct gemm_input *layout, size_t batch, size_t rows, size_t cols,
                       size_t *bytes);

/* Contexts */

struct gemm_context;

enum {
    GEMM_MAX_THREADS = 1024
};

/*
 * The index-th kernel family that this CPU can run, fastest first, or NULL past the last. The names
 * are "avx512", "avx2", "neon" and "portable", which is always there. "avx512" also uses the
 * bfloat16 and int8 instructions (BF16 and VNNI) where the CPU has them.
 */
const char *gemm_usable_kernel(size_t index);

/*
 * threads counts the caller, and 0 means one for each CPU that the process may use. The context
 * makes do with fewer if the system refuses some, or above GEMM_MAX_THREADS. kernel is a name from
 * gemm_usable_kernel, or NULL for the fastest. Idle threads sleep after a fraction of a
 * millisecond.
 */
enum gemm_status gemm_create(unsigned threads, const char *kernel, struct gemm_context **context);

/* Accepts NULL. */
void gemm_destroy(struct gemm_context *context);

/* The number of threads that the context really has. */
unsigned gemm_threads(const struct gemm_context *context);

/* The packing memory that gemm_create allocates for this threads argument, whatever the problem. */
size_t gemm_workspace_bytes(unsigned threads);

/*
 * Compute C. Allocates nothing, and fails only with GEMM_INVALID. The order of summation depends on
 * the shape, the tuning and the threads. The bfloat16 instruction takes subnormal inputs and sums
 * as zero.
 */
enum gemm_status gemm_run(struct gemm_context *context, const struct gemm_problem *problem);

/*
 * Time other ways to run the problem, and set its `tuning` to the fastest. That holds for this
 * shape on this context. It overwrites C, and stops after about `seconds` or one run.
 */
enum gemm_status gemm_tune(struct gemm_context *context, struct gemm_problem *problem,
                           double seconds);

/* How a problem is run. The strings are static. */
struct gemm_choice {
    const char *kernel; /* family, instructions and register tile, such as "avx512-bf16-6x64" */
    const char *path;   /* "blocked", or for small and skinny shapes one that docs/gemm.md lists */
    unsigned threads;   /* small problems use fewer than the context has */
};

/* Tell what gemm_run would do. The data pointers may be NULL. */
enum gemm_status gemm_describe(const struct gemm_context *context,
                               const struct gemm_problem *problem, struct gemm_choice *choice);

/*
 * Check a computed C by multiplying both sides by a random vector, without the kernels. It reads
 * each matrix once, on one thread, and allocates 16 * (m + n + k) bytes or less.
 *
 * Integers must match exactly. Floats may differ by what rounding explains when its errors are
 * independent, as they are on data from gemm_fill. A NaN or an infinity is a mismatch.
 */
enum gemm_status gemm_verify(const struct gemm_problem *problem, uint64_t seed);

/* Probes. Each uses all the context's threads for about `seconds`, and reports its best sample. */

/* Operations per second on registers, a multiply-add being two, of the kernel for this type. */
double gemm_probe_peak(struct gemm_context *context, enum gemm_dtype input, double seconds);

struct gemm_bandwidth {
    double bytes_per_second;
    size_t buffer_bytes; /* what was read; a buffer that fits in a cache measures that cache */
};

/*
 * Measure sequential reads from a buffer of at most max_bytes and at most 512 MiB. The buffer is
 * smaller if filling it would take over half of the time. max_bytes must be at least 1 MiB.
 */
enum gemm_status gemm_probe_bandwidth(struct gemm_context *context, double seconds,
                                      size_t max_bytes, struct gemm_bandwidth *bandwidth);

#endif
