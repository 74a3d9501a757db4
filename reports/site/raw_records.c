#include "reports/site/raw_records.h"

#include "base/data/json_scan.h"
#include "base/data/json_writer.h"
#include "base/system/files.h"
#include "reports/site/chunks.h"
#include "reports/tlparse/reformat.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    /* The table has a slot for every number below the largest, so a damaged number is ignored. */
    MAX_STRINGS = 1 << 20,

    /* The table is raw.jsonl's first line, but is complete only after the last. So the others
     * follow a blank line of this size. A large file keeps that line's padding, to save copying
     * them. */
    TABLE_ROOM = 64 << 10,
    MIN_PADDED_SIZE = 8 << 20,
};

struct raw_records {
    const struct site *site;
    struct file_writer *file_writer;
    const char *folder;
    const char *lines_path, *events_path;
    struct reformatter reformatter;
    struct buf lines, events, scratch;
    bool has_events;
    text_vec strings;
};

struct raw_records *raw_records_create(const struct site *site, struct file_writer *file_writer,
                                       const char *folder)
{
    struct raw_records *raw_records = mem_alloc(sizeof *raw_records);
    *raw_records = (struct raw_records){
        .site = site,
        .file_writer = file_writer,
        .folder = folder,
        .lines_path = pool_format(site->pool, "%sraw.jsonl.part", folder),
        .events_path = pool_format(site->pool, "%schromium_events.json", folder)};
    buf_putc(&raw_records->events, '[');
    memset(buf_room(&raw_records->lines, TABLE_ROOM), ' ', TABLE_ROOM);
    raw_records->lines.len = TABLE_ROOM - 1;
    buf_putc(&raw_records->lines, '\n');
    (void)VEC_ADD(raw_records->strings);
    return raw_records;
}

static void add_string(struct raw_records *raw_records, struct str body)
{
    struct json_cursor cursor = json_enter(body);
    struct str text, number;
    if (!json_next_item(&cursor, &text) || !json_next_item(&cursor, &number))
        return;
    int64_t index = json_count(number);
    if (index < 0 || index >= MAX_STRINGS)
        return;
    while (raw_records->strings.count <= (size_t)index)
        (void)VEC_ADD(raw_records->strings);
    raw_records->strings.items[index] = json_text(raw_records->site->pool, text);
}

static void add_event(struct raw_records *raw_records, struct str payload)
{
    struct buf *events = &raw_records->events;
    size_t before = events->len;
    buf_puts(events, raw_records->has_events ? ",\n  " : "\n  ");
    if (reformat_json(&raw_records->reformatter, events, payload, 1, NULL, 0))
        raw_records->has_events = true;
    else
        events->len = before;
    file_writer_drain(raw_records->file_writer, raw_records->events_path, events);
}

static void add_line(struct raw_records *raw_records, const struct record *record,
                     const char *payload_path)
{
    struct json_extra extras[] = {{.key = str_of("timestamp")},
                                  {.key = str_of("thread")},
                                  {.key = str_of("pathname")},
                                  {.key = str_of("lineno")},
                                  {.key = str_of("payload_filename")}};
    size_t ends[COUNT_OF(extras)], count = COUNT_OF(extras) - !payload_path;
    struct str path = str_without_number(record->origin), stamp = record->stamp;
    int64_t line = number_or(str_skip(record->origin, path.len), 0);
    struct str fraction = str_head(str_after(stamp, "."), 6);

    struct buf *values = &raw_records->scratch;
    values->len = 0;
    buf_printf(values, "\"%d-%.2s-%.2sT%.8s.%.*s%.*sZ\"", raw_records->site->year, stamp.ptr,
               stamp.ptr + 2, stamp.ptr + strlen("mmdd "), STR_ARG(fraction), 6 - (int)fraction.len,
               "000000");
    ends[0] = values->len;
    buf_printf(values, "%" PRId64, record->pid);
    ends[1] = values->len;
    char *spaced = text_format(" %.*s", STR_ARG(str_head(path, path.len - 1)));
    json_quote(values, str_of(spaced));
    free(spaced);
    ends[2] = values->len;
    buf_printf(values, "%" PRId64, line);
    ends[3] = values->len;
    json_quote(values, str_of(payload_path));
    ends[4] = values->len;
    for (size_t i = 0; i < count; i++)
        extras[i].value = str_skip(str_head(buf_view(values), ends[i]), i ? ends[i - 1] : 0);

    if (reformat_json(&raw_records->reformatter, &raw_records->lines, record->envelope,
                      REFORMAT_COMPACT, extras, count))
        buf_putc(&raw_records->lines, '\n');
    file_writer_drain(raw_records->file_writer, raw_records->lines_path, &raw_records->lines);
}

void raw_records_add(struct raw_records *raw_records, const struct record *record,
                     const struct catalog_entry *entry)
{
    if (str_is(record->kind, "str"))
        add_string(raw_records, record->body);
    else if (str_is(record->kind, "chromium_event") && !entry->is_stray)
        add_event(raw_records, record->payload);
    else
        add_line(raw_records, record,
                 entry->is_stray || entry->keeping == KEEP_LINK ? NULL : entry->artifact.path);
}

static void put_path_and_owner(struct json *json, const char *key, const char *path)
{
    json_open(json, key, '{');
    json_put_text(json, "path", path);
    json_put_text(json, "owner", FRAME_OWNER_KEYS[frame_owner(str_of(path))]);
    json_close(json, '}');
}

static struct str strings_text(struct raw_records *raw_records, const char *before,
                               const char *after,
                               void (*put)(struct json *json, const char *key, const char *path))
{
    struct buf *out = &raw_records->scratch;
    out->len = 0;
    buf_puts(out, before);
    struct json json = {.out = out, .depth = 1};
    json_open(&json, NULL, '[');
    VEC_EACH (text, raw_records->strings)
        put(&json, NULL, *text);
    json_close(&json, ']');
    buf_puts(out, after);
    return buf_view(out);
}

void raw_records_flush(struct raw_records *raw_records)
{
    buf_puts(&raw_records->events, raw_records->has_events ? "\n]" : "]");
    file_writer_append(raw_records->file_writer, raw_records->events_path,
                       buf_view(&raw_records->events));
    file_writer_append(raw_records->file_writer, raw_records->lines_path,
                       buf_view(&raw_records->lines));
    file_writer_write(
        raw_records->file_writer,
        pool_format(raw_records->site->pool, "%sdata/strings.js", raw_records->folder),
        strings_text(raw_records, SCRIPT_START, SCRIPT_END, put_path_and_owner));
}

struct line_copy {
    struct buf out;
    size_t to_skip;
};

static void copy_lines(void *context, struct str bytes)
{
    struct line_copy *copy = context;
    buf_add(&copy->out, str_skip(bytes, copy->to_skip));
    copy->to_skip -= MIN(copy->to_skip, bytes.len);
}

/* Makes raw.jsonl of the table and the lines. Returns 0 or an errno. */
static int add_table(struct raw_records *raw_records)
{
    const struct site *site = raw_records->site;
    const char *lines = raw_records->lines_path;
    const char *path = pool_format(site->pool, "%sraw.jsonl", raw_records->folder);
    struct str table = strings_text(raw_records, "{\"string_table\":", "}", json_put_text);
    struct stat status;
    if (fstatat(site->staging, lines, &status, 0) != 0)
        return errno;
    if (status.st_size >= MIN_PADDED_SIZE && table.len < TABLE_ROOM) {
        int problem = file_write_and_close(file_create_at(site->staging, lines, 0), table);
        return problem || renameat(site->staging, lines, site->staging, path) == 0 ? problem
                                                                                   : errno;
    }
    struct line_copy copy = {site_open_staged_file(site, path), TABLE_ROOM - 1};
    buf_add(&copy.out, table);
    int problem = site_read_part(site, lines, copy_lines, &copy);
    int write_problem = site_close_staged_file(&copy.out);
    return problem ? problem : write_problem;
}

int raw_records_finish(struct raw_records *raw_records)
{
    int problem = add_table(raw_records);
    reformatter_free(&raw_records->reformatter);
    buf_free(&raw_records->lines);
    buf_free(&raw_records->events);
    buf_free(&raw_records->scratch);
    VEC_FREE(raw_records->strings);
    free(raw_records);
    return problem;
}
