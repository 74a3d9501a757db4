#include "reports/tlparse/reformat.h"

#include "base/bytes.h"
#include "base/data/json_writer.h"

#include <ctype.h>

enum {
    /* Of an array, in bytes: see put_strings(). */
    SHORTEST_ENDING = 8 << 10,
    LONGEST_ENDING = 1 << 20,
    PROBE_SIZE = 16,
};

/* `at` follows a backslash. */
static bool is_valid_escape(const char *at, const char *end)
{
    for (int digit = 1; *at == 'u' && digit <= 4; digit++)
        if (at + digit == end || !isxdigit((unsigned char)at[digit]))
            return false;
    return *at && strchr("\"\\/bfnrtu", *at);
}

/* The end of the string that starts at `at`, or NULL if it cannot be copied as it is. One damaged
 * string or number must not make a whole file unreadable. Python's own always pass. */
static const char *end_of_sound_string(const char *at, const char *end)
{
    if (end - ++at >= BYTE_QUARTER) {
        uint64_t stops = quarter_unprintable(at) | quarter_matches_any(at, "\"\\");
        if (stops && at[__builtin_ctzll(stops)] == '"')
            return at + __builtin_ctzll(stops) + 1;
    }
    uint64_t carry = 0;
    for (; end - at >= BYTE_BLOCK; at += BYTE_BLOCK) {
        uint64_t escaped = block_escaped(at, &carry), quotes = block_matches(at, '"');
        uint64_t ends = quotes & ~escaped, inside = (ends - 1) & ~ends;
        if (block_unprintable(at) & inside)
            return NULL;
        for (uint64_t rare = escaped & inside & ~(quotes | block_matches(at, 'n')); rare;
             rare &= rare - 1)
            if (!is_valid_escape(at + __builtin_ctzll(rare), end))
                return NULL;
        if (ends)
            return at + __builtin_ctzll(ends) + 1;
    }
    for (at -= carry; at < end && *at != '"'; at++)
        if ((signed char)*at < ' ' || (*at == '\\' && (++at == end || !is_valid_escape(at, end))))
            return NULL;
    return at < end ? at + 1 : NULL;
}

static bool eat_digit_run(struct str *text)
{
    size_t count = 0;
    while (count < text->len && is_digit(text->ptr[count]))
        count++;
    *text = str_skip(*text, count);
    return count > 0;
}

static bool is_sound_number(struct str text)
{
    str_eat(&text, "-");
    if (!str_eat(&text, "0") && !eat_digit_run(&text))
        return false;
    if (str_eat(&text, ".") && !eat_digit_run(&text))
        return false;
    if (!str_eat(&text, "e") && !str_eat(&text, "E"))
        return !text.len;
    if (!str_eat(&text, "+"))
        str_eat(&text, "-");
    return eat_digit_run(&text) && !text.len;
}

/* One call's arguments. */
struct job {
    struct reformatter *reformatter;
    struct buf *out, *spare;
    const char *end; /* of the text */
    int depth;       /* of the text in its document, or REFORMAT_COMPACT */
    const char *extras;
};

/* A member's place in the output, from its indentation to the comma after it. */
struct written_member {
    struct str key;
    size_t start, size;
};

struct written_item {
    const char *text;
    size_t start; /* in the output */
};

/* The put functions start at a value's first byte and return its end, or NULL if it is invalid. */
static const char *put_string(const struct job *job, const char *at)
{
    const char *end = end_of_sound_string(at, job->end);
    if (end) {
        buf_add(job->out, (struct str){at, (size_t)(end - at)});
        return end;
    }
    struct str rest = {at, (size_t)(job->end - at)}, quoted;
    if (!json_take_value(&rest, &quoted))
        return NULL;
    CLEANUP(buf_free) struct buf plain = {0};
    json_unescape(&plain, quoted);
    json_quote(job->out, buf_view(&plain));
    return rest.ptr;
}

static const char *put_scalar(const struct job *job, const char *at)
{
    struct str rest = {at, (size_t)(job->end - at)}, value;
    if (!json_take_value(&rest, &value))
        return NULL;
    bool is_kept = *at == 't' || *at == 'f' || *at == 'n' || is_sound_number(value);
    buf_add(job->out, is_kept ? value : str_of("null"));
    return rest.ptr;
}

static inline void start_line(const struct job *job, int level)
{
    static const char usual[16] = "\n              ";
    if (job->depth == REFORMAT_COMPACT)
        return;
    size_t size = 1 + 2 * (size_t)(job->depth + level);
    char *room = buf_room(job->out, size + sizeof usual);
    memcpy(room, usual, sizeof usual);
    if (size >= sizeof usual)
        memset(room + 1, ' ', size - 1);
    job->out->len += size;
}

static void end_member(const struct job *job, struct str key, size_t start)
{
    buf_putc(job->out, ',');
    VEC_PUSH(job->reformatter->members, (struct written_member){key, start, job->out->len - start});
}

static void put_extras(const struct job *job)
{
    for (struct str rest = str_of(job->extras), member; str_next_line(&rest, &member);) {
        size_t start = job->out->len;
        start_line(job, 1);
        buf_add(job->out, member);
        end_member(job, str_before(str_skip(member, 1), "\""), start);
    }
}

static inline int by_key(const void *a, const void *b)
{
    struct str x = ((const struct written_member *)a)->key;
    struct str y = ((const struct written_member *)b)->key;
    if (x.len && y.len && x.ptr[0] != y.ptr[0])
        return (unsigned char)x.ptr[0] - (unsigned char)y.ptr[0];
    int order = memcmp(x.ptr, y.ptr, MIN(x.len, y.len));
    return order ? order : COMPARE(x.len, y.len);
}

/* Stable. Most objects have a few members, which this sorts in half of sort_stable()'s time. */
static void sort_members(struct written_member *members, size_t count)
{
    enum {
        MOST_INSERTED = 16
    };
    if (count > MOST_INSERTED) {
        sort_stable(members, count, sizeof *members, by_key);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct written_member member = members[i];
        size_t at = i;
        for (; at && by_key(&member, &members[at - 1]) < 0; at--)
            members[at] = members[at - 1];
        members[at] = member;
    }
}

/* Of members with one key, the last stays. */
static void put_sorted(const struct job *job, struct written_member *members, size_t count)
{
    sort_members(members, count);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || !str_equal(members[i].key, members[i + 1].key))
            buf_add(job->out, (struct str){job->spare->data + members[i].start, members[i].size});
}

static const char *put_value(const struct job *job, const char *at, int level);

/* Keeps the part of the array that the last one ended with too, or else all of it. */
static void remember_ending(const struct job *job, struct reformatted_ending *ending,
                            const char *end)
{
    const struct written_item *item = job->reformatter->items.items;
    struct str all = {item->text, (size_t)(end - item->text)};
    size_t common = str_common_ending(all, buf_view(&ending->text));
    while (common >= SHORTEST_ENDING && (size_t)(end - item->text) > common &&
           item != VEC_LAST(job->reformatter->items))
        item++;
    ending->text.len = ending->written.len = 0;
    buf_add(&ending->text, (struct str){item->text, (size_t)(end - item->text)});
    buf_add(&ending->written, str_skip(buf_view(job->out), item->start));
}

/* Most of a trace is cache keys: arrays of strings that end with the same config. So the strings at
 * the start of an array are written here, and an ending that is known is only copied. Returns the
 * start of the first item that is left, or NULL. */
static const char *put_strings(const struct job *job, struct json_cursor *cursor, int level)
{
    struct reformatter *shared = job->reformatter;
    int indent = job->depth == REFORMAT_COMPACT ? 0 : job->depth + level;
    struct reformatted_ending *ending = &shared->endings[indent % COUNT_OF(shared->endings)];
    struct str known = ending->indent == indent ? buf_view(&ending->text) : str_of(""), no_key;
    const char *at, *first = cursor->at, *end = first;
    shared->items.count = 0;
    while ((at = json_next_start(cursor, &no_key)) && *at == '"' && at - first < LONGEST_ENDING &&
           level <= JSON_MAX_DEPTH) {
        if (known.len > PROBE_SIZE && (size_t)(job->end - at) >= known.len &&
            memcmp(at, known.ptr, PROBE_SIZE) == 0) {
            if (memcmp(at, known.ptr, known.len) == 0) {
                buf_add(job->out, buf_view(&ending->written));
                cursor->at = at + known.len;
                return json_next_start(cursor, &no_key);
            }
            known.len = 0; /* comparing again could take quadratic time */
        }
        VEC_PUSH(shared->items, (struct written_item){at, job->out->len});
        start_line(job, level);
        if (!(end = cursor->at = put_string(job, at)))
            return NULL;
        buf_putc(job->out, ',');
    }
    if (cursor->done && end - first >= SHORTEST_ENDING && end - first < LONGEST_ENDING) {
        ending->indent = indent;
        remember_ending(job, ending, end);
    }
    return at;
}

static void put_items(const struct job *job, struct json_cursor *cursor, int level)
{
    struct str no_key;
    for (const char *at = put_strings(job, cursor, level); at;) {
        start_line(job, level);
        cursor->at = put_value(job, at, level);
        buf_putc(job->out, ',');
        at = cursor->at ? json_next_start(cursor, &no_key) : NULL;
    }
}

/* Writes the members at the end of the spare buffer, and then copies them in order. For objects
 * inside them the two buffers change places. */
static void put_members(const struct job *job, struct json_cursor *cursor, int level)
{
    struct reformatter *shared = job->reformatter;
    struct job inner = *job;
    inner.out = job->spare;
    inner.spare = job->out;
    size_t first = shared->members.count, spare_size = job->spare->len;
    struct str key;
    for (const char *at; cursor->at && (at = json_next_start(cursor, &key));) {
        size_t start = inner.out->len;
        start_line(&inner, level);
        put_string(&inner, key.ptr - 1);
        buf_putc(inner.out, ':');
        if (job->depth != REFORMAT_COMPACT)
            buf_putc(inner.out, ' ');
        cursor->at = put_value(&inner, at, level);
        end_member(&inner, key, start);
    }
    if (level == 1 && job->extras)
        put_extras(&inner);
    if (cursor->done && shared->members.count > first)
        put_sorted(job, shared->members.items + first, shared->members.count - first);
    shared->members.count = first;
    job->spare->len = spare_size;
}

static const char *put_container(const struct job *job, const char *at, int level)
{
    struct json_cursor cursor = json_enter((struct str){at, (size_t)(job->end - at)});
    buf_putc(job->out, *at);
    size_t empty = job->out->len;
    (*at == '{' ? put_members : put_items)(job, &cursor, level + 1);
    if (job->out->len > empty) {
        job->out->len--; /* the last comma */
        start_line(job, level);
    }
    buf_putc(job->out, cursor.closer);
    return cursor.done ? cursor.at : NULL;
}

static const char *put_value(const struct job *job, const char *at, int level)
{
    if (level > JSON_MAX_DEPTH)
        return NULL;
    if (*at == '"')
        return put_string(job, at);
    return *at == '{' || *at == '[' ? put_container(job, at, level) : put_scalar(job, at);
}

bool reformat_json(struct reformatter *reformatter, struct buf *out, struct str text, int depth,
                   const char *extras)
{
    text = str_trim(text);
    if (!text.len)
        return false;
    struct job job = {reformatter, out, &reformatter->spare, text.ptr + text.len, depth, extras};
    size_t before = out->len;
    bool is_valid = put_value(&job, text.ptr, 0) == job.end;
    if (!is_valid)
        out->len = before;
    return is_valid;
}

void reformatter_free(struct reformatter *reformatter)
{
    VEC_FREE(reformatter->members);
    buf_free(&reformatter->spare);
    VEC_FREE(reformatter->items);
    for (size_t i = 0; i < COUNT_OF(reformatter->endings); i++) {
        buf_free(&reformatter->endings[i].text);
        buf_free(&reformatter->endings[i].written);
    }
}
