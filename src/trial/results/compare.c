#include "trial/results/compare.h"

#include "base/data/wording.h"

#include <inttypes.h>
#include <math.h>

/* The share of its norm by which a result may differ. Correct programs on an H100 differed from
 * eager by up to a millionth in float32, and 1.4% in bfloat16. */
static const double ROUNDING[PRECISION_COUNT] = {
    [PRECISION_FLOAT64] = 1e-8, [PRECISION_FLOAT32] = 1e-4,  [PRECISION_TFLOAT32] = 5e-3,
    [PRECISION_FLOAT16] = 1e-2, [PRECISION_BFLOAT16] = 5e-2, [PRECISION_FLOAT8] = 0.2,
};
/* A backward adds to rounding errors, and so does each update of the weights. */
static const double GROWTH = 10, MOST_ROUNDING = 0.3;
static const double NOISE_FACTOR = 4; /* times the difference between the unchanged runs */
static const double MOST_NOISE = 0.1; /* beyond which a program does not repeat itself */
/* What should be zero is all rounding error. So a gradient is measured against at least this share
 * of the call's largest, and a single number against at least this much. */
static const double LEAST_SCALE = 0.01;
enum {
    FIRST_CALLS = 3,    /* after these, rounding errors can have led the training anywhere */
    ALWAYS_SAMPLED = 3, /* later calls only for new shapes, which a change can do away with */
};

/* One value in two runs. A gradient that one of them lacks is zero. */
struct value_pair {
    const struct sample *call;
    const struct sampled_value *expected, *actual;
    double least_norm;
};

struct comparison_state {
    struct pool *pool;
    const struct compared_samples *runs;
    struct results_verdict worst;
    double worst_ratio;
    const char *doubt;
    size_t values;
};

static bool is_integer(const struct sampled_value *value)
{
    struct str dtype = str_of(value->dtype);
    return !str_contains(dtype, "float") && !str_contains(dtype, "complex");
}

static bool is_scalar(const struct sampled_value *value)
{
    return value->elements == 1;
}

static double distance(const struct sampled_value *a, const struct sampled_value *b,
                       double least_norm)
{
    double sum = 0;
    for (size_t i = 0; i < SKETCH_BUCKETS; i++)
        sum = hypot(sum, a->sketch[i] - b->sketch[i]);
    sum = MAX(sum, fabs(a->norm - b->norm));
    return sum > 0 ? sum / MAX(MAX(a->norm, b->norm), least_norm) : 0;
}

static const char *describe(struct pool *pool, const struct value_pair *pair)
{
    static const char *const kinds[] = {"", "the input ", "the gradient of "};
    const struct sample *call = pair->call;
    const char *place = short_place(pool, *call->file ? call->file : NULL, MAX(call->line, 0));
    return pool_format(pool, "%s%s %s call %" PRId64 " of %s%s%s%s", kinds[pair->expected->kind],
                       pair->expected->name, pair->expected->kind == VALUE_RESULT ? "of" : "after",
                       call->call, call->function, place ? " at " : "", text_or(place, ""),
                       call->rank >= 0 ? pool_format(pool, " on rank %" PRId64, call->rank) : "");
}

static void note(struct comparison_state *state, double ratio, struct results_verdict verdict)
{
    if (ratio > state->worst_ratio) {
        state->worst_ratio = ratio;
        state->worst = verdict;
    }
}

static void note_fault(struct comparison_state *state, const struct value_pair *pair,
                       const char *fault)
{
    const char *reason = pool_format(state->pool, "%s %s", describe(state->pool, pair), fault);
    note(state, INFINITY, (struct results_verdict){RESULTS_DIFFER, reason, NAN, NAN});
}

/* How far apart the unchanged runs are in this value. Infinite if they differ in its form. */
static double noise_of(const struct comparison_state *state, const struct value_pair *pair)
{
    const struct sample *calls[2];
    const struct sampled_value *values[2];
    for (size_t i = 0; i < 2; i++) {
        calls[i] = samples_find(state->runs->repeats[i], pair->call);
        values[i] = sample_find(calls[i], pair->expected);
    }
    if (!calls[0] || !calls[1] || (!values[0] && !values[1]))
        return 0;
    if (!values[0] || !values[1] || !text_equal(values[0]->shape, values[1]->shape))
        return INFINITY;
    return distance(values[0], values[1], pair->least_norm);
}

static double rounding_of(const struct value_pair *pair)
{
    double rounding = ROUNDING[pair->call->precision];
    rounding *= pair->expected->kind == VALUE_GRADIENT ? GROWTH : 1;
    rounding *= pair->call->is_trained ? GROWTH : 1;
    return MIN(rounding, MOST_ROUNDING);
}

/* Why a difference in this value may be no fault, or NULL. */
static const char *excuse_for(const struct value_pair *pair, double noise)
{
    if (pair->call->is_random)
        return "a compiled function draws random numbers, which depend on what is compiled";
    if (noise > MOST_NOISE)
        return "it also differs between runs of the unchanged program";
    if (is_integer(pair->expected) && pair->call->precision > PRECISION_FLOAT32)
        return "rounding in low precision can change an integer, such as an argmax";
    if (pair->call->is_trained && pair->call->call > FIRST_CALLS)
        return "training adds up rounding errors";
    return NULL;
}

static const char *difference_text(struct pool *pool, const struct value_pair *pair,
                                   double difference, double allowed)
{
    if (!text_equal(pair->expected->shape, pair->actual->shape))
        return pool_format(pool, "has the shape %s, not %s", pair->actual->shape,
                           pair->expected->shape);
    if (is_scalar(pair->expected))
        return pool_format(pool, "is %.7g, not %.7g", pair->actual->sketch[0],
                           pair->expected->sketch[0]);
    return pool_format(pool, "differs by about %.3g%% of its norm, where %.2g%% is allowed",
                       100 * difference, 100 * allowed);
}

static void compare_finite(struct comparison_state *state, const struct value_pair *pair)
{
    bool is_repeat = state->runs->purpose == SAMPLES_OF_REPEAT;
    bool has_shape = text_equal(pair->expected->shape, pair->actual->shape);
    double noise = noise_of(state, pair);
    double allowed =
        MAX(rounding_of(pair), is_repeat ? MOST_NOISE : NOISE_FACTOR * MIN(noise, MOST_NOISE));
    double difference =
        has_shape ? distance(pair->expected, pair->actual, pair->least_norm) : INFINITY;
    const char *excuse = is_repeat ? NULL : excuse_for(pair, noise);
    struct results_verdict verdict = {RESULTS_SAME, NULL, has_shape ? difference : NAN, allowed};
    /* A Python float that varies from run to run is a timing, say, and no result. */
    if (text_equal(pair->expected->dtype, "float") && (is_repeat || noise > rounding_of(pair)))
        return;
    state->values++;
    if (difference > allowed) {
        verdict.outcome = RESULTS_DIFFER;
        verdict.reason = pool_format(state->pool, "%s %s", describe(state->pool, pair),
                                     difference_text(state->pool, pair, difference, allowed));
    }
    if (verdict.reason && excuse && !state->doubt)
        state->doubt = pool_format(state->pool, "%s, but %s", verdict.reason, excuse);
    if (!verdict.reason || !excuse)
        note(state, difference / allowed, verdict);
}

static void compare_values(struct comparison_state *state, const struct value_pair *pair)
{
    const struct sampled_value *expected = pair->expected, *actual = pair->actual;
    /* A loss scaler makes gradients overflow on purpose, and where they do depends on rounding. */
    bool may_overflow =
        expected->kind == VALUE_GRADIENT && pair->call->precision == PRECISION_FLOAT16;
    if (may_overflow && expected->nans + expected->infinities > 0)
        return;
    if (actual->nans > 0 && expected->nans == 0)
        note_fault(state, pair, is_scalar(actual) ? "is NaN" : "holds NaN");
    else if (actual->infinities > 0 && expected->infinities == 0 && !may_overflow)
        note_fault(state, pair, is_scalar(actual) ? "is infinite" : "holds an infinity");
    else if (!may_overflow || actual->infinities == 0)
        compare_finite(state, pair);
}

static double largest_gradient(const struct sample *sample)
{
    double largest = 0; /* root mean square */
    VEC_EACH (value, sample->values)
        if (value->kind == VALUE_GRADIENT && value->elements > 0)
            largest = MAX(largest, value->norm / sqrt(value->elements));
    return largest;
}

static void compare_calls(struct comparison_state *state, const struct sample *expected,
                          const struct sample *actual)
{
    struct sample call = *expected;
    call.precision = MAX(expected->precision, actual->precision);
    call.is_random |= actual->is_random;
    double gradient_scale = LEAST_SCALE * largest_gradient(expected);
    VEC_EACH (value, expected->values) {
        bool is_gradient = value->kind == VALUE_GRADIENT;
        struct sampled_value zero = {value->kind, value->name, value->shape, value->dtype,
                                     .elements = value->elements};
        struct value_pair pair = {&call, value, sample_find(actual, value),
                                  is_gradient ? gradient_scale * sqrt(value->elements)
                                              : LEAST_SCALE * is_scalar(value)};
        /* The probe cannot see a backward that compiled autograd runs. */
        if (is_gradient && !actual->has_backward && state->runs->purpose == SAMPLES_OF_EAGER)
            continue;
        if (!pair.actual && is_gradient)
            pair.actual = &zero;
        if (pair.actual)
            compare_values(state, &pair);
        else if (!isinf(noise_of(state, &pair)))
            note_fault(state, &pair, "is missing");
    }
}

struct results_verdict samples_compare(struct pool *pool, const struct compared_samples *runs)
{
    struct comparison_state state = {pool, runs, {RESULTS_SAME, NULL, NAN, NAN}, .worst_ratio = -1};
    size_t calls = 0;
    VEC_EACH (expected, runs->expected->list) {
        const struct sample *actual = samples_find(runs->actual, expected);
        calls += actual != NULL;
        if (actual)
            compare_calls(&state, expected, actual);
        else if (!state.doubt && expected->call <= ALWAYS_SAMPLED &&
                 (!runs->repeats[1] || samples_find(runs->repeats[1], expected)))
            state.doubt =
                pool_format(pool, "there is no sample of call %" PRId64 " of %s to compare",
                            expected->call, expected->function);
    }
    if (state.worst.outcome == RESULTS_DIFFER)
        return state.worst;
    if (state.doubt || !state.values)
        return (struct results_verdict){
            RESULTS_UNKNOWN, text_or(state.doubt, "the compiled functions gave nothing to sample"),
            NAN, NAN};
    state.worst.reason = pool_format(pool, "%zu value%s of %zu call%s agree%s", state.values,
                                     plural((int64_t)state.values), calls, plural((int64_t)calls),
                                     state.values == 1 ? "s" : "");
    return state.worst;
}
