/* A borrowed view of bytes, with no terminator promised. */
#ifndef PT2SCOPE_BASE_STR_H
#define PT2SCOPE_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct str {
    const char *ptr;
    size_t len;
};

/* For "%.*s". */
#define STR_ARG(view) (int)(view).len, ((view).ptr ? (view).ptr : "")

/* NULL gives an empty view. */
static inline struct str str_of(const char *text)
{
    return (struct str){text ? text : "", text ? strlen(text) : 0};
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.len == b.len && (!a.len || (a.ptr && b.ptr && memcmp(a.ptr, b.ptr, a.len) == 0));
}

static inline bool str_is(struct str view, const char *text)
{
    return str_equal(view, str_of(text));
}

/* The first `count` bytes, or all there are. */
static inline struct str str_head(struct str view, size_t count)
{
    return (struct str){view.ptr, count < view.len ? count : view.len};
}

/* What follows the first `count` bytes. */
static inline struct str str_skip(struct str view, size_t count)
{
    count = count < view.len ? count : view.len;
    return count ? (struct str){view.ptr + count, view.len - count} : view;
}

static inline bool str_starts(struct str view, const char *prefix)
{
    return str_is(str_head(view, strlen(prefix)), prefix);
}

static inline bool str_ends(struct str view, const char *suffix)
{
    size_t length = strlen(suffix);
    return view.len >= length && str_is(str_skip(view, view.len - length), suffix);
}

/* Removes `prefix` if it is there. */
static inline bool str_eat(struct str *view, const char *prefix)
{
    if (!str_starts(*view, prefix))
        return false;
    *view = str_skip(*view, strlen(prefix));
    return true;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool str_contains(struct str view, const char *needle);

/* The index of the first of `texts`, which ends with NULL, that passes `test` with the view, else
 * -1. The test is such as str_is() or str_starts(). */
int str_index(struct str view, bool (*test)(struct str, const char *), const char *const *texts);

/* STR_ANY(name, str_starts, "create_", "describe_") */
#define STR_ANY(view, test, ...)                                                                   \
    (str_index(view, test, (const char *const[]){__VA_ARGS__, NULL}) >= 0)

struct str str_trim(struct str view);

/* Splits at the first `separator`. Without one, `before` is all and `after` empty. Either may be
 * NULL. */
bool str_cut(struct str view, const char *separator, struct str *before, struct str *after);
struct str str_before(struct str view, const char *separator);
struct str str_after(struct str view, const char *separator);

/* Takes the next line off `rest`, without its line end. False when nothing is left. */
bool str_next_line(struct str *rest, struct str *line);

/* What follows the last slash or backslash. */
struct str str_basename(struct str path);

/* "layer" of "layer12". */
struct str str_without_number(struct str view);

/* How many bytes both end with, rounded down by less than 256. */
size_t str_common_ending(struct str a, struct str b);

/* Takes leading decimal digits off `view`. False if there are none or they overflow. */
bool str_eat_digits(struct str *view, int64_t *value);

/* These need the whole view to be one number, and a finite one. */
bool str_to_int(struct str view, int64_t *value);
bool str_to_double(struct str view, double *value);

/* Digits as a number, or `otherwise` if they are absent or overflow. */
int64_t number_or(struct str digits, int64_t otherwise);

uint64_t str_hash(struct str view);

/* Terminated strings where NULL means unknown: it equals only itself, and sorts last. */
int text_compare(const char *a, const char *b);

static inline bool text_equal(const char *a, const char *b)
{
    return a == b || text_compare(a, b) == 0;
}

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
