/*
 * Interned strings and lists of them. Equal contents from one pool have one address, so compare
 * and key on the pointer, but never order by it. Everything lives until pool_destroy(), and any
 * thread may add to a pool.
 */
#ifndef PT2SCOPE_BASE_POOL_H
#define PT2SCOPE_BASE_POOL_H

#include "base/buf.h"
#include "base/vec.h"

struct pool;

/* An immutable list of interned strings. Where one is optional, NULL means unknown. */
struct texts {
    size_t count;
    const char *items[];
};

typedef VEC(const char *) text_vec;

struct pool *pool_create(void);
void pool_destroy(struct pool *pool);

/* Terminated, valid UTF-8: other bytes and NUL become U+FFFD. */
__attribute__((returns_nonnull)) const char *pool_text(struct pool *pool, struct str bytes);
__attribute__((returns_nonnull)) const char *pool_format(struct pool *pool, const char *format, ...)
    PRINTF_LIKE(2);

/* A file's path, whose bytes are kept even if they are not UTF-8. It is not interned. */
__attribute__((returns_nonnull)) const char *pool_path(struct pool *pool, const char *format, ...)
    PRINTF_LIKE(2);

/* As pool_text(), but empty input gives NULL, for unknown. */
const char *pool_optional(struct pool *pool, struct str bytes);

/* Interns what was written to the buffer, and frees it. The second gives NULL if it is empty. */
__attribute__((returns_nonnull)) const char *pool_take(struct pool *pool, struct buf *text);
const char *pool_take_optional(struct pool *pool, struct buf *text);

/* Interns the list, whose items must be from this pool, and frees the vector. */
__attribute__((returns_nonnull)) const struct texts *pool_texts(struct pool *pool, text_vec *items);

/* The same, but an empty list gives NULL. */
static inline const struct texts *pool_texts_optional(struct pool *pool, text_vec *items)
{
    return items->count ? pool_texts(pool, items) : (VEC_FREE(*items), NULL);
}

/* Zeroed memory that is not interned, but lives as long. */
__attribute__((returns_nonnull)) void *pool_alloc(struct pool *pool, size_t size);

/* A copy to add to, for pool_texts(). `texts` may be NULL. */
text_vec texts_to_vec(const struct texts *texts);

/* Loops with `text` pointing at each item of `texts`, which may be NULL. */
#define TEXTS_EACH(text, texts)                                                                    \
    for (const char *const *(text) = (texts) ? (texts)->items : NULL;                              \
         (text) && (text) != (texts)->items + (texts)->count; (text)++)

static inline size_t texts_count(const struct texts *texts)
{
    return texts ? texts->count : 0;
}

#endif
