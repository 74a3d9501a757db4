/* For each kind of guard: its usual advice, and the words for what it found changed. */
#include "analysis/findings/recompiles/causes.h"

#include <inttypes.h>

const char *source_label(const struct guard *guard)
{
    return text_or(guard->name, guard->source ? "the value at the graph break" : "the input");
}

/* A kind without a row of advice gets one from choose.c. One without words is shown as logged. */
static const struct guard_kind_row {
    enum advice_id advice;
    const char *before, *after; /* the source's name, which is left out if `after` is NULL */
    const char *property;       /* of a tensor, in place of those */
} KINDS[] = {
    [GUARD_OTHER] = {.advice = ADVICE_GUARD_OTHER},
    [GUARD_SIZE] = {.property = "size"},
    [GUARD_PARAMETER_SIZE] = {ADVICE_PARAMETER_SIZE, .property = "size"},
    [GUARD_STRIDE] = {ADVICE_STRIDE, .property = "stride"},
    [GUARD_RANK] = {ADVICE_RANK, .property = "rank"},
    [GUARD_DTYPE] = {ADVICE_DTYPE, .property = "dtype"},
    [GUARD_REQUIRES_GRAD] = {ADVICE_REQUIRES_GRAD, .property = "requires_grad"},
    [GUARD_DISPATCH_KEYS] = {ADVICE_DISPATCH_KEYS, .property = "dispatch key set"},
    [GUARD_DEVICE] = {ADVICE_DEVICE, .before = "a tensor is on another GPU"},
    [GUARD_DYNAMIC_MARK] = {ADVICE_DYNAMIC_MARK, .before = "other dimensions are marked dynamic"},
    [GUARD_ALIASING] = {ADVICE_ALIASING, .before = "which inputs are the same tensor changed"},
    [GUARD_OVERLAP] = {ADVICE_OVERLAP, .before = "which inputs overlap changed"},
    [GUARD_METADATA] = {ADVICE_METADATA, .before = "a tensor subclass's metadata changed"},
    [GUARD_SIZE_VALUE] = {.before = "a size of ", .after = " changed"},
    [GUARD_SIZE_RANGE] = {ADVICE_SIZE_CONDITION, "a size of ",
                          .after = " left the range that was compiled for"},
    [GUARD_SIZE_MULTIPLE] = {ADVICE_SIZE_MULTIPLE, "a size of ",
                             .after = " changed what it is a multiple of"},
    [GUARD_SIZES_EQUAL] = {ADVICE_SIZES_RELATED, "a size of ",
                           .after = " no longer equals another"},
    [GUARD_SIZE_CONDITION] = {ADVICE_SIZE_CONDITION, "a condition on ",
                              .after = " no longer holds"},
    [GUARD_INT] = {.after = " changed"},
    [GUARD_FLOAT] = {.after = " changed"},
    [GUARD_BOOL] = {ADVICE_FLAG, .after = " changed"},
    [GUARD_CONSTANT] = {ADVICE_CONSTANT, .after = " changed"},
    [GUARD_NONE] = {ADVICE_OPTIONAL, .after = " changed to or from None"},
    [GUARD_LENGTH] = {ADVICE_LENGTH, "len(", .after = ") changed"},
    [GUARD_KEYS] = {ADVICE_KEYS, "the keys of ", .after = " changed"},
    [GUARD_ATTRIBUTE] = {ADVICE_ATTRIBUTE, "an attribute of ", .after = " came or went"},
    [GUARD_MISSING] = {ADVICE_MISSING, .after = " is gone"},
    [GUARD_DICT_VERSION] = {ADVICE_DICT_VERSION, .after = " was written to"},
    [GUARD_TYPE] = {ADVICE_TYPE, .after = " is of another class"},
    [GUARD_FUNCTION] = {ADVICE_FUNCTION, .after = " is another function"},
    [GUARD_OBJECT_ID] = {ADVICE_OBJECT_ID, .after = " is another object"},
    [GUARD_DEALLOCATED] = {ADVICE_DEALLOCATED, .after = " was freed"},
    [GUARD_ITERATOR] = {ADVICE_ITERATOR, "the iterator ", .after = " has moved"},
    [GUARD_GRAD_MODE] = {.advice = ADVICE_GRAD_MODE},
    [GUARD_GLOBAL_STATE] = {.advice = ADVICE_GLOBAL_STATE},
    [GUARD_CONTEXT] = {ADVICE_CONTEXT, .before = "it is called under another mode or context"},
    [GUARD_STREAM] = {ADVICE_STREAM, .before = "another stream is current"},
    [GUARD_BACKEND] = {ADVICE_BACKEND, .before = "the backend or its options changed"},
    [GUARD_UNEXPLAINED] = {.advice = ADVICE_GUARD_UNEXPLAINED},
};

enum advice_id guard_kind_advice(enum guard_kind kind)
{
    return KINDS[kind].advice;
}

const char *what_changed(struct pool *pool, const struct guard *guard)
{
    const struct guard_kind_row *row = &KINDS[guard->kind];
    const char *property = row->property;
    if (property && !guard->name)
        return pool_format(pool, "the %s of the tensor at the graph break changed", property);
    if (property)
        return pool_format(pool, "tensor '%s' %s mismatch%s", guard->name, property,
                           guard->dimension == UNKNOWN
                               ? ""
                               : pool_format(pool, " at index %" PRId64, guard->dimension));
    if (!row->before && !row->after)
        return guard->test;
    return pool_format(pool, "%s%s%s", text_or(row->before, ""),
                       row->after ? source_label(guard) : "", text_or(row->after, ""));
}

bool guard_has_values(const struct guard *guard)
{
    return (KINDS[guard->kind].property && guard->kind != GUARD_DISPATCH_KEYS) ||
           guard->kind == GUARD_LENGTH ||
           (guard->kind >= GUARD_INT && guard->kind <= GUARD_CONSTANT && !guard->is_masked);
}
