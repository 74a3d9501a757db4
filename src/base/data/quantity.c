#include "base/data/quantity.h"

#include "base/buf.h"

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

/* As "%.*f" and then `unit`, for up to two decimals. A page may show 100,000 times, and that format
 * is slow. The product is exact in a long double, so it rounds the same. */
static struct quantity fixed_text(double value, size_t decimals, const char *unit)
{
    static const unsigned scales[] = {1, 10, 100};
    uint64_t scale = scales[decimals], scaled = (uint64_t)llrintl((long double)value * scale);
    struct quantity result = {""};
    struct buf text = {.data = result.text, .capacity = sizeof result.text};
    buf_put_number(&text, scaled / scale, 1);
    if (decimals) {
        buf_putc(&text, '.');
        buf_put_number(&text, scaled % scale, decimals);
    }
    buf_puts(&text, unit);
    return result;
}

struct quantity time_text(micros time)
{
    struct quantity result = {"unknown"};
    double seconds = to_seconds(time);
    int64_t whole = (int64_t)(seconds + 0.5);
    if (time >= 0 && seconds < 0.9995)
        result = fixed_text(seconds * 1e3, time && seconds < 0.00995, " ms");
    else if (time >= 0 && seconds < 600)
        result = fixed_text(seconds, 2, " s");
    else if (time >= 0 && whole < 3600)
        snprintf(result.text, sizeof result.text, "%" PRId64 " min %02" PRId64 " s", whole / 60,
                 whole % 60);
    else if (time >= 0)
        snprintf(result.text, sizeof result.text, "%" PRId64 " h %02" PRId64 " min", whole / 3600,
                 whole / 60 % 60);
    return result;
}
