/* Hash tables with keys of bytes: a map to numbers, a set, and a keyed vector. Zeroed is empty. */
#ifndef PT2SCOPE_BASE_MAP_H
#define PT2SCOPE_BASE_MAP_H

#include "base/buf.h"
#include "base/vec.h"

/* The bytes of a variable, as a key. It must have no padding. */
#define MAP_KEY(variable) ((struct str){(const char *)&(variable), sizeof(variable)})

/* Up to five whole numbers and pointers, as one key: MAP_KEYS(frame->file, frame->line). It lives
 * until the end of the block. */
#define MAP_KEYS(...) MAP_KEYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define MAP_KEYS_PADDED(a, b, c, d, e, ...)                                                        \
    MAP_KEY(((const intptr_t[]){(intptr_t)(a), (intptr_t)(b), (intptr_t)(c), (intptr_t)(d),        \
                                (intptr_t)(e)}))

struct map {
    struct map_entry *entries;
    size_t count, capacity;
    struct buf keys;
};

/* The value's place, valid until the next call. A new key is copied and starts at -1. */
__attribute__((returns_nonnull)) int64_t *map_slot(struct map *map, struct str key);

/* Numbers keys from 0 in the order that they first come, so a new one gets the earlier count. */
size_t map_index(struct map *map, struct str key);

/* -1 for a key that is not there. */
int64_t map_get(const struct map *map, struct str key);

/* Counts one more of `key`, and returns its count, from 1. */
int64_t map_increment(struct map *map, struct str key);

/* Gives a new key this value. A key that comes again is ambiguous, and gets one that is negative.
 */
void map_set_unique(struct map *map, struct str key, int64_t value);

void map_free(struct map *map);

struct set {
    struct map map;
};

/* True if the key is new. */
bool set_add(struct set *set, struct str key);
bool set_has(const struct set *set, struct str key);
void set_free(struct set *set);

static inline size_t set_count(const struct set *set)
{
    return set->map.count;
}

/* For each key, a list of indexes into an array. */
struct chains {
    struct map firsts; /* to drop the first of a list, set its slot to chains_next() */
    VEC(int64_t) next;
};

/* An index can be in only one list. */
void chains_prepend(struct chains *chains, struct str key, size_t index);
int64_t chains_next(const struct chains *chains, int64_t index); /* -1 after the last */
void chains_free(struct chains *chains);

#define CHAIN_EACH(i, chains, key)                                                                 \
    for (int64_t(i) = map_get(&(chains).firsts, key); (i) >= 0; (i) = chains_next(&(chains), i))

/*
 * A pointer to the element of `vec` that has this key. For a new key, the last argument is appended
 * first. `index` is a `struct map *` that holds the positions, so sorting `vec` makes it useless.
 */
#define VEC_ENTRY(vec, index, key, ...)                                                            \
    ((__typeof__((vec).items))vec_entry(&(vec).items, &(vec).count, &(vec).capacity,               \
                                        sizeof *(vec).items, index, key,                           \
                                        (__typeof__(*(vec).items)[]){__VA_ARGS__}))

__attribute__((returns_nonnull)) void *vec_entry(void *items_address, size_t *count,
                                                 size_t *capacity, size_t size, struct map *index,
                                                 struct str key, const void *initial);

/* A vector that has its own index. The VEC_ macros work on it too. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be parenthesized. */
#define KEYED_VEC(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
        struct map index;                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define KEYED_ENTRY(vec, key, ...) VEC_ENTRY(vec, &(vec).index, key, __VA_ARGS__)
#define KEYED_FREE(vec) (map_free(&(vec).index), VEC_FREE(vec))

/* For CLEANUP, on any KEYED_VEC. */
void keyed_free(void *vec);

/* The element with this key, or NULL. */
#define KEYED_FIND(vec, key)                                                                       \
    ((__typeof__((vec).items))keyed_find((vec).items, sizeof *(vec).items, &(vec).index, key))

void *keyed_find(void *items, size_t size, const struct map *index, struct str key);

#endif
