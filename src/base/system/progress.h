/* A progress line on stderr for a job that takes a while. A NULL progress shows nothing. */
#ifndef PT2SCOPE_BASE_SYSTEM_PROGRESS_H
#define PT2SCOPE_BASE_SYSTEM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress;

/* NULL unless stderr is a terminal. `total` is 0 when unknown. With `counts_bytes` the line also
 * gives the rate. */
struct progress *progress_start(const char *label, uint64_t total, bool counts_bytes);

/* Any thread may call this. */
void progress_advance(struct progress *progress, uint64_t amount);

/* Erases the line. */
void progress_end(struct progress *progress);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

#endif
