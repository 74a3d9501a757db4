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

void store_reader_close(struct store_reader *reader)
{
    if (reader->path)
        close(reader->fd);
    reader->path = NULL;
}

int store_read(struct store_reader *reader, const char *path, int64_t offset, size_t size,
               struct buf *into)
{
    if (reader->path != path) {
        store_reader_close(reader);
        reader->fd = openat(reader->site->staging, path, O_RDONLY | O_CLOEXEC);
        if (reader->fd < 0)
            return errno;
        reader->path = path;
    }
    ssize_t count = pread(reader->fd, buf_room(into, size), size, offset);
    int problem = count < 0 ? errno : (size_t)count < size ? EIO : 0;
    into->len += problem ? 0 : size;
    return problem;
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

int artifacts_visit(struct store_reader *reader, const struct compile *compile,
                    void (*visit)(void *context, const struct artifact *artifact), void *context)
{
    struct buf bytes = {0};
    int problem = 0;
    VEC_EACH (entry, compile->artifacts) {
        bytes.len = 0;
        if (entry->role != ARTIFACT_STORED)
            visit(context, entry);
        else if (!problem)
            problem = store_read(reader, entry->path, entry->item, (size_t)entry->size, &bytes);
        for (size_t at = 0; at < bytes.len;) {
            struct artifact artifact;
            memcpy(&artifact, bytes.data + at, sizeof artifact);
            at += sizeof artifact;
            if (artifact.path) {
                artifact.path = bytes.data + at;
                at += strlen(artifact.path) + 1;
            }
            visit(context, &artifact);
        }
    }
    buf_free(&bytes);
    return problem;
}
