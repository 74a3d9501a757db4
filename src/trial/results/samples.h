/* The samples that the probe took in one run. pt2scope_probe/sketch.py says how. */
#ifndef PT2SCOPE_TRIAL_RESULTS_SAMPLES_H
#define PT2SCOPE_TRIAL_RESULTS_SAMPLES_H

#include "base/map.h"
#include "base/pool.h"

enum {
    SKETCH_BUCKETS = 32
};

/* The coarsest arithmetic that a function uses. */
enum precision {
    PRECISION_FLOAT64,
    PRECISION_FLOAT32,
    PRECISION_TFLOAT32,
    PRECISION_FLOAT16,
    PRECISION_BFLOAT16,
    PRECISION_FLOAT8,
    PRECISION_COUNT,
};

enum value_kind {
    VALUE_RESULT,
    VALUE_INPUT, /* after a call that returned nothing */
    VALUE_GRADIENT,
};

/* A tensor or a number. */
struct sampled_value {
    enum value_kind kind;
    const char *name, *shape, *dtype;
    double nans, infinities;
    double elements, norm;         /* of what was sketched */
    double sketch[SKETCH_BUCKETS]; /* a single number is the first of these */
};

/* One call. */
struct sample {
    const char *key; /* equal for the same call in another run */
    const char *function, *file;
    int64_t line, instance, call, rank;
    double process_start;
    enum precision precision;
    bool is_random;  /* this call, or an earlier one, drew random numbers */
    bool is_trained; /* weights may have been updated before it */
    bool has_backward;
    VEC(struct sampled_value) values;
};

/* Zeroed is empty. */
struct samples {
    VEC(struct sample) list;
    struct map index;
};

/* Add the log of each process, and then index them once. */
void samples_add_log(struct samples *samples, struct pool *pool, struct str log);
void samples_index(struct samples *samples, struct pool *pool);

/* The one that matches another run's, or NULL. The first argument may be NULL. */
const struct sample *samples_find(const struct samples *samples, const struct sample *other);
const struct sampled_value *sample_find(const struct sample *sample,
                                        const struct sampled_value *other);

void samples_free(struct samples *samples);

#endif
