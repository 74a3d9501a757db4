#include "parsers/log/header.h"

static const micros DAY = (micros)86400 * MICROS_PER_SECOND;

static int two_digits(const char *at)
{
    return (at[0] - '0') * 10 + (at[1] - '0');
}

/* Takes "hh:mm:ss", whose digits were checked, and a fraction. */
static micros eat_time_of_day(struct str *rest)
{
    const char *at = rest->ptr;
    micros time = (two_digits(at) * 60 + two_digits(at + 3)) * 60 + two_digits(at + 6);
    time *= MICROS_PER_SECOND;
    *rest = str_skip(*rest, strlen("hh:mm:ss."));
    for (micros place = MICROS_PER_SECOND / 10; rest->len && is_digit(*rest->ptr); place /= 10) {
        time += (*rest->ptr - '0') * place;
        *rest = str_skip(*rest, 1);
    }
    return time;
}

static inline bool has_shape(struct str text, const char *shape)
{
    size_t length = strlen(shape);
    for (size_t i = 0; i < length; i++)
        if (i >= text.len || (shape[i] == '9' ? !is_digit(text.ptr[i]) : shape[i] != text.ptr[i]))
            return false;
    return true;
}

/* Takes "path:line]". The path may hold spaces, colons and brackets. */
static bool eat_origin(struct str *rest, struct str *origin)
{
    enum {
        MAX_ORIGIN = 4096
    };
    struct str window = str_head(*rest, MAX_ORIGIN);
    const char *limit = window.ptr + window.len;
    for (const char *at = window.ptr; (at = memchr(at, ']', (size_t)(limit - at))); at++) {
        size_t end = (size_t)(at - window.ptr), digits = end;
        while (digits && is_digit(window.ptr[digits - 1]))
            digits--;
        if (digits && digits < end && window.ptr[digits - 1] == ':') {
            *origin = str_head(window, end);
            *rest = str_skip(*rest, end + 1);
            return true;
        }
    }
    return false;
}

/* Takes the compile id and the artifact's name, and the spaces around them. */
static void eat_tags(struct str *rest, struct header *header)
{
    struct str tag, after;
    str_eat(rest, " ");
    if (str_starts(*rest, "[") && str_cut(str_skip(*rest, 1), "]", &tag, &after) &&
        compile_id_parse(tag, &header->id))
        *rest = str_skip(after, str_starts(after, " "));
    if (str_starts(*rest, "[__") && str_cut(str_skip(*rest, 3), "]", &tag, &after)) {
        header->artifact = tag;
        *rest = str_skip(after, str_starts(after, " "));
    }
}

bool header_parse_glog(struct str line, struct header *header)
{
    if (!line.len || !line.ptr[0] || !strchr("VIWECDF", line.ptr[0]) ||
        !has_shape(str_skip(line, 1), "9999 99:99:99.9"))
        return false;
    struct header parsed = {.style = HEADER_GLOG,
                            .month = two_digits(line.ptr + 1),
                            .day = two_digits(line.ptr + 3),
                            .id = NO_COMPILE_ID};
    struct str rest = str_skip(line, strlen("Lmmdd "));
    parsed.time_of_day = eat_time_of_day(&rest);
    parsed.stamp = str_skip(str_head(line, line.len - rest.len), 1);
    while (str_eat(&rest, " "))
        continue;
    if (!str_eat_digits(&rest, &parsed.pid) || !str_eat(&rest, " ") ||
        !eat_origin(&rest, &parsed.origin))
        return false;
    /* A header that was cut off in its path is followed by the next one. */
    struct str before, time;
    if (memchr(parsed.origin.ptr, ' ', parsed.origin.len) &&
        str_cut(parsed.origin, " ", &before, &time) && has_shape(time, "99:99:99.9"))
        return header_parse_glog(
            str_skip(line, (size_t)(time.ptr - line.ptr) - MIN(before.len, strlen("Lmmdd")) - 1),
            header);
    eat_tags(&rest, &parsed);
    parsed.text = rest;
    *header = parsed;
    return true;
}

static struct header from_logger(enum header_style style, const struct match *match,
                                 struct str logger)
{
    return (struct header){.style = style,
                           .before = match->before,
                           .pid = UNKNOWN,
                           .origin = logger,
                           .artifact = str_after(logger, ".__"),
                           .id = NO_COMPILE_ID,
                           .text = match->after};
}

/* From "mm-dd hh:mm:ss" and any fraction, whose digits were checked. */
static void set_stamp(struct header *header, struct str stamp)
{
    header->stamp = stamp;
    header->month = two_digits(stamp.ptr);
    header->day = two_digits(stamp.ptr + 3);
    stamp = str_skip(stamp, strlen("mm-dd "));
    header->time_of_day = eat_time_of_day(&stamp);
}

/* The logger's name and the level, in either order, as logging formats usually have them. */
static bool find_handler_header(struct parser *parser, struct str line, struct header *header)
{
    static const char pattern[] =
        "(?x) (?(DEFINE)(?<level>DEBUG|INFO|WARNING|ERROR|CRITICAL))"
        "(?| \\b(?&level)\\ +(torch\\.[\\w.]+):[\\w.]+:\\d+(?:\\ |$)" /* pytest */
        "  | \\b(?&level)[]\\ :|[-]+(torch\\._[\\w.]+)(?:\\]?\\ [-|]|[]:])(?:\\ |$)"
        "  | \\b(torch\\._[\\w.]+)[]\\ :|[-]+(?&level)(?:\\]?\\ [-|]|[]:])(?:\\ |$) )";
    struct match match;
    if (!parser_find(parser, pattern, line, &match))
        return false;
    *header = from_logger(HEADER_HANDLER, &match, match.group[2]);
    header->before.len = 0; /* usually a time, which no other line repeats */
    return true;
}

/* What is left must still be PyTorch's: an artifact's tag, or a compile id after a source line. */
static bool parse_cut_header(struct parser *parser, struct str line, struct header *header)
{
    static const char pattern[] =
        "^(?:[^][]{0,400}\\](?= \\[(?:__\\w+|!?\\d+/[\\d/_]+)\\])| ?(?=(?:\\[[!\\d/_]+\\] "
        ")?\\[__\\w+\\]))";
    struct match match;
    if (!parser_find(parser, pattern, line, &match))
        return false;
    struct header cut = {.style = HEADER_CUT, .pid = UNKNOWN, .id = NO_COMPILE_ID};
    eat_tags(&match.after, &cut);
    if (!cut.artifact.len && !str_contains(match.group[0], ".py:"))
        return false;
    cut.text = match.after;
    *header = cut;
    return true;
}

bool header_find(struct parser *parser, struct str line, struct header *header)
{
    static const char pattern[] =
        "(?x) ([VIWECDF]\\d{4}\\ \\d\\d:\\d\\d:\\d\\d\\.\\d+\\ +\\d+\\ [^\\]]{1,400}:\\d+\\])"
        " | \\[\\d{4}-(\\d\\d-\\d\\d\\ \\d\\d:\\d\\d:\\d\\d,\\d+)\\]\\ (?:\\[([!\\d/_]+)\\]\\ )?"
        "   (torch[\\w.]*):\\ \\[[A-Z]+\\]\\ ?"
        " | (?:DEBUG|INFO|WARNING|ERROR|CRITICAL):(torch[\\w.]*):";
    struct match match;
    if (header_parse_glog(line, header))
        return true;
    if (!parser_find(parser, pattern, line, &match))
        return find_handler_header(parser, line, header) || parse_cut_header(parser, line, header);
    if (match.group[1].len) {
        if (!header_parse_glog(str_skip(line, match.before.len), header))
            return false;
        header->before = match.before;
    } else if (match.group[2].len) {
        *header = from_logger(HEADER_BRACKET, &match, match.group[4]);
        set_stamp(header, match.group[2]);
        compile_id_parse(match.group[3], &header->id);
    } else {
        *header = from_logger(HEADER_SHORT, &match, match.group[5]);
    }
    return true;
}

#define VLLM "[A-Z]{4,8} (\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d)(?:\\.\\d+)? \\[?[^]]{1,200}:\\d+\\] ?"

static bool find_vllm(struct parser *parser, const char *pattern, struct str line,
                      struct header *header)
{
    struct match match;
    if (!parser_find(parser, pattern, line, &match))
        return false;
    *header = from_logger(HEADER_NONE, &match, str_of(""));
    set_stamp(header, match.group[1]);
    return true;
}

bool header_parse_vllm(struct parser *parser, struct str line, struct header *header)
{
    return find_vllm(parser, "^" VLLM, line, header);
}

bool timed_header_find(struct parser *parser, struct str line, struct header *header)
{
    return header_find(parser, line, header) ||
           find_vllm(parser, "(?=DEBUG|INFO|WARNING|ERROR)" VLLM, line, header);
}

bool header_is_foreign(const struct header *header)
{
    return header->style == HEADER_GLOG && header->id.attempt == UNKNOWN && !header->artifact.len &&
           !memchr(header->origin.ptr, '/', header->origin.len) &&
           !memchr(header->origin.ptr, '\\', header->origin.len);
}

micros wall_clock_read(struct wall_clock *clock, const struct header *header)
{
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    if (header->month < 1 || header->month > 12 || header->day < 1)
        return UNKNOWN;
    /* Only a log that has a line on 29 February can tell that it crossed one. */
    clock->leap |= header->month == 2 && header->day == 29;
    int days =
        days_before[header->month - 1] + header->day - 1 + (clock->leap && header->month > 2);
    micros time = clock->years + days * DAY + header->time_of_day;
    if (clock->latest - time > 300 * DAY && !clock->years) {
        clock->years = (365 + clock->leap) * DAY;
        time += clock->years;
    } else if (time - clock->latest > 300 * DAY && clock->years) {
        time -= clock->years; /* a thread's line from just before midnight */
    }
    clock->latest = MAX(clock->latest, time);
    return time;
}
