/*
 * Walks Python's JSON in place, without building a tree. Most of a trace is config dumps inside
 * records of which a few fields matter, and cJSON (json_tree.h) is several times too slow for
 * those. A value is a view of its own source text. An empty view stands for an absent value, and
 * every function here accepts one.
 */
#ifndef PT2SCOPE_BASE_DATA_JSON_SCAN_H
#define PT2SCOPE_BASE_DATA_JSON_SCAN_H

#include "base/pool.h"

enum {
    JSON_MAX_DEPTH = 900
};

struct json_cursor {
    const char *at, *end;
    char closer;
    bool started;
    bool is_lax; /* it finds the ends of containers inside it, without checking what they hold */
    bool done;   /* the container ended where it should; false after a syntax error */
};

/* Takes one whole value off the front of `rest`. False if it is not valid JSON. */
bool json_take_value(struct str *rest, struct str *value);

/* Takes the next element off `rest`, which starts as an array. False at its end or an error. */
static inline bool json_take_item(struct str *rest, struct str *item)
{
    *rest = str_trim(*rest);
    return (str_eat(rest, "[") || str_eat(rest, ",")) && json_take_value(rest, item);
}

/* A cursor over the object or array at the start of `text`. Anything else yields nothing. */
struct json_cursor json_enter(struct str text);

/* The next member, whose key comes without quotes and still escaped, or the next element. */
bool json_next_member(struct json_cursor *cursor, struct str *key, struct str *value);
bool json_next_item(struct json_cursor *cursor, struct str *value);

/* The first byte of the next value, or NULL. The caller reads it, and sets `at` to its end. */
const char *json_next_start(struct json_cursor *cursor, struct str *key);

/* Moves past the rest of the container, which it does not check. Returns `done`. */
bool json_leave(struct json_cursor *cursor);

/* Looks up one key. Use json_fields() for several: each call scans from the start. */
struct str json_member(struct str object, const char *key);

struct json_field {
    const char *key;
    struct str *value; /* left empty when the key is absent or null */
};

/* Fills the fields in one pass. False if `object` is not a valid object. */
bool json_fields(struct str object, const struct json_field *fields, size_t count);

/* JSON_FIELDS(frame, {"name", &name}, {"line", &line}) */
#define JSON_FIELDS(object, ...)                                                                   \
    json_fields(object, (const struct json_field[]){__VA_ARGS__},                                  \
                COUNT_OF(((const struct json_field[]){__VA_ARGS__})))

static inline bool json_is_string(struct str value)
{
    return value.len >= 2 && value.ptr[0] == '"';
}

/* A string's contents, still escaped: enough to compare with a plain name. Else empty. */
static inline struct str json_raw_string(struct str value)
{
    return json_is_string(value) ? (struct str){value.ptr + 1, value.len - 2} : str_of("");
}

/* The same, but any other value stays as it is. */
static inline struct str json_unquoted(struct str value)
{
    return json_is_string(value) ? json_raw_string(value) : value;
}

/* Appends a string's contents, unescaped. Lone surrogates and NUL become U+FFFD. */
void json_unescape(struct buf *out, struct str value);

/* A string's contents, interned. NULL for any other value. */
const char *json_text(struct pool *pool, struct str value);

/* An array's strings, interned; other elements keep their JSON text. NULL for any other value. */
const struct texts *json_texts(struct pool *pool, struct str value);

/* The last array that json_texts_after() read. A zeroed one is empty. */
struct json_memo {
    struct buf text;
    const struct texts *texts;
    VEC(size_t) left; /* bytes of the text after each element */
};

/* As json_texts(), but does not read again an ending that the array shares with the last. */
const struct texts *json_texts_after(struct pool *pool, struct str value, struct json_memo *memo);
void json_memo_free(struct json_memo *memo);

/* A whole number that is not negative, else -1. */
int64_t json_count(struct str value);

/* A finite number, else NaN. */
double json_number(struct str value);

#endif
