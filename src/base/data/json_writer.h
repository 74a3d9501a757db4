/*
 * Writes JSON as it goes. Strings come out as valid UTF-8 with "<", line separators and control
 * characters escaped, so the output is safe inside a script element and on a terminal.
 */
#ifndef PT2SCOPE_BASE_DATA_JSON_WRITER_H
#define PT2SCOPE_BASE_DATA_JSON_WRITER_H

#include "base/data/schema.h"
#include "base/map.h"

/* Which of a schema's fields are written: see enum field_flag. */
enum audience {
    TO_SUMMARY,
    TO_COMPACT_SUMMARY,
    TO_PAGE,
};

struct json {
    struct buf *out;
    int lines_to_depth; /* values nested this deep or less get a line of their own */
    enum audience audience;
    bool omits_null; /* leave out the fields of a schema that would be null */
    bool for_people; /* write "<" as it is: the output never stands in a page */

    int depth;
    bool needs_comma;
    KEYED_VEC(const struct texts *) shared;
};

/* `key` is NULL inside an array and at the top. `bracket` is '{' or '[', then '}' or ']'. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* Writes an array with an object for each element of `vec`, at which `item` points. The loop's body
 * writes the object's members, and must not leave the loop. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name. */
#define JSON_OBJECTS_EACH(json, key, item, vec)                                                    \
    for (__typeof__(*(vec).items) *item = (json_open(json, key, '['), (vec).items);                \
         json_next_object(json, item && item != (vec).items + (vec).count);                        \
         json_close(json, '}'), item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For that loop: opens an object if there is one more, and else closes the array. */
static inline bool json_next_object(struct json *json, bool is_more)
{
    is_more ? json_open(json, NULL, '{') : json_close(json, ']');
    return is_more;
}

/* Opens the top object, and writes "format" and "version". */
void json_open_document(struct json *json, const char *format, int version);

/* Each writes null for an unknown value: NULL, a negative number, or NaN. */
void json_put_text(struct json *json, const char *key, const char *text);
void json_put_count(struct json *json, const char *key, int64_t count);
void json_put_seconds(struct json *json, const char *key, micros time);
void json_put_number(struct json *json, const char *key, double number);
void json_put_flag(struct json *json, const char *key, bool flag);

/* Null for line 0. */
void json_put_line(struct json *json, const char *key, int64_t line);

void json_put_texts(struct json *json, const char *key, const char *const *texts, size_t count);

/* A struct's fields, into the object that is open; and a whole object of them. */
void schema_write(struct json *json, const struct schema *schema, const void *object);
void json_put_object(struct json *json, const char *key, const struct schema *schema,
                     const void *object);

/* The same on a single line, whatever `lines_to_depth` is. */
void json_put_object_line(struct json *json, const char *key, const struct schema *schema,
                          const void *object);

/* An array of such objects. The macro takes them from a VEC. */
void json_put_objects(struct json *json, const char *key, const struct schema *schema,
                      const void *objects, size_t count);
#define JSON_PUT_OBJECTS(json, key, schema, vec)                                                   \
    json_put_objects(json, key, schema, (vec).items, (vec).count)

/* Writes "strings" and "lists", which every FIELD_SHARED so far refers to, and frees them. */
void json_put_shared(struct json *json);

/* A quoted string by itself. */
void json_quote(struct buf *out, struct str text);

#endif
