#include "base/pool.h"

#include "base/utf8.h"

#include <pthread.h>

/* Parallel readers intern millions of strings, so each takes the lock of one shard only. */
enum {
    SHARDS = 32
};

enum {
    LONGEST_SHARING = 512,
    LARGEST_BLOCK = 32 << 10,
};

struct entry {
    uint32_t hash, len; /* the low bits of each */
    char *bytes;
};

struct shard {
    pthread_mutex_t lock;
    struct entry *entries;
    size_t count, capacity;
    VEC(char *) blocks; /* which hold the entries' bytes */
    char *room;         /* the unused end of the latest shared block */
    size_t room_size, shared_size;
};

struct pool {
    struct shard strings[SHARDS];
    struct shard lists;
};

struct pool *pool_create(void)
{
    struct pool *pool = mem_zeroed(1, sizeof *pool);
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_init(&pool->strings[i].lock, NULL);
    pthread_mutex_init(&pool->lists.lock, NULL);
    return pool;
}

static void shard_free(struct shard *shard)
{
    VEC_EACH (block, shard->blocks)
        free(*block);
    VEC_FREE(shard->blocks);
    free(shard->entries);
    pthread_mutex_destroy(&shard->lock);
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < SHARDS; i++)
        shard_free(&pool->strings[i]);
    shard_free(&pool->lists);
    free(pool);
}

/* The capacity is any number, so that a large table can grow by less than its size. */
static size_t first_place(uint32_t hash, size_t capacity)
{
    return (size_t)((uint64_t)hash * capacity >> 32);
}

static size_t next_place(size_t at, size_t capacity)
{
    return at + 1 < capacity ? at + 1 : 0;
}

static struct entry *probe(struct shard *shard, struct str bytes, uint32_t hash)
{
    for (size_t at = first_place(hash, shard->capacity);; at = next_place(at, shard->capacity)) {
        struct entry *entry = &shard->entries[at];
        if (!entry->bytes || (entry->hash == hash && entry->len == (uint32_t)bytes.len &&
                              str_equal(bytes, (struct str){entry->bytes, bytes.len})))
            return entry;
    }
}

static void grow(struct shard *shard)
{
    size_t capacity = shard->capacity + shard->capacity / 3 + 16;
    struct entry *entries = mem_zeroed(capacity, sizeof *entries);
    for (size_t i = 0; i < shard->capacity; i++) {
        if (!shard->entries[i].bytes)
            continue;
        size_t at = first_place(shard->entries[i].hash, capacity);
        while (entries[at].bytes)
            at = next_place(at, capacity);
        entries[at] = shard->entries[i];
    }
    free(shard->entries);
    shard->entries = entries;
    shard->capacity = capacity;
}

/* Short strings share blocks, since malloc() would add a third to their size. A list's size is a
 * multiple of a pointer's, so lists stay aligned. */
static char *take_room(struct shard *shard, size_t size)
{
    if (size > LONGEST_SHARING) {
        char *own = mem_alloc(size);
        VEC_PUSH(shard->blocks, own);
        return own;
    }
    if (!shard->room || size > shard->room_size) {
        shard->room_size = MIN(shard->shared_size + LONGEST_SHARING, LARGEST_BLOCK);
        shard->shared_size += shard->room_size;
        shard->room = mem_alloc(shard->room_size);
        VEC_PUSH(shard->blocks, shard->room);
    }
    shard->room += size;
    shard->room_size -= size;
    return shard->room - size;
}

/* Text gets a terminator. NULL if it is new and not clean. */
static const char *intern(struct shard *shard, struct str bytes, uint32_t hash, bool is_text)
{
    pthread_mutex_lock(&shard->lock);
    if (shard->count * 5 >= shard->capacity * 4)
        grow(shard);
    struct entry *entry = probe(shard, bytes, hash);
    if (!entry->bytes && (!is_text || utf8_is_clean(bytes))) {
        char *copy = take_room(shard, bytes.len + is_text);
        if (bytes.len)
            memcpy(copy, bytes.ptr, bytes.len);
        if (is_text)
            copy[bytes.len] = '\0';
        *entry = (struct entry){hash, (uint32_t)bytes.len, copy};
        shard->count++;
    }
    const char *kept = entry->bytes;
    pthread_mutex_unlock(&shard->lock);
    return kept;
}

const char *pool_text(struct pool *pool, struct str bytes)
{
    uint64_t hash = str_hash(bytes);
    const char *text =
        intern(&pool->strings[hash % SHARDS], bytes, (uint32_t)(hash / SHARDS), true);
    if (text)
        return text;
    struct buf clean = {0};
    while (bytes.len)
        utf8_put(&clean, utf8_next(&bytes));
    return pool_take(pool, &clean);
}

const char *pool_optional(struct pool *pool, struct str bytes)
{
    return bytes.len ? pool_text(pool, bytes) : NULL;
}

const char *pool_take(struct pool *pool, struct buf *text)
{
    const char *interned = pool_text(pool, buf_view(text));
    buf_free(text);
    return interned;
}

const char *pool_take_optional(struct pool *pool, struct buf *text)
{
    const char *interned = pool_take(pool, text);
    return *interned ? interned : NULL;
}

const char *pool_format(struct pool *pool, const char *format, ...)
{
    struct buf formatted = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&formatted, format, args);
    va_end(args);
    return pool_take(pool, &formatted);
}

const char *pool_path(struct pool *pool, const char *format, ...)
{
    CLEANUP(buf_free) struct buf path = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&path, format, args);
    va_end(args);
    return memcpy(pool_alloc(pool, path.len + 1), buf_text(&path), path.len);
}

const struct texts *pool_texts(struct pool *pool, text_vec *items)
{
    size_t size = sizeof(struct texts) + items->count * sizeof *items->items;
    CLEANUP(pointer_free) struct texts *list = mem_alloc(size);
    list->count = items->count;
    for (size_t i = 0; i < items->count; i++)
        list->items[i] = items->items[i];
    struct str bytes = {(const char *)list, size};
    const void *kept = intern(&pool->lists, bytes, (uint32_t)str_hash(bytes), false);
    VEC_FREE(*items);
    return kept;
}

text_vec texts_to_vec(const struct texts *texts)
{
    text_vec items = {0};
    TEXTS_EACH (text, texts)
        VEC_PUSH(items, *text);
    return items;
}

void *pool_alloc(struct pool *pool, size_t size)
{
    void *block = mem_zeroed(1, size);
    pthread_mutex_lock(&pool->lists.lock);
    VEC_PUSH(pool->lists.blocks, block);
    pthread_mutex_unlock(&pool->lists.lock);
    return block;
}
