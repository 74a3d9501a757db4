#include "input/archive.h"

#include "base/mem.h"

const struct archive_kind *archive_kind_of(struct str head)
{
    static const struct archive_kind kinds[] = {
        {"zip", 0, "PK\3\4", true},    {"tar", 257, "ustar", true},
        {"xz", 0, "\3757zXZ", false},  {"zstd", 0, "\x28\xb5\x2f\xfd", false},
        {"bzip2", 4, "1AY&SY", false}, {"zstd", 0, "\x50\x2a\x4d\x18", false},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_starts(str_skip(head, kinds[i].offset), kinds[i].magic))
            return &kinds[i];
    return NULL;
}

#ifndef HAVE_LIBARCHIVE

bool archive_is_supported(void)
{
    return false;
}

struct stream *archive_open(struct stream *below, const struct archive_kind *kind, int fd)
{
    (void)below, (void)kind, (void)fd;
    abort();
}

const char *archive_next(struct stream *stream)
{
    (void)stream;
    abort();
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct archive_stream {
    struct stream stream;
    struct archive *reader;
    bool broken;
    char refusal[160];
    char input[64 << 10];
};

bool archive_is_supported(void)
{
    return true;
}

static la_ssize_t supply(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    struct archive_stream *archive = context;
    *bytes = archive->input;
    return (la_ssize_t)stream_read(archive->stream.below, archive->input, sizeof archive->input);
}

static void note_failure(struct archive_stream *archive, la_ssize_t status)
{
    if (archive_errno(archive->reader) == ENOMEM)
        mem_exhausted();
    const char *reason = text_or(archive_error_string(archive->reader), "");
    if (strcasestr(reason, "passphrase") || strcasestr(reason, "encrypt") ||
        strcasestr(reason, "unsupported") || strstr(reason, "too much memory")) {
        snprintf(archive->refusal, sizeof archive->refusal, "%s", reason);
        archive->stream.refusal = archive->refusal;
    }
    archive->stream.fault = archive->stream.below->ended ? STREAM_TRUNCATED : STREAM_CORRUPT;
    archive->broken = status == ARCHIVE_FATAL;
}

static size_t fill_from_member(struct stream *stream, char *into, size_t capacity)
{
    struct archive_stream *archive = (struct archive_stream *)stream;
    la_ssize_t count = archive_read_data(archive->reader, into, capacity);
    if (count < 0)
        note_failure(archive, count);
    return (size_t)MAX(count, 0);
}

static void release_archive(struct stream *stream)
{
    archive_read_free(((struct archive_stream *)stream)->reader);
}

struct stream *archive_open(struct stream *below, const struct archive_kind *kind, int fd)
{
    struct archive_stream *archive = mem_zeroed(1, sizeof *archive);
    archive->stream =
        (struct stream){.fill = fill_from_member, .release = release_archive, .below = below};
    struct archive *reader = archive->reader = archive_read_new();
    if (!reader)
        mem_exhausted();
    if (kind->has_members) {
        archive_read_support_format_tar(reader);
        archive_read_support_format_zip(reader);
        /* Otherwise a header that was zeroed would pass for the end. */
        archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    } else {
        archive_read_support_filter_xz(reader);
        archive_read_support_filter_zstd(reader);
        archive_read_support_filter_bzip2(reader);
        archive_read_support_format_raw(reader);
    }
    bool seeks = kind->has_members && fd >= 0 && lseek(fd, 0, SEEK_SET) == 0;
    int status = seeks ? archive_read_open_fd(reader, fd, sizeof archive->input)
                       : archive_read_open(reader, archive, NULL, supply, NULL);
    if (status != ARCHIVE_OK)
        note_failure(archive, ARCHIVE_FATAL);
    return &archive->stream;
}

/* A tar file ends with blocks of zeros, so one that was cut between two members shows too. */
static bool lacks_end_mark(struct archive *reader)
{
    return (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
           archive_filter_bytes(reader, 0) == archive_read_header_position(reader);
}

const char *archive_next(struct stream *stream)
{
    struct archive_stream *archive = (struct archive_stream *)stream;
    stream->peeked.len = stream->peeked_used = 0;
    stream->ended = archive->broken;
    while (!archive->broken) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive->reader, &entry);
        if (status == ARCHIVE_EOF) {
            if (lacks_end_mark(archive->reader) && stream->fault == STREAM_FINE)
                stream->fault = STREAM_TRUNCATED;
            break;
        }
        if (status == ARCHIVE_RETRY) {
            stream->fault = STREAM_CORRUPT;
        } else if (status < ARCHIVE_WARN) {
            note_failure(archive, ARCHIVE_FATAL);
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            stream->size = (uint64_t)MAX(archive_entry_size(entry), 0);
            return text_or(archive_entry_pathname(entry), "unnamed");
        }
    }
    return NULL;
}

#endif
