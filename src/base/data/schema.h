/*
 * Describes a struct's fields once, for everything that treats them alike: setting them to
 * unknown, merging sources, freeing, writing JSON (json_writer.h) and reading it (schema_read.h).
 * A new fact is a struct member and a row in its schema.
 */
#ifndef PT2SCOPE_BASE_DATA_SCHEMA_H
#define PT2SCOPE_BASE_DATA_SCHEMA_H

#include "base/data/units.h"
#include "base/pool.h"

enum field_type {
    FIELD_TEXT,    /* const char * */
    FIELD_COUNT,   /* int64_t, not negative, or UNKNOWN */
    FIELD_LINE,    /* int64_t, from 1 */
    FIELD_SECONDS, /* micros */
    FIELD_NUMBER,  /* double, NaN when unknown */
    FIELD_FLAG,    /* bool */
    FIELD_CHOICE,  /* an enum; `choices` names its values, and any other overrides 0 */
    FIELD_TEXTS,   /* const struct texts * */
    FIELD_SHARED,  /* the same, but written once and referred to by number */
    FIELD_LIST,    /* a VEC of what `items` describes */
};

/* A field with a key goes to the summary; to the compact summary too, unless it has FIELD_DETAIL;
 * and to the data of the report's page only if it has FIELD_PAGE. */
enum field_flag {
    FIELD_OPTIONAL = 1 << 0, /* left out of JSON when unknown, false or empty */
    FIELD_DETAIL = 1 << 1,   /* left out of a compact summary */
    FIELD_ADDS = 1 << 2,     /* a list to which every source adds, not only the first */
    FIELD_REQUIRED = 1 << 3, /* never unknown: a saved summary without it is refused */
    FIELD_PAGE = 1 << 8,     /* the page's scripts need it; users share pages, so think first */
};

struct field {
    const char *key; /* NULL keeps it out of JSON */
    size_t offset;
    enum field_type type;
    unsigned flags;
    const struct schema *items;
    const char *const *choices; /* ends with NULL; "" stands for JSON null */
    /* An unknown name is read as this choice. If this is 0 and the first choice is not "", the
     * reader drops the list item that has the field. */
    int fallback_choice;
};

struct schema {
    size_t size;
    const struct field *fields;
    size_t count;
};

/* Starts a row: {FIELD(struct span, start, "start_s", FIELD_SECONDS), .flags = ...}. */
#define FIELD(owner, member, json_key, field_type)                                                 \
    .key = (json_key), .type = (field_type), .offset = offsetof(owner, member)
#define SCHEMA(owner, rows)                                                                        \
    {                                                                                              \
        sizeof(owner), rows, COUNT_OF(rows)                                                        \
    }

/* The `items` of a list that has no key, and whose items own nothing. */
#define PLAIN_ITEMS(type) (&(const struct schema){.size = sizeof(type)})

#define FIELD_EACH(field, schema)                                                                  \
    for (const struct field *(field) = (schema)->fields;                                           \
         (field) && (field) < (schema)->fields + (schema)->count; (field)++)

/* A copy of a field's value, whatever its type. */
union field_value {
    const char *text;
    int64_t integer;
    double number;
    bool flag;
    int choice;
    const struct texts *texts;
    VEC(char) list; /* `count` and `capacity` are in items of `items->size` bytes */
};

union field_value field_get(const struct field *field, const void *object);
void field_set(const struct field *field, void *object, union field_value value);
bool field_is_known(const struct field *field, const void *object);

/* Appends an item, set to unknown, to a FIELD_LIST. */
void *field_append(const struct field *field, void *object);

/* Zeroes the object, sets its fields to unknown and returns it. */
__attribute__((returns_nonnull)) void *schema_init(const struct schema *schema, void *object);

/* Gives `into` what only `from` knows. Lists move, so `from` is good only for freeing. */
void schema_fill(const struct schema *schema, void *into, void *from);

/* Frees the spare capacity of its lists. Their items move. */
void schema_trim(const struct schema *schema, void *object);

void schema_free(const struct schema *schema, void *object);

/* Appends an element, set to unknown, to a VEC of what `schema` describes. */
#define SCHEMA_ADD(vec, schema) ((__typeof__((vec).items))schema_init(&(schema), VEC_ADD(vec)))

#endif
