#include "base/data/json_writer.h"

#include "base/bytes.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>

/* `special` is one more character to escape. */
static bool is_plain(char c, char special)
{
    bool is_letter = c > '\\' && c < 0x7f; /* the usual case; never `special` */
    return is_letter || (c >= ' ' && c < '\\' && c != '"' && c != special);
}

static uint64_t needs_care(const char *at, char special)
{
    return quarter_unprintable(at) | quarter_matches_any(at, "\"\\\x7f") |
           quarter_matches(at, special);
}

/* Copies the start of `text` that needs no escape, and returns its length. */
static size_t copy_plain(char *to, struct str text, char special)
{
    size_t done = 0;
    for (; text.len - done >= BYTE_QUARTER; done += BYTE_QUARTER) {
        uint64_t stops = needs_care(text.ptr + done, special);
        memcpy(to + done, text.ptr + done, BYTE_QUARTER);
        if (stops)
            return done + (size_t)__builtin_ctzll(stops);
    }
    for (; done < text.len && is_plain(text.ptr[done], special); done++)
        to[done] = text.ptr[done];
    return done;
}

static void quote(struct buf *out, struct str text, char special)
{
    enum {
        PIECE_SIZE = 4096
    };
    buf_putc(out, '"');
    while (text.len) {
        struct str piece = str_head(text, PIECE_SIZE);
        size_t plain = copy_plain(buf_room(out, piece.len), piece, special);
        out->len += plain;
        text = str_skip(text, plain);
        if (plain == piece.len)
            continue;
        uint32_t code = utf8_next(&text);
        if (code == '"' || code == '\\' || code == '\n') {
            buf_putc(out, '\\');
            buf_putc(out, (char)(code == '\n' ? 'n' : code));
        } else if (code < 0xa0 || code == 0x2028 || code == 0x2029) {
            buf_printf(out, "\\u%04" PRIx32, code);
        } else {
            utf8_put(out, code);
        }
    }
    buf_putc(out, '"');
}

void json_quote(struct buf *out, struct str text)
{
    quote(out, text, '<');
}

/* Most keys and many values are short names, which need neither measuring nor escapes. */
static inline void put_string(struct json *json, const char *text)
{
    enum {
        LONGEST_NAME = 30
    };
    char *room = buf_room(json->out, LONGEST_NAME + 2);
    size_t length = 0;
    for (; length < LONGEST_NAME && text[length] >= '_' && text[length] <= 'z'; length++)
        room[1 + length] = text[length];
    if (text[length]) {
        quote(json->out, str_of(text), json->for_people ? '"' : '<');
        return;
    }
    room[0] = room[1 + length] = '"';
    json->out->len += length + 2;
}

static void new_line(struct json *json)
{
    size_t indent = (size_t)json->depth;
    buf_putc(json->out, '\n');
    memset(buf_room(json->out, indent), ' ', indent);
    json->out->len += indent;
}

static void put_separator(struct json *json, char separator, bool has_space)
{
    buf_putc(json->out, separator);
    if (has_space)
        buf_putc(json->out, ' ');
}

static void start_value(struct json *json, const char *key)
{
    bool own_line = json->depth && json->depth <= json->lines_to_depth;
    if (json->needs_comma)
        put_separator(json, ',', !own_line && json->lines_to_depth);
    if (own_line)
        new_line(json);
    if (key) {
        put_string(json, key);
        put_separator(json, ':', json->lines_to_depth);
    }
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    buf_putc(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    if (json->depth-- <= json->lines_to_depth && json->needs_comma)
        new_line(json);
    buf_putc(json->out, bracket);
    json->needs_comma = json->depth > 0;
    if (!json->depth)
        buf_putc(json->out, '\n');
}

void json_open_document(struct json *json, const char *format, int version)
{
    json_open(json, NULL, '{');
    json_put_text(json, "format", format);
    json_put_count(json, "version", version);
}

/* Returns whether there is a value to write. */
static bool start_known(struct json *json, const char *key, bool known)
{
    start_value(json, key);
    if (!known)
        buf_puts(json->out, "null");
    return known;
}

void json_put_text(struct json *json, const char *key, const char *text)
{
    if (start_known(json, key, text != NULL))
        put_string(json, text);
}

void json_put_count(struct json *json, const char *key, int64_t count)
{
    if (start_known(json, key, count >= 0))
        buf_put_number(json->out, (uint64_t)count, 1);
}

void json_put_seconds(struct json *json, const char *key, micros time)
{
    if (!start_known(json, key, time >= 0))
        return;
    size_t digits = 6;
    micros fraction = time % MICROS_PER_SECOND;
    for (; digits && fraction % 10 == 0; digits--)
        fraction /= 10;
    buf_put_number(json->out, (uint64_t)(time / MICROS_PER_SECOND), 1);
    if (digits) {
        buf_putc(json->out, '.');
        buf_put_number(json->out, (uint64_t)fraction, digits);
    }
}

void json_put_number(struct json *json, const char *key, double number)
{
    if (!start_known(json, key, isfinite(number)))
        return;
    /* The shorter form, if it reads back the same. */
    CLEANUP(pointer_free) char *brief = text_format("%.15g", number);
    if (strtod(brief, NULL) == number)
        buf_puts(json->out, brief);
    else
        buf_printf(json->out, "%.17g", number);
}

void json_put_flag(struct json *json, const char *key, bool flag)
{
    start_value(json, key);
    buf_puts(json->out, flag ? "true" : "false");
}

void json_put_line(struct json *json, const char *key, int64_t line)
{
    json_put_count(json, key, line ? line : UNKNOWN);
}

void json_put_texts(struct json *json, const char *key, const char *const *texts, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, texts[i]);
    json_close(json, ']');
}

static int64_t shared_number(struct json *json, const struct texts *texts)
{
    if (!texts)
        return UNKNOWN;
    const struct texts **entry = KEYED_ENTRY(json->shared, MAP_KEY(texts), texts);
    return entry - json->shared.items;
}

static void put_field(struct json *json, const struct field *field, union field_value value)
{
    const char *key = field->key;
    switch (field->type) {
    case FIELD_TEXT:
        json_put_text(json, key, value.text);
        break;
    case FIELD_COUNT:
        json_put_count(json, key, value.integer);
        break;
    case FIELD_LINE:
        json_put_line(json, key, value.integer);
        break;
    case FIELD_SECONDS:
        json_put_seconds(json, key, value.integer);
        break;
    case FIELD_NUMBER:
        json_put_number(json, key, value.number);
        break;
    case FIELD_FLAG:
        json_put_flag(json, key, value.flag);
        break;
    case FIELD_CHOICE:
        json_put_text(json, key,
                      *field->choices[value.choice] ? field->choices[value.choice] : NULL);
        break;
    case FIELD_TEXTS:
        if (value.texts)
            json_put_texts(json, key, value.texts->items, value.texts->count);
        else
            json_put_text(json, key, NULL);
        break;
    case FIELD_SHARED:
        json_put_count(json, key, shared_number(json, value.texts));
        break;
    case FIELD_LIST:
        json_put_objects(json, key, field->items, value.list.items, value.list.count);
        break;
    }
}

static bool is_null(const struct field *field, const void *object)
{
    if (field->type == FIELD_CHOICE)
        return !*field->choices[field_get(field, object).choice];
    return field->type != FIELD_FLAG && field->type != FIELD_LIST && !field_is_known(field, object);
}

static bool is_for(enum audience audience, const struct field *field)
{
    if (audience == TO_PAGE)
        return field->flags & FIELD_PAGE;
    return audience == TO_SUMMARY || !(field->flags & FIELD_DETAIL);
}

void schema_write(struct json *json, const struct schema *schema, const void *object)
{
    FIELD_EACH (field, schema) {
        bool left_out = !field->key || !is_for(json->audience, field) ||
                        (field->flags & FIELD_OPTIONAL && !field_is_known(field, object)) ||
                        (json->omits_null && is_null(field, object));
        if (!left_out)
            put_field(json, field, field_get(field, object));
    }
}

void json_put_object(struct json *json, const char *key, const struct schema *schema,
                     const void *object)
{
    json_open(json, key, '{');
    schema_write(json, schema, object);
    json_close(json, '}');
}

void json_put_object_line(struct json *json, const char *key, const struct schema *schema,
                          const void *object)
{
    int lines_to_depth = json->lines_to_depth;
    json->lines_to_depth = MIN(lines_to_depth, json->depth);
    json_put_object(json, key, schema, object);
    json->lines_to_depth = lines_to_depth;
}

void json_put_objects(struct json *json, const char *key, const struct schema *schema,
                      const void *objects, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_put_object(json, NULL, schema, (const char *)objects + i * schema->size);
    json_close(json, ']');
}

void json_put_shared(struct json *json)
{
    CLEANUP(keyed_free) KEYED_VEC(const char *) strings = {0};
    int lines_to_depth = json->lines_to_depth;
    json->lines_to_depth = MIN(lines_to_depth, json->depth + 1);
    json_open(json, "lists", '[');
    VEC_EACH (list, json->shared) {
        json_open(json, NULL, '[');
        for (size_t i = 0; i < (*list)->count; i++) {
            const char *text = (*list)->items[i],
                       **entry = KEYED_ENTRY(strings, MAP_KEY(text), text);
            if (i)
                buf_putc(json->out, ',');
            buf_put_number(json->out, (uint64_t)(entry - strings.items), 1);
        }
        json_close(json, ']');
    }
    json_close(json, ']');
    json_put_texts(json, "strings", strings.items, strings.count);
    json->lines_to_depth = lines_to_depth;
    KEYED_FREE(json->shared);
}
