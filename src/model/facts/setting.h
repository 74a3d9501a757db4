/* A config entry, or a component of a cache key. */
#ifndef PT2SCOPE_MODEL_FACTS_SETTING_H
#define PT2SCOPE_MODEL_FACTS_SETTING_H

#include <stdbool.h>

/* Every string is interned. */
struct setting {
    const char *name;  /* "inductor.max_fusion_size", or "example_inputs[0]" */
    const char *value; /* JSON in a config entry; a repr or a tensor's description in a key */
    const char *group; /* of a config entry: "dynamo", "functorch" or "inductor" */
    /* Of a component. Its value can hold an address, so this is what the cache compares. */
    const char *hash;
    bool is_incidental;  /* a path or an address, which differs between checkouts or runs */
    bool is_bookkeeping; /* a list of other settings' names, which changes with every release */
};

#endif
