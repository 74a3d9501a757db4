#include "parsers/unwrap/filter.h"

#include "input/lines.h"

#include <inttypes.h>

bool timed_header_find(struct parser *parser, struct str line, struct header *header)
{
    static const char vllm[] =
        "(?:DEBUG|INFO|WARNING|ERROR) ((\\d\\d)-(\\d\\d) (\\d\\d):(\\d\\d):(\\d\\d))"
        "(?:\\.\\d+)? \\[?[\\w./]+:\\d+\\] ?";
    struct match match;
    if (header_find(parser, line, header))
        return true;
    if (!parser_find(parser, vllm, line, &match))
        return false;
    size_t start = (size_t)(match.group[0].ptr - line.ptr);
    int64_t minutes = number_or(match.group[4], 0) * 60 + number_or(match.group[5], 0);
    *header = (struct header){.before = str_head(line, start),
                              .stamp = match.group[1],
                              .month = (int)number_or(match.group[2], 0),
                              .day = (int)number_or(match.group[3], 0),
                              .time_of_day =
                                  (minutes * 60 + number_or(match.group[6], 0)) * MICROS_PER_SECOND,
                              .pid = UNKNOWN,
                              .text = str_skip(line, start + match.group[0].len)};
    return true;
}

struct sample sample_of(struct parser *parser, struct str text)
{
    struct sample sample = {.parser = parser, .text = text};
    for (struct str line; !sample.has_header && str_next_line(&text, &line);) {
        sample.has_header = timed_header_find(parser, line, &sample.header);
        if (sample.has_header || !str_trim(sample.line).len)
            sample.line = line;
    }
    return sample;
}

struct time_steps sample_time_steps(const struct sample *sample)
{
    enum {
        ENOUGH_STEPS = 16
    };
    struct time_steps steps = {0};
    struct map latest_by_pid = {0};
    struct header header;
    struct str rest = sample->has_header ? sample->text : str_of("");
    for (struct str line;
         steps.forward + steps.backward < ENOUGH_STEPS && str_next_line(&rest, &line);) {
        if (str_starts(line, "\t") || !timed_header_find(sample->parser, line, &header))
            continue;
        micros time = wall_clock_read(&(struct wall_clock){0}, &header);
        int64_t *latest = map_slot(&latest_by_pid, MAP_KEY(header.pid));
        if (time != UNKNOWN && *latest != UNKNOWN) {
            steps.forward += time > *latest;
            steps.backward += time < *latest;
        }
        *latest = time;
    }
    map_free(&latest_by_pid);
    return steps;
}

void filter_pass(const struct filter *filter, struct str entry)
{
    struct filter *next = filter->next;
    for (struct str line; !next->takes_entries && str_cut(entry, "\n", &line, NULL);) {
        next->take(next, line);
        entry = str_skip(entry, line.len + 1);
    }
    next->take(next, entry);
}

void pieces_add(struct pieces *pieces, const struct filter *filter, struct str stream,
                struct str prefix, struct str text, bool is_last)
{
    uint64_t key[] = {str_hash(stream), str_hash(prefix)};
    struct buf *held = KEYED_ENTRY(pieces->held, MAP_KEY(key), (struct buf){0});
    if (!held->len)
        buf_add(held, prefix);
    for (struct str line; prefix.len && str_cut(text, "\n", &line, NULL);) {
        buf_add(held, str_head(text, line.len + 1));
        buf_add(held, prefix);
        text = str_skip(text, line.len + 1);
    }
    buf_add(held, text);
    if (is_last || held->len > (size_t)MAX_LINE_MIB << 20) {
        filter_pass(filter, buf_view(held));
        held->len = 0;
    }
}

void pieces_finish(struct pieces *pieces, const struct filter *filter)
{
    VEC_EACH (held, pieces->held) {
        if (held->len)
            filter_pass(filter, buf_view(held));
        buf_free(held);
    }
    KEYED_FREE(pieces->held);
}

void prefix_for_source(struct buf *prefix, struct str source)
{
    prefix->len = 0;
    buf_printf(prefix, "[pod/%016" PRIx64 "] ", str_hash(source));
}
