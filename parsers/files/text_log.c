/* Any text that PyTorch logs line by line. One file may mix records, console and TorchScript. */
#include "input/prefix.h"
#include "parsers/console/console.h"
#include "parsers/console/torchscript.h"
#include "parsers/files/format.h"
#include "parsers/trace/trace.h"
#include "parsers/unwrap/unwrap.h"

/* A file that was only found, and whose name does not say that it is a log, may be a data set. */
enum {
    MAX_FOREIGN_MIB = 64
};

enum {
    MAX_LEARNED_PREFIXES = 4096,
    MAX_LEARNED_LENGTH = 80
};

struct log {
    struct parser *parser;
    struct trace *trace;
    struct console *console;
    struct torchscript *torchscript;
    struct buf plain;  /* a line without its colours */
    struct buf spaced; /* a line without its no-break spaces */
    struct str ending; /* the spaces and CRs at the end of the line */

    struct set prefixes;
    size_t longest_prefix;

    bool recognized, in_trace; /* any line so far; and the last one was a record */
    /* Lines that are damage among records, but only a program's output in a console log. */
    struct damage possible_damage;
};

static void note_possible_damage(struct log *log, enum damage_kind kind)
{
    if (!log->possible_damage.count)
        log->possible_damage = (struct damage){kind, 1, log->parser->file, log->parser->line};
}

static void note_recognized(struct log *log, bool is_record)
{
    if (log->possible_damage.count && is_record && (log->in_trace || !log->recognized))
        run_add_damage(log->parser->run, log->possible_damage);
    log->possible_damage.count = 0;
    log->recognized = true;
    log->in_trace = is_record;
}

static bool has_record_keys(struct str text)
{
    return str_contains(text, "\"has_payload\": ") || str_contains(text, "\"frame_compile_id\": ");
}

static bool is_record(const struct log *log, const struct header *header)
{
    if (header->style != HEADER_GLOG || header->id.attempt != UNKNOWN || header->artifact.len)
        return false;
    if (header_is_foreign(header) && !has_record_keys(header->text) &&
        !str_starts(header->text, "{\"str\": "))
        return false;
    return str_starts(header->text, "{\"") ||
           (log->in_trace && (str_trim(header->text).len == 0 || header->text.ptr[0] == '{' ||
                              has_record_keys(header->text)));
}

/* Ranks that share a terminal can write before another's line end, and a file may lack its last
 * newline. Cuts a text before the first header in it, and returns what follows. */
static struct str cut_at_header(struct log *log, struct str *text)
{
    static const char next[] =
        "(?:\\[[a-z]+\\d+\\]: ?){0,3}"
        "(?:[VIWEC]\\d{4} \\d\\d:\\d\\d:\\d\\d\\.\\d+ +\\d+ [^]]{1,400}:\\d+\\]"
        "|\\[\\d{4}-\\d\\d-\\d\\d [\\d:,]{12}\\] (?:\\[[\\d/_]+\\] )?torch[\\w.]*: \\[)";
    struct str all = *text;
    struct match match;
    if (!all.len || !parser_find(log->parser, next, all, &match))
        return str_of("");
    *text = match.before;
    return str_skip(all, text->len);
}

static void learn_prefix(struct log *log, struct str prefix)
{
    if (prefix.len && prefix.len <= MAX_LEARNED_LENGTH &&
        set_count(&log->prefixes) < MAX_LEARNED_PREFIXES) {
        set_add(&log->prefixes, prefix);
        log->longest_prefix = MAX(log->longest_prefix, prefix.len);
    }
}

/* What stood before a console's headers also stands before its lines that have none. */
static void strip_learned_prefix(const struct log *log, struct prefixed_line *line)
{
    for (size_t length = MIN(log->longest_prefix, line->text.len); length; length--) {
        struct str start = str_head(line->text, length);
        if (set_has(&log->prefixes, start)) {
            line->writer += str_hash(start);
            line->text = str_skip(line->text, length);
            return;
        }
    }
}

/* Returns the rest of the line from the next header on. */
static struct str take_header(struct log *log, struct header header,
                              const struct prefixed_line *line)
{
    struct line_origin origin = {header.pid, line->rank, line->writer};
    struct str rest =
        str_starts(header.text, "{\"") ? str_of("") : cut_at_header(log, &header.text);
    if (is_record(log, &header)) {
        note_recognized(log, true);
        console_expect_headers(log->console);
        struct str unused = trace_record(log->trace, &header, NULL, origin, log->ending);
        return rest.len ? rest : cut_at_header(log, &unused);
    }
    if (header_is_foreign(&header))
        return rest;
    note_recognized(log, false);
    learn_prefix(log, header.before);
    /* Lines without a pid are told apart by known prefixes only: this may be a program's output. */
    if (header.before.len && header.style == HEADER_GLOG)
        origin.writer += str_hash(header.before);
    console_line(log->console, &header, origin);
    return rest;
}

/* Takes a line's headers from `rest` on. One without prefixes of its own has the line's. */
static void take_further_headers(struct log *log, struct str rest, struct prefixed_line line)
{
    for (struct header header; rest.len; rest = take_header(log, header, &line)) {
        struct prefixed_line own =
            prefix_strip(log->parser->regexes, log->parser->options->prefix, rest);
        line = own.text.len < rest.len ? own : line;
        if (!header_find(log->parser, own.text, &header))
            return;
    }
}

static void take_payload(struct log *log, const struct prefixed_line *line)
{
    struct str text = str_skip(line->text, 1);
    bool ends_in_record = str_ends(text, "}") && str_contains(text, "] {\"");
    struct str rest = ends_in_record ? cut_at_header(log, &text) : str_of("");
    struct line_origin origin = {UNKNOWN, line->rank, line->writer};
    if (!trace_payload(log->trace, text, &origin, log->ending)) {
        if (str_trim(text).len)
            note_possible_damage(log, DAMAGE_ORPHAN_PAYLOAD);
        struct header none = {.id = NO_COMPILE_ID, .text = str_head(line->text, text.len + 1)};
        console_line(log->console, &none, origin);
    }
    take_further_headers(log, rest, *line);
}

static void take_other(struct log *log, struct prefixed_line *line, struct str prefix)
{
    static const char broken_header[] = "^[VIWEC](?:\\d{0,4}$|\\d{4} )|\\] \\{\"";
    static const char binary[] = "[\\x00-\\x06\\x0e-\\x1a\\x1c-\\x1f]";
    strip_learned_prefix(log, line);
    struct line_origin origin = {UNKNOWN, line->rank, line->writer};
    if (torchscript_line(log->torchscript, line->text, origin)) {
        log->recognized = true;
        return;
    }
    if (log->in_trace || !log->recognized) {
        bool was_record = has_record_keys(line->text) ||
                          parser_find(log->parser, broken_header, line->text, NULL);
        if (was_record)
            trace_interrupt(log->trace, origin);
        if (was_record || parser_find(log->parser, binary, line->text, NULL))
            note_possible_damage(log, DAMAGE_BAD_HEADER);
    }
    console_line(log->console,
                 &(struct header){.before = prefix, .id = NO_COMPILE_ID, .text = line->text},
                 origin);
}

/* Text that was copied from a web page has no-break spaces. A payload's own must stay. */
static struct str with_plain_spaces(struct log *log, struct str text)
{
    static const char no_break_space[] = "\u00a0";
    if (!memchr(text.ptr, no_break_space[0], text.len) || memchr(text.ptr, '\t', text.len))
        return text;
    log->spaced.len = 0;
    buf_add_replacing(&log->spaced, text, no_break_space, " ");
    return buf_view(&log->spaced);
}

static void take_line(struct log *log, struct str text)
{
    struct parser *parser = log->parser;
    text = with_plain_spaces(log, text);
    size_t length = text.len;
    while (length && (text.ptr[length - 1] == '\r' || text.ptr[length - 1] == ' '))
        length--;
    log->ending = str_skip(text, length);
    text.len = length;
    struct prefixed_line line = {.text = text, .rank = UNKNOWN};
    struct header header;
    if (!parser->options->prefix && !str_starts(text, "\t") && header_parse_glog(text, &header) &&
        !memchr(text.ptr, '\033', text.len)) {
        take_further_headers(log, take_header(log, header, &line), line);
        return;
    }
    if (!str_starts(text, "\t")) {
        line = prefix_strip(parser->regexes, parser->options->prefix, text);
        trace_strip_learned_prefix(log->trace, &line);
    }
    if (str_starts(line.text, "\t")) {
        take_payload(log, &line);
        return;
    }
    struct str prefix = str_head(text, (size_t)(line.text.ptr - text.ptr));
    if (str_contains(line.text, "\033[")) {
        log->plain.len = 0;
        ansi_strip(&log->plain, line.text);
        line.text = buf_view(&log->plain);
    }
    if (!str_trim(line.text).len)
        return;
    bool has_header = header_find(parser, line.text, &header);
    if (has_header && (header.stamp.len == 0 || !str_contains(header.before, "[rank"))) {
        take_further_headers(log, take_header(log, header, &line), line);
        return;
    }
    /* A header here has its rank's prefix, and what stands before that may be another rank's. */
    struct str rest = has_header ? cut_at_header(log, &line.text) : str_of("");
    take_other(log, &line, prefix);
    take_further_headers(log, rest, line);
}

static void take_scanned(struct log *log, const struct scanned_line *line)
{
    struct parser *parser = log->parser;
    const struct scanned_record *scanned = line->record;
    parser->line++;
    if (line->too_long)
        parser_damage(parser, DAMAGE_LINE_TOO_LONG);
    if (scanned && !parser->options->prefix && is_record(log, &scanned->header)) {
        note_recognized(log, true);
        console_expect_headers(log->console);
        trace_record(log->trace, &scanned->header, &scanned->record,
                     (struct line_origin){scanned->header.pid, UNKNOWN, 0}, str_of(""));
    } else {
        take_line(log, line->text);
    }
    if (!line->payload_lines || trace_payload_lines(log->trace, line)) {
        parser->line += (int64_t)line->payload_lines;
        return;
    }
    CLEANUP(buf_free) struct buf tabbed = {0};
    struct str rest = line->payload, text;
    for (size_t i = 0; i < line->payload_lines; i++, tabbed.len = 0) {
        str_cut(rest, "\n", &text, &rest);
        buf_putc(&tabbed, '\t');
        buf_add(&tabbed, text);
        parser->line++;
        take_line(log, buf_view(&tabbed));
    }
}

void parse_log(struct parser *parser, struct stream *stream)
{
    struct stream *unwrapped = unwrap_open(parser, stream);
    if (error_is_set(parser->error)) {
        stream_close(unwrapped);
        return;
    }
    parser->extent.is_wrapped = unwrapped != NULL;
    struct log log = {.parser = parser,
                      .trace = trace_create(parser),
                      .console = console_create(parser, SOURCE_CONSOLE),
                      .torchscript = torchscript_create(parser)};
    /* The filters must run on the parser's own thread. */
    struct scanner *scanner =
        scanner_create(unwrapped ? unwrapped : stream, unwrapped ? NULL : parser->workers);
    bool may_give_up = !parser->named && !parser_find(parser, "(?i)log|out|err",
                                                      str_basename(str_of(parser->file)), NULL);
    size_t foreign = 0;
    for (const struct scanned_line *line;
         !error_is_set(parser->error) && (line = scanner_next(scanner));) {
        take_scanned(&log, line);
        if (line->ends_block)
            trace_release_block(log.trace);
        foreign += line->text.len + 1 + line->payload.len;
        if (!log.recognized && may_give_up && foreign > (size_t)MAX_FOREIGN_MIB << 20) {
            parser_warn(parser,
                        "%s is skipped, as its first %d MiB hold no PyTorch "
                        "log; pass it by name to have all of it read",
                        parser->file, MAX_FOREIGN_MIB);
            break;
        }
    }
    note_recognized(&log, log.in_trace);
    trace_finish(log.trace);
    torchscript_finish(log.torchscript);
    console_finish(log.console);
    buf_free(&log.plain);
    buf_free(&log.spaced);
    set_free(&log.prefixes);
    scanner_destroy(scanner);
    stream_close(unwrapped);
}

/* A job's own output can fill the start of its log, so for text the name decides whether it is
 * worth reading on. Source code and prose may quote log lines, but do not begin with one. */
bool recognize_log(struct parser *parser, struct str head)
{
    static const char log_name[] = "(?i)^[^.]*$|log|out|err|\\.txt|\\.[oe]?\\d+(\\.|$)";
    static const char source_name[] = "\\.(py|pyi|ipynb|md|rst|html|js|c|cc|cpp|h|rs|sh|json)$";
    struct str name = str_basename(str_of(parser->file));
    struct header header;
    if (parser->named)
        return !memchr(head.ptr, 0, head.len) || header_find(parser, head, &header);
    if ((str_ends(name, ".json") || str_ends(name, ".ipynb")) &&
        unwrap_is_json_export(parser, head))
        return true;
    if (parser_find(parser, source_name, name, NULL))
        return header_parse_glog(head, &header);
    if (header_find(parser, head, &header) || torchscript_recognize(parser, head))
        return true;
    return !memchr(head.ptr, 0, head.len) && parser_find(parser, log_name, name, NULL);
}
