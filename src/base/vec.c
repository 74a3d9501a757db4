#include "base/vec.h"

#include "base/str.h"

void vec_remove(void *items, size_t *count, size_t index, size_t size)
{
    char *gap = (char *)items + index * size;
    memmove(gap, gap + size, (--*count - index) * size);
}

struct order {
    compare_fn *compare;
    size_t offset;
    enum sort_direction direction;
};

static bool precedes(const struct order *order, const char *a, const char *b)
{
    int result = order->compare(a + order->offset, b + order->offset);
    return order->direction == ASCENDING ? result < 0 : result > 0;
}

static void merge_sort(char *items, char *scratch, size_t count, size_t size,
                       const struct order *order)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(items, scratch, half, size, order);
    merge_sort(right, scratch, count - half, size, order);
    if (!precedes(order, right, right - size))
        return;

    memcpy(scratch, items, half * size);
    char *left = scratch, *left_end = scratch + half * size;
    for (char *out = items; left < left_end; out += size) {
        char **next = right < end && precedes(order, right, left) ? &right : &left;
        if (size == sizeof(void *)) /* a constant size needs no call */
            memcpy(out, *next, sizeof(void *));
        else
            memcpy(out, *next, size);
        *next += size;
    }
}

void sort_by_member(void *items, size_t count, size_t size, size_t offset, compare_fn *compare,
                    enum sort_direction direction)
{
    if (count < 2)
        return;
    max_align_t small[16];
    char *large = count / 2 * size > sizeof small ? mem_resize(NULL, count / 2, size) : NULL;
    merge_sort(items, large ? large : (char *)small, count, size,
               &(struct order){compare, offset, direction});
    free(large);
}

/* Elements can be large, so each moves once, along the cycles of the sorted keys. */
void sort_by_keys(void *items, size_t count, size_t size, struct sort_key *keys,
                  enum sort_direction direction)
{
    sort_by_member(keys, count, sizeof *keys, 0, compare_doubles, direction);
    CLEANUP(pointer_free) char *spare = mem_alloc(size);
    for (size_t first = 0; first < count; first++) {
        memcpy(spare, (char *)items + first * size, size);
        for (size_t to = first, from; (from = keys[to].index) != to; to = from) {
            memcpy((char *)items + to * size, from == first ? spare : (char *)items + from * size,
                   size);
            keys[to].index = to;
        }
    }
}

#define DEFINE_COMPARE(name, type)                                                                 \
    int name(const void *a, const void *b)                                                         \
    {                                                                                              \
        return COMPARE(*(const type *)a, *(const type *)b);                                        \
    }

DEFINE_COMPARE(compare_flags, bool)
DEFINE_COMPARE(compare_ints, int)
DEFINE_COMPARE(compare_unsigneds, unsigned)
DEFINE_COMPARE(compare_int64s, int64_t)
DEFINE_COMPARE(compare_sizes, size_t)
DEFINE_COMPARE(compare_doubles, double)

int compare_texts(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}
