#include "base/buf.h"

#include "base/mem.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 64 << 10,
    MIN_GROWTH = 120,
};

struct buf buf_to_fd(int fd)
{
    return (struct buf){.streams = true, .fd = fd};
}

int write_all(int fd, struct str bytes)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written >= 0)
            bytes = str_skip(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static void write_through(struct buf *buf, struct str bytes)
{
    if (!buf->error)
        buf->error = write_all(buf->fd, bytes);
}

int buf_flush(struct buf *buf)
{
    if (buf->streams) {
        write_through(buf, buf_view(buf));
        buf->len = 0;
    }
    return buf->error;
}

char *buf_grow(struct buf *buf, size_t count)
{
    if (count >= buf->capacity - buf->len && buf->len >= FLUSH_SIZE)
        buf_flush(buf);
    if (!buf->data || count >= buf->capacity - buf->len) {
        buf->capacity = MAX(buf->len + count + 1, buf->capacity + buf->capacity / 2 + MIN_GROWTH);
        buf->data = mem_resize(buf->data, buf->capacity, 1);
    }
    return buf->data + buf->len;
}

void buf_add_growing(struct buf *buf, struct str bytes)
{
    if (buf->streams && bytes.len >= FLUSH_SIZE) {
        buf_flush(buf);
        write_through(buf, bytes);
    } else if (bytes.ptr && bytes.len) {
        memcpy(buf_room(buf, bytes.len), bytes.ptr, bytes.len);
        buf->len += bytes.len;
    }
}

void buf_put_number(struct buf *buf, uint64_t number, size_t width)
{
    enum {
        MOST_DIGITS = 20
    };
    size_t count = 1;
    for (uint64_t limit = 10; count < MOST_DIGITS && number >= limit; limit *= 10)
        count++;
    count = MAX(count, MIN(width, MOST_DIGITS));
    char *digits = buf_room(buf, count);
    buf->len += count;
    for (; count--; number /= 10)
        digits[count] = (char)('0' + number % 10);
}

void buf_add_replacing(struct buf *buf, struct str text, const char *from, const char *to)
{
    for (struct str before; *from && str_cut(text, from, &before, NULL);) {
        buf_add(buf, before);
        buf_puts(buf, to);
        text = str_skip(text, before.len + strlen(from));
    }
    buf_add(buf, text);
}

void buf_repeat(struct buf *buf, const char *text, size_t times)
{
    while (times--)
        buf_puts(buf, text);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char *room = buf_room(buf, 64);
    size_t available = buf->capacity - buf->len;
    int needed = vsnprintf(room, available, format, args);
    if (needed >= 0 && (size_t)needed >= available)
        needed = vsnprintf(buf_room(buf, (size_t)needed), (size_t)needed + 1, format, again);
    va_end(again);
    if (needed < 0)
        mem_exhausted();
    buf->len += (size_t)needed;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

const char *buf_text(struct buf *buf)
{
    *buf_room(buf, 0) = '\0';
    return buf->data;
}

char *buf_detach(struct buf *buf)
{
    buf_text(buf);
    char *text = buf->data;
    *buf = (struct buf){0};
    return text;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

char *text_format(const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    return buf_detach(&text);
}
