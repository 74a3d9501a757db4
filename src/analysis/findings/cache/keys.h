/* The differences between two cache keys, in words. */
#ifndef PT2SCOPE_ANALYSIS_FINDINGS_CACHE_KEYS_H
#define PT2SCOPE_ANALYSIS_FINDINGS_CACHE_KEYS_H

#include "model/run.h"

struct key {
    const struct run *run;
    const struct texts *components;
};

static inline const struct setting *key_component(struct key key, size_t index)
{
    return run_setting(key.run, key.components->items[index]);
}

/* "name: old → new" for each component that differs. The caller frees the vector. */
text_vec key_changes(struct pool *pool, struct key before, struct key after);

/* The first few changes, in one line; and the others as a finding's details, or NULL. */
const char *key_changes_text(struct pool *pool, const text_vec *changes);
const struct texts *key_changes_rest(struct pool *pool, const text_vec *changes);

#endif
