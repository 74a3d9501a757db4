#include "base/map.h"

#include "base/mem.h"

struct map_entry {
    uint64_t hash; /* 0 marks a free entry */
    size_t key_offset, key_len;
    int64_t value;
};

static uint64_t hash_of(struct str key)
{
    return str_hash(key) | (uint64_t)1 << 63;
}

static struct map_entry *probe(const struct map *map, struct str key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->hash)
            return entry;
        if (entry->hash == hash &&
            str_equal(key,
                      str_head(str_skip(buf_view(&map->keys), entry->key_offset), entry->key_len)))
            return entry;
    }
}

static void grow(struct map *map)
{
    size_t capacity = MAX(map->capacity * 2, 16);
    struct map_entry *entries = mem_zeroed(capacity, sizeof *entries);
    for (size_t i = 0; i < map->capacity; i++) {
        if (!map->entries[i].hash)
            continue;
        size_t at = map->entries[i].hash;
        while (entries[at & (capacity - 1)].hash)
            at++;
        entries[at & (capacity - 1)] = map->entries[i];
    }
    free(map->entries);
    map->entries = entries;
    map->capacity = capacity;
}

int64_t *map_slot(struct map *map, struct str key)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    uint64_t hash = hash_of(key);
    struct map_entry *entry = probe(map, key, hash);
    if (!entry->hash) {
        *entry = (struct map_entry){hash, map->keys.len, key.len, -1};
        buf_add(&map->keys, key);
        map->count++;
    }
    return &entry->value;
}

size_t map_index(struct map *map, struct str key)
{
    int64_t *index = map_slot(map, key);
    if (*index < 0)
        *index = (int64_t)map->count - 1;
    return (size_t)*index;
}

int64_t map_get(const struct map *map, struct str key)
{
    if (!map->count)
        return -1;
    const struct map_entry *entry = probe(map, key, hash_of(key));
    return entry->hash ? entry->value : -1;
}

void map_free(struct map *map)
{
    free(map->entries);
    buf_free(&map->keys);
    *map = (struct map){0};
}

int64_t map_increment(struct map *map, struct str key)
{
    int64_t *count = map_slot(map, key);
    return *count = MAX(*count, 0) + 1;
}

void map_set_unique(struct map *map, struct str key, int64_t value)
{
    int64_t *slot = map_slot(map, key);
    *slot = *slot == -1 ? value : -2;
}

bool set_add(struct set *set, struct str key)
{
    return map_increment(&set->map, key) == 1;
}

bool set_has(const struct set *set, struct str key)
{
    return map_get(&set->map, key) > 0;
}

void set_free(struct set *set)
{
    map_free(&set->map);
}

void chains_prepend(struct chains *chains, struct str key, size_t index)
{
    while (chains->next.count <= index)
        VEC_PUSH(chains->next, -1);
    int64_t *first = map_slot(&chains->firsts, key);
    chains->next.items[index] = *first;
    *first = (int64_t)index;
}

int64_t chains_next(const struct chains *chains, int64_t index)
{
    return chains->next.items[index];
}

void chains_free(struct chains *chains)
{
    map_free(&chains->firsts);
    VEC_FREE(chains->next);
}

void *vec_entry(void *items_address, size_t *count, size_t *capacity, size_t size,
                struct map *index, struct str key, const void *initial)
{
    char *items;
    memcpy(&items, items_address, sizeof items);
    int64_t *position = map_slot(index, key);
    if (*position < 0) {
        items = vec_grow(items, *count, capacity, size);
        memcpy(items_address, &items, sizeof items);
        memcpy(items + *count * size, initial, size);
        *position = (int64_t)(*count)++;
    }
    return items + (size_t)*position * size;
}

void keyed_free(void *vec)
{
    KEYED_VEC(char) copy;
    memcpy(&copy, vec, sizeof copy);
    KEYED_FREE(copy);
}

void *keyed_find(void *items, size_t size, const struct map *index, struct str key)
{
    int64_t position = map_get(index, key);
    return position < 0 ? NULL : (char *)items + (size_t)position * size;
}
