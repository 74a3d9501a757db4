/*
 * tlparse's output without its raw.log. raw.jsonl has every record but the events, which are in
 * chromium_events.json, and it names the file of each payload. The trace is put together again.
 */
#include "base/data/json_scan.h"
#include "base/md5/md5.h"
#include "input/lines.h"
#include "parsers/files/format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct open_event {
    struct str name;
    struct compile_id id;
};

struct rebuilt {
    struct stream stream;
    struct parser *parser;
    char *folder; /* its real path, with a slash at the end */
    struct lines records;
    struct buf string_table; /* until the first record gives its pid */
    struct buf text, envelope, payload;
    struct str rest; /* of `text` */

    /* Of the latest record, since events do not say. */
    int64_t pid, rank;
    struct compile_id id;

    struct buf events;
    struct json_cursor cursor;
    struct str event; /* the next one, or empty */
    micros zone;      /* from an event's clock to that of the headers */
    bool knows_zone;
    VEC(struct open_event) open;
};

/* The names come from the log, so they must not lead out of the folder. */
static bool read_sibling(struct rebuilt *log, struct str name, struct buf *into, size_t limit_mib)
{
    CLEANUP(pointer_free)
    char *joined = text_format("%s%.*s", log->folder, STR_ARG(name)),
         *path = realpath(joined, NULL);
    struct stat status;
    bool is_ours = path && str_starts(str_of(path), log->folder) && stat(path, &status) == 0 &&
                   S_ISREG(status.st_mode);
    int fd = is_ours ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    into->len = 0;
    if (fd < 0)
        return false;
    struct stream *stream = stream_from_fd(fd, NULL);
    bool is_whole = stream_read_all(stream, into, limit_mib << 20) && stream->fault == STREAM_FINE;
    stream_close(stream);
    close(fd);
    return is_whole;
}

/* Ends the envelope that has been begun, and writes it with its header and any payload. */
static void put_record(struct rebuilt *log, micros time, struct str origin,
                       const struct str *payload)
{
    time_t seconds = time / MICROS_PER_SECOND;
    struct tm date = {0};
    char stamp[32];
    gmtime_r(&seconds, &date);
    strftime(stamp, sizeof stamp, "%m%d %T", &date);
    buf_printf(&log->text, "V%s.%03d000 %" PRId64 " %.*s] {%s", stamp,
               (int)(time % MICROS_PER_SECOND / 1000), MAX(log->pid, 0), STR_ARG(origin),
               buf_text(&log->envelope));
    log->envelope.len = 0;
    if (!payload) {
        buf_puts(&log->text, "}\n");
        return;
    }
    /* tlparse has reformatted JSON, so the logged checksum no longer fits. */
    struct md5_job job = {.text = *payload};
    md5_many(&job, 1);
    buf_printf(&log->text, ", \"has_payload\": \"%.*s\"}\n", MD5_HEX_DIGITS, job.hex);
    buf_putc(&log->text, '\t');
    buf_add_replacing(&log->text, *payload, "\n", "\n\t");
    buf_putc(&log->text, '\n');
}

/* An end event belongs to the compile of its begin event. Before 2.6 events name no compile, so
 * they take that of the next record. */
static struct compile_id id_of_event(struct rebuilt *log, struct str name, struct str phase,
                                     struct str args)
{
    for (size_t i = log->open.count; str_is(phase, "\"E\"") && i--;) {
        struct open_event begun = log->open.items[i];
        if (str_equal(begun.name, name)) {
            VEC_REMOVE(log->open, i);
            return begun.id;
        }
    }
    struct str named = json_member(args, "compile_id");
    struct compile_id id = named.len ? NO_COMPILE_ID : log->id;
    compile_id_parse(json_raw_string(named), &id);
    if (str_is(phase, "\"B\"") && log->open.count < MAX_SPAN_DEPTH)
        VEC_PUSH(log->open, (struct open_event){name, id});
    return id;
}

static void put_count(struct buf *out, const char *key, int64_t count)
{
    if (count != UNKNOWN)
        buf_printf(out, ", \"%s\": %" PRId64, key, count);
}

static void put_events_before(struct rebuilt *log, micros limit)
{
    const micros quarter_hour = (micros)900 * MICROS_PER_SECOND;
    while (log->event.len) {
        struct str name, timestamp, phase, args;
        JSON_FIELDS(log->event, {"name", &name}, {"ts", &timestamp}, {"ph", &phase},
                    {"args", &args});
        micros time = (micros)fmin(fmax(json_number(timestamp), 0), 1e17);
        /* The first event is close to the first record of a compile. */
        if (!log->knows_zone && limit != INT64_MAX)
            log->zone = llround((double)(limit - time) / (double)quarter_hour) * quarter_hour;
        log->knows_zone = true;
        if (time + log->zone >= limit)
            return;
        struct compile_id id = id_of_event(log, name, phase, args);
        buf_puts(&log->envelope, "\"chromium_event\": {}");
        put_count(&log->envelope, "rank", log->rank);
        put_count(&log->envelope, "compiled_autograd_id", id.autograd);
        put_count(&log->envelope, "frame_id", id.frame);
        put_count(&log->envelope, "frame_compile_id", id.frame_compile);
        put_count(&log->envelope, "attempt", id.frame == UNKNOWN ? UNKNOWN : 0);
        put_record(log, MAX(time + log->zone, 0), str_of("torch/_dynamo/utils.py:0"), &log->event);
        if (!json_next_item(&log->cursor, &log->event))
            log->event.len = 0;
    }
}

static void put_string_table(struct rebuilt *log, micros time)
{
    size_t number = 0;
    for (struct str rest = buf_view(&log->string_table), text; json_take_item(&rest, &text);
         number++) {
        if (json_is_string(text)) {
            buf_printf(&log->envelope, "\"str\": [%.*s, %zu]", STR_ARG(text), number);
            put_record(log, time, str_of("torch/_logging/structured.py:0"), NULL);
        }
    }
    buf_free(&log->string_table);
}

/* "2026-12-30T06:47:46.351000Z", which is the header's own time in a year of tlparse's choice. */
static micros read_time(struct str text)
{
    char copy[32] = {0};
    memcpy(copy, text.ptr, MIN(text.len, sizeof copy - 1));
    struct tm date = {0};
    const char *fraction = strptime(copy, "%FT%T.", &date);
    if (!fraction || date.tm_year < 70)
        return UNKNOWN;
    return timegm(&date) * MICROS_PER_SECOND + number_or(str_head(str_of(fraction), 6), 0);
}

/* Begins the envelope with the members that tlparse did not add. */
static void copy_members(struct rebuilt *log, struct str line, bool keeps_checksum)
{
    struct json_cursor cursor = json_enter(line);
    for (struct str key, value; json_next_member(&cursor, &key, &value);) {
        bool is_added =
            STR_ANY(key, str_is, "timestamp", "thread", "lineno", "pathname", "payload_filename");
        if (!is_added && (keeps_checksum || !str_is(key, "has_payload")))
            buf_printf(&log->envelope, "%s\"%.*s\": %.*s", log->envelope.len ? ", " : "",
                       STR_ARG(key), STR_ARG(value));
    }
}

static void put_line(struct rebuilt *log, struct str line)
{
    struct str table, timestamp, thread, path, number, file, rank, frame, frame_compile;
    JSON_FIELDS(line, {"string_table", &table}, {"timestamp", &timestamp}, {"thread", &thread},
                {"pathname", &path}, {"payload_filename", &file}, {"lineno", &number},
                {"frame_id", &frame}, {"rank", &rank}, {"frame_compile_id", &frame_compile});
    buf_add(&log->string_table, table);
    micros time = read_time(json_raw_string(timestamp));
    if (time == UNKNOWN) {
        if (!table.len && str_trim(line).len)
            run_add_damage(log->parser->run, (struct damage){DAMAGE_BAD_JSON, 1, log->parser->file,
                                                             log->records.number});
        return;
    }
    log->pid = json_count(thread);
    log->rank = json_count(rank);
    put_string_table(log, time);
    if (frame.len)
        log->id = (struct compile_id){UNKNOWN, json_count(frame), json_count(frame_compile), 0};
    /* A header's time is cut to the millisecond. */
    if (frame.len || log->knows_zone)
        put_events_before(log, time + 1000);
    bool has_file = read_sibling(log, json_raw_string(file), &log->payload, MAX_PAYLOAD_MIB);
    /* A file that has gone is damage. Where tlparse saved none, nothing is left to check. */
    copy_members(log, line, file.len && !has_file);
    struct str payload = buf_view(&log->payload);
    CLEANUP(pointer_free)
    char *origin = text_format("%.*s:%" PRId64, STR_ARG(str_trim(json_raw_string(path))),
                               MAX(json_count(number), 0));
    put_record(log, time, str_of(origin), has_file ? &payload : NULL);
}

static size_t fill_rebuilt(struct stream *stream, char *into, size_t capacity)
{
    struct rebuilt *log = (struct rebuilt *)stream;
    if (!log->rest.len) {
        log->text.len = 0;
        for (struct str line; !log->text.len && lines_next(&log->records, &line);)
            put_line(log, line);
        if (!log->text.len)
            put_events_before(log, INT64_MAX);
        log->rest = buf_view(&log->text);
    }
    return stream_copy(&log->rest, into, capacity);
}

static void release_rebuilt(struct stream *stream)
{
    struct rebuilt *log = (struct rebuilt *)stream;
    struct buf *bufs[] = {&log->string_table, &log->text, &log->envelope, &log->payload,
                          &log->events};
    for (size_t i = 0; i < COUNT_OF(bufs); i++)
        buf_free(bufs[i]);
    lines_free(&log->records);
    VEC_FREE(log->open);
    free(log->folder);
}

bool recognize_tlparse_records(struct parser *parser, struct str head)
{
    return parser_find(parser, "^\\{\\s*\"string_table\":\\s*\\[", head, NULL);
}

void parse_tlparse_records(struct parser *parser, struct stream *stream)
{
    char *path = realpath(parser->file, NULL);
    if (!path) {
        error_set(parser->error,
                  "%s is tlparse's list of records, which needs the files beside it; unpack "
                  "tlparse's output, and pass its folder",
                  parser->file);
        return;
    }
    strrchr(path, '/')[1] = 0;
    struct rebuilt *log =
        MEM_COPY((struct rebuilt){{.fill = fill_rebuilt, .release = release_rebuilt},
                                  parser,
                                  path,
                                  .records = {.stream = stream},
                                  .id = NO_COMPILE_ID});
    read_sibling(log, str_of("chromium_events.json"), &log->events, MAX_DOCUMENT_MIB);
    log->cursor = json_enter(buf_view(&log->events));
    if (!json_next_item(&log->cursor, &log->event))
        log->event.len = 0;
    parser->workers = NULL; /* filling adds damage, so it must stay on this thread */
    parse_log(parser, &log->stream);
    parser->extent.first = UNKNOWN; /* its own bytes are no log to join with another */
    if (!log->cursor.done)
        parser_warn(parser,
                    "the chromium_events.json beside %s is missing or cut "
                    "off, so phases are missing too",
                    parser->file);
    stream_close(&log->stream);
}
