/* Reads the files of a log that was rotated as one stream. */
#ifndef PT2SCOPE_INPUT_JOINED_H
#define PT2SCOPE_INPUT_JOINED_H

#include "base/map.h"
#include "input/stream.h"

#include <stdio.h>

/* The text of each file in turn, decompressed. None may be an archive of several files, and `paths`
 * must outlive the stream. */
struct stream *stream_join_files(const char *const *paths, size_t count);

/* Unpacks members of an archive into temporary files, which the caller closes. `kept` is NULL, or
 * an unpacker's `copy` to read in its place. `wanted` gives each member's index in `copies`, which
 * stays NULL if the member cannot be copied whole. */
void unpack_to_temporary_files(const char *archive, FILE *kept, const struct map *wanted,
                               FILE **copies);

#endif
