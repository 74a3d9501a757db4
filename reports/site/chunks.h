/*
 * A page opened from file:// may load scripts but not fetch files. So what the viewer shows of a
 * log is also written, in log order, into scripts of about a megabyte that it loads on demand.
 */
#ifndef PT2SCOPE_REPORTS_SITE_CHUNKS_H
#define PT2SCOPE_REPORTS_SITE_CHUNKS_H

#include "reports/site/site.h"

/* What surrounds the value in every data script. The byte order mark overrules a server that
 * claims another encoding. */
#define SCRIPT_START                                                                               \
    "\xef\xbb\xbf"                                                                                 \
    "deliver("
#define SCRIPT_END ");\n"

/* Set the first two, and zero the rest. */
struct chunks {
    struct log_folder *folder;
    const char *prefix; /* of the scripts' names, from that folder */

    const char *current, *current_path;
    size_t current_size;
    int64_t count, next_item;
    struct buf held;
    int64_t first_item;   /* of the current script */
    uint64_t last_config; /* the hash of the last config in it, or 0 */
    int64_t last_config_item;
};

/* The script that the next item goes into. Call it once before each chunks_add(). */
const char *chunks_reserve(struct chunks *chunks, const struct record *record);

/* Adds the record as item `next_item`. The viewer looks it up by `owner`, which all facts of a
 * compile share. */
void chunks_add(struct chunks *chunks, const struct record *record, enum artifact_role role,
                int64_t owner);

void chunks_finish(struct chunks *chunks);

#endif
