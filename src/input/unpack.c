#include "input/unpack.h"

#include "base/mem.h"
#include "input/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_LAYERS = 8,              /* an archive can be made to contain itself */
    MAX_UNRELATED_MEMBERS = 2000 /* a data set that lies beside the logs */
};

struct layer {
    const char *name;
    int depth;
    bool in_archive, compressed;
};

static bool unpack_layer(const struct unpacker *unpacker, struct layer layer, struct stream *stream,
                         int fd);

static bool visit_file(const struct unpacker *unpacker, struct layer layer, struct stream *stream)
{
    enum {
        WORTH_A_THREAD = 256 << 10
    };
    if (unpacker->copy && *unpacker->copy && !layer.in_archive) {
        fclose(*unpacker->copy);
        *unpacker->copy = NULL;
    }
    struct stream *decoded = stream_decode_text(stream), *top = decoded ? decoded : stream;
    struct stream *ahead = NULL;
    if (unpacker->workers && layer.compressed &&
        stream_peek(top, WORTH_A_THREAD).len == WORTH_A_THREAD)
        ahead = stream_read_ahead(top, unpacker->workers);
    bool used =
        unpacker->visit(unpacker->context, layer.name, ahead ? ahead : top, layer.in_archive);
    stream_close(ahead);
    stream_close(decoded);
    return used;
}

static bool unpack_members(const struct unpacker *unpacker, struct layer layer,
                           struct stream *archive)
{
    bool used = false;
    size_t seen = 0;
    for (const char *path; !error_is_set(unpacker->error) && (path = archive_next(archive));) {
        bool is_checkpoint = str_ends(str_of(path), "/data.pkl");
        if (unpacker->searching && !used && is_checkpoint)
            break;
        if (unpacker->searching && !used && ++seen > MAX_UNRELATED_MEMBERS) {
            CLEANUP(pointer_free)
            char *message = text_format("%s is skipped, as its first %d members hold no PyTorch "
                                        "log; pass it by name to have all of it read",
                                        layer.name, MAX_UNRELATED_MEMBERS);
            unpacker->warn(unpacker->context, message);
            break;
        }
        CLEANUP(pointer_free) char *name = text_format("%s/%s", layer.name, path);
        struct layer member = {name, layer.depth, .in_archive = true, .compressed = true};
        used |= unpack_layer(unpacker, member, archive, -1);
    }
    return used;
}

static void report_refusal(const struct unpacker *unpacker, const char *name, const char *reason)
{
    CLEANUP(pointer_free)
    char *message = text_format("cannot unpack %s (%s); unpack it with its own tool", name, reason);
    if (unpacker->searching)
        unpacker->warn(unpacker->context, message);
    else
        error_set(unpacker->error, "%s", message);
}

/* Checkpoints are zip files, and must not stop a build that reads no archives. */
static bool refuse_archive(const struct unpacker *unpacker, const char *name,
                           const struct archive_kind *kind, struct str head)
{
    if (unpacker->searching && str_contains(head, "/data.pkl"))
        return false;
    return FAIL(unpacker->error,
                "%s is a %s file, and this build has no libarchive; unpack it first, or install "
                "libarchive and build pt2scope again",
                name, kind->name);
}

static bool unpack_layer(const struct unpacker *unpacker, struct layer layer, struct stream *stream,
                         int fd)
{
    struct str head = stream_peek(stream, ARCHIVE_MAGIC_SIZE);
    bool is_gzip = str_starts(head, GZIP_MAGIC);
    const struct archive_kind *kind = is_gzip ? NULL : archive_kind_of(head);
    if (!is_gzip && !kind)
        return visit_file(unpacker, layer, stream);
    if (kind && !archive_is_supported())
        return refuse_archive(unpacker, layer.name, kind, head);
    if (++layer.depth > MAX_LAYERS)
        return FAIL(unpacker->error, "%s is packed more than %d layers deep; unpack it first",
                    layer.name, MAX_LAYERS);

    layer.compressed = true;
    struct stream *inner = kind ? archive_open(stream, kind, fd) : stream_gunzip(stream);
    bool used;
    if (kind && kind->has_members)
        used = unpack_members(unpacker, layer, inner);
    else
        used = (!kind || archive_next(inner)) && unpack_layer(unpacker, layer, inner, -1);
    if (inner->refusal)
        report_refusal(unpacker, layer.name, inner->refusal);
    else if (stream_first_fault(inner) == inner && unpacker->report_fault)
        unpacker->report_fault(unpacker->context, layer.name, inner->fault);
    stream_close(inner);
    return used;
}

static void write_copy(void *context, struct str bytes)
{
    FILE **copy = context;
    if (*copy)
        fwrite(bytes.ptr, 1, bytes.len, *copy);
}

void unpack(const struct unpacker *unpacker, const char *name, struct stream *stream, int fd)
{
    struct stream *tee = NULL;
    if (unpacker->copy && (*unpacker->copy = tmpfile())) {
        tee = stream_tee(stream, write_copy, unpacker->copy);
        tee->size = stream->size;
    }
    unpack_layer(unpacker, (struct layer){.name = name}, tee ? tee : stream, fd);
    stream_close(tee);
    if (stream->fault == STREAM_IO_ERROR)
        error_set(unpacker->error, "cannot read %s: %s; check the file and its disk", name,
                  strerror(stream->errno_value));
}

int unpack_path(const struct unpacker *unpacker, const char *path, uint64_t size,
                struct progress *progress)
{
    bool is_stdin = text_equal(path, "-");
    int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct stream *stream = stream_from_fd(fd, progress);
    unpack(unpacker, input_name(path), stream, is_stdin ? -1 : fd);
    stream_close(stream);
    off_t reached = lseek(fd, 0, SEEK_CUR);
    if (reached >= 0 && (uint64_t)reached < size)
        progress_advance(progress, size - (uint64_t)reached);
    close(fd);
    return 0;
}
