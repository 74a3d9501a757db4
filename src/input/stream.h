/*
 * A source of bytes. Streams stack: each decoder reads the one below it, which it does not own.
 * One that meets a fault ends early, after all that was readable, and says why in `fault`.
 */
#ifndef PT2SCOPE_INPUT_STREAM_H
#define PT2SCOPE_INPUT_STREAM_H

#include "base/buf.h"
#include "base/system/parallel.h"
#include "base/system/progress.h"

enum {
    STREAM_READ_SIZE = 128 << 10
};

enum stream_fault {
    STREAM_FINE,
    STREAM_TRUNCATED, /* compressed data ends too soon */
    STREAM_CORRUPT,   /* compressed data makes no sense */
    STREAM_IO_ERROR,
};

struct stream {
    /* Returns 0 only at the end. */
    size_t (*fill)(struct stream *stream, char *into, size_t capacity);
    /* Frees what the embedding struct holds, if anything. */
    void (*release)(struct stream *stream);

    uint64_t size; /* of all its bytes, or 0 if that is not known ahead */

    /* These three are final once a read has returned 0. */
    enum stream_fault fault;
    int errno_value;
    const char *refusal; /* libarchive's reason, if the fault is a sound file that it cannot read */

    struct stream *below;

    struct buf peeked;
    size_t peeked_used;
    bool ended;
};

size_t stream_read(struct stream *stream, char *into, size_t capacity);

/* One read of at most `most` bytes, onto the end of `into`. */
size_t stream_append(struct stream *stream, struct buf *into, size_t most);

/* Reads all that is left, for formats that are one document. False if it is over `limit` bytes. */
bool stream_read_all(struct stream *stream, struct buf *into, size_t limit);

/* For a `fill` that has its bytes at hand: moves as many as fit out of `rest`. */
size_t stream_copy(struct str *rest, char *into, size_t capacity);

/* Up to `count` of the next bytes, without using them up. */
struct str stream_peek(struct stream *stream, size_t count);

/* The lowest stream of the stack that has a fault, which is the cause of any above it; or NULL. */
const struct stream *stream_first_fault(const struct stream *stream);

void stream_close(struct stream *stream);

/* Neither closes the descriptor nor copies the bytes. `chunk` caps each read, for tests. */
struct stream *stream_from_fd(int fd, struct progress *progress);
struct stream *stream_from_memory(struct str bytes, size_t chunk);

/* The bytes of `below`, each of which also goes to `copy` as it is read. */
struct stream *stream_tee(struct stream *below, void (*copy)(void *context, struct str bytes),
                          void *context);

/* Any number of gzip members. */
struct stream *stream_gunzip(struct stream *below);

/* UTF-8 with no byte order mark and with LF or CRLF line ends, from UTF-8, UTF-16 or text with CR
 * line ends. NULL when `below` is that already. */
struct stream *stream_decode_text(struct stream *below);

/* Reads `below` a few blocks ahead, on whichever thread is free. */
struct stream *stream_read_ahead(struct stream *below, struct workers *workers);

#endif
