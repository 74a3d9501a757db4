/*
 * Reads the JSON documents that pt2scope saves into the structs that schemas describe. A bad value
 * is an error. A key or a name that only a later release knows is passed over with a warning.
 */
#ifndef PT2SCOPE_BASE_DATA_SCHEMA_READ_H
#define PT2SCOPE_BASE_DATA_SCHEMA_READ_H

#include "base/data/json_tree.h"
#include "base/data/schema.h"
#include "base/error.h"

/* A kind of document: {"a summary", SUMMARY_VERSION, "save it again from the logs"}. */
struct document_kind {
    const char *name;
    int version; /* the latest */
    const char *remedy;
    /* Keys that no schema has but that are expected, each between spaces. NULL expects any key. */
    const char *other_keys;
};

struct schema_reader {
    const struct document_kind *kind;
    const char *file;
    struct pool *pool;
    struct error *error;
    const char *place;    /* for errors, such as "entry 3"; or NULL */
    bool expects_any_key; /* for a part of the document, whatever `other_keys` says */

    VEC(const struct texts *) shared;
    text_vec warnings;
};

/* Checks the version of a document, and reads the lists that its FIELD_SHARED values refer to.
 * `json` is NULL if the text did not parse. False with the error set. */
bool schema_read_header(struct schema_reader *reader, const cJSON *json);

/*
 * Sets the fields that `json` has, in an object from schema_init(). Null stands for unknown. False
 * if the object cannot be used: either the error is set, or only a later release knows its kind.
 */
bool schema_read(struct schema_reader *reader, const struct schema *schema, void *object,
                 const cJSON *json);

/* The index of `name` in `names`, which ends with NULL. Else UNKNOWN, with a warning. */
int schema_read_choice(struct schema_reader *reader, const char *key, const char *const *names,
                       const char *name);

/* Sets the error for a value that the caller reads itself. `expected` is such as "a list". */
void schema_reject(struct schema_reader *reader, const char *key, const char *expected);

void schema_reader_free(struct schema_reader *reader);

#endif
