/* A guard that failed, and so caused a recompile. It states what the earlier compile required. */
#ifndef PT2SCOPE_MODEL_FACTS_GUARD_H
#define PT2SCOPE_MODEL_FACTS_GUARD_H

#include "base/data/schema.h"
#include "model/facts/frame.h"

enum guard_kind {
    GUARD_OTHER,

    /* A property of a tensor. */
    GUARD_SIZE,
    GUARD_PARAMETER_SIZE,
    GUARD_STRIDE,
    GUARD_RANK,
    GUARD_DTYPE,
    GUARD_REQUIRES_GRAD,
    GUARD_DISPATCH_KEYS,
    GUARD_DEVICE,
    GUARD_DYNAMIC_MARK, /* mark_dynamic or one of its relatives */
    GUARD_ALIASING,
    GUARD_OVERLAP,
    GUARD_METADATA, /* of a tensor subclass */

    /* A condition on sizes or numbers that are dynamic already. */
    GUARD_SIZE_VALUE, /* it was fixed to one value again */
    GUARD_SIZE_RANGE,
    GUARD_SIZE_MULTIPLE,
    GUARD_SIZES_EQUAL,
    GUARD_SIZE_CONDITION, /* any other */

    /* A Python value. */
    GUARD_INT,
    GUARD_FLOAT,
    GUARD_BOOL,
    GUARD_CONSTANT, /* a string, or any other that is compared by value */
    GUARD_NONE,
    GUARD_LENGTH,
    GUARD_KEYS,
    GUARD_ATTRIBUTE,
    GUARD_MISSING, /* an item or attribute that was read is gone */
    GUARD_DICT_VERSION,
    GUARD_TYPE,
    GUARD_FUNCTION,
    GUARD_OBJECT_ID,
    GUARD_DEALLOCATED,
    GUARD_ITERATOR,

    /* The state of the process. */
    GUARD_GRAD_MODE, /* or autocast */
    GUARD_GLOBAL_STATE,
    GUARD_CONTEXT, /* a torch function mode, saved tensor hooks, vmap and the like */
    GUARD_STREAM,
    GUARD_BACKEND,
    GUARD_UNEXPLAINED, /* PyTorch could not say which guard failed */
};

/* What a line of code does with a Python value, which decides whether it can stay variable. */
enum value_use {
    USE_UNKNOWN,
    USE_ARITHMETIC,
    USE_MATH, /* a function of the math module or NumPy */
    USE_BRANCH,
    USE_INDEX,
    USE_CONSTANT, /* a loop's length, a dropout rate, a part of a string */
};

/* Sources that are well known by their names. */
enum source_role {
    ROLE_OTHER,
    ROLE_GENERATE_CACHE, /* a part of a transformers Cache */
    ROLE_KV_CACHE,
    ROLE_LAYER_INDEX,
    ROLE_LEARNING_RATE,
    ROLE_OPTIMIZER_SETTING, /* any other */
    ROLE_OPTIMIZER_STATE,
    ROLE_TRAINING_FLAG,
};

/* Every string is interned, and any may be NULL. */
struct guard {
    enum guard_kind kind;
    const char *compile_id; /* of the earlier compile */
    const char *test;       /* the line as logged, without the compile id and the comments */
    const char *source;     /* what is tested, as logged: "x", "L['x']" or "G['STEP']" */
    const char *path;       /* the same as Dynamo's settings name it: "L['x']" */
    const char *name;       /* the same as the user would write it; NULL for a temporary */
    enum source_role role;
    enum value_use use; /* at `where` */
    bool is_static;    /* a global or a module's attribute, which never becomes dynamic by itself */
    bool is_forwarded; /* it is reached through a wrapper's *args or **kwargs */
    bool is_specialized;     /* it was dynamic, but the code at `where` needed a constant */
    bool is_behind_property; /* a private attribute, which the line that uses it does not name */
    bool is_duck_sized;      /* it holds only because two sizes were equal in the earlier call */
    bool excludes_only_one;  /* it is a range of all sizes from 2 up */
    bool is_masked;          /* `expected` may be a secret, as any string may */
    int64_t dimension;
    const char *expected, *actual;
    const char *hint;   /* PyTorch's own advice */
    struct frame where; /* the line that first used the source; PyTorch shortens its path */
};

/* What failed before a recompile, from the most recently used compile on. Of guards that differ
 * only in their compile and in values above 1, only the first is listed. */
struct guards {
    size_t count;
    const struct guard *items[];
};

/* An input that changed before a recompile, or whose dynamic size it had to fix to one value. */
struct dynamic_source {
    const char *path;
    int64_t dimension; /* UNKNOWN for a number, or for every dimension */
    bool is_specialized;
    bool is_inferred;  /* from the sizes of two graphs: PyTorch did not make it dynamic */
    bool is_temporary; /* it has no usable name: it is masked, or was being computed at a break */
    const struct texts *stack; /* where it was specialized */
    struct stack frames;       /* the same, parsed */
};

static inline bool guard_is_symbolic(const struct guard *guard)
{
    return guard->kind >= GUARD_SIZE_VALUE && guard->kind <= GUARD_SIZE_CONDITION;
}

static inline bool guard_is_of_process(const struct guard *guard)
{
    return guard->kind >= GUARD_GRAD_MODE && guard->kind <= GUARD_CONTEXT;
}

extern const struct schema GUARD_SCHEMA, DYNAMIC_SOURCE_SCHEMA;

#endif
