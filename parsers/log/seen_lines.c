#include "parsers/log/seen_lines.h"

enum {
    MAX_REMEMBERED = 1 << 17,
    MAX_THREAD_LAG_MS = 50, /* by which a thread's line may come after a later one */
    MAX_REMEMBERED_LAG_MS = 1000,
    MAX_SEARCHED = 1024, /* lines of one millisecond */
    HOUR_MS = 3600 * 1000,
};

/* A record's kind is at its start and its checksum at its end, and it can be a megabyte long. */
static line_mark mark_of(micros time, struct str text)
{
    enum {
        END = 128
    };
    struct str tail = str_skip(text, MAX(text.len, (size_t)2 * END) - END);
    uint64_t hash = str_hash(str_head(text, END)) + 3 * str_hash(tail) + text.len;
    return time / 1000 << LINE_HASH_BITS | (int64_t)(hash % (1u << LINE_HASH_BITS));
}

static size_t first_after(const struct seen_lines *seen, int64_t time_ms)
{
    return VEC_BISECT(line, seen->lines, line_mark_ms(*line) <= time_ms);
}

/* A copy goes on in the same order, so the search starts after the latest line if it can. A
 * program may log one line twice in a row, so that line itself is no match. */
static bool find(struct seen_lines *seen, line_mark line)
{
    const line_mark *lines = seen->lines.items;
    size_t start = first_after(seen, line_mark_ms(line) - 1);
    size_t count = first_after(seen, line_mark_ms(line)) - start;
    size_t from = seen->next > start && seen->next < start + count ? seen->next - start : 0;
    for (size_t i = 0; i < MIN(count, MAX_SEARCHED); i++) {
        size_t at = start + (from + i) % count;
        if (lines[at] == line && at + 1 != seen->next) {
            seen->next = at + 1;
            return true;
        }
    }
    return false;
}

static void insert(struct seen_lines *seen, line_mark line, size_t at)
{
    (void)VEC_ADD(seen->lines);
    line_mark *lines = seen->lines.items;
    memmove(lines + at + 1, lines + at, (seen->lines.count - 1 - at) * sizeof line);
    lines[at] = line;
    seen->next = at + 1;
}

static enum line_novelty add_out_of_order(struct seen_lines *seen, line_mark line)
{
    if (find(seen, line))
        return LINE_COPY;
    int64_t time_ms = line_mark_ms(line), back = line_mark_ms(*VEC_LAST(seen->lines)) - time_ms;
    bool is_winter_time = back > HOUR_MS - HOUR_MS / 6 && back <= HOUR_MS;
    if (is_winter_time) {
        seen->lines.count = 0;
        seen->set_back += (micros)HOUR_MS * 1000;
    } else if (time_ms < line_mark_ms(seen->lines.items[0]) && back > MAX_THREAD_LAG_MS) {
        return LINE_EARLIER;
    }
    size_t at = first_after(seen, time_ms);
    if (is_winter_time || (back <= MAX_REMEMBERED_LAG_MS && seen->lines.count - at <= MAX_SEARCHED))
        insert(seen, line, at);
    return LINE_NEW;
}

enum line_novelty seen_lines_add(struct seen_lines *seen, micros time, struct str text)
{
    if (time == UNKNOWN && !seen->lines.count)
        return LINE_NEW;
    seen->now = time == UNKNOWN ? seen->now : time;
    line_mark line = mark_of(seen->now, text);
    bool is_at_end = seen->next == seen->lines.count;
    if (seen->lines.count >= MAX_REMEMBERED && is_at_end) {
        const line_mark *end = seen->lines.items + seen->lines.count;
        seen->next = seen->lines.count /= 2;
        memmove(seen->lines.items, end - seen->next, seen->next * sizeof line);
    }
    int64_t ahead =
        seen->lines.count ? line_mark_ms(line) - line_mark_ms(*VEC_LAST(seen->lines)) : 1;
    if (ahead < 0 || (ahead == 0 && !is_at_end))
        return add_out_of_order(seen, line);
    VEC_PUSH(seen->lines, line);
    seen->next = seen->lines.count;
    return LINE_NEW;
}

line_marks seen_lines_finish(struct seen_lines *seen)
{
    line_marks lines = seen->lines;
    /* They are in order of time already, so only those of one millisecond need sorting. */
    for (size_t start = 0, end = 0; start < lines.count; start = end) {
        while (end < lines.count &&
               line_mark_ms(lines.items[end]) == line_mark_ms(lines.items[start]))
            end++;
        line_marks same_time = {.items = lines.items + start, .count = end - start};
        VEC_SORT_VALUES(same_time, ASCENDING);
    }
    *seen = (struct seen_lines){0};
    return lines;
}

void seen_lines_forget_last(struct seen_lines *seen)
{
    seen->lines.count -= seen->lines.count > 0;
    seen->next = MIN(seen->next, seen->lines.count);
}
