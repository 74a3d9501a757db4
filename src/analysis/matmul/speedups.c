/* Finds matmuls that a GPU would run faster once padded, or with TF32. */
#include "analysis/findings/advice.h"
#include "analysis/matmul/steps.h"
#include "base/data/quantity.h"
#include "model/matmul/dtype.h"
#include "model/matmul/matmul_op.h"

#include <inttypes.h>
#include <math.h>

enum {
    ALIGNED_BYTES = 16,   /* of a row, for a GPU's fast kernels */
    MIN_PADDED_SIZE = 64, /* padding a smaller size adds too much work */
    MIN_TILE_SIZE = 8,    /* a thinner product is run as matrix times vector */
};

/* A misaligned kernel is taken to be at most ten times slower, so under a tenth of a launch it is
 * still launch-bound. Without a device, the limit is about that time's work on an A100. */
static const double MIN_PADDED_NS = LAUNCH_NS / 10, MIN_PADDED_FLOPS = 1e8;

/* Of the time, for a shape to be worth a change to the model. */
static const double MIN_SHARE = 0.005;

/* Of the time of all float32 matmuls, for TF32 to be worth its lower precision. */
static const double MIN_TF32_SPEEDUP = 1.1;

/* With --device the user asks about that GPU, wherever the logs were recorded. */
static bool is_for_gpu(const struct matmul_report *report, const struct matmul *matmul)
{
    if (report->device.choice == DEVICE_FROM_OPTION)
        return true;
    if (matmul->device)
        return matmul_device_kind(matmul) != ON_CPU;
    return matmul->source <= MATMUL_FROM_REPLAY || report->device.choice == DEVICE_FROM_LOG;
}

static bool can_gain_from_padding(const struct matmul_report *report, const struct shape *shape)
{
    const struct matmul *matmul = &shape->matmul;
    const struct matmul_op *op = matmul_op_find(str_of(matmul->op));
    bool is_dense = op && (op->form == OP_PLAIN || op->form == OP_BATCHED) &&
                    str_starts(str_of(op->name), "aten.");
    /* Without TF32, float32 runs on plain cores, which load one element at a time. */
    bool lacks_tensor_cores = text_equal(matmul->dtype, "float64") ||
                              (matmul->tf32 == TF32_OFF && matmul_device_kind(matmul) != ON_CPU);
    bool is_large = isnan(shape->roofline_ns) ? shape->flops >= MIN_PADDED_FLOPS
                                              : shape->roofline_ns >= MIN_PADDED_NS;
    double share =
        isnan(shape->bottleneck.time_share) ? shape->share : shape->bottleneck.time_share;
    return is_dense && is_for_gpu(report, matmul) && !lacks_tensor_cores && is_large &&
           (share >= MIN_SHARE || !shape->compiles.count) && !matmul->has_padded_strides &&
           !str_contains(str_of(matmul->layout), "S") &&
           MIN(matmul->m, MIN(matmul->n, matmul->k)) >= MIN_TILE_SIZE;
}

/* The hint of a dynamic size is only an example, so that size is left alone. */
static bool is_dynamic(const struct matmul *matmul, size_t index)
{
    return index < texts_count(matmul->expressions) &&
           size_evaluate(str_of(matmul->expressions->items[index]), NULL).status != SIZE_OK;
}

/* Sets `padded` if a size is misaligned, and describes the change: "N from 1001 to 1008". */
static const char *pad(struct shape *shape, struct pool *pool)
{
    const struct matmul *matmul = &shape->matmul;
    double element = dtype_size(str_of(text_or(matmul->dtype, matmul_usual_dtype(matmul))));
    int64_t aligned = element > 0 ? (int64_t)(ALIGNED_BYTES / element) : 1;
    int64_t step = MAX(aligned, 8); /* which stays aligned if the model moves to half precision */
    struct matmul padded = *matmul;
    struct str texts[MATMUL_SIZES];
    const char *changes = NULL;
    for (size_t i = 0; i < MATMUL_SIZES; i++) {
        int64_t size = matmul->sizes[i];
        if (matmul_is_misaligned(matmul, i) && !is_dynamic(matmul, i)) {
            if (size < MIN_PADDED_SIZE || size > INT64_MAX - step)
                return NULL; /* the kernel stays slow, whatever else is padded */
            padded.sizes[i] = size + step - size % step;
            changes = pool_format(pool, "%s%s%c from %" PRId64 " to %" PRId64, text_or(changes, ""),
                                  changes ? " and " : "", "BMNK"[i], size, padded.sizes[i]);
        }
        texts[i] = str_of(is_dynamic(matmul, i) ? matmul->expressions->items[i]
                                                : pool_format(pool, "%" PRId64, padded.sizes[i]));
    }
    if (!changes)
        return NULL;
    struct str name = str_of(matmul->op), batch = op_is_batched(name) ? texts[0] : str_of("");
    struct op_key key = {name, batch, .m = texts[1], .n = texts[2], .k = texts[3]};
    padded.key = matmul_from_key(pool, &key, matmul->source).key;
    shape->padded = memcpy(pool_alloc(pool, sizeof padded), &padded, sizeof padded);
    return changes;
}

static void count_sites(struct finding *finding, const struct shape *shape)
{
    int64_t count = add_known(finding->count, MAX(shape->matmul.count, 1));
    VEC_EACH (where, shape->compiles)
        finding_count(finding, *where, UNKNOWN);
    finding->count = MIN(count, INT64_MAX / 2);
    if (finding->file)
        return;
    finding->file = shape->matmul.file;
    finding->line = shape->matmul.line;
    finding->code = shape->matmul.code;
}

static void find_misaligned(const struct matmul_report *report, struct shape *shape,
                            struct pool *pool, finding_vec *findings)
{
    const char *changes = can_gain_from_padding(report, shape) ? pad(shape, pool) : NULL;
    if (!changes)
        return;
    struct finding *finding = finding_add(findings, FINDING_MATMUL_MISALIGNED);
    count_sites(finding, shape);
    finding->key = shape->matmul.key;
    finding->padded_key = shape->padded->key;
    finding->message =
        pool_format(pool, "%s (%s) is misaligned for a GPU; padded, it is %s", finding->key,
                    text_or(shape->matmul.dtype, "dtype unknown"), finding->padded_key);
    finding_advise(finding, pool, ADVICE_MATMUL_MISALIGNED, SLOTS({"changes", changes}));
}

static double time_at(const struct matmul_report *report, const struct shape *shape, double tflops)
{
    double roofline_ns =
        fmax(shape->flops / tflops / 1000, shape->bytes / report->device.bandwidth_gbs);
    return fmax(roofline_ns, LAUNCH_NS) * (double)MAX(shape->matmul.count, 1);
}

/* `setting` is TF32_OFF for a finding, or TF32_UNKNOWN for a note. */
static void find_unused_tf32(struct matmul_report *report, enum tf32 setting, struct pool *pool,
                             finding_vec *findings)
{
    const struct device *row = report->device.row;
    if (!(row->tf32 > row->float32))
        return;
    CLEANUP(vec_free) VEC(const struct shape *) shapes = {0};
    double plain_ns = 0, tf32_ns = 0, share = 0;
    VEC_EACH (shape, report->shapes) {
        if (!text_equal(shape->matmul.dtype, "float32") || shape->matmul.tf32 != setting ||
            !(shape->flops > 0) || !is_for_gpu(report, &shape->matmul))
            continue;
        plain_ns += time_at(report, shape, row->float32);
        tf32_ns += time_at(report, shape, row->tf32);
        share += shape->bottleneck.time_share;
        VEC_PUSH(shapes, shape);
    }
    bool matters = plain_ns > MIN_TF32_SPEEDUP * tf32_ns && share >= MIN_SHARE;
    const char *gain = pool_format(pool, "on the %s they could be up to %sx faster with it",
                                   report->device.name, number_text(plain_ns / tf32_ns).text);
    if (matters && setting == TF32_UNKNOWN) {
        VEC_PUSH(report->notes,
                 pool_format(pool,
                             "Nothing says whether TF32 is on for the float32 matmuls; %s. "
                             "A TORCH_TRACE has the setting, unless caches are disabled.",
                             gain));
    } else if (matters) {
        struct finding *finding = finding_add(findings, FINDING_MATMUL_TF32);
        VEC_EACH (shape, shapes)
            count_sites(finding, *shape);
        finding->message = pool_format(pool, "float32 matmuls run without TF32; %s", gain);
        finding_advise(finding, pool, ADVICE_MATMUL_TF32, NULL);
    }
}

void find_speedups(struct matmul_report *report, const struct run *run, finding_vec *findings)
{
    struct pool *pool = run->pool;
    /* A device that was only guessed may not be one with TF32. */
    if (report->device.row && report->device.choice <= DEVICE_FROM_LOG && report->shapes.count) {
        find_unused_tf32(report, TF32_OFF, pool, findings);
        find_unused_tf32(report, TF32_UNKNOWN, pool, findings);
    } else if (VEC_ANY(process, run->processes, process->outside_compiles.tf32 == TF32_OFF)) {
        /* PyTorch has warned of it, but there is no device to work out the gain on. */
        struct finding *finding = finding_add(findings, FINDING_MATMUL_TF32);
        finding->count = 1;
        finding->message = "float32 matmuls run without TF32, on a GPU that has it";
        finding_advise(finding, pool, ADVICE_MATMUL_TF32, NULL);
    }
    VEC_EACH (shape, report->shapes)
        find_misaligned(report, shape, pool, findings);
}

double padding_speedup(const struct shape *shape)
{
    bool was_timed = shape->padded && shape->replay.verified;
    return was_timed ? shape->replay.median_ns / shape->replay.padded_ns : NAN;
}

bool padding_speedup_is_clear(const struct shape *shape)
{
    const double least = 0.05;
    double noise = shape->replay.spread + shape->replay.padded_spread;
    double change = log(padding_speedup(shape));
    /* The two are timed in turn, so a busy moment can slow most samples of only one. */
    bool best_is_as_fast =
        change > 0 && log(shape->replay.best_ns / shape->replay.padded_ns) <= least;
    return noise >= 0 && fabs(change) > fmax(noise, least) && !best_is_as_fast;
}
