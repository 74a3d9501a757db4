#include "analysis/stats/agreement.h"

#include "base/vec.h"

#include <math.h>

struct ranked {
    double value;
    size_t index;
};

/* Ranks by index, less their mean. Ties share the mean of theirs. The caller frees the result. */
static double *centred_ranks(struct ranked *values, size_t count)
{
    double *ranks = mem_zeroed(count, sizeof *ranks);
    sort_stable(values, count, sizeof *values, compare_doubles);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && values[end].value == values[start].value;)
            end++;
        for (size_t i = start; i < end; i++)
            ranks[values[i].index] = ((double)(start + end) - (double)count) / 2;
    }
    return ranks;
}

struct agreement agreement_of(const struct timing_pair *pairs, size_t count)
{
    struct agreement agreement = {count, NAN, NAN};
    if (!count)
        return agreement;
    CLEANUP(pointer_free) struct ranked *values = mem_zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (struct ranked){pairs[i].estimated, i};
    CLEANUP(pointer_free) double *x = centred_ranks(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (struct ranked){pairs[i].measured, i};
    CLEANUP(pointer_free) double *y = centred_ranks(values, count);
    double xy = 0, xx = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        xy += x[i] * y[i];
        xx += x[i] * x[i];
        yy += y[i] * y[i];
        values[i].value = pairs[i].measured / pairs[i].estimated;
    }
    if (count >= MIN_RANKED_PAIRS && xx > 0 && yy > 0)
        agreement.rank_correlation = xy / sqrt(xx * yy);
    sort_stable(values, count, sizeof *values, compare_doubles);
    agreement.scale = sqrt(values[(count - 1) / 2].value * values[count / 2].value);
    return agreement;
}

double agreement_residual(const struct agreement *agreement, struct timing_pair pair)
{
    return pair.measured / pair.estimated / agreement->scale;
}

bool agreement_is_outlier(const struct agreement *agreement, struct timing_pair pair)
{
    double residual = agreement_residual(agreement, pair);
    return agreement->pairs >= MIN_RANKED_PAIRS &&
           (residual > OUTLIER_FACTOR || residual * OUTLIER_FACTOR < 1);
}
