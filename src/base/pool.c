#include "base/pool.h"

#include "base/utf8.h"

#include <pthread.h>

/* Parallel readers intern millions of strings, so each takes the lock of one shard only. */
enum {
    SHARDS = 32
};

struct entry {
    uint64_t hash;
    size_t len;
    char *bytes;
};

struct shard {
    pthread_mutex_t lock;
    struct entry *entries;
    size_t count, capacity;
};

struct pool {
    struct shard strings[SHARDS];
    struct shard lists;
    VEC(void *) blocks; /* under the lock of `lists` */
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
    for (size_t i = 0; i < shard->capacity; i++)
        free(shard->entries[i].bytes);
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
    VEC_EACH (block, pool->blocks)
        free(*block);
    VEC_FREE(pool->blocks);
    free(pool);
}

static struct entry *probe(struct shard *shard, struct str bytes, uint64_t hash)
{
    for (size_t at = hash / SHARDS;; at++) {
        struct entry *entry = &shard->entries[at & (shard->capacity - 1)];
        if (!entry->bytes ||
            (entry->hash == hash && str_equal(bytes, (struct str){entry->bytes, entry->len})))
            return entry;
    }
}

static void grow(struct shard *shard)
{
    struct entry *old = shard->entries;
    size_t old_capacity = shard->capacity;
    shard->capacity = MAX(old_capacity * 2, 16);
    shard->entries = mem_zeroed(shard->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].bytes)
            *probe(shard, (struct str){old[i].bytes, old[i].len}, old[i].hash) = old[i];
    free(old);
}

/* NULL if the bytes are new and `must_be_clean` refuses them. */
static const char *intern(struct shard *shard, struct str bytes, uint64_t hash, bool must_be_clean)
{
    pthread_mutex_lock(&shard->lock);
    if (shard->count * 2 >= shard->capacity)
        grow(shard);
    struct entry *entry = probe(shard, bytes, hash);
    if (!entry->bytes && (!must_be_clean || utf8_is_clean(bytes))) {
        struct buf copy = {.data = mem_alloc(bytes.len + 1), .capacity = bytes.len + 1};
        buf_add(&copy, bytes);
        *entry = (struct entry){hash, bytes.len, buf_detach(&copy)};
        shard->count++;
    }
    const char *kept = entry->bytes;
    pthread_mutex_unlock(&shard->lock);
    return kept;
}

const char *pool_text(struct pool *pool, struct str bytes)
{
    uint64_t hash = str_hash(bytes);
    const char *text = intern(&pool->strings[hash % SHARDS], bytes, hash, true);
    if (!text) {
        struct buf clean = {0};
        utf8_add_clean(&clean, bytes);
        text = pool_take(pool, &clean);
    }
    return text;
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

const struct texts *pool_texts(struct pool *pool, text_vec *items)
{
    size_t size = sizeof(struct texts) + items->count * sizeof *items->items;
    struct texts *list = mem_alloc(size);
    list->count = items->count;
    for (size_t i = 0; i < items->count; i++)
        list->items[i] = items->items[i];
    struct str bytes = {(const char *)list, size};
    const void *kept = intern(&pool->lists, bytes, str_hash(bytes), false);
    free(list);
    VEC_FREE(*items);
    return kept;
}

void *pool_alloc(struct pool *pool, size_t size)
{
    void *block = mem_zeroed(1, size);
    pthread_mutex_lock(&pool->lists.lock);
    VEC_PUSH(pool->blocks, block);
    pthread_mutex_unlock(&pool->lists.lock);
    return block;
}
