#include "reports/site/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void store_add(struct store *store, const struct site *site, struct str bytes)
{
    if (!store->out.streams)
        store->out = site_open_staged_file(site, store->path);
    buf_add(&store->out, bytes);
    store->size += (int64_t)bytes.len;
}

int store_close(struct store *store)
{
    return site_close_staged_file(&store->out);
}

static struct str read_at_most(struct store_reader *reader, const char *path, int64_t offset,
                               size_t size)
{
    char *room = buf_room(&reader->bytes, size);
    if (reader->path != path) {
        if (reader->path)
            close(reader->fd);
        reader->path = path;
        reader->fd = openat(reader->site->staging, path, O_RDONLY | O_CLOEXEC);
    }
    ssize_t count = reader->fd < 0 ? -1 : TEMP_FAILURE_RETRY(pread(reader->fd, room, size, offset));
    keep_first_problem(&reader->problem, count < 0 ? errno : 0);
    return (struct str){room, reader->problem ? 0 : (size_t)count};
}

struct str store_read(struct store_reader *reader, const char *path, int64_t offset, int64_t size)
{
    struct str bytes = size ? read_at_most(reader, path, offset, (size_t)size) : str_of("");
    keep_first_problem(&reader->problem, bytes.len < (size_t)size ? EIO : 0);
    return reader->problem ? str_of("") : bytes;
}

bool store_take(struct store_reader *reader, const char *path, int64_t *offset, struct str *piece)
{
    *piece = read_at_most(reader, path, *offset, 64 << 10);
    *offset += (int64_t)piece->len;
    if (!piece->len)
        unlinkat(reader->site->staging, path, 0);
    return piece->len > 0;
}

int store_reader_close(struct store_reader *reader)
{
    if (reader->path)
        close(reader->fd);
    buf_free(&reader->bytes);
    return reader->problem;
}

bool artifact_is_featured(const struct artifact *artifact)
{
    return artifact->role == ARTIFACT_EXPORT_ISSUE || artifact->role == ARTIFACT_PIECE ||
           text_equal(artifact->name, "exported_program") ||
           text_equal(artifact->name, "vllm_compilation_config") ||
           text_equal(artifact->name, "vllm_piecewise_split_graph");
}

/* A stored artifact is its struct, and then its terminated path if it has one. Its other strings
 * are interned, and so outlive the file. */
void store_artifact(struct store *store, const struct site *site, struct compile *compile,
                    const struct artifact *artifact)
{
    struct artifact *run = compile->artifacts.count ? VEC_LAST(compile->artifacts) : NULL;
    if (!run || run->role != ARTIFACT_STORED || run->path != store->path ||
        run->item + run->size != store->size || run->chunk != artifact->chunk) {
        run = VEC_ADD(compile->artifacts);
        *run = (struct artifact){.role = ARTIFACT_STORED,
                                 .log = artifact->log,
                                 .path = store->path,
                                 .chunk = artifact->chunk,
                                 .item = store->size};
    }
    store_add(store, site, (struct str){(const char *)artifact, sizeof *artifact});
    if (artifact->path)
        store_add(store, site, (struct str){artifact->path, strlen(artifact->path) + 1});
    run->size = store->size - run->item;
}

struct artifact stored_artifact_take(struct str *bytes)
{
    struct artifact artifact;
    memcpy(&artifact, bytes->ptr, sizeof artifact);
    artifact.path = artifact.path ? bytes->ptr + sizeof artifact : NULL;
    *bytes = str_skip(*bytes, sizeof artifact + (artifact.path ? strlen(artifact.path) + 1 : 0));
    return artifact;
}
