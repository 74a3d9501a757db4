/*
 * A log's lines inside JSON strings: Docker's and journald's JSON lines, the exports of CloudWatch,
 * Loki, Google Cloud and others, and a notebook's outputs. The JSON is read token by token, so a
 * file of any size streams, and one that is cut off gives all that came before the cut.
 */
#include "base/data/json_scan.h"
#include "base/data/json_token.h"
#include "parsers/unwrap/filter.h"

enum {
    MAX_DEPTH = 32,
    DOCKER_PIECE_SIZE = 16384
};

/* What the value of a key is used for. */
enum role {
    ROLE_NONE,
    ROLE_LEARNED, /* the key under which the file's first PyTorch line stands */
    ROLE_MESSAGE,
    ROLE_SOURCE, /* a pod or a log stream */
    ROLE_STREAM, /* stdout or stderr */
    ROLE_FIELD,  /* CloudWatch Insights has {"field": KEY, "value": ...} */
    ROLE_PAIRS,  /* Loki has [[TIME, LINE], ...] */
    ROLE_OUTPUT, /* a notebook's, in pieces that end anywhere */
    ROLE_LINES,  /* a notebook's, in whole lines */
};

struct key {
    const char *name;
    enum role role;
};

static const struct key LOG_KEYS[] = {
    {"log", ROLE_MESSAGE},
    {"message", ROLE_MESSAGE},
    {"@message", ROLE_MESSAGE},
    {"MESSAGE", ROLE_MESSAGE},
    {"textPayload", ROLE_MESSAGE},
    {"line", ROLE_MESSAGE},
    {"_raw", ROLE_MESSAGE},
    {"logStreamName", ROLE_SOURCE},
    {"@logStream", ROLE_SOURCE},
    {"pod", ROLE_SOURCE},
    {"pod_name", ROLE_SOURCE},
    {"CONTAINER_ID", ROLE_SOURCE},
    {"stream", ROLE_STREAM},
    {"stream_name", ROLE_STREAM},
    {"field", ROLE_FIELD},
    {"values", ROLE_PAIRS},
    {0},
};

static const struct key NOTEBOOK_KEYS[] = {
    {"text", ROLE_OUTPUT},
    {"traceback", ROLE_LINES},
    {"text/plain", ROLE_LINES},
    {"name", ROLE_STREAM},
    {0},
};

struct level {
    bool is_array;
    enum role role;  /* of the value being read; an array has that of its key */
    enum role field; /* of the key that "field" named */
    bool has_field;
};

/* Loki splits one log among several streams, so its entries are held and put in order of time. */
struct timed_entry {
    int64_t time, order;
    size_t start, prefix_length, length;
};

struct json_export {
    struct filter filter;
    const struct key *keys;
    char learned_key[48];

    struct level levels[MAX_DEPTH];
    size_t depth;
    struct buf message, prefix, stream; /* of the entry being read */
    bool has_message;
    bool has_line_ends; /* messages end with a newline, so one that does not is a piece */
    size_t messages;
    struct pieces pieces;

    int64_t time; /* of a pair whose line is yet to come, else UNKNOWN */
    int64_t previous_time;
    bool descends;
    VEC(struct timed_entry) timed;
    struct buf timed_text;
};

static enum role role_of(const struct json_export *export, struct str name)
{
    if (name.len && str_is(name, export->learned_key))
        return ROLE_LEARNED;
    const struct key *key = export->keys;
    while (key->name && !str_is(name, key->name))
        key++;
    return key->role;
}

static void pass_message(struct json_export *export, enum role role)
{
    struct str text = buf_view(&export->message);
    bool has_end = str_ends(text, "\n");
    export->has_line_ends |= has_end && export->messages < 3;
    export->messages++;
    bool is_piece =
        role == ROLE_OUTPUT ||
        (role != ROLE_LINES && (export->has_line_ends || text.len == DOCKER_PIECE_SIZE));
    pieces_add(&export->pieces, &export->filter, buf_view(&export->stream),
               buf_view(&export->prefix), str_head(text, text.len - has_end), has_end || !is_piece);
    export->has_message = false;
    export->message.len = 0;
}

static void take_pair_item(struct json_export *export, struct str string)
{
    if (export->time == UNKNOWN) {
        export->time = number_or(json_raw_string(string), UNKNOWN);
        return;
    }
    struct buf *text = &export->timed_text;
    struct timed_entry entry = {export->time, (int64_t) export->timed.count, text->len,
                                export->prefix.len, 0};
    buf_add(text, buf_view(&export->prefix));
    json_unescape(text, string);
    entry.length = text->len - entry.start;
    VEC_PUSH(export->timed, entry);
    export->descends |= export->time < export->previous_time;
    export->previous_time = export->time;
    export->time = UNKNOWN;
}

static void take_value(struct json_export *export, struct level *level, struct str string)
{
    switch (level->role) {
    case ROLE_NONE:
        break;
    case ROLE_SOURCE:
        prefix_for_source(&export->prefix, string);
        break;
    case ROLE_STREAM:
        export->stream.len = 0;
        buf_add(&export->stream, string);
        break;
    case ROLE_FIELD:
        level->has_field = true;
        level->field = role_of(export, json_raw_string(string));
        break;
    case ROLE_PAIRS:
        take_pair_item(export, string);
        break;
    default:
        if (export->has_message && level->role == ROLE_MESSAGE)
            break;
        export->message.len = 0;
        json_unescape(&export->message, string);
        export->has_message = true;
        if (level->is_array || export->keys == NOTEBOOK_KEYS)
            pass_message(export, level->role);
    }
}

/* Levels beyond the limit share the last. */
static struct level *current_level(struct json_export *export)
{
    return &export->levels[MIN(export->depth, MAX_DEPTH - 1)];
}

static void take_bracket(struct json_export *export, char bracket)
{
    struct level left = *current_level(export);
    if (bracket == '[' || bracket == '{') {
        export->depth++;
        *current_level(export) = (struct level){.is_array = bracket == '[',
                                                .role = bracket == '[' ? left.role : ROLE_NONE};
        if (bracket == '{' && !left.is_array)
            export->previous_time = UNKNOWN;
    } else if (export->depth) {
        export->depth--;
        /* An entry is an item of a list, or a value at the top. */
        if (export->has_message && !left.has_field &&
            (!export->depth || current_level(export)->is_array))
            pass_message(export, ROLE_MESSAGE);
    }
}

static void take_tokens(struct json_export *export, struct str rest)
{
    for (struct json_token token; json_next_token(&rest, &token);) {
        struct level *level = current_level(export);
        if (token.kind == TOKEN_BRACKET) {
            take_bracket(export, token.text.ptr[0]);
        } else if (token.kind == TOKEN_STRING) {
            take_value(export, level, token.text);
        } else if (token.kind == TOKEN_KEY) {
            level->role = level->has_field && str_is(token.text, "\"value\"")
                              ? level->field
                              : role_of(export, json_raw_string(token.text));
        } else if (level->is_array &&
                   (level->role == ROLE_LEARNED || level->role == ROLE_MESSAGE)) {
            /* journald lists the bytes of a message that holds control characters. */
            buf_putc(&export->message, (char)token.number);
            export->has_message = true;
        }
    }
}

static void take_line(struct filter *filter, struct str line)
{
    struct json_export *export = (struct json_export *)filter;
    struct str before = str_before(line, "{\"");
    if (export->depth && !before.len && line.len && !export->levels[1].is_array)
        export->depth = 0; /* the line before was cut off */
    /* A line that starts with a tab is of a record that was printed as it is. */
    bool is_payload = str_starts(line, "\t");
    static const char json_start[] = "^\\s*(?:\\{\\s*(?:\"|$)|\\[\\s*(?:[[{\"]|$))";
    if (export->depth || (!is_payload && parser_find(filter->parser, json_start, line, NULL))) {
        take_tokens(export, line);
    } else if (!is_payload && before.len < line.len &&
               !header_find(filter->parser, before, &(struct header){0})) {
        export->prefix.len = 0;
        buf_add(&export->prefix, before);
        take_tokens(export, str_skip(line, before.len));
        export->depth = export->prefix.len = 0;
    } else {
        filter_pass(filter, line);
    }
}

static void finish(struct filter *filter)
{
    struct json_export *export = (struct json_export *)filter;
    if (export->has_message)
        pass_message(export, ROLE_MESSAGE);
    VEC_EACH (entry, export->timed)
        entry->order = export->descends ? -entry->order : entry->order;
    VEC_SORT_BY(export->timed, order, ASCENDING);
    VEC_SORT_BY(export->timed, time, ASCENDING);
    VEC_EACH (entry, export->timed) {
        struct str text =
            str_head(str_skip(buf_view(&export->timed_text), entry->start), entry->length);
        text.len -= str_ends(text, "\n");
        pieces_add(&export->pieces, filter, str_of(""), str_head(text, entry->prefix_length),
                   str_skip(text, entry->prefix_length), true);
    }
    pieces_finish(&export->pieces, filter);
    VEC_FREE(export->timed);
    buf_free(&export->timed_text);
    buf_free(&export->message);
    buf_free(&export->prefix);
    buf_free(&export->stream);
}

struct filter *json_export_open(const struct sample *sample)
{
    /* What stands before a header that is inside a string. Group 1 is its key, if that is there. */
    static const char in_string[] = "(?:\"([^\"\\\\]{1,40})\"\\s*:\\s*(?:\\[\\s*)?|^\\s*|[[,]\\s*)"
                                    "\"(?:[^\"\\\\]|\\\\.)*+$";
    static const char starts_json[] = "(?m)^\\s*(?:\\[\\s*)*\\{\\s*\"";
    static const char known_key[] = "^\\s*(?:\\[\\s*)*\\{\\s*(?=\")[^\\0]{0,4000}?\"(?:log|@?"
                                    "message|MESSAGE|textPayload|line|values|cell_type)\"";
    struct parser *parser = sample->parser;
    struct str before = sample->header.before, head = str_head(sample->text, 64 << 10);
    struct match match = {0};
    bool is_export =
        sample->has_header
            ? parser_find(parser, in_string,
                          str_skip(before, before.len - MIN(before.len, 64 << 10)), &match) &&
                  (match.group[1].len || parser_find(parser, starts_json, head, NULL))
            : parser_find(parser, known_key, head, NULL);
    if (!is_export)
        return NULL;
    struct json_export *export = MEM_COPY((struct json_export){
        .filter = {.take = take_line, .finish = finish}, .keys = LOG_KEYS, .time = UNKNOWN});
    if (str_contains(head, "\"cell_type\""))
        export->keys = NOTEBOOK_KEYS;
    else if (match.group[1].len && !str_is(match.group[1], "value"))
        memcpy(export->learned_key, match.group[1].ptr, match.group[1].len);
    return &export->filter;
}
