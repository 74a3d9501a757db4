/* One record of a structured trace, and where records go for commands that keep payloads. */
#ifndef PT2SCOPE_MODEL_TRACE_RECORD_H
#define PT2SCOPE_MODEL_TRACE_RECORD_H

#include "base/error.h"
#include "base/system/parallel.h"
#include "model/process.h"

/* The kind given to a file of a debug directory, whose `name` is the file's. */
#define DEBUG_FILE_KIND "debug_file"

/* The part of a model that vLLM is compiling. Outside one, `name` is NULL. */
struct vllm_piece {
    const char *name, *range;
    int64_t frame, first_line;
};

/* Every view expires when the call that was given the record returns. */
struct record {
    struct str stamp;  /* "1225 08:46:39.023000" */
    int64_t pid;       /* a thread id before 2.5 */
    struct str origin; /* "torch/_dynamo/utils.py:2126" */
    int64_t line;      /* in the log */

    struct str envelope; /* the whole JSON object */
    struct str kind;
    struct str body;     /* JSON: the value under `kind` */
    struct str name;     /* of an artifact or graph dump, still escaped */
    struct str stack;    /* JSON */
    struct str subgraph; /* JSON */
    struct str graph;    /* of a debug file: its folder's name */
    int64_t rank;
    struct compile_id id;
    struct vllm_piece piece; /* set only for the sink */

    struct str checksum; /* empty for a record without a payload */
    struct str payload;  /* empty unless someone asked for it */
};

struct row_notes {
    uint64_t config;      /* a hash of the record's config, or 0 if it has none */
    bool replace_payload; /* the rows hold all that is shown of it */
};

/* How a sink gets what is shown of a record besides its text, without parsing it. */
struct row_reader {
    struct row_notes (*rows)(struct buf *out, const struct record *record, enum artifact_role role);
    void (*config_rows)(struct buf *out, const struct record *record);
};

/*
 * Files are read in parallel, so `open` is called on any thread. The other calls get what it
 * returned, on that thread. `file` is unique in the run, and `order` gives files a fixed order
 * (members of an archive share one, and open in turn). Every file that the run uses is opened,
 * with or without records; `used` is false for one that held nothing from PyTorch.
 */
struct sink {
    void *(*open)(void *context, const char *file, size_t order, struct workers *workers);
    /* Optional: the text of a log as it is read, after decompression. The calls come in order,
     * but on any thread, and may overlap with the next two. */
    void (*copy)(void *state, struct str bytes);
    bool (*wants_payload)(void *state, const struct record *record);
    /* After the parsers. `compile` may be outside_compiles. Both pointers expire on return. */
    void (*take)(void *state, const struct record *record, struct process *process,
                 struct compile *compile);
    bool (*close)(void *state, bool used, struct error *error);
    /* Optional: a file that was closed turns out to be no part of the run. */
    void (*forget)(void *context, const char *file);
    void *context;
};

#endif
