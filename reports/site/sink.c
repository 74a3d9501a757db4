/* Takes one log's records as they are parsed, and writes its folder. */
#include "base/system/files.h"
#include "reports/site/chunks.h"
#include "reports/site/listings.h"
#include "reports/site/rank_files.h"
#include "reports/site/raw_records.h"
#include "reports/site/redirect_page.h"

#include <inttypes.h>

enum {
    RECORDS_PER_PATH_POOL = 4096
};

struct writer {
    struct site *site;
    struct site_log log;
    struct workers *workers;
    struct catalog catalog;

    /* These are made when there is first something to write. */
    struct log_folder folder;
    struct raw_records *raw_records;
    struct rank_parts *rank_parts;
    struct chunks chunks;

    struct listings listings;
    struct store artifacts;
    struct store raw; /* copy_raw() alone writes it, on any thread */
    size_t records;
};

static void *open_log(void *context, const char *file, size_t order, struct workers *workers)
{
    struct site *site = context;
    struct writer *writer = mem_alloc(sizeof *writer);
    *writer = (struct writer){.site = site,
                              .log = {.file = file, .order = order, .rank = UNKNOWN},
                              .workers = workers,
                              .catalog = {.pool = site->pool,
                                          .log = file,
                                          .plain_text = site->options.plain_text,
                                          .export_only = site->options.export_only}};
    pthread_mutex_lock(&site->lock);
    writer->log.serial = site->opened++;
    pthread_mutex_unlock(&site->lock);
    writer->log.staged = pool_format(site->pool, "log-%zu/", writer->log.serial);
    writer->raw.path = pool_format(site->pool, "%sraw.log", writer->log.staged);
    writer->listings.store.path = pool_format(site->pool, "listings-%zu", writer->log.serial);
    writer->artifacts.path = pool_format(site->pool, "artifacts-%zu", writer->log.serial);
    return writer;
}

/* Debug files have no folder of their own: they share debug/ in the staging directory. */
static void start_writing(struct writer *writer, const char *debug_file)
{
    const struct site *site = writer->site;
    writer->folder = (struct log_folder){
        site, debug_file ? "" : writer->log.staged,
        .file_writer = file_writer_create(site->staging, debug_file ? NULL : writer->workers)};
    writer->chunks.folder = writer->listings.folder = &writer->folder;
    writer->chunks.prefix = debug_file ? pool_format(site->pool, "debug/data/%016" PRIx64 "-",
                                                     str_hash(str_of(debug_file)))
                                       : "data/log-";
}

static void copy_raw(void *state, struct str bytes)
{
    struct writer *writer = state;
    store_add(&writer->raw, writer->site, bytes);
}

static bool wants_payload(void *state, const struct record *record)
{
    (void)record;
    return !((const struct writer *)state)->site->options.single_file;
}

static void write_payload(struct log_folder *folder, struct str payload,
                          const struct catalog_entry *entry)
{
    struct buf *json = log_folder_scratch(folder);
    if (entry->keeping == KEEP_JSON && reformat_json(&folder->reformatter, json, payload, 0, NULL))
        payload = buf_view(json);
    log_folder_write(folder, entry->artifact.path, payload);
}

/* A compile may log a million facts, so one artifact stands for all its facts in a chunk. Returns
 * the item number of that artifact. */
static int64_t owner_of_facts(struct compile *compile, const struct artifact *facts)
{
    for (size_t i = compile->artifacts.count; i--;) {
        const struct artifact *earlier = &compile->artifacts.items[i];
        if (earlier->chunk != facts->chunk)
            break;
        if (earlier->role == ARTIFACT_FACTS)
            return earlier->item;
    }
    VEC_PUSH(compile->artifacts, *facts);
    return facts->item;
}

static void hold_artifact(struct writer *writer, struct compile *compile, struct artifact artifact)
{
    artifact.path = artifact.path ? pool_text(writer->site->pool, str_of(artifact.path)) : NULL;
    VEC_PUSH(compile->artifacts, artifact);
}

static void keep(struct writer *writer, const struct record *record, struct catalog_entry *entry,
                 struct compile *compile)
{
    struct artifact *artifact = &entry->artifact;
    artifact->chunk = chunks_reserve(&writer->chunks, record);
    artifact->item = writer->chunks.next_item;
    if (entry->keeping == KEEP_FACT) {
        chunks_add(&writer->chunks, record, artifact->role, owner_of_facts(compile, artifact));
        return;
    }
    chunks_add(&writer->chunks, record, artifact->role, artifact->item);
    if (artifact->path)
        write_payload(&writer->folder, record->payload, entry);
    const char *page = text_or(entry->page, entry->readable);
    if (page && *page)
        redirect_page_add(
            &writer->folder, page,
            pool_format(writer->catalog.path_pool, "file&item=%" PRId64, artifact->item),
            record->id);
    if (artifact_is_featured(artifact) || str_is(record->kind, DEBUG_FILE_KIND))
        hold_artifact(writer, compile, *artifact);
    else
        store_artifact(&writer->artifacts, writer->site, compile, artifact);
}

static void take(void *state, const struct record *record, struct process *process,
                 struct compile *compile)
{
    struct writer *writer = state;
    struct site *site = writer->site;
    struct site_log *log = &writer->log;
    if (writer->records++ % RECORDS_PER_PATH_POOL == 0) {
        pool_destroy(writer->catalog.path_pool);
        writer->catalog.path_pool = pool_create();
    }
    struct catalog_entry entry = catalog_next(&writer->catalog, record, compile);
    const struct artifact *artifact = &entry.artifact;
    bool is_debug_file = str_is(record->kind, DEBUG_FILE_KIND);
    log->has_records |= !is_debug_file;
    log->rank = log->rank == UNKNOWN ? process->rank : log->rank;
    log->has_wanted_rank |= process->rank == site->options.rank;
    log->without_id += entry.number != UNKNOWN && record->id.frame == UNKNOWN &&
                       record->id.autograd == UNKNOWN && !str_is(record->name, "torch_version");

    if (site->options.single_file) {
        entry.artifact.path = NULL;
        if (artifact->role == ARTIFACT_EXPORT_ISSUE || artifact->role == ARTIFACT_PIECE ||
            text_equal(artifact->name, "exported_program"))
            VEC_PUSH(compile->artifacts, *artifact);
        return;
    }
    if (!writer->folder.site)
        start_writing(writer, is_debug_file ? log->file : NULL);
    if (entry.keeping == KEEP_LINK)
        hold_artifact(writer, compile, *artifact);
    else if (entry.keeping != KEEP_NOTHING)
        keep(writer, record, &entry, compile);
    if (is_debug_file)
        return;
    if (!writer->raw_records)
        writer->raw_records = raw_records_create(&writer->folder);
    if (!writer->rank_parts && site->options.all_ranks)
        writer->rank_parts = rank_parts_create(&writer->folder, log);
    raw_records_add(writer->raw_records, record, &entry);
    if (entry.is_stray)
        return;
    listings_add(&writer->listings, record, &entry);
    if (writer->rank_parts)
        rank_parts_add(writer->rank_parts, record, &entry, compile);
}

/* Returns 0 or an errno. */
static int finish_writing(struct writer *writer)
{
    chunks_finish(&writer->chunks);
    if (!writer->raw_records)
        return file_writer_finish(writer->folder.file_writer);
    raw_records_flush(writer->raw_records);
    int problem = listings_write(&writer->listings);
    if (writer->rank_parts)
        rank_parts_finish(writer->rank_parts);
    keep_first_problem(&problem, store_close(&writer->artifacts));
    keep_first_problem(&problem, file_writer_finish(writer->folder.file_writer));
    keep_first_problem(&problem, raw_records_finish(writer->raw_records));
    return problem;
}

static bool close_log(void *state, bool used, struct error *error)
{
    struct writer *writer = state;
    struct site *site = writer->site;
    int problem = writer->folder.site ? finish_writing(writer) : 0;
    writer->log.has_raw = writer->raw.out.streams;
    keep_first_problem(&problem, store_close(&writer->raw));
    if (used) {
        pthread_mutex_lock(&site->lock);
        VEC_PUSH(site->logs, writer->log);
        pthread_mutex_unlock(&site->lock);
    }
    pool_destroy(writer->catalog.path_pool);
    reformatter_free(&writer->folder.reformatter);
    buf_free(&writer->folder.scratch);
    buf_free(&writer->folder.whole_path);
    free(writer);
    return !problem || file_write_failed(error, site->options.destination, problem);
}

/* Its folder stays behind in the staging directory. */
static void forget_log(void *context, const char *file)
{
    struct site *site = context;
    pthread_mutex_lock(&site->lock);
    VEC_KEEP(log, site->logs, log->file != file);
    pthread_mutex_unlock(&site->lock);
}

struct sink site_sink(struct site *site, const struct row_reader *row_reader)
{
    site->row_reader = row_reader;
    return (struct sink){.open = open_log,
                         .copy = site->options.keep_raw ? copy_raw : NULL,
                         .wants_payload = wants_payload,
                         .take = take,
                         .close = close_log,
                         .forget = forget_log,
                         .context = site};
}
