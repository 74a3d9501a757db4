#include "base/data/wording.h"

#include <inttypes.h>
#include <math.h>

const char *percent_change(struct pool *pool, double before, double after)
{
    if (!(before > 0) || isnan(after))
        return NULL;
    return pool_format(pool, "%+.1f%%", (after / before - 1) * 100);
}

const char *count_text(struct pool *pool, double count)
{
    struct str digits = str_of(pool_format(pool, "%.0f", count));
    struct buf grouped = {0};
    for (size_t i = 0; i < digits.len; i++) {
        if (i && (digits.len - i) % 3 == 0)
            buf_putc(&grouped, ',');
        buf_putc(&grouped, digits.ptr[i]);
    }
    return pool_take(pool, &grouped);
}

const char *list_text(struct pool *pool, const text_vec *items)
{
    enum {
        ITEMS_SHOWN = 5
    };
    struct buf list = {0};
    for (size_t i = 0; i < MIN(items->count, ITEMS_SHOWN); i++)
        buf_printf(&list, "%s%s", i ? ", " : "", items->items[i]);
    if (items->count > ITEMS_SHOWN)
        buf_printf(&list, " and %zu more", items->count - ITEMS_SHOWN);
    return pool_take(pool, &list);
}

const char *short_place(struct pool *pool, const char *file, int64_t line)
{
    struct str name = str_basename(str_of(file));
    return name.len && line ? pool_format(pool, "%.*s:%" PRId64, STR_ARG(name), line)
                            : pool_optional(pool, name);
}

const char *long_place(struct pool *pool, const char *file, int64_t line)
{
    return file && line ? pool_format(pool, "%s:%" PRId64, file, line) : file;
}

const char *place_and_code(struct pool *pool, const char *file, int64_t line, const char *code)
{
    const char *place = long_place(pool, file, line);
    return place && code ? pool_format(pool, "%s: %s", place, code) : text_or(place, code);
}
