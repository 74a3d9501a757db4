#include "base/str.h"

#include "base/bytes.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>

static inline uint64_t pair_matches(const char *at, char first, const char *tail, char last)
{
    return quarter_bits((quarter)((quarter_load(at) == (signed char)first) &
                                  (quarter_load(tail) == (signed char)last)));
}

/* memmem() builds a table on every call, which costs more than most of these searches. */
static const char *find(struct str view, const char *needle)
{
    size_t length = strlen(needle);
    if (!view.len || view.len < length)
        return NULL;
    if (length < 2)
        return length ? memchr(view.ptr, needle[0], view.len) : view.ptr;
    const char *at = view.ptr, *end = at + view.len - length + 1; /* of the possible starts */
    char first = needle[0], last = needle[length - 1];
    for (size_t step; at < end; at += step) {
        /* Looking at some starts again is faster than taking the last few one by one. */
        if (end - at < BYTE_QUARTER && end - view.ptr >= BYTE_QUARTER)
            at = end - BYTE_QUARTER;
        step = end - at >= BYTE_BLOCK ? BYTE_BLOCK : end - at >= BYTE_QUARTER ? BYTE_QUARTER : 1;
        const char *tail = at + length - 1;
        uint64_t starts =
            step > 1 ? pair_matches(at, first, tail, last) : *at == first && *tail == last;
        if (step == BYTE_BLOCK)
            starts |= pair_matches(at + 16, first, tail + 16, last) << 16 |
                      pair_matches(at + 32, first, tail + 32, last) << 32 |
                      pair_matches(at + 48, first, tail + 48, last) << 48;
        for (; starts; starts &= starts - 1) {
            const char *start = at + __builtin_ctzll(starts);
            if (start[length / 2] == needle[length / 2] && memcmp(start, needle, length) == 0)
                return start;
        }
    }
    return NULL;
}

bool str_contains(struct str view, const char *needle)
{
    return find(view, needle) != NULL;
}

int str_index(struct str view, bool (*test)(struct str, const char *), const char *const *texts)
{
    for (int i = 0; texts[i]; i++)
        if (test(view, texts[i]))
            return i;
    return -1;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct str str_trim(struct str view)
{
    while (view.len && is_blank(view.ptr[0]))
        view = str_skip(view, 1);
    while (view.len && is_blank(view.ptr[view.len - 1]))
        view.len--;
    return view;
}

bool str_cut(struct str view, const char *separator, struct str *before, struct str *after)
{
    const char *at = find(view, separator);
    size_t offset = at ? (size_t)(at - view.ptr) : view.len;
    if (before)
        *before = str_head(view, offset);
    if (after)
        *after = str_skip(view, offset + strlen(separator));
    return at != NULL;
}

struct str str_before(struct str view, const char *separator)
{
    str_cut(view, separator, &view, NULL);
    return view;
}

struct str str_after(struct str view, const char *separator)
{
    str_cut(view, separator, NULL, &view);
    return view;
}

bool str_next_line(struct str *rest, struct str *line)
{
    if (!rest->len)
        return false;
    const char *end = memchr(rest->ptr, '\n', rest->len);
    *line = str_head(*rest, end ? (size_t)(end - rest->ptr) : rest->len);
    *rest = str_skip(*rest, line->len + 1);
    if (str_ends(*line, "\r"))
        line->len--;
    return true;
}

struct str str_basename(struct str path)
{
    size_t start = path.len;
    while (start && path.ptr[start - 1] != '/' && path.ptr[start - 1] != '\\')
        start--;
    return str_skip(path, start);
}

struct str str_without_number(struct str view)
{
    while (view.len && is_digit(view.ptr[view.len - 1]))
        view.len--;
    return view;
}

size_t str_common_ending(struct str a, struct str b)
{
    enum {
        STEP = 256
    };
    size_t common = 0;
    while (common + STEP <= a.len && common + STEP <= b.len &&
           memcmp(a.ptr + a.len - common - STEP, b.ptr + b.len - common - STEP, STEP) == 0)
        common += STEP;
    return common;
}

bool str_eat_digits(struct str *view, int64_t *value)
{
    int64_t total = 0;
    size_t used = 0;
    for (; used < view->len && is_digit(view->ptr[used]); used++)
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, view->ptr[used] - '0', &total))
            return false;
    if (!used)
        return false;
    *value = total;
    *view = str_skip(*view, used);
    return true;
}

bool str_to_int(struct str view, int64_t *value)
{
    bool negative = str_eat(&view, "-");
    int64_t magnitude;
    if (!str_eat_digits(&view, &magnitude) || view.len)
        return false;
    *value = negative ? -magnitude : magnitude;
    return true;
}

bool str_to_double(struct str view, double *value)
{
    char copy[64], *end;
    if (!view.len || view.len >= sizeof copy)
        return false;
    memcpy(copy, view.ptr, view.len);
    copy[view.len] = '\0';
    double parsed = strtod(copy, &end);
    if (end != copy + view.len || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ (hash >> 29);
}

uint64_t str_hash(struct str view)
{
    uint64_t hash = view.len, word;
    size_t at = 0;
    for (; at + sizeof word <= view.len; at += sizeof word) {
        memcpy(&word, view.ptr + at, sizeof word);
        hash = mix(hash, word);
    }
    if (at) { /* reads the last bytes with one load, in place of the loop below */
        memcpy(&word, view.ptr + view.len - sizeof word, sizeof word);
        return mix(mix(hash, be64toh(word) & ((UINT64_C(1) << 8 * (view.len - at)) - 1)), 0);
    }
    for (word = 0; at < view.len; at++)
        word = word << 8 | (unsigned char)view.ptr[at];
    return mix(mix(hash, word), 0);
}

int text_compare(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

int64_t number_or(struct str digits, int64_t otherwise)
{
    int64_t value;
    return str_to_int(digits, &value) && value < INT64_MAX ? value : otherwise;
}
