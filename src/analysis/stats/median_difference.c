#include "analysis/stats/median_difference.h"

#include "base/vec.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    MAX_EXACT_RUNS = 50, /* up to here, counts of orderings fit in 64 bits */
    RUNS_PER_OUTLIER = 5
};

static double *sorted_copy(const double *values, size_t count)
{
    double *copy = mem_zeroed(count, sizeof *copy);
    memcpy(copy, values, count * sizeof *copy);
    qsort(copy, count, sizeof *copy, compare_doubles);
    return copy;
}

static double middle_of(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double median_of(const double *values, size_t count)
{
    double *sorted = sorted_copy(values, count), median = middle_of(sorted, count);
    free(sorted);
    return median;
}

/* How many overlap counts, from 0 up, are together no likelier than alpha. The orderings with
 * each count are the coefficients of a Gaussian binomial. */
static size_t exact_tail(size_t before, size_t after, double alpha)
{
    size_t pairs = before * after, tail = 0;
    int64_t *orderings = mem_zeroed(pairs + 1, sizeof *orderings), all = 0, seen = 0;
    orderings[0] = 1;
    for (size_t i = 1; i <= before; i++) {
        for (size_t u = pairs; u >= after + i; u--)
            orderings[u] -= orderings[u - after - i];
        for (size_t u = i; u <= pairs; u++)
            orderings[u] += orderings[u - i];
    }
    for (size_t u = 0; u <= pairs; u++)
        all += orderings[u];
    for (; tail < pairs; tail++) {
        seen += orderings[tail];
        if ((double)seen > alpha * (double)all)
            break;
    }
    free(orderings);
    return tail;
}

static size_t normal_tail(size_t before, size_t after, double alpha)
{
    double pairs = (double)before * (double)after;
    double deviation = sqrt(pairs * (double)(before + after + 1) / 12);
    size_t tail = 0;
    for (size_t above = before * after; tail < above;) {
        size_t middle = tail + (above - tail) / 2;
        if (erfc((pairs / 2 - (double)middle - 0.5) / deviation / M_SQRT2) / 2 <= alpha)
            tail = middle + 1;
        else
            above = middle;
    }
    return tail;
}

struct rank_test rank_test_for(size_t before, size_t after, double alpha)
{
    size_t tail = before + after <= MAX_EXACT_RUNS ? exact_tail(before, after, alpha)
                                                   : normal_tail(before, after, alpha);
    return (struct rank_test){before, after, tail ? tail - 1 : 0, tail > 0};
}

/* Yuen's estimate, on one side only: noise adds time, so the slowest runs are the outliers. */
static double squared_error(const double *sorted, size_t count)
{
    size_t kept = count - count / RUNS_PER_OUTLIER;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += sorted[MIN(i, kept - 1)] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(sorted[MIN(i, kept - 1)] - mean, 2);
    return kept < 2 ? 0 : squares / (double)kept / (double)(kept - 1);
}

/* The gap `later[j] - earlier[i]` that has `max_overlaps` smaller ones. It narrows the range of
 * gaps, and never lists them, so that its cost grows with the runs and not with their pairs. */
static double critical_gap(const struct rank_test *test, const double *earlier, const double *later)
{
    double low = later[0] - earlier[test->before - 1], high = later[test->after - 1] - earlier[0];
    while (test->max_overlaps && low < high) {
        double middle = low + (high - low) / 2, below = low, above = high;
        middle = middle < high ? middle : low;
        size_t count = 0;
        for (size_t i = 0, j = 0; i < test->before; i++) {
            while (j < test->after && later[j] - earlier[i] <= middle)
                j++;
            count += j;
            below = j ? MAX(below, later[j - 1] - earlier[i]) : below;
            above = j < test->after ? MIN(above, later[j] - earlier[i]) : above;
        }
        if (count > test->max_overlaps)
            high = below;
        else
            low = above;
    }
    return low;
}

struct median_difference median_difference_of(const struct rank_test *test, const double *values)
{
    CLEANUP(pointer_free) double *earlier = sorted_copy(values, test->before);
    CLEANUP(pointer_free) double *later = sorted_copy(values + test->before, test->after);
    double earlier_error = squared_error(earlier, test->before);
    size_t fastest = MAX(test->after / RUNS_PER_OUTLIER, test->after >= 3);
    struct median_difference difference = {
        .before = middle_of(earlier, test->before),
        .after = middle_of(later, test->after),
        .error = sqrt(earlier_error + squared_error(later, test->after)),
        .most.error = sqrt(earlier_error + squared_error(later + fastest, test->after - fastest)),
    };
    double rise = difference.after - difference.before;
    difference.rank_bound = rise - critical_gap(test, earlier, later);
    difference.most.order_bound = rise - (later[fastest] - earlier[test->before - 1]);
    return difference;
}
