/* CSV files: Inductor's metric tables, and the benchmark harness's results. */
#include "input/csv.h"
#include "parsers/files/format.h"
#include "parsers/log/benchmark_totals.h"

/* People put titles and notes above a table. */
enum {
    MAX_ROWS_ABOVE_HEADER = 20
};

static const struct texts *find_header(struct csv *csv, struct pool *pool, const char *column)
{
    const struct texts *row;
    for (size_t skipped = 0; skipped <= MAX_ROWS_ABOVE_HEADER && (row = csv_next(csv, pool));
         skipped++)
        if (row->count > 1 && (!column || csv_column(row, column) >= 0))
            return row;
    return NULL;
}

static bool head_has_column(struct str head, const char *column)
{
    if (memchr(head.ptr, 0, head.len))
        return false;
    struct pool *scratch = pool_create();
    struct csv csv = csv_open(str_head(head, 8 << 10));
    bool found = find_header(&csv, scratch, column) != NULL;
    pool_destroy(scratch);
    return found;
}

typedef void row_reader(struct parser *parser, const struct csv *csv, const struct texts *header,
                        const struct texts *row);

/* The header is the row that has `column`, or with NULL the first row of several cells.
 * `read_row` may be NULL. */
static void parse_table(struct parser *parser, struct stream *stream, const char *column,
                        row_reader *read_row)
{
    CLEANUP(buf_free) struct buf text = {0};
    struct csv csv = csv_open(parser_read_all(parser, stream, &text));
    const struct texts *header = find_header(&csv, parser->pool, column);
    struct str name = str_before(str_basename(str_of(parser->file)), ".csv");
    str_eat(&name, "metric_table_");
    if (header)
        VEC_PUSH(parser->run->tables,
                 (struct table){.name = pool_text(parser->pool, name), .columns = header});
    for (const struct texts *row; header && (row = csv_next(&csv, parser->pool));) {
        parser->line = csv.line;
        /* Skips comments, Markdown fences, and the header where concatenated files repeat it. */
        if (row != header && !parser_find(parser, "^(?:#|```)", str_of(row->items[0]), NULL)) {
            VEC_ADD(parser->run->tables.items[0].rows)->cells = row;
            if (row->count > header->count)
                parser_damage(parser, DAMAGE_BAD_ROW);
            else if (read_row)
                read_row(parser, &csv, header, row);
        }
    }
}

bool recognize_metric_table(struct parser *parser, struct str head)
{
    if (str_starts(str_basename(str_of(parser->file)), "metric_table_"))
        return true;
    static const char header[] =
        "(?im)^\\W*model_name\\W+(?:graph_id|kernel_name|kernel1_path|kernel_path)\\b";
    return parser_find(parser, header, str_head(head, 2048), NULL) &&
           head_has_column(head, "model_name");
}

void parse_metric_table(struct parser *parser, struct stream *stream)
{
    bool names_models = head_has_column(stream_peek(stream, FORMAT_HEAD_SIZE), "model_name");
    parse_table(parser, stream, names_models ? "model_name" : NULL, NULL);
}

bool recognize_benchmark(struct parser *parser, struct str head)
{
    return parser_find(parser, "(?i)compilation.latency", str_head(head, 8 << 10), NULL) &&
           head_has_column(head, "compilation_latency") && head_has_column(head, "name");
}

static void add_benchmark(struct parser *parser, const struct csv *csv, const struct texts *header,
                          const struct texts *row)
{
    const char *name = csv_cell(row, csv_column(header, "name"));
    const char *latency = csv_cell(row, csv_column(header, "compilation_latency"));
    const char *marks = csv->delimiter == ',' ? "." : ".,";
    double seconds = 0, breaks;
    /* A sum that someone added below the table would count everything twice. */
    static const char sum[] = "(?i)^(?:grand )?(?:total|sum|average|mean)s?:?$";
    if (parser_find(parser, sum, str_of(name), NULL) ||
        parser_find(parser, sum, str_of(row->items[0]), NULL))
        return;
    if (!*name || row->count == 1 ||
        (*latency && (!csv_number(parser->regexes, str_of(latency), marks, &seconds) ||
                      from_seconds(seconds) == UNKNOWN))) {
        parser_damage(parser, DAMAGE_BAD_ROW);
        return;
    }
    struct process *process = run_add_process(parser->run, SOURCE_BENCHMARK_CSV);
    process->benchmark = name;
    process->knows = KNOWS_FAILURES;
    /* The harness pads the row of a run that failed with zeros. */
    if (seconds == 0) {
        process->benchmark_error = pool_text(parser->pool, str_of("the run gave no compile time"));
        return;
    }
    benchmark_totals_set(
        process, parser->pool,
        (struct benchmark_totals){from_seconds(seconds), UNKNOWN, UNKNOWN, UNKNOWN});
    if (csv_number(parser->regexes, str_of(csv_cell(row, csv_column(header, "graph_breaks"))), "",
                   &breaks) &&
        breaks >= 0 && breaks < 1e15)
        process->reported_breaks = (int64_t)breaks;
}

void parse_benchmark(struct parser *parser, struct stream *stream)
{
    parse_table(parser, stream, "compilation_latency", add_benchmark);
}
