#include "parsers/unwrap/unwrap.h"

#include "input/lines.h"
#include "parsers/unwrap/filter.h"

enum {
    SMALLEST_SAMPLE = 64 << 10,
    LARGEST_SAMPLE = 4 << 20,
    MAX_WRAPPERS = 4
};

/* The end of a chain of filters. */
struct collector {
    struct filter filter;
    struct buf text;
};

struct unwrapper {
    struct stream stream;
    struct lines lines;
    struct filter *first; /* NULL once finished */
    struct collector collector;
    struct str rest; /* of the collector's text */
    const char *cause_of_damage;
};

static void collect(struct filter *filter, struct str entry)
{
    struct buf *text = &((struct collector *)filter)->text;
    buf_add(text, entry);
    buf_putc(text, '\n');
}

static struct collector collector_create(struct parser *parser)
{
    return (struct collector){{.take = collect, .takes_entries = true, .parser = parser}, {0}};
}

/* Frees every filter of a chain but its collector. */
static void finish_chain(struct filter *filter, const struct collector *collector)
{
    for (struct filter *next; filter != &collector->filter; filter = next) {
        next = filter->next;
        if (filter->finish)
            filter->finish(filter);
        free(filter);
    }
}

static size_t fill_unwrapped(struct stream *stream, char *into, size_t capacity)
{
    struct unwrapper *unwrapper = (struct unwrapper *)stream;
    struct buf *text = &unwrapper->collector.text;
    if (!unwrapper->rest.len) {
        text->len = 0;
        for (struct str line; unwrapper->first && text->len < capacity &&
                              !error_is_set(unwrapper->first->parser->error);) {
            if (!lines_next(&unwrapper->lines, &line)) {
                finish_chain(unwrapper->first, &unwrapper->collector);
                unwrapper->first = NULL;
            } else if (unwrapper->lines.too_long) {
                parser_damage(unwrapper->first->parser, DAMAGE_LINE_TOO_LONG);
            } else {
                unwrapper->first->take(unwrapper->first, line);
            }
        }
        unwrapper->rest = buf_view(text);
    }
    return stream_copy(&unwrapper->rest, into, capacity);
}

static void release_unwrapper(struct stream *stream)
{
    struct unwrapper *unwrapper = (struct unwrapper *)stream;
    struct parser *parser = unwrapper->collector.filter.parser;
    if (unwrapper->first)
        finish_chain(unwrapper->first, &unwrapper->collector);
    VEC_EACH (damage, parser->run->damage)
        if (unwrapper->cause_of_damage &&
            (damage->kind == DAMAGE_BAD_CHECKSUM || damage->kind == DAMAGE_BAD_PAYLOAD))
            parser_warn(parser,
                        "in %s %s, and some payloads could not be restored; copy the "
                        "trace as a file instead",
                        parser->file, unwrapper->cause_of_damage);
    lines_free(&unwrapper->lines);
    buf_free(&unwrapper->collector.text);
}

/* The choice of filters for a file. */
struct plan {
    struct sample sample; /* of the output of the filters so far */
    struct buf text;      /* that the sample points into, once there is a filter */
    VEC(struct filter *) filters;
};

/* If the sample needs this filter, adds it, and runs the sample through a second instance. */
static bool try_filter(struct plan *plan, filter_opener *open)
{
    struct parser *parser = plan->sample.parser;
    struct filter *trial = open(&plan->sample);
    if (!trial)
        return false;
    VEC_PUSH(plan->filters, open(&plan->sample));
    struct collector collector = collector_create(parser);
    trial->parser = parser;
    trial->next = &collector.filter;
    for (struct str rest = plan->sample.text, line; str_next_line(&rest, &line);)
        trial->take(trial, line);
    finish_chain(trial, &collector);
    buf_free(&plan->text);
    plan->text = collector.text;
    plan->sample = sample_of(parser, buf_view(&plan->text));
    return true;
}

/* A job's own output, or one long message, can fill the start of a log. */
static struct sample take_sample(struct parser *parser, struct stream *stream)
{
    for (size_t size = SMALLEST_SAMPLE;; size *= 4) {
        struct sample sample = sample_of(parser, stream_peek(stream, size));
        struct time_steps steps = sample_time_steps(&sample);
        if (steps.forward + steps.backward >= 4 || sample.text.len < size || size >= LARGEST_SAMPLE)
            return sample;
    }
}

struct stream *unwrap_open(struct parser *parser, struct stream *below)
{
    struct plan plan = {.sample = take_sample(parser, below)};
    plan.sample.file_size = below->size;
    /* These nest in any order, as when CloudWatch exports Docker's lines as CSV. */
    while (plan.filters.count < MAX_WRAPPERS &&
           (try_filter(&plan, line_numbers_open) || try_filter(&plan, cri_open) ||
            try_filter(&plan, csv_export_open) || try_filter(&plan, json_export_open)))
        continue;
    try_filter(&plan, reversed_open);
    try_filter(&plan, doubled_open);
    try_filter(&plan, tabs_open);
    buf_free(&plan.text);
    if (!plan.filters.count)
        return NULL;

    struct unwrapper *unwrapper = mem_alloc(sizeof *unwrapper);
    *unwrapper = (struct unwrapper){
        .stream = {.fill = fill_unwrapped, .release = release_unwrapper, .below = below},
        .lines = {.stream = below},
        .first = &unwrapper->collector.filter,
        .collector = collector_create(parser)};
    while (plan.filters.count) {
        struct filter *filter = plan.filters.items[--plan.filters.count];
        filter->parser = parser;
        filter->next = unwrapper->first;
        unwrapper->first = filter;
        unwrapper->cause_of_damage = text_or(unwrapper->cause_of_damage, filter->cause_of_damage);
    }
    VEC_FREE(plan.filters);
    return &unwrapper->stream;
}

bool unwrap_is_json_export(struct parser *parser, struct str head)
{
    struct sample sample = sample_of(parser, head);
    struct filter *filter = json_export_open(&sample);
    bool is_export = filter && (sample.has_header || str_ends(str_of(parser->file), ".ipynb"));
    free(filter);
    return is_export;
}
