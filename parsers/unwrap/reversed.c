/* A log with its newest line first, as log viewers export it. It is held whole, in memory. */
#include "parsers/unwrap/filter.h"

struct reversed {
    struct filter filter;
    struct buf text;
    VEC(size_t) starts; /* of the entries in `text` */
};

static bool fits(struct parser *parser, uint64_t size)
{
    return size <= (uint64_t)MAX_DOCUMENT_MIB << 20 ||
           FAIL(parser->error,
                "%s has its newest line first, and is over the limit of %d MiB for that; "
                "reverse it with tac",
                parser->file, MAX_DOCUMENT_MIB);
}

static void take_entry(struct filter *filter, struct str entry)
{
    struct reversed *reversed = (struct reversed *)filter;
    if (!fits(filter->parser, reversed->text.len + entry.len))
        return;
    VEC_PUSH(reversed->starts, reversed->text.len);
    buf_add(&reversed->text, entry);
}

static void finish(struct filter *filter)
{
    struct reversed *reversed = (struct reversed *)filter;
    struct str rest = buf_view(&reversed->text);
    for (size_t i = reversed->starts.count; i-- && !error_is_set(filter->parser->error);) {
        filter_pass(filter, str_skip(rest, reversed->starts.items[i]));
        rest.len = reversed->starts.items[i];
    }
    buf_free(&reversed->text);
    VEC_FREE(reversed->starts);
}

struct filter *reversed_open(const struct sample *sample)
{
    /* Threads and clock changes make a few steps go the other way. */
    struct time_steps steps = sample_time_steps(sample);
    if (steps.backward < 2 || steps.backward <= 4 * steps.forward ||
        !fits(sample->parser, sample->file_size))
        return NULL;
    return MEM_COPY(
        (struct reversed){.filter = {.take = take_entry, .finish = finish, .takes_entries = true}});
}
