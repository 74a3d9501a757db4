/*
 * Keeps in the staging directory what a report needs only at the end and has for every artifact, so
 * that memory does not grow with their number.
 */
#ifndef PT2SCOPE_REPORTS_SITE_STORED_H
#define PT2SCOPE_REPORTS_SITE_STORED_H

#include "reports/site/site.h"

/* A file that is written in order and later read in pieces. It is made by the first store_add(). */
struct store {
    const char *path;
    int64_t size;
    struct buf out;
};

void store_add(struct store *store, const struct site *site, struct str bytes);

/* Returns 0 or an errno. A store is read only after it is closed. */
int store_close(struct store *store);

/* Reads files of the staging directory, and keeps the latest one open. Their paths are interned.
 * Set `site` and zero the rest. */
struct store_reader {
    const struct site *site;
    const char *path;
    int fd, problem;
    struct buf bytes;
};

/* The result is valid until the next read, and empty after a failure. */
struct str store_read(struct store_reader *reader, const char *path, int64_t offset, int64_t size);

/* The next piece from `offset` on, which advances. At the end it removes the file. */
bool store_take(struct store_reader *reader, const char *path, int64_t *offset, struct str *piece);

/* Returns 0, or the errno of the first read that failed. */
int store_reader_close(struct store_reader *reader);

/* Whether the first screen shows it. Such an artifact is never stored. */
bool artifact_is_featured(const struct artifact *artifact);

/* Adds an artifact to a compile, as part of an ARTIFACT_STORED. Its `path` is copied. */
void store_artifact(struct store *store, const struct site *site, struct compile *compile,
                    const struct artifact *artifact);

/* Takes the first artifact off the bytes of an ARTIFACT_STORED. Its `path` points into them. */
struct artifact stored_artifact_take(struct str *bytes);

#endif
