#include "base/data/quantity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct quantity number_text(double value)
{
    struct quantity out = {"?"};
    if (!isfinite(value))
        return out;
    if (value >= 999.5 && value < 999999.5)
        snprintf(out.text, sizeof out.text, "%ld,%03ld", lround(value) / 1000,
                 lround(value) % 1000);
    else if (value < 1 || value > 1000)
        snprintf(out.text, sizeof out.text, "%.3g", value);
    else
        snprintf(out.text, sizeof out.text, "%.*f", (value < 9.995) + (value < 99.95), value);
    return out;
}

/* `prefixes` go up by a thousand, and end with NULL. */
static struct quantity with_prefix(double value, const char *const *prefixes, const char *unit)
{
    struct quantity out = {"?"};
    if (!isfinite(value))
        return out;
    for (; value >= 999.5 && prefixes[1]; prefixes++)
        value /= 1000;
    snprintf(out.text, sizeof out.text, "%.20s%s%s%s", number_text(value).text,
             **prefixes || *unit ? " " : "", *prefixes, unit);
    return out;
}

struct quantity nanoseconds_text(double nanoseconds)
{
    return with_prefix(nanoseconds, (const char *const[]){"n", "u", "m", "", NULL}, "s");
}

struct quantity step_time_text(micros time)
{
    struct quantity out = nanoseconds_text((double)to_nanos(time));
    if (time < 100)
        snprintf(out.text, sizeof out.text, time < 0 ? "?" : "%d us", (int)time);
    return out;
}

struct quantity scaled_text(double value, const char *unit)
{
    return with_prefix(value, (const char *const[]){"", "k", "M", "G", "T", "P", "E", NULL}, unit);
}

struct quantity time_text(micros time)
{
    struct quantity result = {"unknown"};
    double seconds = to_seconds(time);
    int64_t whole = (int64_t)(seconds + 0.5);
    if (time >= 0 && seconds < 0.9995)
        snprintf(result.text, sizeof result.text, "%.*f ms", time && seconds < 0.00995,
                 seconds * 1e3);
    else if (time >= 0 && seconds < 600)
        snprintf(result.text, sizeof result.text, "%.2f s", seconds);
    else if (time >= 0 && whole < 3600)
        snprintf(result.text, sizeof result.text, "%" PRId64 " min %02" PRId64 " s", whole / 60,
                 whole % 60);
    else if (time >= 0)
        snprintf(result.text, sizeof result.text, "%" PRId64 " h %02" PRId64 " min", whole / 3600,
                 whole / 60 % 60);
    return result;
}
