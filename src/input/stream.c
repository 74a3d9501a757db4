#include "input/stream.h"

#include "base/mem.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t fill(struct stream *stream, char *into, size_t capacity)
{
    size_t count = stream->ended ? 0 : stream->fill(stream, into, capacity);
    stream->ended = count == 0;
    return count;
}

size_t stream_copy(struct str *rest, char *into, size_t capacity)
{
    size_t count = MIN(rest->len, capacity);
    if (count)
        memcpy(into, rest->ptr, count);
    *rest = str_skip(*rest, count);
    return count;
}

size_t stream_read(struct stream *stream, char *into, size_t capacity)
{
    struct str held = str_skip(buf_view(&stream->peeked), stream->peeked_used);
    size_t count = stream_copy(&held, into, capacity);
    stream->peeked_used += count;
    return count ? count : fill(stream, into, capacity);
}

size_t stream_append(struct stream *stream, struct buf *into, size_t most)
{
    size_t count = stream_read(stream, buf_room(into, most), most);
    into->len += count;
    return count;
}

bool stream_read_all(struct stream *stream, struct buf *into, size_t limit)
{
    if (stream->size > limit)
        return false;
    while (into->len <= limit && stream_append(stream, into, STREAM_READ_SIZE))
        continue;
    return into->len <= limit;
}

struct str stream_peek(struct stream *stream, size_t count)
{
    struct buf *peeked = &stream->peeked;
    while (peeked->len < stream->peeked_used + count && !stream->ended) {
        size_t missing = stream->peeked_used + count - peeked->len;
        peeked->len += fill(stream, buf_room(peeked, missing), missing);
    }
    return str_head(str_skip(buf_view(peeked), stream->peeked_used), count);
}

const struct stream *stream_first_fault(const struct stream *stream)
{
    const struct stream *lowest = NULL;
    for (; stream; stream = stream->below)
        if (stream->fault != STREAM_FINE)
            lowest = stream;
    return lowest;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->release)
        stream->release(stream);
    buf_free(&stream->peeked);
    free(stream);
}

struct fd_stream {
    struct stream stream;
    int fd;
    struct progress *progress;
};

static size_t fill_from_fd(struct stream *stream, char *into, size_t capacity)
{
    struct fd_stream *file = (struct fd_stream *)stream;
    ssize_t count;
    while ((count = read(file->fd, into, capacity)) < 0) {
        if (errno != EINTR) {
            stream->fault = STREAM_IO_ERROR;
            stream->errno_value = errno;
            return 0;
        }
    }
    progress_advance(file->progress, (uint64_t)count);
    return (size_t)count;
}

struct stream *stream_from_fd(int fd, struct progress *progress)
{
    struct stat status = {0};
    fstat(fd, &status);
    return MEM_COPY(
        (struct fd_stream){{.fill = fill_from_fd, .size = (uint64_t)status.st_size}, fd, progress});
}

struct memory_stream {
    struct stream stream;
    struct str rest;
    size_t chunk;
};

static size_t fill_from_memory(struct stream *stream, char *into, size_t capacity)
{
    struct memory_stream *memory = (struct memory_stream *)stream;
    return stream_copy(&memory->rest, into, MIN(capacity, memory->chunk));
}

struct stream *stream_from_memory(struct str bytes, size_t chunk)
{
    return MEM_COPY((struct memory_stream){{.fill = fill_from_memory}, bytes, chunk});
}

struct tee {
    struct stream stream;
    void (*copy)(void *context, struct str bytes);
    void *context;
};

static size_t fill_and_copy(struct stream *stream, char *into, size_t capacity)
{
    const struct tee *tee = (struct tee *)stream;
    size_t count = stream_read(stream->below, into, capacity);
    tee->copy(tee->context, (struct str){into, count});
    return count;
}

struct stream *stream_tee(struct stream *below, void (*copy)(void *context, struct str bytes),
                          void *context)
{
    return MEM_COPY((struct tee){{.fill = fill_and_copy, .below = below}, copy, context});
}
