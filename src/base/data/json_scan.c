#include "base/data/json_scan.h"

#include "base/bytes.h"
#include "base/utf8.h"

#include <math.h>

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/* Config dumps are JSON inside a string, so most of a trace's quotes are escaped. */
static const char *skip_long_string(const char *at, const char *end)
{
    uint64_t carry = 0;
    for (; end - at >= BYTE_BLOCK; at += BYTE_BLOCK) {
        uint64_t quotes = block_matches(at, '"') & ~block_escaped(at, &carry);
        if (quotes)
            return at + __builtin_ctzll(quotes) + 1;
    }
    for (at += carry && at < end; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < end;
    }
    return NULL;
}

/* Each skip function starts at its value's first byte and returns its end, or NULL. */
static inline const char *skip_string(const char *at, const char *end)
{
    if (end - ++at >= BYTE_QUARTER) {
        uint64_t quotes = quarter_matches(at, '"');
        if (quotes && at[__builtin_ctzll(quotes) - 1] != '\\')
            return at + __builtin_ctzll(quotes) + 1;
    }
    return skip_long_string(at, end);
}

static bool continues_number(char c)
{
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

static const char *skip_scalar(const char *at, const char *end)
{
    const char *digits = at + (*at == '-');
    if (digits < end && is_digit(*digits)) {
        while (digits < end && continues_number(*digits))
            digits++;
        return digits;
    }
    struct str rest = {at, (size_t)(end - at)};
    bool is_word = str_eat(&rest, "null") || str_eat(&rest, "false") || str_eat(&rest, "true") ||
                   str_eat(&rest, "NaN") || str_eat(&rest, "Infinity") ||
                   str_eat(&rest, "-Infinity");
    return is_word ? rest.ptr : NULL;
}

/* Moves to the container's next value, and sets its key if it has one. NULL when there is none. */
__attribute__((always_inline)) static inline const char *find_value(struct json_cursor *cursor,
                                                                    struct str *key)
{
    const char *end = cursor->end, *at = skip_space(cursor->at, end);
    if (at < end && *at == cursor->closer) {
        cursor->at = at + 1;
        cursor->done = true;
        return NULL;
    }
    if (cursor->started) {
        if (at == end || *at != ',')
            return NULL;
        at = skip_space(at + 1, end);
    }
    cursor->started = true;
    if (cursor->closer != '}')
        return at;
    const char *key_end = at < end && *at == '"' ? skip_string(at, end) : NULL;
    if (!key_end)
        return NULL;
    *key = (struct str){at + 1, (size_t)(key_end - at) - 2};
    at = skip_space(key_end, end);
    return at < end && *at == ':' ? skip_space(at + 1, end) : NULL;
}

static const char *skip_container(const char *at, const char *end, int depth);

static inline const char *skip_value(const char *at, const char *end, int depth)
{
    if (at == end || depth > JSON_MAX_DEPTH)
        return NULL;
    if (*at == '"')
        return skip_string(at, end);
    return *at == '{' || *at == '[' ? skip_container(at, end, depth) : skip_scalar(at, end);
}

static const char *skip_container(const char *at, const char *end, int depth)
{
    struct json_cursor inner = {.at = at + 1, .end = end, .closer = *at == '{' ? '}' : ']'};
    for (struct str key = {0}; inner.at && (at = find_value(&inner, &key));)
        inner.at = skip_value(at, end, depth + 1);
    return inner.done ? inner.at : NULL;
}

/* Each bit becomes the parity of those up to it, so that quotes give the bytes inside strings. */
static inline uint64_t running_parity(uint64_t bits)
{
    for (int shift = 1; shift < BYTE_BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* From inside a container, finds its end by counting brackets, a block at a time. NULL where that
 * cannot tell: near the end of the text, or if a stray quote has left a line's end in a string. */
static const char *find_closer(const char *at, const char *end, char closer)
{
    uint64_t escape = 0, in_string = 0;
    for (int64_t depth = 1; end - at >= BYTE_BLOCK; at += BYTE_BLOCK) {
        uint64_t quotes = block_matches(at, '"') & ~block_escaped(at, &escape);
        uint64_t quoted = running_parity(quotes) ^ in_string;
        uint64_t stray = block_matches(at, '\n') & quoted;
        uint64_t brackets =
            (block_matches(at, closer == '}' ? '{' : '[') | block_matches(at, closer)) & ~quoted;
        for (brackets |= stray; brackets; brackets &= brackets - 1) {
            const char *bracket = at + __builtin_ctzll(brackets);
            if (*bracket == '\n')
                return NULL;
            if ((depth += *bracket == closer ? -1 : 1) == 0)
                return bracket + 1;
        }
        in_string = 0 - (quoted >> (BYTE_BLOCK - 1));
    }
    return NULL;
}

static inline const char *skip_member(const struct json_cursor *cursor, const char *at)
{
    bool is_container = cursor->is_lax && at < cursor->end && (*at == '{' || *at == '[');
    const char *end =
        is_container ? find_closer(at + 1, cursor->end, *at == '{' ? '}' : ']') : NULL;
    return end ? end : skip_value(at, cursor->end, 1);
}

static bool advance(struct json_cursor *cursor, struct str *key, struct str *value)
{
    const char *at = find_value(cursor, key), *end = at ? skip_member(cursor, at) : NULL;
    if (!end) {
        cursor->closer = '\0';
        return false;
    }
    *value = (struct str){at, (size_t)(end - at)};
    cursor->at = end;
    return true;
}

const char *json_next_start(struct json_cursor *cursor, struct str *key)
{
    const char *at = find_value(cursor, key);
    return at == cursor->end ? NULL : at;
}

bool json_take_value(struct str *rest, struct str *value)
{
    if (!rest->len)
        return false;
    const char *end = rest->ptr + rest->len, *at = skip_space(rest->ptr, end);
    const char *value_end = skip_value(at, end, 0);
    if (!value_end)
        return false;
    *value = (struct str){at, (size_t)(value_end - at)};
    *rest = (struct str){value_end, (size_t)(end - value_end)};
    return true;
}

struct json_cursor json_enter(struct str text)
{
    if (!text.len)
        return (struct json_cursor){0};
    const char *end = text.ptr + text.len, *at = skip_space(text.ptr, end);
    if (at == end || (*at != '{' && *at != '['))
        return (struct json_cursor){0};
    return (struct json_cursor){.at = at + 1, .end = end, .closer = *at == '{' ? '}' : ']'};
}

bool json_next_member(struct json_cursor *cursor, struct str *key, struct str *value)
{
    return cursor->closer == '}' && advance(cursor, key, value);
}

bool json_next_item(struct json_cursor *cursor, struct str *value)
{
    struct str no_key;
    return cursor->closer == ']' && advance(cursor, &no_key, value);
}

bool json_leave(struct json_cursor *cursor)
{
    const char *end = cursor->closer ? find_closer(cursor->at, cursor->end, cursor->closer) : NULL;
    if (end)
        cursor->at = end, cursor->done = true;
    for (struct str key, value; cursor->closer && !cursor->done;)
        advance(cursor, &key, &value);
    return cursor->done;
}

struct str json_member(struct str object, const char *key)
{
    struct json_cursor cursor = json_enter(object);
    struct str name, value;
    while (json_next_member(&cursor, &name, &value))
        if (str_is(name, key))
            return str_is(value, "null") ? str_of("") : value;
    return str_of("");
}

bool json_fields(struct str object, const struct json_field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *fields[i].value = str_of("");
    struct json_cursor cursor = json_enter(object);
    struct str name, value;
    while (json_next_member(&cursor, &name, &value)) {
        if (!name.len || str_is(value, "null"))
            continue;
        for (size_t i = 0; i < count; i++)
            if (name.ptr[0] == fields[i].key[0] && str_is(name, fields[i].key))
                *fields[i].value = value;
    }
    return cursor.done;
}

static bool eat_hex4(struct str *rest, uint32_t *code)
{
    char digits[5] = {0};
    if (rest->len < 4)
        return false;
    memcpy(digits, rest->ptr, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return false;
    *code = (uint32_t)strtoul(digits, NULL, 16);
    *rest = str_skip(*rest, 4);
    return true;
}

/* Takes what follows a backslash and "u", and the second half of a surrogate pair. */
static uint32_t eat_code_point(struct str *rest)
{
    uint32_t code, low;
    if (!eat_hex4(rest, &code))
        return UTF8_REPLACEMENT;
    struct str ahead = *rest;
    if ((code & 0xfc00) != 0xd800 || !str_eat(&ahead, "\\u") || !eat_hex4(&ahead, &low) ||
        (low & 0xfc00) != 0xdc00)
        return code;
    *rest = ahead;
    return 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
}

static char escaped_meaning(char letter)
{
    static const char meanings[UINT8_MAX + 1] = {
        ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    char meaning = meanings[(unsigned char)letter];
    return (char)(meaning ? meaning : letter);
}

/* Unescapes up to the first "\u", and takes that off `rest` too. False if there is none. Escapes
 * are often so close together that calling memchr() and memcpy() would take longer. */
static bool unescape_letters(struct buf *out, struct str *rest)
{
    const char *at = rest->ptr, *end = at + rest->len;
    char *to = buf_room(out, rest->len);
    bool is_code = false;
    while (at < end && !is_code) {
        if (end - at >= BYTE_QUARTER) {
            uint64_t slashes = quarter_matches(at, '\\');
            memcpy(to, at, BYTE_QUARTER);
            if (!slashes) {
                at += BYTE_QUARTER, to += BYTE_QUARTER;
                continue;
            }
            at += __builtin_ctzll(slashes), to += __builtin_ctzll(slashes);
        }
        if (*at != '\\')
            *to++ = *at;
        else if (++at == end)
            break;
        else if (*at == 'u')
            is_code = true;
        else
            *to++ = escaped_meaning(*at);
        at++;
    }
    out->len = (size_t)(to - out->data);
    *rest = (struct str){at, (size_t)(end - at)};
    return is_code;
}

void json_unescape(struct buf *out, struct str value)
{
    for (struct str rest = json_raw_string(value); rest.len && unescape_letters(out, &rest);)
        utf8_put(out, eat_code_point(&rest));
}

const char *json_text(struct pool *pool, struct str value)
{
    if (!json_is_string(value))
        return NULL;
    if (!memchr(value.ptr, '\\', value.len))
        return pool_text(pool, json_raw_string(value));
    struct buf plain = {0};
    buf_room(&plain, value.len);
    json_unescape(&plain, value);
    return pool_take(pool, &plain);
}

const struct texts *json_texts_after(struct pool *pool, struct str value, struct json_memo *memo)
{
    struct json_cursor cursor = json_enter(value);
    if (cursor.closer != ']')
        return NULL;
    struct json_memo next = {0};
    text_vec items = {0};
    size_t common = str_common_ending(value, buf_view(&memo->text)), earlier = 0;
    for (struct str item; json_next_item(&cursor, &item);) {
        size_t left = (size_t)(cursor.end - cursor.at);
        VEC_PUSH(items, json_is_string(item) ? json_text(pool, item) : pool_text(pool, item));
        VEC_PUSH(next.left, left);
        while (earlier < memo->left.count && memo->left.items[earlier] > left)
            earlier++;
        if (left > common || earlier == memo->left.count || memo->left.items[earlier] != left)
            continue;
        while (++earlier < memo->left.count) {
            VEC_PUSH(items, memo->texts->items[earlier]);
            VEC_PUSH(next.left, memo->left.items[earlier]);
        }
        cursor = (struct json_cursor){.done = true};
    }
    json_memo_free(memo);
    *memo = next;
    memo->texts = pool_texts(pool, &items);
    buf_add(&memo->text, cursor.done ? value : str_of(""));
    return cursor.done ? memo->texts : NULL;
}

void json_memo_free(struct json_memo *memo)
{
    buf_free(&memo->text);
    VEC_FREE(memo->left);
}

const struct texts *json_texts(struct pool *pool, struct str value)
{
    struct json_memo none = {0};
    const struct texts *texts = json_texts_after(pool, value, &none);
    json_memo_free(&none);
    return texts;
}

int64_t json_count(struct str value)
{
    int64_t count;
    return str_to_int(value, &count) && count >= 0 ? count : -1;
}

double json_number(struct str value)
{
    double number;
    return str_to_double(value, &number) ? number : NAN;
}
