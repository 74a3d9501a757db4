/* What an event is, by its category and its name. */
#ifndef PT2SCOPE_PARSERS_PROFILE_NAMES_H
#define PT2SCOPE_PARSERS_PROFILE_NAMES_H

#include "model/runtime/events.h"

enum category {
    CATEGORY_NONE,
    CATEGORY_OPERATOR,
    CATEGORY_ANNOTATION,
    CATEGORY_RUNTIME,
    CATEGORY_KERNEL,
    CATEGORY_COPY,
    CATEGORY_MEMSET,
    CATEGORY_PYTHON,
};

enum category category_of(struct str name);

/* It has no workload yet. `name` is interned. */
struct label label_of(struct pool *pool, enum category category, const char *name);

#endif
