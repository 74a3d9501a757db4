#include "parsers/unwrap/filter.h"

#include "input/lines.h"

#include <inttypes.h>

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
    CLEANUP(map_free) struct map latest_by_pid = {0};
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
    struct buf *held =
        KEYED_ENTRY(pieces->held, MAP_KEYS(str_hash(stream), str_hash(prefix)), (struct buf){0});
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
