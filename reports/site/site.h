/*
 * The report's directory. While the logs are read, the sink writes each one's files into a folder
 * of its own under a staging directory. site_assemble() then arranges those, whose names depend on
 * what else was found, and adds the page.
 */
#ifndef PT2SCOPE_REPORTS_SITE_SITE_H
#define PT2SCOPE_REPORTS_SITE_SITE_H

#include "analysis/analysis.h"
#include "base/system/file_writer.h"
#include "model/trace_record.h"
#include "reports/tlparse/reformat.h"

#include <pthread.h>

/* Where the finished report is, in the staging directory. */
#define SITE_FOLDER "report"

struct site_options {
    const char *destination; /* for messages */
    const char *title;
    const char *header_html; /* trusted, or NULL */
    int64_t rank;            /* the only one to keep, or UNKNOWN */
    size_t threads;
    bool keep_raw, plain_text, export_only, all_provenance, all_ranks, single_file;
};

/* One input file that the run uses. */
struct site_log {
    const char *file;
    size_t order;  /* among the inputs */
    size_t serial; /* in the order of opening, which names its staging folder */
    int64_t rank;  /* of its first process that has one */
    bool has_records, has_raw, has_wanted_rank;
    int64_t without_id; /* artifacts that belong to no compile */
    const char *staged; /* its folder in the staging directory, with its slash */
    const char *folder; /* in the report: "" or "rank_3/". Set by site_assemble(). */
};

struct site {
    struct site_options options;
    struct pool *pool;
    const struct row_reader *row_reader;
    int staging; /* the open staging directory */
    int year;    /* for raw.jsonl: the headers of records have none */

    pthread_mutex_t lock; /* over the next two, while logs are read */
    size_t opened;
    VEC(struct site_log) logs;
    struct map log_of_file;
};

/* What all that write a log's files share, while it is being read. */
struct log_folder {
    const struct site *site;
    const char *path; /* from the staging directory, with its slash */
    struct file_writer *file_writer;
    struct reformatter reformatter;
    struct buf scratch, whole_path;
};

/* The caller closes `staging`. */
void site_init(struct site *site, const struct site_options *options, struct pool *pool,
               int staging);
void site_free(struct site *site);

struct sink site_sink(struct site *site, const struct row_reader *row_reader);

bool site_assemble(struct site *site, const struct analysis *analysis, struct error *error);

/* The folder in the report that an artifact's paths start from. */
const char *site_folder_of(const struct site *site, const struct artifact *artifact);

/* Opens and closes a file of the report that is written as a stream. Closing frees `out` and
 * returns whether all went well. */
struct buf site_open(const struct site *site, const char *path);
bool site_close(const struct site *site, const char *path, struct buf *out, struct error *error);

/* The same for any file of the staging directory. Closing returns 0 or an errno, and does nothing
 * to a zeroed `out`. */
struct buf site_open_staged_file(const struct site *site, const char *path);
int site_close_staged_file(struct buf *out);

/* Sets the error for a failed write to a file of the report, and returns false. */
bool site_write_failed(const struct site *site, const char *path, int problem, struct error *error);

/* An empty buffer, which is the caller's until the next call. */
static inline struct buf *log_folder_scratch(struct log_folder *folder)
{
    folder->scratch.len = 0;
    return &folder->scratch;
}

void log_folder_write(struct log_folder *folder, const char *path, struct str contents);

#endif
