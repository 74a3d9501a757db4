#include "parsers/profile/document.h"

#include "base/bytes.h"
#include "base/data/json_scan.h"

enum {
    LOOKAHEAD = 64 << 10, /* that the window has before each value */
    CHUNK_SIZE = 256 << 10,
    MAX_VALUE_SIZE = 16 << 20,
};

struct window {
    struct parser *parser;
    struct stream *stream;
    struct buf bytes;
    struct str rest;     /* of `bytes` */
    const char *counted; /* the parser's line is that of this byte */
    bool ended;
};

static void count_lines(struct window *window)
{
    const char *at = window->counted, *end = window->rest.ptr;
    int64_t lines = 0;
    for (; end - at >= BYTE_BLOCK; at += BYTE_BLOCK)
        for (uint64_t ends = block_matches(at, '\n'); ends; ends &= ends - 1)
            lines++;
    for (; at < end; at++)
        lines += *at == '\n';
    window->parser->line += lines;
    window->counted = end;
}

/* Drops what is used, and at least doubles the rest. False at the end of the file. */
static bool refill(struct window *window)
{
    if (window->ended)
        return false;
    count_lines(window);
    size_t kept = window->rest.len, wanted = MAX(2 * kept, (size_t)CHUNK_SIZE);
    if (kept)
        memmove(window->bytes.data, window->rest.ptr, kept);
    window->bytes.len = kept;
    while (window->bytes.len < wanted && !window->ended)
        window->ended = !stream_append(window->stream, &window->bytes, wanted - window->bytes.len);
    window->rest = buf_view(&window->bytes);
    window->counted = window->rest.ptr;
    return window->bytes.len > kept;
}

static void note_damage(struct window *window, enum damage_kind kind)
{
    count_lines(window);
    parser_damage(window->parser, kind);
}

static bool is_separator(char c)
{
    return (unsigned char)c <= ' ' || c == ',' || c == ':';
}

/* Moves past white space, commas and colons. Returns the next byte, or 0 at the end. */
static char next_byte(struct window *window)
{
    for (;;) {
        size_t count = 0;
        while (count < window->rest.len && is_separator(window->rest.ptr[count]))
            count++;
        window->rest = str_skip(window->rest, count);
        if (window->rest.len >= LOOKAHEAD || !refill(window))
            return (char)(window->rest.len ? window->rest.ptr[0] : 0);
    }
}

static bool take_value(struct window *window, struct str *value)
{
    while (!json_take_value(&window->rest, value))
        if (window->rest.len > MAX_VALUE_SIZE || !refill(window))
            return false;
    return true;
}

static struct str *member_for(struct chrome_event *event, struct str key)
{
    return str_is(key, "ph")     ? &event->phase
           : str_is(key, "cat")  ? &event->category
           : str_is(key, "name") ? &event->name
           : str_is(key, "pid")  ? &event->process
           : str_is(key, "tid")  ? &event->thread
           : str_is(key, "ts")   ? &event->start
           : str_is(key, "dur")  ? &event->duration
           : str_is(key, "args") ? &event->args
                                 : NULL;
}

/* Half of a trace is arrows between events, and with stacks most of the rest is Python's calls. */
static bool is_unused(const struct chrome_event *event, const struct str *latest)
{
    return (latest == &event->phase && !str_is(*latest, "\"X\"")) ||
           (latest == &event->category && str_is(*latest, "\"python_function\""));
}

static bool take_event(struct str *rest, struct chrome_event *event)
{
    *event = (struct chrome_event){0};
    struct json_cursor cursor = json_enter(*rest);
    cursor.is_lax = true;
    for (struct str key, value; !cursor.done && json_next_member(&cursor, &key, &value);) {
        struct str *member = member_for(event, key);
        if (member)
            *member = value;
        if (is_unused(event, member))
            json_leave(&cursor);
    }
    if (cursor.done)
        *rest = str_skip(*rest, (size_t)(cursor.at - rest->ptr));
    return cursor.done;
}

/* Moves to the object after the next "},". No event has a list of objects inside it. */
static bool skip_to_next_event(struct str *rest)
{
    for (struct str after = *rest; str_cut(after, "}", NULL, &after);) {
        struct str next = str_trim(str_head(after, 64));
        if (str_eat(&next, ",") && str_starts(str_trim(next), "{")) {
            *rest = after;
            return true;
        }
    }
    return false;
}

/* Some versions of Kineto do not escape a name, which spoils that one event. */
static bool skip_bad_event(struct window *window)
{
    bool is_too_large = window->rest.len > MAX_VALUE_SIZE;
    struct str after = window->rest;
    bool has_next = skip_to_next_event(&after);
    if (!has_next && !is_too_large)
        return refill(window);
    note_damage(window, has_next ? DAMAGE_BAD_JSON : DAMAGE_TOO_LARGE);
    while (!skip_to_next_event(&window->rest)) {
        window->rest = str_skip(window->rest, window->rest.len - MIN(window->rest.len, 64));
        if (!refill(window))
            return false;
    }
    return true;
}

/* Each of these starts at its bracket, and returns false if the file ends before its closer. */
static bool read_events(struct window *window, const struct document_visitor *visitor)
{
    window->rest = str_skip(window->rest, 1);
    for (char next; (next = next_byte(window)) != ']';) {
        struct chrome_event event;
        if (take_event(&window->rest, &event))
            visitor->event(visitor->context, &event);
        else if (!next || !skip_bad_event(window))
            return false;
    }
    window->rest = str_skip(window->rest, 1);
    return true;
}

/* Moves past a member that is not valid, to the list of events. */
static bool skip_to_events(struct window *window)
{
    struct str before;
    if (!str_cut(window->rest, "\"traceEvents\"", &before, NULL) || !before.len)
        return false;
    note_damage(window, DAMAGE_BAD_JSON);
    window->rest = str_skip(window->rest, before.len);
    return true;
}

static bool read_members(struct window *window, const struct document_visitor *visitor)
{
    window->rest = str_skip(window->rest, 1);
    CLEANUP(buf_free) struct buf key = {0};
    bool is_whole = true;
    for (struct str value; is_whole && next_byte(window) != '}';) {
        if (!take_value(window, &value)) {
            is_whole = skip_to_events(window);
            continue;
        }
        key.len = 0;
        buf_add(&key, json_raw_string(value));
        if (next_byte(window) == '[' && str_is(buf_view(&key), "traceEvents"))
            is_whole = read_events(window, visitor);
        else if (take_value(window, &value))
            visitor->member(visitor->context, buf_view(&key), value);
        else
            is_whole = skip_to_events(window);
    }
    return is_whole;
}

void document_read(struct parser *parser, struct stream *stream,
                   const struct document_visitor *visitor)
{
    struct window window = {.parser = parser, .stream = stream, .rest = str_of("")};
    window.counted = window.rest.ptr;
    parser->line = 1;
    bool is_whole =
        next_byte(&window) == '[' ? read_events(&window, visitor) : read_members(&window, visitor);
    if (!is_whole && !stream_first_fault(stream))
        note_damage(&window, window.ended ? DAMAGE_TRUNCATED : DAMAGE_BAD_JSON);
    buf_free(&window.bytes);
}
