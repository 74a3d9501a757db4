#include "base/vec.h"

void vec_remove(void *items, size_t *count, size_t index, size_t size)
{
    char *gap = (char *)items + index * size;
    memmove(gap, gap + size, (--*count - index) * size);
}

static void merge_sort(char *items, char *scratch, size_t count, size_t size,
                       int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    size_t half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(items, scratch, half, size, compare);
    merge_sort(right, scratch, count - half, size, compare);
    if (compare(right - size, right) <= 0)
        return;

    memcpy(scratch, items, half * size);
    char *left = scratch, *left_end = scratch + half * size;
    for (char *out = items; left < left_end; out += size) {
        char **next = right < end && compare(right, left) < 0 ? &right : &left;
        if (size == sizeof(void *)) /* a constant size needs no call */
            memcpy(out, *next, sizeof(void *));
        else
            memcpy(out, *next, size);
        *next += size;
    }
}

void sort_stable(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    max_align_t small[16];
    char *large = count / 2 * size > sizeof small ? mem_resize(NULL, count / 2, size) : NULL;
    merge_sort(items, large ? large : (char *)small, count, size, compare);
    free(large);
}

int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}
