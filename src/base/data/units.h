#ifndef PT2SCOPE_BASE_DATA_UNITS_H
#define PT2SCOPE_BASE_DATA_UNITS_H

#include <stdint.h>

/* Times are whole microseconds, so that sums are exact and survive a saved summary. */
typedef int64_t micros;

/* For a time or a count that the logs do not give. Unknown text is NULL, a line number 0. */
enum {
    UNKNOWN = -1
};

enum {
    MICROS_PER_SECOND = 1000000,
    NANOS_PER_MICRO = 1000
};

/* Over a century, as the times of thousands of ranks add up. A double holds this exactly. */
#define MAX_DURATION ((micros)4000000000 * MICROS_PER_SECOND)

static inline double to_seconds(micros time)
{
    return (double)time / MICROS_PER_SECOND;
}

/* For drawing: an unknown time is 0, and the sum of two results cannot overflow. */
static inline int64_t to_nanos(micros time)
{
    return (time < 0 ? 0 : time < MAX_DURATION ? time : MAX_DURATION) * NANOS_PER_MICRO;
}

/* UNKNOWN for NaN and for anything else that is no duration. */
static inline micros from_seconds(double seconds)
{
    double rounded = seconds * MICROS_PER_SECOND + 0.5;
    return seconds >= 0 && seconds <= to_seconds(MAX_DURATION) ? (micros)rounded : UNKNOWN;
}

/* The sum of whichever are known. It stops at the largest value instead of overflowing. */
static inline int64_t add_known(int64_t a, int64_t b)
{
    if (a < 0 || b < 0)
        return a < 0 ? b : a;
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/* UNKNOWN unless both are known: for sums that would mislead if a part were missing. */
static inline int64_t add_exact(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? UNKNOWN : add_known(a, b);
}

#endif
