#include "base/median.h"

#include <math.h>

/* Moves the value that belongs at `place` there, with none larger before it. Hoare's selection. */
static void select_value(double *values, ptrdiff_t count, ptrdiff_t place)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[place];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                double first = values[i];
                values[i++] = values[j];
                values[j--] = first;
            }
        }
        low = j < place ? i : low;
        high = place < i ? j : high;
    }
}

double samples_take_median(sample_vec *samples)
{
    if (!samples->count)
        return NAN;
    size_t middle = samples->count / 2;
    select_value(samples->items, (ptrdiff_t)samples->count, (ptrdiff_t)middle);
    double upper = samples->items[middle], lower = samples->count % 2 ? upper : 0;
    for (size_t i = 0; i < middle; i++)
        lower = MAX(lower, samples->items[i]);
    VEC_FREE(*samples);
    return (lower + upper) / 2;
}

void tallies_add(tally_vec *tallies, double value, int64_t count)
{
    if (tallies->count && VEC_LAST(*tallies)->value == value)
        VEC_LAST(*tallies)->count = add_known(VEC_LAST(*tallies)->count, count);
    else
        VEC_PUSH(*tallies, (struct tally){value, count});
}

int64_t tallies_positive(const tally_vec *tallies)
{
    return VEC_SUM_OR_ZERO(tally, *tallies, tally->value > 0 ? tally->count : 0);
}

double tallies_median(tally_vec *tallies)
{
    VEC_SORT(*tallies, compare_doubles);
    int64_t total = tallies_positive(tallies), seen = 0;
    double lower = NAN;
    VEC_EACH (tally, *tallies) {
        seen = add_known(seen, tally->value > 0 ? tally->count : 0);
        if (isnan(lower) && total && seen > (total - 1) / 2)
            lower = tally->value;
        if (seen > total / 2)
            return lower + (tally->value - lower) / 2;
    }
    return NAN;
}
