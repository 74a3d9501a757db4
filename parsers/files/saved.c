#include "parsers/files/saved.h"

#include "base/data/json_scan.h"
#include "parsers/files/format.h"
#include "parsers/log/header.h"

/* A few lines may stand around a document: a code fence, or the warnings that `2>&1` adds. */
static struct str skip_notes(struct parser *parser, struct str text)
{
    struct match match;
    return parser_find(parser, "^(?:(?!\\s*\\{).*\\n){0,30}\\s*(?=\\{)",
                       str_head(text, FORMAT_HEAD_SIZE), &match)
               ? str_skip(text, match.group[0].len)
               : str_of("");
}

struct str saved_format(struct parser *parser, struct str head)
{
    struct str format = json_raw_string(json_member(skip_notes(parser, head), "format"));
    /* A log in which a program printed such a document is still a log. */
    bool is_log = format.len && header_find(parser, str_before(head, "{"), &(struct header){0});
    return is_log ? str_of("") : format;
}

bool saved_may_continue(struct parser *parser, struct str head)
{
    struct str rest = skip_notes(parser, head), value;
    return parser_find(parser, "^\\{\\s*\"\\w+\"\\s*:", rest, NULL) &&
           !json_take_value(&rest, &value);
}

struct saved_file saved_open(struct parser *parser, struct stream *stream,
                             const struct document_kind *kind)
{
    struct saved_file saved = {
        .parser = parser,
        .document = str_of(""),
        .reader = {
            .kind = kind, .file = parser->file, .pool = parser->pool, .error = parser->error}};
    if (parser_read_all(parser, stream, &saved.text)) {
        struct str rest = skip_notes(parser, buf_view(&saved.text));
        json_take_value(&rest, &saved.document);
    }
    return saved;
}

void saved_close(struct saved_file *saved)
{
    VEC_EACH (warning, saved->reader.warnings)
        run_warn(saved->parser->run, *warning);
    schema_reader_free(&saved->reader);
    buf_free(&saved->text);
}
