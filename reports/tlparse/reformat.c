#include "reports/tlparse/reformat.h"

#include "base/bytes.h"
#include "base/data/json_writer.h"

#include <ctype.h>

/* `at` follows a backslash. */
static bool is_valid_escape(const char *at, const char *end)
{
    for (int digit = 1; *at == 'u' && digit <= 4; digit++)
        if (at + digit == end || !isxdigit((unsigned char)at[digit]))
            return false;
    return *at && strchr("\"\\/bfnrtu", *at);
}

/* The scanner checks only the structure. One damaged string or number must not make a whole file
 * unreadable, so those are checked here. Python's own always pass. `text` is a whole string, so a
 * backslash is never its last byte, and the bytes up to `readable` can be read. */
static bool is_sound_string(struct str text, const char *readable)
{
    const char *at = text.ptr, *end = at + text.len;
    if (text.len <= BYTE_QUARTER && readable - at >= BYTE_QUARTER &&
        !((quarter_unprintable(at) | quarter_matches(at, '\\')) & ((1U << text.len) - 1)))
        return true;
    uint64_t carry = 0;
    for (; at < end && readable - at >= BYTE_BLOCK; at += BYTE_BLOCK) {
        uint64_t inside = end - at < BYTE_BLOCK ? (UINT64_C(1) << (end - at)) - 1 : UINT64_MAX;
        uint64_t rare = block_escaped(at, &carry) & inside;
        if (block_unprintable(at) & inside)
            return false;
        if (rare)
            rare &= ~(block_matches(at, '"') | block_matches(at, 'n'));
        for (; rare; rare &= rare - 1)
            if (!is_valid_escape(at + __builtin_ctzll(rare), end))
                return false;
    }
    for (at -= carry && at < end; at < end; at++)
        if ((signed char)*at < ' ' || (*at == '\\' && !is_valid_escape(++at, end)))
            return false;
    return true;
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
    struct buf *out;
    struct str text;
    bool is_shallow; /* the nodes do not list what is inside the text's own members */
};

static void put_string(const struct job *job, struct str quoted)
{
    if (is_sound_string(quoted, job->text.ptr + job->text.len)) {
        buf_add(job->out, quoted);
        return;
    }
    struct buf plain = {0};
    json_unescape(&plain, quoted);
    json_quote(job->out, buf_view(&plain));
    buf_free(&plain);
}

static void start_line(struct buf *out, int depth)
{
    if (depth == REFORMAT_COMPACT)
        return;
    size_t indent = 2 * (size_t)depth;
    char *room = buf_room(out, indent + 1);
    room[0] = '\n';
    memset(room + 1, ' ', indent);
    out->len += indent + 1;
}

static inline int by_key(const void *a, const void *b)
{
    struct str x = (*(const struct json_node *const *)a)->key;
    struct str y = (*(const struct json_node *const *)b)->key;
    if (x.len && y.len && x.ptr[0] != y.ptr[0])
        return (unsigned char)x.ptr[0] - (unsigned char)y.ptr[0];
    int order = memcmp(x.ptr, y.ptr, MIN(x.len, y.len));
    return order ? order : COMPARE(x.len, y.len);
}

/* Stable. Most objects have a few members, which this sorts in half of sort_stable()'s time. */
static void sort_members(const struct json_node **members, size_t count)
{
    enum {
        MOST_INSERTED = 16
    };
    if (count > MOST_INSERTED) {
        sort_stable(members, count, sizeof(void *), by_key);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct json_node *member = members[i];
        size_t at = i;
        for (; at && by_key(&member, &members[at - 1]) < 0; at--)
            members[at] = members[at - 1];
        members[at] = member;
    }
}

static void put_value(const struct job *job, const struct json_node *node, int depth);

/* An extra has size 0, and is written as it stands. */
static void put_member(const struct job *job, const struct json_node *node, int depth)
{
    if (node->size) {
        put_string(job, (struct str){node->key.ptr - 1, node->key.len + 2});
    } else {
        buf_putc(job->out, '"');
        buf_add(job->out, node->key);
        buf_putc(job->out, '"');
    }
    buf_putc(job->out, ':');
    if (depth != REFORMAT_COMPACT)
        buf_putc(job->out, ' ');
    if (node->size)
        put_value(job, node, depth);
    else
        buf_add(job->out, node->value);
}

/* Of members with one key, the last is kept. */
static void put_container(const struct job *job, const struct json_node *node, int depth,
                          const struct json_node *extras, size_t extra_count)
{
    struct reformatter *shared = job->reformatter;
    bool is_object = node->value.ptr[0] == '{', any = false;
    size_t first = shared->children.count;
    for (const struct json_node *child = node + 1; child < node + node->size; child += child->size)
        VEC_PUSH(shared->children, child);
    for (size_t i = 0; is_object && i < extra_count; i++)
        VEC_PUSH(shared->children, &extras[i]);
    size_t end = shared->children.count;
    if (is_object && end - first > 1)
        sort_members(shared->children.items + first, end - first);

    int inner = depth == REFORMAT_COMPACT ? depth : depth + 1;
    buf_putc(job->out, node->value.ptr[0]);
    for (size_t i = first; i < end; i++) {
        const struct json_node *child = shared->children.items[i];
        if (is_object && i + 1 < end && str_equal(child->key, shared->children.items[i + 1]->key))
            continue;
        if (any)
            buf_putc(job->out, ',');
        any = true;
        start_line(job->out, inner);
        (is_object ? put_member : put_value)(job, child, inner);
    }
    if (any)
        start_line(job->out, depth);
    buf_putc(job->out, is_object ? '}' : ']');
    shared->children.count = first;
}

static bool is_container(struct str value)
{
    return value.ptr[0] == '{' || value.ptr[0] == '[';
}

static void put_value(const struct job *job, const struct json_node *node, int depth)
{
    char first = node->value.ptr[0];
    if (first == '"')
        put_string(job, node->value);
    else if (is_container(node->value) && job->is_shallow)
        reformat_json(job->reformatter, job->out, node->value, depth, NULL, 0);
    else if (is_container(node->value))
        put_container(job, node, depth, NULL, 0);
    else if (first == 't' || first == 'f' || first == 'n' || is_sound_number(node->value))
        buf_add(job->out, node->value);
    else
        buf_puts(job->out, "null");
}

/* Lists a container and its own members. False unless `text` is one valid container. */
static bool list_members(struct str text, json_nodes *nodes)
{
    struct json_cursor cursor = json_enter(text);
    struct json_node member = {.size = 1};
    VEC_PUSH(*nodes, (struct json_node){.value = text});
    while (json_next_member(&cursor, &member.key, &member.value) ||
           json_next_item(&cursor, &member.value))
        VEC_PUSH(*nodes, member);
    nodes->items[0].size = nodes->count;
    return cursor.done && cursor.at == cursor.end;
}

bool reformat_json(struct reformatter *reformatter, struct buf *out, struct str text, int depth,
                   const struct json_node *extras, size_t extra_count)
{
    /* Listing every value of a larger text at once could take twenty times its size. */
    enum {
        LARGEST_LISTED = 1 << 20
    };
    text = str_trim(text);
    struct job job = {reformatter, out, text, text.len > LARGEST_LISTED && is_container(text)};
    json_nodes members = {0}, *nodes = job.is_shallow ? &members : &reformatter->nodes;
    bool is_valid = (job.is_shallow ? list_members : json_list_nodes)(text, nodes);
    if (is_valid && is_container(text))
        put_container(&job, nodes->items, depth, extras, extra_count);
    else if (is_valid)
        put_value(&job, nodes->items, depth);
    VEC_FREE(members);
    return is_valid;
}

void reformatter_free(struct reformatter *reformatter)
{
    VEC_FREE(reformatter->nodes);
    VEC_FREE(reformatter->children);
}
