/*
 * Bytes being written: to memory when zeroed, or through to a file descriptor after buf_to_fd().
 * A failed write is remembered and later ones are dropped, so writers check once, at buf_flush().
 */
#ifndef PT2SCOPE_BASE_BUF_H
#define PT2SCOPE_BASE_BUF_H

#include "base/str.h"

#include <stdarg.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

struct buf {
    char *data;
    size_t len, capacity;
    bool streams;
    int fd;
    int error; /* errno of the first failed write */
};

struct buf buf_to_fd(int fd);

/* Waits even where the descriptor does not block. Returns 0 or an errno. */
int write_all(int fd, struct str bytes);

/* The slow paths of the next two functions. */
__attribute__((returns_nonnull)) char *buf_grow(struct buf *buf, size_t count);
void buf_add_growing(struct buf *buf, struct str bytes);

/* Returns room for `count` more bytes and a terminator. Add what you fill to `len`. */
static inline char *buf_room(struct buf *buf, size_t count)
{
    return buf->data && count < buf->capacity - buf->len ? buf->data + buf->len
                                                         : buf_grow(buf, count);
}

static inline void buf_add(struct buf *buf, struct str bytes)
{
    if (bytes.ptr && buf->data && bytes.len < buf->capacity - buf->len) {
        memcpy(buf->data + buf->len, bytes.ptr, bytes.len);
        buf->len += bytes.len;
    } else {
        buf_add_growing(buf, bytes);
    }
}

/* In decimal, with leading zeros up to `width` digits. Several times as fast as buf_printf(). */
void buf_put_number(struct buf *buf, uint64_t number, size_t width);

void buf_add_replacing(struct buf *buf, struct str text, const char *from, const char *to);
void buf_repeat(struct buf *buf, const char *text, size_t times);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(struct buf *buf, const char *format, va_list args);

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

static inline void buf_putc(struct buf *buf, char c)
{
    *buf_room(buf, 1) = c;
    buf->len++;
}

/* Both are valid until the next write. */
static inline struct str buf_view(const struct buf *buf)
{
    return (struct str){buf->data ? buf->data : "", buf->len};
}
__attribute__((returns_nonnull)) const char *buf_text(struct buf *buf);

/* Hands the terminated contents to the caller, who frees them, and empties the buffer. */
__attribute__((returns_nonnull)) char *buf_detach(struct buf *buf);

static inline void buf_swap(struct buf *a, struct buf *b)
{
    struct buf first = *a;
    *a = *b;
    *b = first;
}

/* Writes out what is held. Returns 0, or the errno of the first write that failed. */
int buf_flush(struct buf *buf);

/* Neither flushes nor closes the descriptor. */
void buf_free(struct buf *buf);

/* A new string that the caller frees. */
__attribute__((returns_nonnull)) char *text_format(const char *format, ...) PRINTF_LIKE(1);

#endif
