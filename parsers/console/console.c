#include "parsers/console/console.h"

#include "parsers/console/messages.h"

enum {
    MAX_MESSAGE_SIZE = 16 << 20,
    MAX_PRINTED_LINES = 2000
};

/* A message whose further lines are still coming. */
struct pending_message {
    const struct message_rule *rule;
    struct message message;
    uint64_t call; /* a hash of its stamp and origin, which each of its lines repeats */
    size_t margin; /* the bytes that stood before its first line, if that has no header */
    struct buf text;
    size_t lines;
    bool overflowed;
};

struct writer {
    struct console_state console_state;
    enum header_style style;
    bool has_pasted; /* a whole message that had lost its headers */
    struct pending_message pending;
    uint64_t latest_call;   /* of its latest line with a header that was no copy */
    struct buf latest_text; /* of the same line */
    bool follows_copy;
    struct seen_lines stamped; /* the printed lines that have a time of their own, as vLLM's do */
};

struct console {
    struct parser *parser;
    struct process_table table;
    VEC(struct writer) writers;        /* by slot */
    int64_t latest;                    /* the slot of the last line with a header */
    int64_t unprefixed;                /* the latest slot whose lines no prefix names a writer of */
    uint64_t call;                     /* of the line being read, if it has a header */
    bool has_headers, has_own_headers; /* of any style; and of those that PyTorch itself writes */
    struct map unidentified;           /* by writer hash: slots that no line has given a pid yet */
};

struct console *console_create(struct parser *parser, enum source source)
{
    return MEM_COPY((struct console){.parser = parser,
                                     .table = {parser, .source = source},
                                     .latest = UNKNOWN,
                                     .unprefixed = UNKNOWN});
}

static struct message message_at(struct console *console, size_t slot)
{
    struct writer *writer = &console->writers.items[slot];
    return (struct message){.parser = console->parser,
                            .pool = console->parser->pool,
                            .process = process_table_process(&console->table, slot),
                            .console_state = &writer->console_state,
                            .style = writer->style,
                            .id = NO_COMPILE_ID};
}

static void run_rule(const struct message_rule *rule, struct message message)
{
    struct match match = {0};
    parser_find(message.parser, rule->pattern, str_before(message.text, "\n"), &match);
    message.group = match.group;
    message.rule = rule;
    rule->parse(&message);
}

static void deliver(struct console *console, size_t slot)
{
    struct pending_message *pending = &console->writers.items[slot].pending;
    if (!pending->rule)
        return;
    struct message message = pending->message, place = message_at(console, slot);
    message.process = place.process;
    message.console_state = place.console_state;
    message.text = buf_view(&pending->text);
    run_rule(pending->rule, message);
    console->writers.items[slot].has_pasted |= !message.has_header && !pending->rule->sources;
    pending->rule = NULL;
}

/* From 2.1 each line of a message repeats its header; before, and in the short style, none does. */
static bool continues(const struct console *console, const struct writer *writer,
                      const struct header *header)
{
    const struct pending_message *pending = &writer->pending;
    const struct message *open = &pending->message;
    if (!pending->rule)
        return false;
    if (header->style == HEADER_NONE && !open->has_header)
        return pending->rule->last_line || pending->lines < MAX_PRINTED_LINES;
    if (header->style == HEADER_NONE)
        return !header_is_repeated(writer->style);
    if (open->style == HEADER_CUT)
        return memcmp(&header->id, &open->id, sizeof open->id) == 0;
    return open->has_header && header->stamp.len && console->call == pending->call;
}

static void gather(struct console *console, struct pending_message *pending, struct str line)
{
    if (pending->text.len + line.len > MAX_MESSAGE_SIZE) {
        if (!pending->overflowed)
            parser_damage(console->parser, DAMAGE_TOO_LARGE);
        pending->overflowed = true;
    }
    if (!pending->overflowed || !pending->lines) {
        if (pending->lines++)
            buf_putc(&pending->text, '\n');
        buf_add(&pending->text, line);
    }
}

/* Notes that a line of this origin is of this slot, which may be new. */
static size_t use_slot(struct console *console, size_t slot, struct line_origin origin)
{
    if (!origin.writer)
        console->unprefixed = (int64_t)slot;
    if (slot < console->writers.count)
        return slot;
    VEC_ADD(console->writers)->console_state =
        (struct console_state){.current = UNKNOWN, .announced = UNKNOWN};
    if (origin.pid == UNKNOWN)
        *map_slot(&console->unidentified, MAP_KEY(origin.writer)) = (int64_t)slot;
    return slot;
}

static void start_message(struct console *console, size_t slot, const struct header *header,
                          const struct message_rule *rule, struct str text, size_t margin)
{
    struct writer *writer = &console->writers.items[slot];
    struct message message = message_at(console, slot);
    message.has_header = header->style != HEADER_NONE;
    message.is_graph_break_log = str_is(header->artifact, "graph_breaks");
    message.id = header->id;
    message.prefix = header->before;
    message.text = text;
    micros time = process_table_time(&console->table, slot, header);
    if (time != UNKNOWN) {
        writer->console_state.now = MAX(writer->console_state.now, time);
        writer->console_state.has_clock = true;
    }
    if (rule && rule->form == ONE_LINE) {
        run_rule(rule, message);
    } else if (rule) {
        struct pending_message *pending = &writer->pending;
        *pending =
            (struct pending_message){rule, message, console->call, margin, .text = pending->text};
        pending->text.len = 0;
        gather(console, pending, text);
    }
    steps_note_line(&message);
}

/* The slot of a line without a header, or UNKNOWN if its writer has none yet. */
static int64_t guess_slot(const struct console *console, struct line_origin origin)
{
    int64_t slot = process_table_guess(&console->table, origin);
    if (slot != UNKNOWN || console->latest == UNKNOWN)
        return slot;
    struct line_origin latest = console->table.entries.items[console->latest].origin;
    bool is_other =
        (origin.rank != UNKNOWN && latest.rank != UNKNOWN) || (origin.writer && latest.writer);
    return is_other ? UNKNOWN : console->latest;
}

/* Whether the lines so far are a paste: whole logged messages that have lost their headers. */
static bool is_paste(const struct console *console, size_t slot, const struct header *header)
{
    const struct writer *writer = &console->writers.items[slot];
    const struct message_rule *open = writer->pending.rule;
    if (writer->has_pasted || writer->style != HEADER_NONE || !open || open->sources)
        return writer->has_pasted && writer->style == HEADER_NONE;
    const struct message_rule *rule = messages_find(console->parser, header->text, LOGGED);
    return writer->pending.lines > 1 && !str_starts(header->text, " ") &&
           !(rule && rule->may_be_inner);
}

/* Lines that came before a process's first whole header belong to that process. */
static void identify(struct console *console, const struct header *header,
                     struct line_origin origin)
{
    int64_t slot = map_get(&console->unidentified, MAP_KEY(origin.writer));
    /* A first line that was cut has lost its prefixes too. */
    if (console->writers.count == 1 && console->writers.items[0].style == HEADER_CUT)
        slot = 0;
    /* Whole messages may be a paste from the log that follows, which the merge finds out. */
    if (slot != UNKNOWN && is_paste(console, (size_t)slot, header)) {
        struct process *pasted = process_table_process(&console->table, (size_t)slot);
        pasted->file = pool_format(console->parser->pool, "the start of %s", console->parser->file);
        *map_slot(&console->unidentified, MAP_KEY(origin.writer)) = UNKNOWN;
        return;
    }
    if (slot == UNKNOWN || !process_table_identify(&console->table, (size_t)slot, origin))
        return;
    *map_slot(&console->unidentified, MAP_KEY(origin.writer)) = UNKNOWN;
    struct pending_message *pending = &console->writers.items[slot].pending;
    if (!pending->rule || pending->rule->sources & PRINTED)
        return;
    /* The paste began inside this message's header. Among several ranks, it may be any rank's. */
    const struct message_rule *rule = messages_find(console->parser, header->text, LOGGED);
    if (!rule || rule->may_be_inner) {
        pending->message.id = header->id;
        pending->message.style = HEADER_CUT;
        pending->message.has_header = true;
    } else if (origin.rank != UNKNOWN) {
        pending->rule = NULL;
    }
}

/* The slot of a line with a header. */
static size_t take_header(struct console *console, const struct header *header,
                          struct line_origin origin, bool *is_copy)
{
    if (console->unidentified.count && origin.pid != UNKNOWN)
        identify(console, header, origin);
    size_t slot = process_table_take_line(&console->table, origin, header, header->id, is_copy);
    use_slot(console, slot, origin);
    console->latest = (int64_t)slot;
    console->has_headers = true;
    console->writers.items[slot].style = header->style;
    console->writers.items[slot].console_state.has_exported |=
        str_contains(header->origin, "torch/export/");
    console->call = 31 * str_hash(header->stamp) + str_hash(header->origin);
    return slot;
}

/* Takes off the header of vLLM's logger. Returns a time that orders its lines, or UNKNOWN. */
static micros eat_logger_header(struct console *console, struct str *text)
{
    struct header header;
    if (!header_parse_vllm(console->parser, *text, &header))
        return UNKNOWN;
    *text = header.text;
    return wall_clock_read(&(struct wall_clock){0}, &header);
}

/* Takes off what pytest or a quotation puts before each line. Returns its size. */
static size_t eat_margin(struct console *console, struct str *text)
{
    struct match match;
    if (!parser_find(console->parser, "^(?:E {3,}|[> ]+)", *text, &match))
        return 0;
    *text = match.after;
    return match.group[0].len;
}

static void take_printed_line(struct console *console, const struct header *header,
                              struct line_origin origin, struct str text)
{
    unsigned sources = console->table.source == SOURCE_DEBUG_LOG ? LOGGED
                       : console->has_headers                    ? PRINTED
                                                                 : PRINTED | LOGGED;
    micros time = eat_logger_header(console, &text);
    size_t margin = eat_margin(console, &text);
    int64_t slot = guess_slot(console, origin);
    if (slot != UNKNOWN && seen_lines_add(&console->table.entries.items[slot].seen, UNKNOWN,
                                          header->text) == LINE_COPY)
        return;
    struct writer *writer = slot == UNKNOWN ? NULL : &console->writers.items[slot];
    bool goes_on = slot != UNKNOWN && continues(console, writer, header);
    /* Spaces beyond the open message's margin are the line's own indent. */
    size_t indent = goes_on ? margin - MIN(margin, writer->pending.margin) : margin;
    struct str line = {text.ptr - indent, text.len + indent};
    bool is_indent = str_starts(line, " ") && (goes_on || console->has_headers);
    const struct message_rule *rule =
        messages_find(console->parser, is_indent ? line : text, sources);
    if (goes_on && (!rule || message_includes(writer->pending.rule,
                                              writer->pending.message.has_header, rule))) {
        gather(console, &writer->pending, line);
        if (writer->pending.rule->last_line && str_starts(line, writer->pending.rule->last_line))
            deliver(console, (size_t)slot);
    } else if (rule) {
        if (rule->goes_by_prefix)
            slot = origin.writer || origin.rank != UNKNOWN
                       ? process_table_guess(&console->table, origin)
                       : console->unprefixed;
        if (slot == UNKNOWN)
            slot = (int64_t)use_slot(console, process_table_find(&console->table, origin), origin);
        if (time != UNKNOWN &&
            seen_lines_add(&console->writers.items[slot].stamped, time, text) == LINE_COPY)
            return;
        console->latest = console->latest == UNKNOWN ? slot : console->latest;
        deliver(console, (size_t)slot);
        start_message(console, (size_t)slot, header, rule, text, margin);
    }
}

void console_expect_headers(struct console *console)
{
    console->has_headers = true;
}

/* A log that was cut in mid-line and then repeated goes on with the whole of that line. The whole
 * replaces the part in an open message. Returns whether the part has been counted already. */
static bool mend_cut_line(struct console *console, struct writer *writer, struct str whole)
{
    struct pending_message *pending = &writer->pending;
    struct str part = buf_view(&writer->latest_text);
    if (whole.len <= part.len || !str_equal(str_head(whole, part.len), part) ||
        console->call != writer->latest_call)
        return false;
    if (!pending->rule)
        return messages_find(console->parser, part, LOGGED) != NULL;
    pending->text.len -= MIN(part.len + 1, pending->text.len);
    pending->rule = --pending->lines ? pending->rule : NULL;
    return false;
}

void console_line(struct console *console, const struct header *header, struct line_origin origin)
{
    struct str text = header->text;
    while (str_ends(text, "\r"))
        text.len--;
    console->call = 0;
    if (header->style == HEADER_NONE) {
        take_printed_line(console, header, origin, text);
        return;
    }
    /* A handler beside PyTorch's own repeats each message. */
    console->has_own_headers |= header->style != HEADER_HANDLER;
    if (header->style == HEADER_HANDLER && console->has_own_headers)
        return;
    if (header->style == HEADER_HANDLER && !console->has_headers)
        parser_warn(console->parser,
                    "%s is pytest's captured log or another handler's, which gives no compile ids "
                    "or times; the program's stderr has them",
                    console->parser->file);
    bool is_copy;
    size_t slot = take_header(console, header, origin, &is_copy);
    struct writer *writer = &console->writers.items[slot];
    bool is_counted = is_copy || (writer->follows_copy && mend_cut_line(console, writer, text));
    writer->follows_copy = is_copy;
    if (is_counted)
        return;
    writer->latest_call = console->call;
    writer->latest_text.len = 0;
    buf_add(&writer->latest_text, text);
    const struct message_rule *rule = messages_find(console->parser, text, LOGGED);
    if (continues(console, writer, header) && (!rule || rule->may_be_inner)) {
        gather(console, &writer->pending, text);
    } else {
        deliver(console, slot);
        start_message(console, slot, header, rule, text, 0);
    }
}

void console_finish(struct console *console)
{
    struct run *run = console->parser->run;
    process_table_keep_lines(&console->table);
    for (size_t slot = console->writers.count; slot--;) {
        struct writer *writer = &console->writers.items[slot];
        deliver(console, slot);
        struct message end = message_at(console, slot);
        steps_finish(&end);
        if (!end.process->compiles.count && !writer->console_state.has_facts) {
            process_free(end.process);
            VEC_REMOVE(run->processes, console->table.entries.items[slot].process);
        }
        map_free(&writer->console_state.overview_totals);
        VEC_FREE(writer->stamped.lines);
        buf_free(&writer->latest_text);
        buf_free(&writer->pending.text);
    }
    VEC_FREE(console->writers);
    process_table_finish(&console->table);
    map_free(&console->unidentified);
    free(console);
}
