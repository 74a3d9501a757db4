/* A table with a log's lines in one column, as CloudWatch, Grafana and others export it. */
#include "input/csv.h"
#include "parsers/unwrap/filter.h"

enum {
    MAX_ROW_SIZE = 16 << 20,
    MAX_ROWS_ABOVE_HEADER = 20
};

#define CELL(names) "(?i)(?:^|[,;\\t|]) *\"?(?:[\\w.]*[._@])?(" names ")\"? *(?=[,;\\t|]|$)"

static const char MESSAGE_NAME[] =
    CELL("message|msg|log|line|text|text_?payload|raw|content|body|log_?entry|log_?message");
static const char SOURCE_NAME[] = CELL("log_?stream(?:_?name)?|pod|pod_?name");

struct csv_export {
    struct filter filter;
    char delimiter;
    int64_t message_column, source_column;
    bool message_is_last; /* so that a delimiter in it does no harm, even without quotes */
    size_t lines_above;   /* the rows */
    struct buf rows;      /* the lines since the last one that ended outside quotes */
    bool in_quotes;
    struct buf cell, message, prefix;
    struct pieces pieces;
};

static void pass_rows(struct csv_export *export)
{
    struct csv csv = {.rest = buf_view(&export->rows), .delimiter = export->delimiter};
    while (csv.rest.len) {
        int64_t column = 0;
        export->message.len = 0;
        for (bool more = true; more; column++) {
            bool continues = export->message_is_last && column > export->message_column;
            export->cell.len = 0;
            more = csv_read_cell(&csv, &export->cell);
            if (continues)
                buf_putc(&export->message, export->delimiter);
            if (continues || column == export->message_column)
                buf_add(&export->message, buf_view(&export->cell));
            else if (column == export->source_column)
                prefix_for_source(&export->prefix, str_trim(buf_view(&export->cell)));
        }
        struct str text = buf_view(&export->message);
        text.len -= str_ends(text, "\n");
        if (column > export->message_column)
            pieces_add(&export->pieces, &export->filter, str_of(""), buf_view(&export->prefix),
                       text, true);
    }
    export->rows.len = 0;
}

static void take_line(struct filter *filter, struct str line)
{
    struct csv_export *export = (struct csv_export *)filter;
    if (export->lines_above) {
        export->lines_above--;
        return;
    }
    for (size_t i = 0; i < line.len; i++)
        export->in_quotes ^= line.ptr[i] == '"';
    buf_add(&export->rows, str_head(line, line.len - str_ends(line, "\r")));
    buf_putc(&export->rows, '\n');
    if (!export->in_quotes || export->rows.len > MAX_ROW_SIZE) {
        export->in_quotes = false;
        pass_rows(export);
    }
}

static void finish(struct filter *filter)
{
    struct csv_export *export = (struct csv_export *)filter;
    pass_rows(export);
    pieces_finish(&export->pieces, filter);
    buf_free(&export->rows);
    buf_free(&export->cell);
    buf_free(&export->message);
    buf_free(&export->prefix);
}

/* The column that `at`, a place in `row`, lies in. */
static int64_t column_at(struct str row, const char *at, char delimiter)
{
    struct csv csv = {.rest = str_head(row, (size_t)(at - row.ptr)), .delimiter = delimiter};
    CLEANUP(buf_free) struct buf cell = {0};
    int64_t column = 0;
    for (; csv_read_cell(&csv, &cell); cell.len = 0)
        column++;
    return column;
}

static bool find_header_row(const struct sample *sample, struct csv_export *export)
{
    static const char names[] = "^[\\w@.\" -]*([,;\\t|])(?:[\\w@.\"() -]|\\1)*$";
    struct parser *parser = sample->parser;
    struct match match, message, source;
    struct str rest = sample->text, row;
    for (size_t count = 1; count <= MAX_ROWS_ABOVE_HEADER && str_next_line(&rest, &row); count++) {
        if (row.ptr >= sample->line.ptr && sample->has_header)
            break;
        if (!parser_find(parser, names, row, &match) ||
            !parser_find(parser, MESSAGE_NAME, row, &message))
            continue;
        char delimiter = export->delimiter = match.group[1].ptr[0];
        export->lines_above = count;
        export->message_column = column_at(row, message.group[1].ptr, delimiter);
        if (parser_find(parser, SOURCE_NAME, row, &source))
            export->source_column = column_at(row, source.group[1].ptr, delimiter);
        /* Several columns may have such a name, and a program may print such a row itself. */
        const char *header = sample->line.ptr + sample->header.before.len;
        int64_t seen = sample->has_header ? column_at(sample->line, header, delimiter) : 0;
        if (seen)
            export->message_column = seen;
        export->message_is_last =
            export->message_column == column_at(row, row.ptr + row.len, delimiter);
        return sample->has_header ? seen == export->message_column : count == 1;
    }
    return false;
}

/* Without a header row, a table shows by a cell in quotes that starts with PyTorch's header. */
static bool find_quoted_cell(const struct sample *sample, struct csv_export *export)
{
    static const char pattern[] = "(?m)^(?:\"?\\w[^\\n{]{0,200}?([,;\\t]))?(\")(?:\\[rank\\d+\\]:)?"
                                  "[VIWE]\\d{4} \\d\\d:";
    struct match match;
    if (!sample->header.before.len || !parser_find(sample->parser, pattern, sample->text, &match))
        return false;
    export->delimiter = *(match.group[1].len ? match.group[1].ptr : ",");
    export->message_column = column_at(match.group[0], match.group[2].ptr, export->delimiter);
    return column_at(sample->line, sample->line.ptr + sample->header.before.len,
                     export->delimiter) == export->message_column;
}

struct filter *csv_export_open(const struct sample *sample)
{
    struct csv_export named = {.filter = {.take = take_line, .finish = finish},
                               .source_column = UNKNOWN};
    struct csv_export unnamed = named;
    if (find_header_row(sample, &named))
        return MEM_COPY(named);
    return find_quoted_cell(sample, &unnamed) ? MEM_COPY(unnamed) : NULL;
}
