#include "base/system/file_writer.h"

#include "base/error.h"
#include "base/mem.h"
#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 320 << 10,
    MIN_WRITE_SIZE = 192 << 10,
    BATCHES = 4,
    LANES = 3
};

/* In a batch, each is followed by its terminated path and its bytes. */
struct order {
    size_t size;
    int64_t flags;
};

/* Writes some of the files, each in order. Lanes let several threads write at once. */
struct lane {
    int root;
    struct buf batches[BATCHES];
    size_t filling;

    /* While the task runs, only it may touch these. */
    struct task task;
    size_t written;
    int problem;
};

struct file_writer {
    struct workers *workers;
    struct lane lanes[LANES];
};

int file_create_at(int root, const char *path, int flags)
{
    flags |= O_WRONLY | O_CREAT | O_CLOEXEC;
    int fd = openat(root, path, flags, 0666);
    if (fd < 0 && errno == ENOENT && file_make_parents(root, path))
        fd = openat(root, path, flags, 0666);
    return fd;
}

static void write_now(struct lane *lane, const char *path, int flags, struct str bytes)
{
    if (!lane->problem)
        lane->problem = file_write_and_close(file_create_at(lane->root, path, flags), bytes);
}

static void write_batch(void *context)
{
    struct lane *lane = context;
    struct buf *batch = &lane->batches[lane->written++ % BATCHES];
    for (struct str rest = {batch->data, batch->len}; rest.len;) {
        struct order order;
        memcpy(&order, rest.ptr, sizeof order);
        const char *path = rest.ptr + sizeof order;
        rest = str_skip(rest, sizeof order + strlen(path) + 1);
        write_now(lane, path, (int)order.flags, str_head(rest, order.size));
        rest = str_skip(rest, order.size);
    }
    batch->len = 0;
}

struct file_writer *file_writer_create(int root, struct workers *workers)
{
    struct file_writer *writer = mem_alloc(sizeof *writer);
    writer->workers = workers;
    for (struct lane *lane = writer->lanes; lane < writer->lanes + LANES; lane++)
        *lane = (struct lane){.root = root, .task = {.run = write_batch, .context = lane}};
    return writer;
}

/* A large file goes in pieces, so that batches stay small. */
static void submit(struct file_writer *writer, const char *path, int flags, struct str bytes)
{
    if (!writer->workers) {
        write_now(writer->lanes, path, flags, bytes);
        return;
    }
    struct lane *lane = &writer->lanes[str_hash(str_of(path)) % LANES];
    do {
        struct str piece = str_head(bytes, BATCH_SIZE), name = {path, strlen(path) + 1};
        struct order order = {piece.len, flags};
        struct buf *batch = &lane->batches[lane->filling % BATCHES];
        if (batch->len && batch->len + sizeof order + name.len + piece.len > BATCH_SIZE) {
            task_start(writer->workers, &lane->task);
            task_wait(writer->workers, &lane->task, BATCHES - 1);
            batch = &lane->batches[++lane->filling % BATCHES];
        }
        buf_add(batch, (struct str){(const char *)&order, sizeof order});
        buf_add(batch, name);
        buf_add(batch, piece);
        bytes = str_skip(bytes, piece.len);
        flags = O_APPEND;
    } while (bytes.len);
}

void file_writer_write(struct file_writer *writer, const char *path, struct str bytes)
{
    submit(writer, path, O_TRUNC, bytes);
}

void file_writer_append(struct file_writer *writer, const char *path, struct str bytes)
{
    submit(writer, path, O_APPEND, bytes);
}

void file_writer_drain(struct file_writer *writer, const char *path, struct buf *held)
{
    if (held->len < MIN_WRITE_SIZE)
        return;
    file_writer_append(writer, path, buf_view(held));
    held->len = 0;
}

int file_writer_finish(struct file_writer *writer)
{
    int problem = 0;
    for (struct lane *lane = writer->lanes; lane < writer->lanes + LANES; lane++) {
        task_wait(writer->workers, &lane->task, 0);
        write_batch(lane);
        for (size_t i = 0; i < BATCHES; i++)
            buf_free(&lane->batches[i]);
        keep_first_problem(&problem, lane->problem);
    }
    free(writer);
    return problem;
}
