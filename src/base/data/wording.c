#include "base/data/wording.h"

#include <ctype.h>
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

const char *joined_text(struct pool *pool, const char *const *items, size_t count,
                        const char *separator)
{
    struct buf joined = {0};
    for (size_t i = 0, shown = 0; i < count; i++)
        if (items[i])
            buf_printf(&joined, "%s%s", shown++ ? separator : "", items[i]);
    return pool_take(pool, &joined);
}

const char *list_text(struct pool *pool, const text_vec *items)
{
    const size_t most = 5;
    const char *shown = joined_text(pool, items->items, MIN(items->count, most), ", ");
    return items->count > most ? pool_format(pool, "%s and %zu more", shown, items->count - most)
                               : shown;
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

static bool is_variable_word(struct str word, bool in_path)
{
    enum {
        HASH_LENGTH = 32
    };
    bool has_digit = false;
    for (size_t i = 0; i < word.len; i++)
        has_digit |= is_digit(word.ptr[i]);
    return is_digit(word.ptr[0]) || (in_path && str_starts(word, "tmp") && word.len > 3) ||
           (has_digit && word.len >= HASH_LENGTH);
}

const char *fold_variable_parts(struct pool *pool, struct str text)
{
    struct buf folded = {0};
    while (text.len) {
        if (STR_ANY(buf_view(&folded), str_ends, " == ", " == -") &&
            str_eat(&text, "***")) { /* a masked number */
            buf_puts(&folded, "…");
            continue;
        }
        size_t length = 0;
        while (length < text.len &&
               (isalnum((unsigned char)text.ptr[length]) || text.ptr[length] == '_'))
            length++;
        struct str word = str_head(text, MAX(length, 1));
        bool in_path = str_ends(buf_view(&folded), "/") || str_ends(buf_view(&folded), "\\");
        buf_add(&folded, length && is_variable_word(word, in_path) ? str_of("…") : word);
        text = str_skip(text, word.len);
    }
    return pool_take(pool, &folded);
}
