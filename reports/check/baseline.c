#include "base/data/json_writer.h"
#include "reports/check/verdict.h"

static void put_line(struct json *json, const struct baseline_line *line)
{
    json_open(json, NULL, '{');
    schema_write(json, &BASELINE_LINE_SCHEMA, line);
    if (line->phases.count)
        json_open(json, "phases", '{');
    VEC_EACH (phase, line->phases) {
        json_open(json, phase->name, '[');
        json_put_seconds(json, NULL, phase->self);
        if (phase->self_work != UNKNOWN)
            json_put_count(json, NULL, phase->self_work);
        json_close(json, ']');
    }
    if (line->phases.count)
        json_close(json, '}');
    json_close(json, '}');
}

/* The JSON writer escapes "<", but people read this file, and <lambda> is a common name. */
static void put_readable(struct buf *out, struct str json)
{
    while (json.len) {
        if (str_eat(&json, "\\u003c")) {
            buf_putc(out, '<');
            continue;
        }
        struct str piece = str_head(json, json.ptr[0] == '\\' ? 2 : 1);
        buf_add(out, piece);
        json = str_skip(json, piece.len);
    }
}

void baseline_write(struct buf *out, const struct baseline *baseline)
{
    struct buf text = {0};
    struct json json = {.out = &text, .lines_to_depth = 2};
    json_open_document(&json, BASELINE_FORMAT, BASELINE_VERSION);
    schema_write(&json, &BASELINE_SCHEMA, baseline);
    json_open(&json, "lines", '[');
    VEC_EACH (line, baseline->lines)
        put_line(&json, line);
    json_close(&json, ']');
    json_close(&json, '}');
    put_readable(out, buf_view(&text));
    buf_free(&text);
}
