#include "parsers/trace/trace.h"

#include "parsers/trace/checksum.h"
#include "parsers/trace/records.h"

#include <md5.h>

/* Unused payloads up to this size are held anyway, to tell whether the file's last was cut. */
enum {
    HELD_UNUSED = 1 << 20
};
enum {
    MAX_WRITERS = 1 << 17
};

/* A record whose payload lines are still coming. Its views point into `line`. */
struct waiting {
    bool active;
    size_t slot;
    micros time;
    struct record record;
    struct record_rules rules;
    struct str learned_prefix;
    size_t added_ending; /* bytes */
    bool is_copy;        /* of a record that has been read, so only the sink gets it */
    bool wanted, overflowed;
    bool is_verified; /* the payload so far matches the checksum */
    size_t payload_lines;
    struct buf line, payload;
    struct str in_place; /* the payload, while it is all in the scanner's block and not copied */
};

struct trace {
    struct parser *parser;
    struct process_table table;
    VEC(struct trace_state) trace_states; /* by slot */
    VEC(struct waiting) waiting;          /* by slot */
    size_t latest;                        /* the slot of the last header */
    size_t borrower;                      /* the only slot whose payload may be in place */
    bool skips_payload;                   /* that header was damaged, and is counted already */
    struct map slot_of_writer;
    struct map slot_of_prefix; /* by what stood before a header: its hash, and its shape */
    struct map file_names;
    struct rule_cache rule_cache;
    struct checksums *checksums;
};

struct trace *trace_create(struct parser *parser)
{
    struct trace *trace = mem_alloc(sizeof *trace);
    *trace = (struct trace){.parser = parser,
                            .table = {parser, .source = SOURCE_TRACE},
                            .checksums = checksums_create(parser)};
    return trace;
}

static struct record_context scope_of(struct trace *trace, size_t slot)
{
    return (struct record_context){.parser = trace->parser,
                                   .pool = trace->parser->pool,
                                   .process = process_table_process(&trace->table, slot),
                                   .trace_state = &trace->trace_states.items[slot],
                                   .file_names = &trace->file_names};
}

static void deliver(struct trace *trace, struct waiting *waiting, bool may_be_cut)
{
    if (!waiting->active)
        return;
    waiting->active = false;
    struct parser *parser = trace->parser;
    struct record *record = &waiting->record;
    int64_t current_line = parser->line;
    parser->line = record->line;

    bool lost = waiting->overflowed && waiting->wanted;
    record->payload = waiting->overflowed     ? str_of("")
                      : waiting->in_place.len ? waiting->in_place
                                              : buf_view(&waiting->payload);
    waiting->in_place.len = 0;
    struct record_context context = scope_of(trace, waiting->slot);
    if (waiting->is_copy) {
        context.compile =
            trace_state_compile(&context, trace_state_find(context.trace_state, record->id));
        waiting->rules = (struct record_rules){.is_known = true};
    } else {
        trace_state_enter(&context, record, waiting->time);
    }
    bool usable = records_parse(&context, record, &waiting->rules);
    if (lost || !usable)
        parser_damage(parser, lost ? DAMAGE_TOO_LARGE : DAMAGE_BAD_PAYLOAD);
    else if (record->checksum.len && !waiting->overflowed && !waiting->is_verified &&
             (waiting->wanted || may_be_cut || !waiting->payload_lines))
        checksums_add(trace->checksums, record->payload, record->checksum, record->line);
    if (waiting->payload.capacity > (size_t)4 * HELD_UNUSED)
        buf_free(&waiting->payload);
    parser->line = current_line;
}

static struct str moved(struct str view, struct str from, const struct buf *to)
{
    return view.len ? (struct str){to->data + (view.ptr - from.ptr), view.len} : str_of("");
}

/* The line is gone by the time that the payload is complete. */
static void keep_line(struct waiting *waiting, const struct header *header)
{
    struct record *record = &waiting->record;
    const char *start = header->stamp.ptr - 1 - header->before.len;
    struct str line = {start, (size_t)(header->text.ptr + header->text.len - start)};
    waiting->line.len = 0;
    buf_add(&waiting->line, line);
    waiting->learned_prefix = header->before;
    struct str *views[] = {&record->stamp,          &record->origin,   &record->envelope,
                           &record->kind,           &record->body,     &record->name,
                           &record->stack,          &record->subgraph, &record->checksum,
                           &waiting->learned_prefix};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        *views[i] = moved(*views[i], line, &waiting->line);
}

static struct waiting *waiting_for(struct trace *trace, const struct line_origin *origin)
{
    int64_t slot = UNKNOWN;
    if (origin->writer || origin->rank != UNKNOWN) {
        struct line_origin writer = {UNKNOWN, origin->rank, origin->writer};
        slot = map_get(&trace->slot_of_writer, MAP_KEY(writer));
    }
    if (slot < 0)
        slot = (int64_t)trace->latest;
    return trace->waiting.count && trace->waiting.items[slot].active ? &trace->waiting.items[slot]
                                                                     : NULL;
}

void trace_interrupt(struct trace *trace, struct line_origin origin)
{
    struct waiting *waiting = waiting_for(trace, &origin);
    if (waiting)
        deliver(trace, waiting, true);
}

/* A hash that ignores which digits a prefix has, as it may hold a time. */
static uint64_t prefix_shape(struct str prefix)
{
    uint64_t hash = 1;
    for (size_t i = 0; prefix.ptr && i < prefix.len; i++)
        hash =
            hash * 0x100000001b3u ^ (is_digit(prefix.ptr[i]) ? '0' : (unsigned char)prefix.ptr[i]);
    return hash;
}

static size_t find_slot(struct trace *trace, struct line_origin origin, const struct record *record,
                        const struct header *header, bool *is_copy)
{
    struct str learned_prefix = header->before;
    struct line_origin writer = {UNKNOWN, origin.rank, origin.writer};
    if (record->rank != UNKNOWN)
        origin.rank = record->rank;
    size_t slot = process_table_take_line(&trace->table, origin, header, record->id, is_copy);
    if (slot == trace->trace_states.count) {
        trace_state_init(VEC_ADD(trace->trace_states));
        (void)VEC_ADD(trace->waiting);
    }
    if (trace->slot_of_writer.count > MAX_WRITERS) { /* a prefix that changes on every line */
        map_free(&trace->slot_of_writer);
        map_free(&trace->slot_of_prefix);
    }
    if (writer.writer || writer.rank != UNKNOWN)
        *map_slot(&trace->slot_of_writer, MAP_KEY(writer)) = (int64_t)slot;
    if (learned_prefix.len) {
        uint64_t keys[] = {str_hash(learned_prefix), prefix_shape(learned_prefix)};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            *map_slot(&trace->slot_of_prefix, MAP_KEY(keys[i])) = (int64_t)slot;
        writer.writer += str_hash(learned_prefix);
        *map_slot(&trace->slot_of_writer, MAP_KEY(writer)) = (int64_t)slot;
    }
    return slot;
}

static void copy_payload(struct waiting *waiting)
{
    buf_add(&waiting->payload, waiting->in_place);
    waiting->in_place.len = 0;
}

/* The record before a copy may have been cut off, or have gained the payload lines that the copy
 * begins with. So it keeps the lines that match its checksum. If none do, its copy will count. */
static void settle_before_copy(struct trace *trace, size_t slot)
{
    struct waiting *waiting = &trace->waiting.items[slot];
    if (!waiting->active || waiting->is_copy || waiting->overflowed)
        return;
    copy_payload(waiting);
    MD5_CTX so_far;
    MD5Init(&so_far);
    struct str all = buf_view(&waiting->payload);
    bool has_more = true;
    for (struct str rest = all, line; has_more;) {
        char hex[MD5_DIGEST_STRING_LENGTH];
        has_more = str_cut(rest, "\n", &line, &rest);
        MD5Update(&so_far, (const uint8_t *)line.ptr, line.len);
        MD5_CTX ended = so_far;
        if (str_is(waiting->record.checksum, MD5End(&ended, hex))) {
            waiting->payload.len = all.len - rest.len - has_more;
            return;
        }
        MD5Update(&so_far, (const uint8_t *)"\n", 1);
    }
    waiting->is_copy = true;
    seen_lines_forget_last(&trace->table.entries.items[slot].seen);
}

struct str trace_record(struct trace *trace, const struct header *header,
                        const struct record *scanned, struct line_origin origin, struct str ending)
{
    struct record parsed;
    const struct record *record = scanned ? scanned : &parsed;
    if (!scanned && !record_from_header(header, &parsed)) {
        trace_interrupt(trace, origin);
        parser_damage(trace->parser, DAMAGE_BAD_JSON);
        trace->skips_payload = true;
        return header->text;
    }
    trace->skips_payload = false;
    bool is_copy;
    size_t slot = find_slot(trace, origin, record, header, &is_copy);
    if (is_copy)
        settle_before_copy(trace, slot);
    /* Without prefixes, only the latest record can take more lines. */
    if (!origin.writer && origin.rank == UNKNOWN && !header->before.len)
        deliver(trace, &trace->waiting.items[trace->latest], slot != trace->latest);
    struct waiting *waiting = &trace->waiting.items[trace->latest = slot];
    deliver(trace, waiting, false);

    struct record_context context = scope_of(trace, slot);
    waiting->active = true;
    waiting->is_copy = is_copy;
    waiting->slot = slot;
    waiting->record = *record;
    waiting->record.line = trace->parser->line;
    waiting->rules = *rule_cache_match(&trace->rule_cache, record);
    waiting->time = process_table_time(&trace->table, slot, header);
    waiting->payload.len = waiting->payload_lines = 0;
    waiting->overflowed = waiting->is_verified = false;
    waiting->added_ending = ending.len;
    waiting->wanted =
        record->checksum.len && records_want_payload(&context, &waiting->record, &waiting->rules);
    if (record->checksum.len)
        keep_line(waiting, header);
    else
        deliver(trace, waiting, false);
    return str_skip(header->text, record->envelope.len);
}

static size_t payload_limit(const struct waiting *waiting)
{
    return waiting->wanted ? (size_t)MAX_PAYLOAD_MIB << 20 : HELD_UNUSED;
}

static void add_payload(struct waiting *waiting, struct str text, struct str ending, size_t lines)
{
    copy_payload(waiting);
    waiting->is_verified = false;
    waiting->overflowed |= waiting->payload.len + text.len + ending.len > payload_limit(waiting);
    if (!waiting->overflowed) {
        if (waiting->payload_lines)
            buf_putc(&waiting->payload, '\n');
        buf_add(&waiting->payload, text);
        buf_add(&waiting->payload,
                str_head(ending, ending.len - MIN(ending.len, waiting->added_ending)));
    }
    waiting->payload_lines += lines;
}

bool trace_payload_lines(struct trace *trace, const struct scanned_line *line)
{
    struct waiting *waiting = waiting_for(trace, &(struct line_origin){UNKNOWN, UNKNOWN, 0});
    if (!waiting || waiting->added_ending)
        return false;
    if (waiting->payload_lines || line->payload.len > payload_limit(waiting)) {
        add_payload(waiting, line->payload, str_of(""), line->payload_lines);
        return true;
    }
    trace_release_block(trace);
    trace->borrower = waiting->slot;
    waiting->in_place = line->payload;
    waiting->is_verified =
        line->is_verified && str_equal(line->record->record.checksum, waiting->record.checksum);
    waiting->payload_lines = line->payload_lines;
    return true;
}

void trace_release_block(struct trace *trace)
{
    if (trace->waiting.count)
        copy_payload(&trace->waiting.items[trace->borrower]);
}

bool trace_payload(struct trace *trace, struct str line, const struct line_origin *origin,
                   struct str ending)
{
    struct waiting *waiting = waiting_for(trace, origin);
    if (waiting)
        add_payload(waiting, line, ending, 1);
    return waiting || trace->skips_payload;
}

void trace_strip_learned_prefix(const struct trace *trace, struct prefixed_line *line)
{
    enum {
        MAX_TABS_IN_PREFIX = 8
    };
    struct str rest = line->text;
    for (size_t tabs = 0; trace->slot_of_prefix.count && tabs <= MAX_TABS_IN_PREFIX &&
                          !str_starts(line->text, "\t") && str_cut(rest, "\t", NULL, &rest);
         tabs++) {
        struct str prefix = str_head(line->text, line->text.len - rest.len - 1);
        uint64_t keys[] = {str_hash(prefix), prefix_shape(prefix)};
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            int64_t slot = map_get(&trace->slot_of_prefix, MAP_KEY(keys[i]));
            if (slot >= 0 && trace->waiting.items[slot].active) {
                line->text = str_skip(line->text, prefix.len);
                line->writer += str_hash(trace->waiting.items[slot].learned_prefix);
                return;
            }
        }
    }
}

void trace_finish(struct trace *trace)
{
    VEC_EACH (waiting, trace->waiting) {
        deliver(trace, waiting, true);
        buf_free(&waiting->line);
        buf_free(&waiting->payload);
    }
    for (size_t slot = 0; slot < trace->trace_states.count; slot++) {
        struct record_context context = scope_of(trace, slot);
        trace_finish_process(&context);
    }
    process_table_keep_lines(&trace->table);
    checksums_finish(trace->checksums);
    VEC_FREE(trace->trace_states);
    VEC_FREE(trace->waiting);
    process_table_finish(&trace->table);
    map_free(&trace->slot_of_writer);
    map_free(&trace->slot_of_prefix);
    map_free(&trace->file_names);
    rule_cache_free(&trace->rule_cache);
    free(trace);
}
