/* Says in words what a guard found changed. */
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

const char *source_label(const struct guard *guard)
{
    return text_or(guard->name, guard->source ? "the value at the graph break" : "the input");
}

static const char *const TENSOR_PROPERTIES[GUARD_UNEXPLAINED + 1] = {
    [GUARD_SIZE] = "size",
    [GUARD_PARAMETER_SIZE] = "size",
    [GUARD_STRIDE] = "stride",
    [GUARD_RANK] = "rank",
    [GUARD_DTYPE] = "dtype",
    [GUARD_REQUIRES_GRAD] = "requires_grad",
    [GUARD_DISPATCH_KEYS] = "dispatch key set"};

/* The words before and after the source's name. Without `after`, the source is not named. */
static const struct {
    const char *before, *after;
} PHRASES[GUARD_UNEXPLAINED + 1] = {
    [GUARD_DEVICE] = {"a tensor is on another GPU", NULL},
    [GUARD_DYNAMIC_MARK] = {"other dimensions are marked dynamic", NULL},
    [GUARD_ALIASING] = {"which inputs are the same tensor changed", NULL},
    [GUARD_OVERLAP] = {"which inputs overlap changed", NULL},
    [GUARD_METADATA] = {"a tensor subclass's metadata changed", NULL},
    [GUARD_SIZE_VALUE] = {"a size of ", " changed"},
    [GUARD_SIZE_RANGE] = {"a size of ", " left the range that was compiled for"},
    [GUARD_SIZE_MULTIPLE] = {"a size of ", " changed what it is a multiple of"},
    [GUARD_SIZES_EQUAL] = {"a size of ", " no longer equals another"},
    [GUARD_SIZE_CONDITION] = {"a condition on ", " no longer holds"},
    [GUARD_INT] = {"", " changed"},
    [GUARD_FLOAT] = {"", " changed"},
    [GUARD_BOOL] = {"", " changed"},
    [GUARD_CONSTANT] = {"", " changed"},
    [GUARD_NONE] = {"", " changed to or from None"},
    [GUARD_LENGTH] = {"len(", ") changed"},
    [GUARD_KEYS] = {"the keys of ", " changed"},
    [GUARD_ATTRIBUTE] = {"an attribute of ", " came or went"},
    [GUARD_MISSING] = {"", " is gone"},
    [GUARD_DICT_VERSION] = {"", " was written to"},
    [GUARD_TYPE] = {"", " is of another class"},
    [GUARD_FUNCTION] = {"", " is another function"},
    [GUARD_OBJECT_ID] = {"", " is another object"},
    [GUARD_DEALLOCATED] = {"", " was freed"},
    [GUARD_ITERATOR] = {"the iterator ", " has moved"},
    [GUARD_CONTEXT] = {"it is called under another mode or context", NULL},
    [GUARD_STREAM] = {"another stream is current", NULL},
    [GUARD_BACKEND] = {"the backend or its options changed", NULL},
};

const char *what_changed(struct pool *pool, const struct guard *guard)
{
    const char *property = TENSOR_PROPERTIES[guard->kind], *after = PHRASES[guard->kind].after;
    if (property && !guard->name)
        return pool_format(pool, "the %s of the tensor at the graph break changed", property);
    if (property)
        return pool_format(pool, "tensor '%s' %s mismatch%s", guard->name, property,
                           guard->dimension == UNKNOWN
                               ? ""
                               : pool_format(pool, " at index %" PRId64, guard->dimension));
    if (!PHRASES[guard->kind].before)
        return guard->test;
    return pool_format(pool, "%s%s%s", PHRASES[guard->kind].before,
                       after ? source_label(guard) : "", text_or(after, ""));
}

bool guard_has_values(const struct guard *guard)
{
    return (TENSOR_PROPERTIES[guard->kind] && guard->kind != GUARD_DISPATCH_KEYS) ||
           guard->kind == GUARD_LENGTH ||
           (guard->kind >= GUARD_INT && guard->kind <= GUARD_CONSTANT && !guard->is_masked);
}
