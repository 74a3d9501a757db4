#include "reports/site/raw_records.h"

#include "base/data/json_writer.h"
#include "base/system/files.h"
#include "reports/site/chunks.h"
#include "reports/site/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    /* The table has a slot for every number below the largest, so a damaged number is ignored. */
    MAX_STRINGS = 1 << 20,

    /* The table is raw.jsonl's first line, but is complete only after the last. So the lines start
     * with a blank one of this size. A large file keeps its padding, which saves a copy. */
    TABLE_ROOM = 64 << 10,
    MIN_PADDED_SIZE = 8 << 20,
};

struct raw_records {
    struct log_folder *folder;
    const char *lines_path, *events_path;
    struct buf lines, events;
    bool has_events;
    text_vec strings;
};

struct raw_records *raw_records_create(struct log_folder *folder)
{
    struct pool *pool = folder->site->pool;
    struct raw_records raw = {folder, pool_format(pool, "%sraw.jsonl.part", folder->path),
                              .events_path =
                                  pool_format(pool, "%schromium_events.json", folder->path)};
    buf_putc(&raw.events, '[');
    memset(buf_room(&raw.lines, TABLE_ROOM), ' ', TABLE_ROOM);
    raw.lines.len = TABLE_ROOM - 1;
    buf_putc(&raw.lines, '\n');
    (void)VEC_ADD(raw.strings);
    return MEM_COPY(raw);
}

static void add_string(struct raw_records *raw, struct str pair)
{
    struct str text, number;
    if (!json_take_item(&pair, &text) || !json_take_item(&pair, &number))
        return;
    int64_t index = json_count(number);
    if (index < 0 || index >= MAX_STRINGS)
        return;
    while (raw->strings.count <= (size_t)index)
        (void)VEC_ADD(raw->strings);
    raw->strings.items[index] = json_text(raw->folder->site->pool, text);
}

static void add_event(struct raw_records *raw, struct str payload)
{
    size_t before = raw->events.len;
    buf_puts(&raw->events, raw->has_events ? ",\n  " : "\n  ");
    if (reformat_json(&raw->folder->reformatter, &raw->events, payload, 1, NULL))
        raw->has_events = true;
    else
        raw->events.len = before;
    file_writer_drain(raw->folder->file_writer, raw->events_path, &raw->events);
}

/* The members that tlparse adds to a record, mostly from its header. */
static const char *added_members(struct log_folder *folder, const struct record *record,
                                 const char *payload_path)
{
    struct str path = str_without_number(record->origin), stamp = record->stamp;
    struct str fraction = str_head(str_after(stamp, "."), 6);
    struct buf *out = log_folder_scratch(folder);
    buf_printf(out, "\"timestamp\":\"%d-%.2s-%.2sT%.8s.%.*s%.*sZ\"\n", folder->site->year,
               stamp.ptr, stamp.ptr + 2, stamp.ptr + strlen("mmdd "), STR_ARG(fraction),
               6 - (int)fraction.len, "000000");
    buf_printf(out, "\"thread\":%" PRId64 "\n\"lineno\":%" PRId64 "\n\"pathname\":", record->pid,
               number_or(str_skip(record->origin, path.len), 0));
    CLEANUP(pointer_free)
    char *spaced = text_format(" %.*s", STR_ARG(str_head(path, path.len - 1)));
    json_quote(out, str_of(spaced));
    if (payload_path) {
        buf_puts(out, "\n\"payload_filename\":");
        json_quote(out, str_of(payload_path));
    }
    return buf_text(out);
}

static void add_line(struct raw_records *raw, const struct record *record, const char *payload_path)
{
    if (reformat_json(&raw->folder->reformatter, &raw->lines, record->envelope, REFORMAT_COMPACT,
                      added_members(raw->folder, record, payload_path)))
        buf_putc(&raw->lines, '\n');
    file_writer_drain(raw->folder->file_writer, raw->lines_path, &raw->lines);
}

void raw_records_add(struct raw_records *raw, const struct record *record,
                     const struct catalog_entry *entry)
{
    if (str_is(record->kind, "str"))
        add_string(raw, record->body);
    else if (str_is(record->kind, "chromium_event") && !entry->is_stray)
        add_event(raw, record->payload);
    else
        add_line(raw, record,
                 entry->is_stray || entry->keeping == KEEP_LINK ? NULL : entry->artifact.path);
}

void raw_records_flush(struct raw_records *raw)
{
    buf_puts(&raw->events, raw->has_events ? "\n]" : "]");
    file_writer_append(raw->folder->file_writer, raw->events_path, buf_view(&raw->events));
    file_writer_append(raw->folder->file_writer, raw->lines_path, buf_view(&raw->lines));

    struct json json = {.out = log_folder_scratch(raw->folder), .depth = 1};
    buf_puts(json.out, SCRIPT_START);
    JSON_OBJECTS_EACH (&json, NULL, path, raw->strings) {
        json_put_text(&json, "path", *path);
        json_put_text(&json, "owner", FRAME_OWNER_KEYS[frame_owner(str_of(*path))]);
    }
    buf_puts(json.out, SCRIPT_END);
    log_folder_write(raw->folder, "data/strings.js", buf_view(json.out));
}

static struct str string_table(struct raw_records *raw)
{
    struct json json = {.out = log_folder_scratch(raw->folder), .depth = 1};
    json_open(&json, NULL, '{');
    json_put_texts(&json, "string_table", raw->strings.items, raw->strings.count);
    json_close(&json, '}');
    return buf_view(json.out);
}

/* Makes raw.jsonl of the table and the lines. Returns 0 or an errno. */
static int add_table(struct raw_records *raw)
{
    const struct site *site = raw->folder->site;
    const char *lines = raw->lines_path;
    const char *path = pool_format(site->pool, "%sraw.jsonl", raw->folder->path);
    struct str table = string_table(raw), piece;
    struct stat status;
    if (fstatat(site->staging, lines, &status, 0) != 0)
        return errno;
    if (status.st_size >= MIN_PADDED_SIZE && table.len < TABLE_ROOM) {
        int problem = file_write_and_close(file_create_at(site->staging, lines, 0), table);
        return problem || renameat(site->staging, lines, site->staging, path) == 0 ? problem
                                                                                   : errno;
    }
    struct buf out = site_open_staged_file(site, path);
    struct store_reader reader = {.site = site};
    buf_add(&out, table);
    for (int64_t offset = TABLE_ROOM - 1; store_take(&reader, lines, &offset, &piece);)
        buf_add(&out, piece);
    keep_first_problem(&out.error, store_reader_close(&reader));
    return site_close_staged_file(&out);
}

int raw_records_finish(struct raw_records *raw)
{
    int problem = add_table(raw);
    buf_free(&raw->lines);
    buf_free(&raw->events);
    VEC_FREE(raw->strings);
    free(raw);
    return problem;
}
