/* A frame of a Python stack. */
#ifndef PT2SCOPE_MODEL_FACTS_FRAME_H
#define PT2SCOPE_MODEL_FACTS_FRAME_H

#include "base/str.h"

/* Whose code a file is. The user can change only their own. */
enum frame_owner {
    FRAME_USER,
    FRAME_LIBRARY, /* an installed package, or Python itself */
    FRAME_TORCH,
};

/* Any part may be unknown. */
struct frame {
    const char *file, *function, *code;
    int64_t line;
    enum frame_owner owner;
    bool is_wrapper; /* its code passes *args on, as a decorator's does */
};

/* Outermost first. It is empty where the logs give none. */
struct stack {
    const struct frame *items;
    size_t count;
};

struct frames {
    size_t count;
    struct frame items[];
};

extern const char *const FRAME_OWNER_KEYS[];

enum frame_owner frame_owner(struct str path);

#endif
