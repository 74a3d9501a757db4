#include "model/matmul/matmul.h"

#include "model/matmul/dtype.h"
#include "model/matmul/matmul_op.h"

#include <math.h>

const char *const MATMUL_SOURCE_KEYS[] = {"key",         "replay",   "profiler", "autotune",
                                          "output_code", "overview", "tuned",    "graph",
                                          "trace",       NULL};

const char *const TF32_KEYS[] = {"", "off", "on", NULL};

static const struct field TALLY_FIELDS[] = {
    {FIELD(struct tally, value, "value", FIELD_NUMBER), .flags = FIELD_REQUIRED},
    {FIELD(struct tally, count, "count", FIELD_COUNT), .flags = FIELD_REQUIRED},
};
static const struct schema TALLY_SCHEMA = SCHEMA(struct tally, TALLY_FIELDS);

#define OF(member, key, type) FIELD(struct matmul, member, key, type)

static const struct field MATMUL_FIELDS[] = {
    {OF(key, "key", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(op, "op", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(ambiguous, "ambiguous", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(batch, "batch", FIELD_COUNT)},
    {OF(m, "m", FIELD_COUNT)},
    {OF(n, "n", FIELD_COUNT)},
    {OF(k, "k", FIELD_COUNT)},
    {OF(expressions, "size_expressions", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {OF(dtype, "dtype", FIELD_TEXT)},
    {OF(b_dtype, "b_dtype", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(out_dtype, "out_dtype", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(layout, "layout", FIELD_TEXT)},
    {OF(device, "device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(full_bias, "full_bias", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(has_padded_strides, "padded_strides", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(tf32, "tf32", FIELD_CHOICE), .choices = TF32_KEYS, .flags = FIELD_OPTIONAL},
    {OF(count, "count", FIELD_COUNT)},
    {OF(estimate_ns, "estimate_ns", FIELD_NUMBER)},
    {OF(estimates, "logged_estimates", FIELD_LIST), .items = &TALLY_SCHEMA,
     .flags = FIELD_OPTIONAL},
    {OF(source, "source", FIELD_CHOICE), .choices = MATMUL_SOURCE_KEYS},
    {OF(is_surplus, "surplus", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(code, "code", FIELD_TEXT), .flags = FIELD_OPTIONAL},
};
const struct schema MATMUL_SCHEMA = SCHEMA(struct matmul, MATMUL_FIELDS);

#undef OF
#define OF(member, key, type) FIELD(struct measurement, member, key, type)

static const struct field MEASUREMENT_FIELDS[] = {
    {OF(shape.key, "key", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(shape.op, "op", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(shape.batch, "batch", FIELD_COUNT)},
    {OF(shape.m, "m", FIELD_COUNT)},
    {OF(shape.n, "n", FIELD_COUNT)},
    {OF(shape.k, "k", FIELD_COUNT)},
    {OF(shape.dtype, "dtype", FIELD_TEXT)},
    {OF(shape.b_dtype, "b_dtype", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(shape.layout, "layout", FIELD_TEXT)},
    {OF(shape.full_bias, "full_bias", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(shape.source, "source", FIELD_CHOICE), .choices = MATMUL_SOURCE_KEYS},
    {OF(shape.out_dtype, "out_dtype", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(shape.device, "device_type", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(shape.tf32, "tf32", FIELD_CHOICE), .choices = TF32_KEYS, .flags = FIELD_OPTIONAL},
    {OF(shape.expressions, "size_expressions", FIELD_TEXTS), .flags = FIELD_OPTIONAL},
    {OF(shape.has_padded_strides, "padded_strides", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(shape.count, "count", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(shape.estimate_ns, "estimate_ns", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(shape.file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(shape.line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {OF(shape.code, "code", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(rank, "rank", FIELD_COUNT)},
    {OF(time_ns, "time_ns", FIELD_NUMBER)},
    {OF(calls, "calls", FIELD_COUNT)},
    {OF(host_side, "host_side", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(in_gpu_profile, "in_gpu_profile", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(kernel, "kernel", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(device, "device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(replay.skipped, "replay_skipped", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(replay.kernel, "replay_kernel", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(replay.dtype, "replay_dtype", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(replay.median_ns, "replay_median_ns", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.best_ns, "replay_best_ns", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.spread, "replay_spread", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.predicted_ns, "replay_predicted_ns", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.peak_gflops, "replay_peak_gflops", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.padded_ns, "replay_padded_ns", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.padded_spread, "replay_padded_spread", FIELD_NUMBER), .flags = FIELD_OPTIONAL},
    {OF(replay.samples, "replay_samples", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(replay.threads, "replay_threads", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(replay.verified, "replay_verified", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(replay.extrapolated, "replay_extrapolated", FIELD_FLAG), .flags = FIELD_OPTIONAL},
    {OF(replay.timed[0], "replay_batch", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(replay.timed[1], "replay_m", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(replay.timed[2], "replay_n", FIELD_COUNT), .flags = FIELD_OPTIONAL},
    {OF(replay.timed[3], "replay_k", FIELD_COUNT), .flags = FIELD_OPTIONAL},
};
const struct schema MEASUREMENT_SCHEMA = SCHEMA(struct measurement, MEASUREMENT_FIELDS);

static const struct field TEMPLATE_FIELDS[] = {
    {FIELD(struct template_kernel, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct template_kernel, key, "key", FIELD_TEXT), .flags = FIELD_REQUIRED},
};
const struct schema TEMPLATE_KERNEL_SCHEMA = SCHEMA(struct template_kernel, TEMPLATE_FIELDS);

struct measurement measurement_of(const struct matmul *shape, int64_t calls, const char *kernel)
{
    struct measurement measurement;
    schema_init(&MEASUREMENT_SCHEMA, &measurement);
    measurement.shape = *shape;
    measurement.shape.count = UNKNOWN;
    measurement.calls = calls;
    measurement.kernel = kernel;
    return measurement;
}

struct replay_result replay_skipped(const char *reason)
{
    struct measurement unknown;
    schema_init(&MEASUREMENT_SCHEMA, &unknown);
    unknown.replay.skipped = reason;
    return unknown.replay;
}

struct matmul matmul_from_key(struct pool *pool, const struct op_key *key,
                              enum matmul_source source)
{
    struct matmul matmul;
    schema_init(&MATMUL_SCHEMA, &matmul);
    struct buf text = {0};
    op_key_encode(&text, key);
    matmul.key = pool_take(pool, &text);
    matmul.op = pool_text(pool, key->name);
    matmul.ambiguous = key->is_ambiguous;
    matmul.count = 1;
    matmul.source = source;
    if (!op_key_is_sized(key))
        return matmul;

    bool batch_unknown = !key->batch.len && op_is_batched(key->name);
    struct str batch = key->batch.len ? key->batch : str_of(batch_unknown ? "?" : "1");
    const struct str sizes[MATMUL_SIZES] = {batch, key->m, key->n, key->k};
    for (size_t i = 0; i < MATMUL_SIZES; i++)
        matmul.sizes[i] = size_evaluate(sizes[i], NULL).value;
    if (!matmul_is_sized(&matmul)) {
        text_vec expressions = {0};
        for (size_t i = 0; i < MATMUL_SIZES; i++)
            VEC_PUSH(expressions, pool_text(pool, sizes[i]));
        matmul.expressions = pool_texts(pool, &expressions);
    }
    return matmul;
}

void matmul_evaluate(struct matmul *matmul, struct symbol_index *symbols)
{
    for (size_t i = 0; i < MIN(texts_count(matmul->expressions), MATMUL_SIZES); i++) {
        struct size_value size = size_evaluate(str_of(matmul->expressions->items[i]), symbols);
        if (size.status != SIZE_UNBOUND)
            matmul->sizes[i] = size.value;
    }
}

enum device_kind matmul_device_kind(const struct matmul *matmul)
{
    return !matmul->device                     ? ON_UNKNOWN_DEVICE
           : text_equal(matmul->device, "cpu") ? ON_CPU
                                               : ON_GPU;
}

bool matmul_is_sized(const struct matmul *matmul)
{
    return matmul->batch >= 0 && matmul->m >= 0 && matmul->n >= 0 && matmul->k >= 0;
}

bool matmul_same_sizes(const struct matmul *a, const struct matmul *b)
{
    return a->batch == b->batch && a->m == b->m && a->n == b->n && a->k == b->k;
}

int64_t matmul_free_sites(const struct matmul *matmul)
{
    int64_t estimated = VEC_SUM_OR_ZERO(estimate, matmul->estimates, estimate->count);
    return matmul->count > estimated ? matmul->count - estimated : 0;
}

double matmul_flops(const struct matmul *matmul)
{
    if (!matmul_is_sized(matmul))
        return NAN;
    double k = (double)matmul->k * dtype_values(matmul->dtype);
    return 2 * (double)matmul->batch * (double)matmul->m * (double)matmul->n * k;
}

double matmul_bias_elements(const struct matmul *matmul)
{
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    double rows = matmul->full_bias ? (double)matmul->batch * (double)matmul->m : 1;
    return op && op->has_bias ? rows * (double)matmul->n : 0;
}

double matmul_bytes(const struct matmul *matmul)
{
    if (!matmul_is_sized(matmul))
        return NAN;
    double batch = (double)matmul->batch;
    double m = (double)matmul->m, n = (double)matmul->n, k = (double)matmul->k;
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    const char *out_dtype = text_or(matmul->out_dtype, op ? op->out_dtype : NULL);
    return batch * m * k * dtype_size(str_of(matmul->dtype)) +
           batch * k * n * dtype_size(str_of(text_or(matmul->b_dtype, matmul->dtype))) +
           (batch * m * n + matmul_bias_elements(matmul)) *
               dtype_size(str_of(text_or(out_dtype, matmul->dtype)));
}

/* Only a size that is contiguous in an operand or the result decides where rows start. */
static bool is_row_length(const struct matmul *matmul, const int64_t *size)
{
    bool a_transposed = str_starts(str_of(matmul->layout), "T");
    if (size == &matmul->k)
        return !a_transposed || str_ends(str_of(matmul->layout), "T");
    return size == &matmul->n || (size == &matmul->m && a_transposed);
}

bool matmul_is_misaligned(const struct matmul *matmul, size_t index)
{
    const double aligned_bytes = 16;
    double element = dtype_size(str_of(text_or(matmul->dtype, matmul_usual_dtype(matmul))));
    return is_row_length(matmul, &matmul->sizes[index]) && matmul->sizes[index] > 0 &&
           fmod((double)matmul->sizes[index] * element, aligned_bytes) > 0;
}

const char *matmul_usual_dtype(const struct matmul *matmul)
{
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    return text_or(op ? op->usual_dtype : NULL, "float32");
}
