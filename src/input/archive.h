/* The formats that libarchive reads. Without it, no archive may be opened. */
#ifndef PT2SCOPE_INPUT_ARCHIVE_H
#define PT2SCOPE_INPUT_ARCHIVE_H

#include "input/stream.h"

enum {
    ARCHIVE_MAGIC_SIZE = 512
};

#define GZIP_MAGIC "\x1f\x8b"

struct archive_kind {
    const char *name;
    size_t offset;
    const char *magic;
    bool has_members; /* otherwise it compresses one stream */
};

/* NULL for anything else. */
const struct archive_kind *archive_kind_of(struct str head);

bool archive_is_supported(void);

/*
 * A stream that reads one member after another: archive_next() moves it to the next regular file
 * and returns that file's path, or NULL at the end. With a seekable `fd`, unread members are
 * skipped without being read.
 */
struct stream *archive_open(struct stream *below, const struct archive_kind *kind, int fd);
const char *archive_next(struct stream *stream);

#endif
