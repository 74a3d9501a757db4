/* Names and numbers the artifacts of one log, as tlparse does. `report` and `show` share it. */
#ifndef PT2SCOPE_REPORTS_TLPARSE_CATALOG_H
#define PT2SCOPE_REPORTS_TLPARSE_CATALOG_H

#include "model/trace_record.h"

/* How a report keeps a record. */
enum keeping {
    KEEP_NOTHING,
    KEEP_TEXT,    /* the payload is at `path` */
    KEEP_JSON,    /* the same, reformatted */
    KEEP_PAGE,    /* `page` leads to it in the viewer, and any payload is at `path` */
    KEEP_PAYLOAD, /* tlparse does not list it; any payload is at `path` */
    KEEP_LINK,
    KEEP_FACT, /* only the viewer has it */
};

struct catalog_entry {
    enum keeping keeping;
    struct artifact artifact;
    const char *page;     /* or NULL */
    const char *readable; /* a second page for it; "" if that has nothing to show; or NULL */
    bool is_stray;        /* of another rank than the log's first, or of none: never listed */
    int64_t number;       /* in compile_directory.json; UNKNOWN if it is not listed there */
};

/* Set the first five, and zero the rest. */
struct catalog {
    struct pool *pool;
    struct pool *path_pool; /* for entries' paths; the caller may change it between records */
    const char *log;
    bool plain_text;  /* generated code is a text file, not a page */
    bool export_only; /* only what torch.export logs gets a number */

    int64_t next_number;
    bool has_rank;
    int64_t rank;
};

/* Call it for every record in turn. Every path is relative and stays inside the log's folder. */
struct catalog_entry catalog_next(struct catalog *catalog, const struct record *record,
                                  const struct compile *compile);

/* Whether the numbers that catalog_next() gives out depend on this record's payload. */
bool catalog_reads_payload(const struct record *record);

struct id_text {
    char text[96];
};

struct id_text id_folder(struct compile_id id);     /* "-_0_1_2" */
struct id_text id_label(struct compile_id id);      /* "[0/1_2]" */
struct id_text id_of_compile(struct compile_id id); /* "0/1", or empty without a frame */

#endif
