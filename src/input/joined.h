/* Reads the files of a log that was rotated as one stream. */
#ifndef PT2SCOPE_INPUT_JOINED_H
#define PT2SCOPE_INPUT_JOINED_H

#include "input/stream.h"

/* The text of each file in turn, decompressed. None may be an archive of several files, and `paths`
 * must outlive the stream. */
struct stream *stream_join_files(const char *const *paths, size_t count);

#endif
