#include "input/joined.h"

#include "input/archive.h"
#include "input/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct joined {
    struct stream stream;
    const char *const *paths;
    size_t left;
    int fd;
    struct stream *top; /* of the streams that read the open file, or NULL */
};

static void close_file(struct stream *stream)
{
    struct joined *joined = (struct joined *)stream;
    if (!joined->top)
        return;
    const struct stream *faulty = stream_first_fault(joined->top);
    if (faulty) {
        stream->fault = faulty->fault;
        stream->errno_value = faulty->errno_value;
    }
    for (struct stream *below; joined->top; joined->top = below) {
        below = joined->top->below;
        stream_close(joined->top);
    }
    close(joined->fd);
}

static void open_next_file(struct joined *joined)
{
    joined->left--;
    joined->fd = open(*joined->paths++, O_RDONLY | O_CLOEXEC);
    if (joined->fd < 0) {
        joined->stream.fault = STREAM_IO_ERROR;
        joined->stream.errno_value = errno;
        return;
    }
    struct stream *bytes = stream_from_fd(joined->fd, NULL);
    struct str head = stream_peek(bytes, ARCHIVE_MAGIC_SIZE);
    const struct archive_kind *kind = archive_kind_of(head);
    if (str_starts(head, GZIP_MAGIC))
        bytes = stream_gunzip(bytes);
    else if (kind)
        archive_next(bytes = archive_open(bytes, kind, -1));
    struct stream *text = stream_decode_text(bytes);
    joined->top = text ? text : bytes;
}

static size_t fill_joined(struct stream *stream, char *into, size_t capacity)
{
    struct joined *joined = (struct joined *)stream;
    for (;;) {
        size_t count = joined->top ? stream_read(joined->top, into, capacity) : 0;
        if (count)
            return count;
        close_file(stream);
        if (!joined->left)
            return 0;
        open_next_file(joined);
    }
}

struct stream *stream_join_files(const char *const *paths, size_t count)
{
    return MEM_COPY(
        (struct joined){{.fill = fill_joined, .release = close_file}, paths, count, .fd = -1});
}

struct member_copier {
    const struct map *wanted;
    FILE **copies;
};

static bool copy_member(void *context, const char *name, struct stream *contents, bool in_archive)
{
    const struct member_copier *copier = context;
    int64_t index = map_get(copier->wanted, str_of(name));
    FILE *copy = in_archive && index >= 0 && !copier->copies[index] ? tmpfile() : NULL;
    if (!copy)
        return false;
    CLEANUP(buf_free) struct buf block = {0};
    for (; stream_append(contents, &block, STREAM_READ_SIZE); block.len = 0)
        fwrite(block.data, 1, block.len, copy);
    if (fflush(copy) == 0 && !ferror(copy))
        copier->copies[index] = copy;
    else
        fclose(copy);
    return true;
}

void unpack_to_temporary_files(const char *archive, FILE *kept, const struct map *wanted,
                               FILE **copies)
{
    struct error error = {0};
    struct member_copier copier = {wanted, copies};
    struct unpacker unpacker = {copy_member, .context = &copier, .error = &error};
    if (!kept) {
        unpack_path(&unpacker, archive, 0, NULL);
    } else if (fflush(kept) == 0 && !ferror(kept) && lseek(fileno(kept), 0, SEEK_SET) == 0) {
        struct stream *stream = stream_from_fd(fileno(kept), NULL);
        unpack(&unpacker, input_name(archive), stream, -1);
        stream_close(stream);
    }
}
