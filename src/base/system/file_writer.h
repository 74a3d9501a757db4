/*
 * Writes files under one directory, on whichever thread is free, each file in order.
 * Folders are made as needed. After a failed write more may be dropped, and file_writer_finish()
 * tells.
 */
#ifndef PT2SCOPE_BASE_SYSTEM_FILE_WRITER_H
#define PT2SCOPE_BASE_SYSTEM_FILE_WRITER_H

#include "base/buf.h"
#include "base/system/parallel.h"

struct file_writer;

/* Paths start at the open directory `root`, which is not closed. */
struct file_writer *file_writer_create(int root, struct workers *workers);

/* Both copy what they need. */
void file_writer_write(struct file_writer *writer, const char *path, struct str bytes);
void file_writer_append(struct file_writer *writer, const char *path, struct str bytes);

/* Appends what `held` holds and empties it, if that is enough to be worth a write. */
void file_writer_drain(struct file_writer *writer, const char *path, struct buf *held);

/* Waits, frees the writer, and returns 0 or the errno of the first failure. */
int file_writer_finish(struct file_writer *writer);

/* Opens a file for writing, with the folders that lead to it. -1, with errno set, on failure. */
int file_create_at(int root, const char *path, int flags);

#endif
