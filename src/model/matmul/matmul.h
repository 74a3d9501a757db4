/* The matrix products in a compile's graphs, and the times that a user's device took for them. */
#ifndef PT2SCOPE_MODEL_MATMUL_MATMUL_H
#define PT2SCOPE_MODEL_MATMUL_MATMUL_H

#include "base/map.h"
#include "base/median.h"
#include "model/matmul/op_key.h"
#include "model/matmul/replay_result.h"
#include "model/matmul/size_expr.h"

/* Least exact first. */
enum matmul_source {
    MATMUL_FROM_KEY,    /* --key */
    MATMUL_FROM_REPLAY, /* saved results */
    MATMUL_FROM_PROFILER,
    MATMUL_FROM_AUTOTUNE,
    MATMUL_FROM_CODE,
    MATMUL_FROM_OVERVIEW,
    MATMUL_FROM_TUNED,
    MATMUL_FROM_GRAPH, /* in a console log or a debug directory */
    MATMUL_FROM_TRACE,
};

/* Whether float32 matmuls may use TF32 on a GPU. Where compiles differ, the highest counts. */
enum tf32 {
    TF32_UNKNOWN,
    TF32_OFF,
    TF32_ON,
};

enum device_kind {
    ON_UNKNOWN_DEVICE,
    ON_CPU,
    ON_GPU, /* or any other accelerator */
};

/* The call sites of one key, dtype and layout. */
struct matmul {
    const char *key, *op;
    bool ambiguous; /* the key could not be split, and `op` is all of it */
    union {         /* with symbols at their example values, or UNKNOWN */
        struct {
            int64_t batch, m, n, k;
        };
        int64_t sizes[MATMUL_SIZES];
    };
    const struct texts *expressions; /* the four sizes, unless all are plain numbers */
    const char *dtype;
    const char *b_dtype, *out_dtype; /* where they differ from `dtype` */
    const char *layout;              /* a letter for each operand: N, T, or S for other strides */
    const char *device;              /* "cpu", "cuda" */
    bool full_bias;                  /* m by n, rather than one row */
    bool has_padded_strides; /* a size is misaligned, but every row starts on an aligned address */
    enum tf32 tf32;          /* of a float32 shape, once it is added up over the run */
    int64_t count;

    tally_vec estimates; /* of its call sites, in the process's unit; 0 stands for none */
    double estimate_ns;  /* their median, once the run is merged */

    const char *file, *code; /* of the first call site */
    int64_t line;
    enum matmul_source source;
    bool is_surplus;    /* `count` already leaves out the sites that better sources list */
    const char *folder; /* in a debug directory, until the run is merged */
};

typedef VEC(struct matmul) matmul_vec;

/* A Triton template in generated code, and the key of the matmul that it computes. */
struct template_kernel {
    const char *name, *key;
};

typedef VEC(struct template_kernel) template_vec;

/* A profile can give one without sizes: for a template's kernel, whose name is then the key, and
 * for an operator that was recorded without shapes. */
struct measurement {
    struct matmul shape; /* only saved results have a count and an estimate */
    int64_t rank;
    double time_ns;
    int64_t calls;
    bool host_side; /* a profiler's time for the operator, not for kernels on a GPU */
    bool in_gpu_profile;
    const char *kernel;          /* that won the autotuning, or the Triton template that ran */
    const char *device;          /* that a profiler trace names */
    struct replay_result replay; /* of saved results, whose `device` is their machine's label */
};

typedef VEC(struct measurement) measurement_vec;

extern const struct schema MATMUL_SCHEMA, MEASUREMENT_SCHEMA, TEMPLATE_KERNEL_SCHEMA;
extern const char *const MATMUL_SOURCE_KEYS[], *const TF32_KEYS[];

/* One call site. What the key does not say is unknown. */
struct matmul matmul_from_key(struct pool *pool, const struct op_key *key,
                              enum matmul_source source);

/* All else is unknown. */
struct measurement measurement_of(const struct matmul *shape, int64_t calls, const char *kernel);

/* A result that has only the reason why the shape did not run. */
struct replay_result replay_skipped(const char *reason);

/* Evaluates each symbolic size whose symbols all have values. */
void matmul_evaluate(struct matmul *matmul, struct symbol_index *symbols);

enum device_kind matmul_device_kind(const struct matmul *matmul);
bool matmul_is_sized(const struct matmul *matmul);
bool matmul_same_sizes(const struct matmul *a, const struct matmul *b);

/* A matmul's op and sizes, as a map's key. */
#define MATMUL_SIZES_KEY(of) MAP_KEYS((of)->op, (of)->batch, (of)->m, (of)->n, (of)->k)

/* Call sites for which no estimate is logged. */
int64_t matmul_free_sites(const struct matmul *matmul);

/* For one call, or NaN. Bytes are those of the operands and the result, each moved once. */
double matmul_flops(const struct matmul *matmul);
double matmul_bytes(const struct matmul *matmul);
double matmul_bias_elements(const struct matmul *matmul);

/* Whether the size with this index is the length of a row that is no multiple of 16 bytes, which a
 * GPU's fast kernels need. */
bool matmul_is_misaligned(const struct matmul *matmul, size_t index);

/* The dtype to assume where the logs give none. */
const char *matmul_usual_dtype(const struct matmul *matmul);

/* Joins the entries from `start` on that have the same key, dtype, layout and source. */
void matmuls_fold(matmul_vec *matmuls, size_t start);

/* `details` are another source's list of the same call sites. Copies their dtypes, layouts and
 * estimates to the entries from `start` on that lack them. The count of each key stays. */
void matmuls_refine(matmul_vec *matmuls, size_t start, const matmul_vec *details);

/* Code says "1 + s0" where a graph says "s0 + 1". Evaluates the entries from `start` on, and gives
 * each detail the key of the entry whose sizes have the same values. */
void matmuls_respell(matmul_vec *details, matmul_vec *matmuls, size_t start,
                     const symbol_vec *symbols);

void matmuls_free(matmul_vec *matmuls);

#endif
