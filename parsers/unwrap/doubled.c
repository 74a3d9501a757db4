/* A log in which two collectors repeat every line, or two handlers every message. */
#include "input/prefix.h"
#include "parsers/unwrap/filter.h"

enum {
    MAX_GROUP_SIZE = 16 << 20
};

struct held_line {
    size_t start, length;
    uint64_t hash; /* without prefixes, as each copy may have its own time before it */
};

/* Holds a group: the lines from one header up to the next that differs from it. */
struct doubled {
    struct filter filter;
    uint64_t header_hash;
    struct buf text;
    VEC(struct held_line) lines;
    size_t passed, dropped;
};

static bool are_equal(const struct held_line *a, const struct held_line *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i].hash != b[i].hash)
            return false;
    return true;
}

/* The length of the message that starts these lines, if a copy follows it. Else 0. */
static size_t repeated_length(const struct held_line *lines, size_t count)
{
    enum {
        MAX_TRIES = 8
    };
    for (size_t length = 1, tries = 0; 2 * length <= count && tries < MAX_TRIES; length++) {
        tries += lines[length].hash == lines[0].hash;
        if (are_equal(lines, lines + length, length))
            return length;
    }
    return 0;
}

static void pass_lines(struct doubled *doubled, const struct held_line *line, size_t count)
{
    doubled->passed += count;
    for (; count-- && doubled->filter.next; line++)
        filter_pass(&doubled->filter, (struct str){doubled->text.data + line->start, line->length});
}

/* The first repeat in a group shows how many copies each message has. Further repeats were printed
 * by the program, and stay. */
static void pass_group(struct doubled *doubled)
{
    size_t count = doubled->lines.count, most_copies = SIZE_MAX;
    bool follows_repeat = true;
    for (size_t at = 0; at < count;) {
        const struct held_line *line = &doubled->lines.items[at];
        size_t length = repeated_length(line, follows_repeat ? count - at : MIN(count - at, 2));
        size_t copies = 1;
        while (length && copies < most_copies && at + (copies + 1) * length <= count &&
               are_equal(line, line + copies * length, length))
            copies++;
        follows_repeat = length > 0;
        most_copies = length && most_copies == SIZE_MAX ? copies : most_copies;
        length = MAX(length, 1);
        pass_lines(doubled, line, length);
        doubled->dropped += (copies - 1) * length;
        at += copies * length;
    }
    doubled->text.len = doubled->lines.count = 0;
}

static void take_line(struct filter *filter, struct str line)
{
    struct doubled *doubled = (struct doubled *)filter;
    struct parser *parser = filter->parser;
    struct prefixed_line bare = prefix_strip(parser->regexes, parser->options->prefix, line);
    struct header header;
    uint64_t header_hash = doubled->header_hash;
    if (!str_starts(bare.text, "\t") && timed_header_find(parser, bare.text, &header)) {
        bare.text = str_skip(bare.text, header.before.len);
        header_hash = str_hash(str_head(bare.text, (size_t)(header.text.ptr - bare.text.ptr)));
    }
    uint64_t hash = str_hash(bare.text) + bare.writer + (uint64_t)bare.rank;
    if (header_hash != doubled->header_hash ||
        (doubled->text.len > MAX_GROUP_SIZE && hash != VEC_LAST(doubled->lines)->hash))
        pass_group(doubled);
    doubled->header_hash = header_hash;
    VEC_PUSH(doubled->lines, (struct held_line){doubled->text.len, line.len, hash});
    buf_add(&doubled->text, line);
    buf_putc(&doubled->text, '\n');
}

static void finish(struct filter *filter)
{
    struct doubled *doubled = (struct doubled *)filter;
    pass_group(doubled);
    buf_free(&doubled->text);
    VEC_FREE(doubled->lines);
}

struct filter *doubled_open(const struct sample *sample)
{
    /* Without timestamps, a copy cannot be told from an event that happened twice. */
    struct str first = str_skip(sample->line, sample->header.before.len);
    if (!sample->header.stamp.len)
        return NULL;
    struct str rest = str_skip(sample->text, (size_t)(first.ptr + first.len - sample->text.ptr));
    if (!memmem(rest.ptr, rest.len, first.ptr, first.len))
        return NULL;

    struct doubled trial = {.filter = {.parser = sample->parser}};
    rest = str_skip(sample->text, (size_t)(sample->line.ptr - sample->text.ptr));
    for (struct str line; str_next_line(&rest, &line);)
        take_line(&trial.filter, line);
    finish(&trial.filter);
    if (trial.dropped * 4 < trial.passed)
        return NULL;
    return MEM_COPY((struct doubled){.filter = {.take = take_line, .finish = finish}});
}
