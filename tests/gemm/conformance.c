#include "tests/gemm/conformance.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gemm/context.h"
#include "gemm/measure/random.h"
#include "gemm/paths/path.h"
#include "gemm/tuning.h"
#include "tests/gemm/reference.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static size_t up_to(uint64_t *state, size_t most)
{
    return 1 + gemm_random(state) % most;
}

/* Every combination of layouts, on ragged shapes, by whichever path the planner chooses. */
static bool random_shapes_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    enum {
        LAYOUT_COMBINATIONS = LAYOUT_COUNT * LAYOUT_COUNT * LAYOUT_COUNT
    };
    uint64_t state = dtype;
    for (unsigned round = 0; round < 2 * LAYOUT_COMBINATIONS; round++) {
        bool is_skinny = round < LAYOUT_COMBINATIONS;
        struct sample_spec spec = {
            .dtype = dtype,
            .a = round % LAYOUT_COUNT,
            .b = round / LAYOUT_COUNT % LAYOUT_COUNT,
            .c = round / LAYOUT_COUNT / LAYOUT_COUNT % LAYOUT_COUNT,
            .extras = true,
        };
        spec.batch = up_to(&state, 2);
        spec.m = up_to(&state, is_skinny ? 8 : 48);
        spec.n = up_to(&state, 90);
        spec.k = up_to(&state, 70);
        spec.seed = gemm_random(&state);
        if (!spec_runs_correctly(context, spec))
            return false;
    }
    return true;
}

/* Every tuning is valid: each path in both orientations, under random values of the other options.
 */
static bool tunings_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    static const size_t most[][3] = {
        {4, 150, 9}, {150, 4, 9}, {40, 90, 4}, {3, 300, 30}, {70, 150, 60}};
    uint64_t state = dtype;
    for (unsigned round = 0; round < 4 * COUNT(most) * GEMM_PATH_COUNT; round++) {
        struct sample_spec spec = {.dtype = dtype, .extras = round % 3 == 0};
        spec.batch = up_to(&state, 2);
        spec.m = up_to(&state, most[round % COUNT(most)][0]);
        spec.n = up_to(&state, most[round % COUNT(most)][1]);
        spec.k = up_to(&state, most[round % COUNT(most)][2]);
        spec.a = gemm_random(&state) % 2;
        spec.b = gemm_random(&state) % 2;
        spec.c = gemm_random(&state) % LAYOUT_COUNT;
        spec.seed = gemm_random(&state);
        spec.tuning = gemm_with_option(random_tuning(&state), GEMM_OPTION_PATH,
                                       1 + round / COUNT(most) % (2 * (size_t)GEMM_PATH_COUNT));
        if (!spec_runs_correctly(context, spec))
            return false;
    }
    return true;
}

/* Runs one path on the problem as it stands, whatever the planner would choose. */
static bool path_is_correct(struct gemm_context *context, gemm_path_fn *path, size_t cache_bytes,
                            struct sample_spec spec)
{
    struct sample sample = sample_create(spec);
    const struct gemm_problem *problem = &sample.problem;
    struct gemm_worker worker = {
        .kernel = gemm_family_kernel(&context->family, problem->a.dtype, problem->b.dtype),
        .converters = &context->converters,
        .workspace = context->workspaces,
        .cache_bytes = cache_bytes,
    };
    path(&worker, problem);
    bool correct = sample_is_correct(&sample);
    if (!correct) {
        fprintf(stderr, "%s, with a cache of %zu bytes\n", worker.kernel->name, cache_bytes);
        spec_print(spec);
    }
    sample_destroy(&sample);
    return correct;
}

/* Every register tile, with its last vector whole and ragged and A in each layout, and every depth
 * that has its own. */
static bool tiles_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    const struct gemm_kernel *kernel = gemm_family_kernel(&context->family, dtype, dtype);
    struct sample_spec spec = {.batch = 1, .dtype = dtype};
    for (size_t size = 1; size <= GEMM_MAX_SHALLOW_DEPTH + 1; size++) {
        for (size_t i = 0; i < 4 * kernel->tile_vecs * LAYOUT_COUNT; i++) {
            bool is_ragged = i % 2, is_shallow = i / 2 % 2;
            spec.a = i / 4 % LAYOUT_COUNT;
            spec.m = is_shallow ? 3 : size;
            spec.n = (i / 4 / LAYOUT_COUNT + 1) * kernel->vec_lanes - is_ragged;
            spec.k = is_shallow ? size : 19 * kernel->k_per_lane - is_ragged;
            spec.seed++;
            if (!path_is_correct(context, gemm_blocked_path, context->cache_bytes, spec))
                return false;
        }
    }
    return true;
}

/* Every unpacked tile and shallow depth, with each length of the last lane and in each layout. */
static bool unpacked_tiles_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    const struct gemm_kernel *kernel = gemm_family_kernel(&context->family, dtype, dtype);
    struct sample_spec spec = {.batch = 1, .dtype = dtype};
    for (size_t size = 1; kernel->unpacked && size <= GEMM_MAX_TILE_ROWS + 1; size++) {
        for (size_t i = 0; i < 16 * kernel->tile_vecs * kernel->k_per_lane; i++) {
            bool is_shallow = i % 2;
            spec.a = i / 2 % 2;
            spec.b = i / 4 % 2;
            spec.tuning = gemm_with_option(0, GEMM_OPTION_FLIP_PACK_A, i / 8 % 2);
            spec.m = is_shallow ? 5 : size;
            spec.n = (i / 16 % kernel->tile_vecs + 1) * kernel->vec_lanes - size % 3;
            spec.k = (is_shallow ? size : 11) * kernel->k_per_lane - i / 16 / kernel->tile_vecs;
            spec.seed++;
            if (!path_is_correct(context, gemm_direct_path, context->cache_bytes, spec))
                return false;
        }
    }
    return true;
}

/* With an odd k, a line's last lane ends in the next line, whose NaN must stay out of its sums. */
static bool nans_stay_in_their_lines(struct gemm_context *context)
{
    const uint16_t nan = 0x7fc0;
    bool correct = true;
    for (unsigned i = 0; correct && i < 4 * GEMM_PATH_COUNT; i++) {
        struct sample_spec spec = {.batch = 1, .m = 3, .n = 40, .k = 3, .dtype = GEMM_BF16};
        spec.b = i % 2;
        spec.tuning = gemm_with_option(0, GEMM_OPTION_PATH, 1 + i / 2);
        struct sample sample = sample_create(spec);
        const struct gemm_problem *problem = &sample.problem;
        ((uint16_t *)problem->a.data)[problem->a.row_stride] = nan;
        ((uint16_t *)problem->b.data)[problem->b.col_stride] = nan;
        correct = gemm_run(context, problem) == GEMM_OK;
        for (size_t at = 0; at < spec.m * spec.n; at++) {
            bool is_nan = isnan(((const float *)problem->c.data)[at]);
            correct &= is_nan == (at / spec.n == 1 || at % spec.n == 1);
        }
        if (!correct)
            spec_print(spec);
        sample_destroy(&sample);
    }
    return correct;
}

/* Every tile of dot products, and every band of the stream path, with ragged ends along k. */
static bool few_rows_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    const struct gemm_kernel *kernel = gemm_family_kernel(&context->family, dtype, dtype);
    size_t vec_elements = kernel->vec_lanes * kernel->k_per_lane;
    for (size_t m = 1; m <= kernel->dot_rows + 1; m++) {
        for (size_t i = 1; i <= 10; i++) {
            struct sample_spec spec = {.batch = 1, .m = m, .dtype = dtype, .seed = 16 * m + i};
            spec.n = i;
            spec.k = (i % 3 + 1) * vec_elements + i % 4 - 1;
            spec.b = COL_MAJOR;
            spec.c = i % 2 ? ROW_MAJOR : COL_MAJOR;
            if (!path_is_correct(context, gemm_dot_path, context->cache_bytes, spec))
                return false;
            spec.n = i == 10 ? 341 : vec_elements + 3 * (i - 1);
            spec.k = 5 * i - 4;
            spec.b = ROW_MAJOR;
            if (m <= GEMM_STREAM_ROWS &&
                !path_is_correct(context, gemm_stream_path, context->cache_bytes, spec))
                return false;
        }
    }
    return true;
}

/* The short and outer kernels: every depth, with whole and overlapping last tiles. */
static bool shallow_paths_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    const struct gemm_kernel *kernel = gemm_family_kernel(&context->family, dtype, dtype);
    if (kernel->element != dtype)
        return true;
    for (size_t i = 0; i < 10 * (size_t)GEMM_SHORT_ROWS; i++) {
        struct sample_spec spec = {.batch = 1, .m = i / 10 + 1, .dtype = dtype, .seed = i};
        spec.k = (i % 10 + 1) * kernel->k_per_lane - i / 2 % kernel->k_per_lane;
        spec.n = i == 13 ? 1100 : (i % 4 + 1) * kernel->vec_lanes + i % 3;
        spec.b = COL_MAJOR;
        spec.c = i > 10 && i % 2 ? COL_MAJOR : ROW_MAJOR;
        if (!path_is_correct(context, gemm_short_path, context->cache_bytes, spec))
            return false;
        spec.m = i % 3 ? i % 7 + 1 : 71;
        spec.n = i == 3 ? 2100 : 2 * i + 1;
        spec.k = i % (GEMM_OUTER_DEPTH * kernel->k_per_lane) + 1;
        spec.a = spec.b = i / 4 % LAYOUT_COUNT;
        spec.c = ROW_MAJOR;
        for (unsigned flip = 0; flip <= 1; flip++) {
            spec.tuning = gemm_with_option(0, GEMM_OPTION_FLIP_WIDE, flip);
            if (!path_is_correct(context, gemm_outer_path, context->cache_bytes, spec))
                return false;
        }
    }
    return true;
}

/* With a tiny cache, small shapes span several blocks in every loop, and are prefetched. */
static bool blocks_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    const size_t tiny_cache = 6 << 10;
    static const struct sample_spec shapes[] = {
        {.m = 77, .n = 147, .k = 133}, /* several blocks, and edge columns */
        {.m = 53, .n = 290, .k = 19},  /* shallow */
        {.m = 131, .n = 18, .k = 301}, /* tall */
        {.m = 15, .n = 291, .k = 139}, /* B streamed, in several passes */
        {.m = 4, .n = 1311, .k = 37},  /* and in one */
        {.m = 7, .n = 5, .k = 4209},   /* deeper than any block */
    };
    for (size_t i = 0; i < 4 * COUNT(shapes); i++) {
        struct sample_spec spec = shapes[i / 4];
        spec.batch = i == 4 ? 2 : 1;
        spec.dtype = dtype;
        spec.a = i % 4 == 2 ? COL_MAJOR : ROW_MAJOR;
        spec.b = i % 4 == 1 ? COL_MAJOR : ROW_MAJOR;
        spec.c = i % 4 == 3 ? COL_MAJOR : ROW_MAJOR;
        spec.extras = i % 3 == 1;
        spec.seed = i + 100 * (uint64_t)dtype;
        if (!path_is_correct(context, gemm_blocked_path, tiny_cache, spec) ||
            (spec.b == COL_MAJOR && !path_is_correct(context, gemm_dot_path, tiny_cache, spec)))
            return false;
    }
    return true;
}

/* Each item fits the cache and the batch does not, so that whole items are prefetched. */
static bool prefetched_items_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    for (unsigned i = 0; i < 4; i++) {
        struct sample_spec spec = {.batch = 90, .m = 53, .n = 21, .k = 11, .dtype = dtype};
        spec.a = spec.b = i % 2 ? COL_MAJOR : ROW_MAJOR;
        spec.c = i == 3 ? COL_MAJOR : ROW_MAJOR;
        spec.extras = i == 2;
        spec.tuning = gemm_with_option(0, GEMM_OPTION_GROUP, i);
        if (!path_is_correct(context, gemm_blocked_path, 32 << 10, spec))
            return false;
    }
    return true;
}

/* Lines of B that are widened in pieces, of which the last has one element. */
static bool widened_lines_match(struct gemm_context *context, enum gemm_dtype dtype)
{
    struct sample_spec spec = {
        .batch = 1, .m = 9, .n = 70, .k = 257, .dtype = dtype, .b = COL_MAJOR};
    return path_is_correct(context, gemm_blocked_path, GEMM_MAX_CACHE_BYTES, spec);
}

/* Every bit pattern of a narrow float, subnormals, infinities and NaNs included. */
static bool all_values_widen(struct gemm_context *context, enum gemm_dtype dtype)
{
    enum {
        CHUNK = 256
    };
    bool is_byte = gemm_dtype_size(dtype) == 1;
    for (size_t first = 0; first < (is_byte ? 1U << 8 : 1U << 16); first += CHUNK) {
        uint8_t bytes[CHUNK];
        uint16_t halves[CHUNK];
        for (size_t i = 0; i < CHUNK; i++) {
            bytes[i] = (uint8_t)i;
            halves[i] = (uint16_t)(first + i);
        }
        const void *narrow = is_byte ? (const void *)bytes : halves;
        float wide[CHUNK];
        context->converters.widen[dtype](wide, narrow, CHUNK);
        for (size_t i = 0; i < CHUNK; i++) {
            double expected = reference_load(narrow, dtype, i);
            if (isnan(expected) ? !isnan(wide[i]) : wide[i] != expected) {
                fprintf(stderr, "%s %#zx widens to %g, not %g\n", gemm_dtype_name(dtype), first + i,
                        wide[i], expected);
                return false;
            }
        }
    }
    return true;
}

/* -128 * -128 saturates byte-wise multiply-adds, and these sums are too long for a float. */
static bool extreme_int8_is_exact(struct gemm_context *context)
{
    bool correct = true;
    for (enum layout b = ROW_MAJOR; correct && b <= COL_MAJOR; b++) {
        struct sample_spec spec = {.batch = 1, .m = 2, .n = 9, .k = 2051, .dtype = GEMM_I8, .b = b};
        struct sample sample = sample_create(spec);
        memset((void *)sample.problem.a.data, INT8_MIN, spec.m * spec.k);
        memset((void *)sample.problem.b.data, INT8_MIN, spec.k * spec.n);
        *(int8_t *)sample.problem.a.data = *(int8_t *)sample.problem.b.data = INT8_MAX;
        correct = gemm_run(context, &sample.problem) == GEMM_OK && sample_is_correct(&sample);
        sample_destroy(&sample);
    }
    return correct;
}

static bool peak_is_a_rate(struct gemm_context *context, enum gemm_dtype dtype)
{
    double peak = gemm_probe_peak(context, dtype, 0);
    if (isfinite(peak) && peak > 0)
        return true;
    fprintf(stderr, "the %s peak is %g\n", gemm_dtype_name(dtype), peak);
    return false;
}

bool kernel_conforms(struct gemm_context *context, enum gemm_dtype dtype)
{
    return tiles_match(context, dtype) && unpacked_tiles_match(context, dtype) &&
           (dtype != GEMM_BF16 || nans_stay_in_their_lines(context)) &&
           few_rows_match(context, dtype) && shallow_paths_match(context, dtype) &&
           tunings_match(context, dtype) && blocks_match(context, dtype) &&
           prefetched_items_match(context, dtype) && random_shapes_match(context, dtype) &&
           peak_is_a_rate(context, dtype) && (dtype != GEMM_I8 || extreme_int8_is_exact(context));
}

bool family_conforms(struct gemm_context *context)
{
    for (enum gemm_dtype dtype = GEMM_BF16; dtype <= GEMM_F8_E5M2; dtype++) {
        if (!all_values_widen(context, dtype) || !widened_lines_match(context, dtype) ||
            (dtype != GEMM_BF16 && !random_shapes_match(context, dtype)))
            return false;
    }
    return kernel_conforms(context, GEMM_F32) && kernel_conforms(context, GEMM_F64) &&
           kernel_conforms(context, GEMM_BF16) && kernel_conforms(context, GEMM_I8);
}
