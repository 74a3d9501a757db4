/* Tells apart the processes that write to one file. Each gets a slot, numbered from 0. */
#ifndef PT2SCOPE_PARSERS_LOG_PROCESS_TABLE_H
#define PT2SCOPE_PARSERS_LOG_PROCESS_TABLE_H

#include "parsers/log/header.h"
#include "parsers/log/seen_lines.h"

/* The pid and rank on a line, and a hash of the prefixes that a launcher put before it. */
struct line_origin {
    int64_t pid;  /* or a thread id, or UNKNOWN */
    int64_t rank; /* or UNKNOWN, as before a process joins its group */
    uint64_t writer;
};

struct process_entry {
    struct line_origin origin;
    size_t process; /* index in the run */
    struct wall_clock clock;
    struct compile_id latest_id; /* that a line named */
    struct seen_lines seen;
};

struct process_table {
    struct parser *parser;
    enum source source;
    VEC(struct process_entry) entries;
    bool has_ranks, has_several_ranks;
    int64_t first_rank;
    struct map index; /* the latest entry that has each part of an origin */
    struct map slots; /* a cache by origin, emptied when an entry is added */
};

/* Adds a process to the run for an origin that is new. Its slot is then the last. */
size_t process_table_find(struct process_table *table, struct line_origin origin);

/* The same for a line with a header, which may be a copy of an earlier one. If it is from before
 * all that the process has logged, it starts another process, which the merge joins to it. */
size_t process_table_take_line(struct process_table *table, struct line_origin origin,
                               const struct header *header, struct compile_id id, bool *is_copy);

/* Gives a slot that has no pid the one of this origin. False if it cannot be the same process. */
bool process_table_identify(struct process_table *table, size_t slot, struct line_origin origin);

/* The slot that a line without a header points to by its prefixes, else UNKNOWN. */
int64_t process_table_guess(const struct process_table *table, struct line_origin origin);

struct process *process_table_process(const struct process_table *table, size_t slot);

/* A header's time since its process's first, or UNKNOWN. */
micros process_table_time(struct process_table *table, size_t slot, const struct header *header);

/* Gives each process the lines that process_table_take_line() has seen of it. */
void process_table_keep_lines(struct process_table *table);

/* Warns if the file's name and lines disagree on its rank, and frees the table. */
void process_table_finish(struct process_table *table);

#endif
