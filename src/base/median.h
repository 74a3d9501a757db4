/* Medians of many values: of plain samples, and of values that each have a count. */
#ifndef PT2SCOPE_BASE_MEDIAN_H
#define PT2SCOPE_BASE_MEDIAN_H

#include "base/vec.h"

typedef VEC(double) sample_vec;

/* Frees the samples, none of which may be negative. NaN if there are none. */
double samples_take_median(sample_vec *samples);

struct tally {
    double value;
    int64_t count;
};

typedef VEC(struct tally) tally_vec;

void tallies_add(tally_vec *tallies, double value, int64_t count);

/* The number of values above 0, and their median or NaN. The median sorts the tallies. */
int64_t tallies_positive(const tally_vec *tallies);
double tallies_median(tally_vec *tallies);

#endif
