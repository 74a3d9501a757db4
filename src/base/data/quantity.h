/* Measurements in words, to three or four digits. Each gives "?" for NaN. */
#ifndef PT2SCOPE_BASE_DATA_QUANTITY_H
#define PT2SCOPE_BASE_DATA_QUANTITY_H

#include "base/data/units.h"

struct quantity {
    char text[48];
};

/* A compile time: "412 ms", "19.98 s", "12 min 03 s", or "unknown". */
struct quantity time_text(micros time);

static inline struct quantity seconds_text(double seconds)
{
    return time_text(from_seconds(seconds));
}

/* A kernel's time: "850 ns", "13.8 us", "1.93 ms" */
struct quantity nanoseconds_text(double nanoseconds);

/* A step's time, which is known to the microsecond: "14 us", "1.93 ms" */
struct quantity step_time_text(micros time);

/* "268 MFLOP", "1.94 TB/s"; or with an empty unit "268 M". */
struct quantity scaled_text(double value, const char *unit);

/* "0.0123", "4.50", "1,000" */
struct quantity number_text(double value);

#endif
