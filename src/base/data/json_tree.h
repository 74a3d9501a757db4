/* cJSON trees from Python's JSON, for documents that are read whole. */
#ifndef PT2SCOPE_BASE_DATA_JSON_TREE_H
#define PT2SCOPE_BASE_DATA_JSON_TREE_H

#include "base/str.h"

#include <cJSON.h>

/* Makes cJSON allocate through base/mem.h, so that NULL always means bad JSON. Call it once,
 * before any thread starts. */
void json_tree_setup(void);

/*
 * NULL unless `text` is one JSON value. NaN and the infinities become null; lone surrogates
 * and NUL become U+FFFD. Integers above 2^53 are rounded. Free with cJSON_Delete().
 */
cJSON *json_parse(struct str text);

/* Loops with `item` at each element or member of `container`, which may be NULL. */
#define JSON_EACH(item, container)                                                                 \
    for (const cJSON *(item) = json_first(container); item; (item) = (item)->next)

static inline const cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

/* Case-sensitive lookups that take a NULL object. NULL if the key is absent or of another type. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_get_text(const cJSON *object, const char *key);

/* A whole number that is not negative, else -1. */
int64_t json_to_count(const cJSON *json);

#endif
