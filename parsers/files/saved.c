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

cJSON *saved_parse_around(struct str object, const char *key, struct str *list)
{
    *list = key ? json_member(object, key) : str_of("");
    if (!list->len)
        return json_parse(object);
    size_t start = (size_t)(list->ptr - object.ptr);
    CLEANUP(buf_free) struct buf rest = {0};
    buf_add(&rest, str_head(object, start));
    buf_puts(&rest, "null");
    buf_add(&rest, str_skip(object, start + list->len));
    return json_parse(buf_view(&rest));
}

struct saved_file saved_open(struct parser *parser, struct stream *stream,
                             const struct document_kind *kind, const char *list_key)
{
    struct saved_file saved = {
        parser, .reader = {kind, parser->file, parser->pool, .error = parser->error}};
    struct str rest = skip_notes(parser, parser_read_all(parser, stream, &saved.text)), document;
    if (json_take_value(&rest, &document))
        saved.json = saved_parse_around(document, list_key, &saved.list);
    return saved;
}

void saved_close(struct saved_file *saved)
{
    VEC_EACH (warning, saved->reader.warnings)
        run_warn(saved->parser->run, *warning);
    schema_reader_free(&saved->reader);
    cJSON_Delete(saved->json);
    buf_free(&saved->text);
}

void saved_keep_findings(struct saved_file *saved, uint64_t kinds)
{
    struct schema_reader *reader = &saved->reader;
    struct saved_findings *findings = &saved->parser->run->saved_findings;
    findings->kinds = cJSON_IsArray(json_get(saved->json, "findings")) ? kinds : 0;
    size_t index = 0;
    reader->expects_any_key = true;
    JSON_EACH (item, json_get(saved->json, "findings")) {
        int kind = schema_read_choice(reader, "finding", FINDING_KEYS, json_get_text(item, "kind"));
        struct saved_finding kept = {0};
        schema_init(&FINDING_SCHEMA, &kept.finding);
        kept.finding.index = index++;
        if (kind == UNKNOWN || !(kinds >> kind & 1) ||
            !schema_read(reader, &FINDING_SCHEMA, &kept.finding, item))
            continue;
        schema_read(reader, &SAVED_FINDING_SCHEMA, &kept, item);
        kept.finding.fix =
            pool_optional(reader->pool, str_of(json_get_text(json_get(item, "fix"), "python")));
        VEC_PUSH(findings->list, kept);
    }
    reader->expects_any_key = false;
}
