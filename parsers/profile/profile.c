#include "parsers/profile/profile.h"

#include "base/data/json_scan.h"
#include "parsers/profile/document.h"
#include "parsers/profile/names.h"
#include "parsers/profile/workload.h"

#include <math.h>

/* Within these, no sum or difference of two times overflows. */
static const int64_t LATEST_NS = INT64_MAX / 2 - (INT64_C(1) << 52), LONGEST_NS = INT64_C(1) << 50;

/* What a name alone says of an event. */
struct known_name {
    row_id label;
    bool has_workload;
};

struct numbering {
    struct map numbers;
    struct buf last;
    size_t last_number;
};

struct reader {
    struct parser *parser;
    struct profile_events *events;
    /* Keys are hashes, as sizes that change from call to call would fill memory with their text. */
    KEYED_VEC(struct known_name) names;
    struct map labels;
    struct numbering threads, devices, streams;
};

struct host_args {
    struct str external_id, sequence, correlation, source_hash, bytes;
    struct logged_inputs inputs;
};

static uint64_t hash_with(uint64_t hash, struct str text)
{
    return (hash << 7 | hash >> 57) * 0x9e3779b97f4a7c15u + str_hash(text);
}

/* Takes up to 18 digits, which cannot overflow. Checked arithmetic took a tenth of all the time. */
static int64_t take_digits(struct str *text)
{
    int64_t number = 0;
    size_t count = 0;
    for (size_t most = MIN(text->len, 18); count < most && is_digit(text->ptr[count]); count++)
        number = 10 * number + (text->ptr[count] - '0');
    *text = str_skip(*text, count);
    return count ? number : UNKNOWN;
}

/* Microseconds, with up to three decimals. A double would round a time since 1970. */
static bool read_time(struct str text, int64_t most, int64_t *ns)
{
    struct str rest = text;
    int64_t whole = take_digits(&rest);
    size_t decimals = str_eat(&rest, ".") ? rest.len : 0;
    int64_t part = decimals ? take_digits(&rest) : 0;
    if (whole != UNKNOWN && whole < most / 1000 && !rest.len && decimals <= 3) {
        *ns = whole * 1000 + part * (decimals == 1 ? 100 : decimals == 2 ? 10 : 1);
        return true;
    }
    double number = 1000 * json_number(text);
    *ns = isnan(number) ? 0 : llround(fmax(fmin(number, (double)most), (double)-most));
    return !isnan(number);
}

/* Ids only have to differ within a trace. */
static int32_t read_id(struct str text)
{
    int64_t id = take_digits(&text);
    return id == UNKNOWN || text.len ? UNKNOWN : (int32_t)(id & INT32_MAX);
}

static struct str *argument_for(struct host_args *args, struct str key)
{
    return str_is(key, "External id") || str_is(key, "external id") ? &args->external_id
           : str_is(key, "correlation")                             ? &args->correlation
           : str_is(key, "Input Dims") || str_is(key, "Input dims") ? &args->inputs.sizes
           : str_is(key, "Input Strides")                           ? &args->inputs.strides
           : str_is(key, "Input type")                              ? &args->inputs.types
           : str_is(key, "Concrete Inputs")                         ? &args->inputs.values
           : str_is(key, "Sequence number")                         ? &args->sequence
           : str_is(key, "kernel_hash")                             ? &args->source_hash
           : str_is(key, "bytes")                                   ? &args->bytes
                                                                    : NULL;
}

/* Stops once it has the member `last` and an external id, as the rest can be long. */
static void read_args(struct str text, struct host_args *args, const struct str *last)
{
    struct json_cursor cursor = json_enter(text);
    for (struct str key, value; !(last && last->len && args->external_id.len) &&
                                json_next_member(&cursor, &key, &value);) {
        struct str *member = argument_for(args, key);
        if (member)
            *member = value;
    }
}

static row_id add_label(struct reader *reader, struct label label)
{
    VEC_PUSH(reader->events->labels, label);
    return (row_id)reader->events->labels.count - 1;
}

static struct known_name find_name(struct reader *reader, enum category category, struct str name)
{
    uint64_t hash = hash_with(category, name);
    struct known_name *known = KEYED_ENTRY(reader->names, MAP_KEY(hash), {.label = UNKNOWN});
    if (known->label != UNKNOWN)
        return *known;
    struct pool *pool = reader->parser->pool;
    const char *text = text_or(json_text(pool, name), pool_text(pool, str_of("")));
    struct label label = label_of(pool, category, text);
    known->label = add_label(reader, label);
    known->has_workload = label.role == ROLE_GENERATED ||
                          (label.role == ROLE_OPERATOR && operator_moves_data(str_of(text)));
    return *known;
}

/* The label for a name with these arguments. */
static row_id find_call(struct reader *reader, row_id name, struct host_args *args)
{
    struct label label = reader->events->labels.items[name];
    if (label.family != FAMILY_ATTENTION && label.family != FAMILY_CONVOLUTION)
        args->inputs.values = str_of("");
    const struct str parts[] = {args->inputs.sizes, args->inputs.strides, args->inputs.types,
                                args->inputs.values, args->source_hash};
    uint64_t hash = (uint64_t)name;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_with(hash, parts[i]);
    int64_t *row = map_slot(&reader->labels, MAP_KEY(hash));
    if (*row != UNKNOWN)
        return (row_id)*row;
    struct pool *pool = reader->parser->pool;
    if (args->source_hash.len) {
        label.role = ROLE_GENERATED;
        label.subject = text_or(label.subject, label.name);
        label.source_hash = json_text(pool, args->source_hash);
        label.family = str_starts(str_of(label.name), "triton_") ? label.family : FAMILY_NONE;
    }
    label.work = workload_read(pool, &label, &args->inputs);
    return (row_id)(*row = add_label(reader, label));
}

/* The label for a copy or a memset of this size. */
static row_id find_copy(struct reader *reader, row_id name, int64_t bytes)
{
    int64_t *row = map_slot(&reader->labels, MAP_KEYS(name, bytes));
    if (*row != UNKNOWN)
        return (row_id)*row;
    struct label label = reader->events->labels.items[name];
    struct workload *work = pool_alloc(reader->parser->pool, sizeof *work);
    /* A copy within the device both reads and writes its memory. */
    work->bytes = (double)bytes * (str_contains(str_of(label.name), "DtoD") ? 2 : 1);
    work->flops = NAN;
    label.work = work;
    return (row_id)(*row = add_label(reader, label));
}

/* Numbers the ids, which some versions quote, as they come. Most events have the id of the one
 * before. */
static size_t number_of(struct numbering *numbering, struct str process, struct str thread)
{
    struct str ids[] = {json_unquoted(process), json_unquoted(thread)};
    struct str last = buf_view(&numbering->last);
    if (last.len == ids[0].len + ids[1].len + 1 && last.ptr[ids[0].len] == ' ' &&
        str_equal(str_head(last, ids[0].len), ids[0]) &&
        str_equal(str_skip(last, ids[0].len + 1), ids[1]))
        return numbering->last_number;
    numbering->last.len = 0;
    buf_add(&numbering->last, ids[0]);
    buf_putc(&numbering->last, ' ');
    buf_add(&numbering->last, ids[1]);
    return numbering->last_number = map_index(&numbering->numbers, buf_view(&numbering->last));
}

static row_id find_thread(struct reader *reader, const struct chrome_event *event)
{
    size_t row = number_of(&reader->threads, event->process, event->thread);
    if (row == reader->events->threads.count)
        VEC_PUSH(reader->events->threads, (struct host_thread){0});
    if (reader->events->pid == UNKNOWN)
        reader->events->pid = json_count(json_unquoted(event->process));
    return (row_id)row;
}

static void add_host_event(struct reader *reader, const struct chrome_event *event,
                           struct known_name name, struct host_event row)
{
    enum event_role role = reader->events->labels.items[name.label].role;
    /* A Triton kernel that the user wrote can have any name. */
    if (role == ROLE_NONE && !str_contains(event->args, "\"kernel_hash\""))
        return;
    bool has_workload = name.has_workload || role == ROLE_NONE;
    bool is_autograd = role == ROLE_FORWARD || role == ROLE_BACKWARD;
    struct host_args args = {0};
    read_args(event->args, &args,
              has_workload  ? NULL
              : is_autograd ? &args.sequence
                            : &args.external_id);
    row.label = has_workload ? find_call(reader, name.label, &args) : name.label;
    row.id = read_id(is_autograd ? args.sequence : args.external_id);
    row_id thread = find_thread(reader, event);
    VEC_PUSH(reader->events->threads.items[thread].events, row);
}

static void add_launch(struct reader *reader, const struct chrome_event *event,
                       struct host_event row)
{
    VEC_PUSH(reader->events->launches,
             (struct launch){.start_ns = row.start_ns,
                             .end_ns = row.start_ns + row.duration_ns,
                             .label = row.label,
                             .thread = find_thread(reader, event),
                             .correlation = read_id(json_member(event->args, "correlation"))});
}

static void add_device_event(struct reader *reader, const struct chrome_event *event,
                             enum category category, struct host_event row)
{
    struct host_args args = {0};
    read_args(event->args, &args, category == CATEGORY_KERNEL ? &args.correlation : NULL);
    int64_t bytes = args.bytes.len ? json_count(args.bytes) : UNKNOWN;
    size_t device = number_of(&reader->devices, event->process, str_of(""));
    size_t stream = number_of(&reader->streams, str_of(""), event->thread);
    VEC_PUSH(
        reader->events->work,
        (struct device_event){.start_ns = row.start_ns,
                              .duration_ns = row.duration_ns,
                              .label = bytes > 0 ? find_copy(reader, row.label, bytes) : row.label,
                              .correlation = read_id(args.correlation),
                              .external_id = read_id(args.external_id),
                              .device = (uint16_t)MIN(device, UINT16_MAX),
                              .stream = (uint16_t)MIN(stream, UINT16_MAX)});
}

static void read_event(void *context, const struct chrome_event *event)
{
    struct reader *reader = context;
    enum category category =
        event->category.len ? category_of(json_raw_string(event->category)) : CATEGORY_NONE;
    reader->events->has_stacks |= category == CATEGORY_PYTHON;
    if (category == CATEGORY_NONE || category == CATEGORY_PYTHON || !event->duration.len)
        return;
    struct known_name name = find_name(reader, category, event->name);
    struct host_event row = {.label = name.label};
    /* Kineto gives a range that is still open at the end of the trace a negative duration. */
    if (!read_time(event->duration, LONGEST_NS, &row.duration_ns) || row.duration_ns < 0)
        return;
    read_time(event->start, LATEST_NS, &row.start_ns);
    if (category == CATEGORY_OPERATOR || category == CATEGORY_ANNOTATION)
        add_host_event(reader, event, name, row);
    else if (category != CATEGORY_RUNTIME)
        add_device_event(reader, event, category, row);
    else if (reader->events->labels.items[name.label].role != ROLE_NONE)
        add_launch(reader, event, row);
}

static void read_member(void *context, struct str key, struct str value)
{
    struct reader *reader = context;
    struct str first;
    if (str_is(key, "distributedInfo") && json_count(json_member(value, "rank")) != UNKNOWN) {
        reader->events->rank = json_count(json_member(value, "rank"));
    } else if (str_is(key, "deviceProperties") && json_take_item(&value, &first)) {
        const char *name = json_text(reader->parser->pool, json_member(first, "name"));
        reader->events->device = name && *name ? name : NULL;
    }
}

void profile_parse(struct parser *parser, struct stream *stream)
{
    if (!(parser->options->needs & NEED_MATMULS))
        return;
    struct profile_events events = {
        .file = parser->file, .rank = parser_file_rank(parser), .pid = UNKNOWN};
    struct reader reader = {.parser = parser, .events = &events};
    document_read(parser, stream, &(struct document_visitor){read_event, read_member, &reader});
    if (events.threads.count || events.work.count)
        VEC_PUSH(parser->run->profile_events, events);
    else
        events_free(&events);
    KEYED_FREE(reader.names);
    map_free(&reader.labels);
    struct numbering *numberings[] = {&reader.threads, &reader.devices, &reader.streams};
    for (size_t i = 0; i < COUNT_OF(numberings); i++) {
        map_free(&numberings[i]->numbers);
        buf_free(&numberings[i]->last);
    }
}

bool profile_recognize(struct parser *parser, struct str head)
{
    static const char keys[] =
        "\"cat\"\\s*:\\s*\"(?:cpu_op|Operator|[Kk]ernel)\"|\"deviceProperties\"\\s*:";
    return parser_find(parser, "^\\s*(?:\\[\\s*)?\\{\\s*\"", head, NULL) &&
           (parser_find(parser, keys, head, NULL) ||
            (str_contains(head, "\"schemaVersion\"") && str_contains(head, "\"traceEvents\"")));
}
