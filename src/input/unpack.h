/* Decompresses a stream, opens archives and decodes text, each as its content shows. */
#ifndef PT2SCOPE_INPUT_UNPACK_H
#define PT2SCOPE_INPUT_UNPACK_H

#include "base/error.h"
#include "input/stream.h"

#include <stdio.h>

struct unpacker {
    /* Called for each file inside, as UTF-8 if it is text. `name` is ARCHIVE/MEMBER for a member
     * of an archive. Returns whether the file was of use. */
    bool (*visit)(void *context, const char *name, struct stream *contents, bool in_archive);
    /* Optional: called when compressed data or an archive ends badly. */
    void (*report_fault)(void *context, const char *name, enum stream_fault fault);
    /* Called for an archive that was found, and is not read to its end. */
    void (*warn)(void *context, const char *message);
    void *context;
    struct workers *workers; /* that may decompress ahead, or NULL */
    bool searching; /* the file was found, not named: give up on archives of other things */
    struct error *error;
    /* Optional: gets a temporary file with the input's bytes, if that is an archive of several
     * files. It is for input that cannot be read again. The caller closes it. */
    FILE **copy;
};

static inline const char *input_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

/* `fd` is the seekable file behind `stream`, or -1. On failure `error` is set. */
void unpack(const struct unpacker *unpacker, const char *name, struct stream *stream, int fd);

/* The same for a file, or "-". `progress` advances by `size` even if less is read. Returns 0, or
 * the errno of a file that cannot be opened. */
int unpack_path(const struct unpacker *unpacker, const char *path, uint64_t size,
                struct progress *progress);

#endif
