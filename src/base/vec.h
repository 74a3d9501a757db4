/* Growable arrays. A zeroed one is empty. Adding an item invalidates pointers to the others. */
#ifndef PT2SCOPE_BASE_VEC_H
#define PT2SCOPE_BASE_VEC_H

#include "base/data/units.h"
#include "base/mem.h"

#include <stdbool.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types and names cannot be parenthesized. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Loops with `item` pointing at each element in turn. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).items) *item = (vec).items; item && item != (vec).items + (vec).count;  \
         item++)

/* The same for no more than the first `most` elements. */
#define VEC_EACH_FIRST(item, vec, most)                                                            \
    for (__typeof__(*(vec).items) *item = (vec).items;                                             \
         item && item != (vec).items + MIN((vec).count, most); item++)

/* In these, the last argument is an expression of `item`, which points at each element in turn. */

/* The first element for which it holds, or NULL. */
#define VEC_FIND(item, vec, ...)                                                                   \
    ({                                                                                             \
        __typeof__(*(vec).items) *item##_found = NULL;                                             \
        VEC_EACH (item, vec)                                                                       \
            if (__VA_ARGS__) {                                                                     \
                item##_found = item;                                                               \
                break;                                                                             \
            }                                                                                      \
        item##_found;                                                                              \
    })
#define VEC_ANY(item, vec, ...) (VEC_FIND(item, vec, __VA_ARGS__) != NULL)

/* How many elements it holds for, by binary search. All of those must come before the others. */
#define VEC_BISECT(item, vec, ...)                                                                 \
    ({                                                                                             \
        size_t item##_low = 0;                                                                     \
        for (size_t item##_high = (vec).count; item##_low < item##_high;) {                        \
            size_t item##_middle = item##_low + (item##_high - item##_low) / 2;                    \
            __typeof__(*(vec).items) *item = &(vec).items[item##_middle];                          \
            if (__VA_ARGS__)                                                                       \
                item##_low = item##_middle + 1;                                                    \
            else                                                                                   \
                item##_high = item##_middle;                                                       \
        }                                                                                          \
        item##_low;                                                                                \
    })

/* Drops the elements for which it does not hold. The rest keep their order. */
#define VEC_KEEP(item, vec, ...)                                                                   \
    do {                                                                                           \
        size_t item##_kept = 0;                                                                    \
        VEC_EACH (item, vec)                                                                       \
            if (__VA_ARGS__)                                                                       \
                (vec).items[item##_kept++] = *item;                                                \
        (vec).count = item##_kept;                                                                 \
    } while (0)

/* Its sum, as a `type`. That of a condition is a count. */
#define VEC_SUM(type, item, vec, ...)                                                              \
    ({                                                                                             \
        type item##_sum = 0;                                                                       \
        VEC_EACH (item, vec)                                                                       \
            item##_sum += (__VA_ARGS__);                                                           \
        item##_sum;                                                                                \
    })

/* The sum of its known values, as add_known() gives it: UNKNOWN if there are none. */
#define VEC_SUM_KNOWN(item, vec, ...)                                                              \
    ({                                                                                             \
        int64_t item##_sum = UNKNOWN;                                                              \
        VEC_EACH (item, vec)                                                                       \
            item##_sum = add_known(item##_sum, __VA_ARGS__);                                       \
        item##_sum;                                                                                \
    })
#define VEC_SUM_OR_ZERO(item, vec, ...) add_known(0, VEC_SUM_KNOWN(item, vec, __VA_ARGS__))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Appends a zeroed element and returns a pointer to it. */
#define VEC_ADD(vec)                                                                               \
    ((vec).items = vec_grow((vec).items, (vec).count, &(vec).capacity, sizeof *(vec).items),       \
     &(vec).items[(vec).count++])

/* Appends a value, which is evaluated first and so may come from the same vector. */
#define VEC_PUSH(vec, ...)                                                                         \
    do {                                                                                           \
        __typeof__(*(vec).items) vec_pushed = (__VA_ARGS__);                                       \
        *VEC_ADD(vec) = vec_pushed;                                                                \
    } while (0)

/* Appends the elements of another vector. */
#define VEC_APPEND(vec, other)                                                                     \
    VEC_EACH (vec_appended, other)                                                                 \
    VEC_PUSH(vec, *vec_appended)

#define VEC_LAST(vec) (&(vec).items[(vec).count - 1])
#define VEC_REMOVE(vec, index) vec_remove((vec).items, &(vec).count, index, sizeof *(vec).items)
#define VEC_FREE(vec) (free((vec).items), (vec).items = NULL, (vec).count = (vec).capacity = 0)

/* A stable sort, so that ties keep their order and output is the same on every platform. */
#define VEC_SORT(vec, compare) sort_stable((vec).items, (vec).count, sizeof *(vec).items, compare)

enum sort_direction {
    ASCENDING = 1,
    DESCENDING = -1
};

/* A stable sort of structs by one member: a number, an enum or a string. For several keys, sort by
 * the least important first. */
#define VEC_SORT_BY(vec, member, direction)                                                        \
    sort_by_member((vec).items, (vec).count, sizeof *(vec).items,                                  \
                   offsetof(__typeof__(*(vec).items), member), COMPARE_FOR((vec).items->member),   \
                   direction)

/* The same for a vector of plain values. */
#define VEC_SORT_VALUES(vec, direction)                                                            \
    sort_by_member((vec).items, (vec).count, sizeof *(vec).items, 0, COMPARE_FOR(*(vec).items),    \
                   direction)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name. */
/* The same by a number that is computed from each element, at which `item` points. */
#define VEC_SORT_BY_KEY(item, vec, number, direction)                                              \
    do {                                                                                           \
        VEC(struct sort_key) vec_keyed = {0};                                                      \
        VEC_EACH (item, vec)                                                                       \
            VEC_PUSH(vec_keyed, (struct sort_key){(double)(number), vec_keyed.count});             \
        sort_by_keys((vec).items, (vec).count, sizeof *(vec).items, vec_keyed.items, direction);   \
        VEC_FREE(vec_keyed);                                                                       \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#define COMPARE_FOR(value)                                                                         \
    _Generic(value, bool: compare_flags, int: compare_ints, unsigned: compare_unsigneds, int64_t: compare_int64s, size_t: compare_sizes, double: compare_doubles, const char *: compare_texts)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int compare_fn(const void *a, const void *b);

/* Ascending. Each also sorts structs whose first member has its type. NULL text comes last. */
compare_fn compare_flags, compare_ints, compare_unsigneds, compare_int64s, compare_sizes,
    compare_doubles, compare_texts;

static inline void *vec_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (!items || count == *capacity) {
        *capacity = count + count / 2 + 2;
        items = mem_resize(items, *capacity, size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

/* For CLEANUP, on any VEC. */
static inline void vec_free(void *vec)
{
    pointer_free(vec);
}

void vec_remove(void *items, size_t *count, size_t index, size_t size);
void sort_by_member(void *items, size_t count, size_t size, size_t offset, compare_fn *compare,
                    enum sort_direction direction);

struct sort_key {
    double number;
    size_t index; /* of its element */
};

void sort_by_keys(void *items, size_t count, size_t size, struct sort_key *keys,
                  enum sort_direction direction);

static inline void sort_stable(void *items, size_t count, size_t size, compare_fn *compare)
{
    sort_by_member(items, count, size, 0, compare, ASCENDING);
}

#endif
