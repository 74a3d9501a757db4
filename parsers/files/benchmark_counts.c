#include "parsers/files/benchmark_counts.h"

#include "base/map.h"
#include "input/csv.h"
#include "input/unpack.h"

#include <inttypes.h>
#include <math.h>

enum column {
    COLUMN_NAME,
    COLUMN_METRIC,
    COLUMN_VALUE,
    COLUMN_MARGIN,
    COLUMN_COUNT,
};

enum {
    MAX_FILE_MIB = 64
};

static const double LARGEST_EXACT = 0x1p53;

struct count_reader {
    struct benchmark_count_file *file;
    struct csv csv;
    int64_t columns[COLUMN_COUNT];
    const struct texts *header; /* or NULL, as PyTorch writes it */
    struct set seen;
    struct regexes regexes;
    struct buf comments; /* since the last row */
    struct error *error;
};

static const char *layout_of(const struct benchmark_count_file *file)
{
    return file->is_expected ? "name,metric,value,margin" : "name,metric,value";
}

static bool refuse(struct count_reader *reader, const char *problem, const char *cell,
                   const char *remedy)
{
    enum {
        BYTES_SHOWN = 80
    };
    return FAIL(reader->error, "%s:%" PRId64 ": %s '%.*s'; %s", reader->file->name,
                reader->csv.line, problem, STR_ARG(str_head(str_of(cell), BYTES_SHOWN)), remedy);
}

/* Takes the columns from a row that names them, in whatever order. */
static bool read_header(struct count_reader *reader, const struct texts *row)
{
    static const char *const words[COLUMN_COUNT][4] = {
        {"name", "benchmark"}, {"metric"}, {"value", "result", "expected"}, {"margin", "noise"}};
    int64_t columns[COLUMN_COUNT] = {-1, -1, -1, -1};
    for (size_t i = 0; i < row->count; i++) {
        if (is_digit(row->items[i][0]))
            return false;
        /* From the back, so that "metric name" is the metric. */
        bool is_placed = false;
        for (size_t column = COLUMN_COUNT; !is_placed && column--;) {
            for (size_t word = 0; words[column][word]; word++)
                is_placed |= strcasestr(row->items[i], words[column][word]) != NULL;
            if (is_placed && columns[column] < 0)
                columns[column] = (int64_t)i;
        }
    }
    if (columns[COLUMN_NAME] < 0 || columns[COLUMN_METRIC] < 0 || columns[COLUMN_VALUE] < 0)
        return false;
    memcpy(reader->columns, columns, sizeof columns);
    reader->header = row;
    return true;
}

/* A title or a remark, unless it looks like a row with other delimiters or a lost value. */
static bool is_remark(const struct count_reader *reader, const struct texts *row)
{
    const char *first = row->items[0];
    if (row->count == 1)
        return !strpbrk(first, ",;\t|") || !is_digit(first[strlen(first) - 1]);
    for (size_t i = 0; i < row->count; i++)
        if (is_digit(row->items[i][0]) || strchr(row->items[i], '_'))
            return false;
    return !reader->file->rows.count;
}

static bool read_value(struct count_reader *reader, const char *cell, double *value)
{
    if (!csv_number(&reader->regexes, str_of(cell), "", value) || *value != floor(*value) ||
        *value < 0 || *value > LARGEST_EXACT)
        return refuse(reader, "cannot read the count", cell,
                      "write a whole number in plain digits, such as 4000000000");
    return true;
}

static bool read_margin(struct count_reader *reader, const char *cell, double *margin)
{
    bool is_percent = str_ends(str_of(cell), "%");
    bool is_number = csv_number(&reader->regexes, str_head(str_of(cell), strlen(cell) - is_percent),
                                ".,", margin);
    *margin /= is_percent ? 100 : 1;
    if (!is_number || *margin < 0 || *margin > 1)
        return refuse(reader, "cannot read the margin", cell,
                      "write a fraction from 0 to 1, such as 0.015 for 1.5%");
    return true;
}

static bool read_row(struct count_reader *reader, const struct texts *row)
{
    struct benchmark_count_file *file = reader->file;
    const char *cells[COLUMN_COUNT];
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        cells[column] = csv_cell(row, reader->columns[column]);
    size_t needed = file->is_expected ? COLUMN_COUNT : COLUMN_MARGIN;
    bool fits = row->count <=
                (reader->header ? reader->header->count : (size_t)reader->columns[needed - 1] + 1);
    for (size_t column = 0; column < needed; column++)
        fits &= *cells[column] != '\0';
    if (!fits)
        return refuse(reader, "wrong columns in the row for", row->items[0],
                      pool_format(file->pool, "rows of the %s file are %s",
                                  file->is_expected ? "--expected" : "results", layout_of(file)));
    struct benchmark_count count = {cells[COLUMN_NAME], cells[COLUMN_METRIC],
                                    .line = reader->csv.line};
    if (!read_value(reader, cells[COLUMN_VALUE], &count.value) ||
        (file->is_expected && !read_margin(reader, cells[COLUMN_MARGIN], &count.margin)))
        return false;
    if (!set_add(&reader->seen, MAP_KEYS(count.name, count.metric)))
        return refuse(reader, "a second row for", count.name,
                      "keep one row for each benchmark and metric");
    count.comments = pool_optional(file->pool, buf_view(&reader->comments));
    reader->comments.len = 0;
    VEC_PUSH(file->rows, count);
    return true;
}

/* Without a header, the first row says which columns a sheet left empty. */
static void place_columns(struct count_reader *reader, const struct texts *row)
{
    size_t next = 0;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        while (next < row->count && !*row->items[next])
            next++;
        reader->columns[column] = (int64_t)next++;
    }
}

bool benchmark_counts_parse(struct benchmark_count_file *file, struct str text, struct error *error)
{
    struct count_reader reader = {.file = file, .csv = csv_open(text), .error = error};
    bool valid = true;
    while (valid) {
        struct str before = reader.csv.rest;
        const struct texts *row = csv_next(&reader.csv, file->pool);
        if (!row)
            break;
        if (row->items[0][0] == '#') {
            buf_add(&reader.comments, str_trim(str_head(before, before.len - reader.csv.rest.len)));
            buf_putc(&reader.comments, '\n');
            continue;
        }
        if (read_header(&reader, row) || is_remark(&reader, row))
            continue;
        if (!reader.header && !file->rows.count)
            place_columns(&reader, row);
        valid = read_row(&reader, row);
    }
    file->last_comments = pool_take_optional(file->pool, &reader.comments);
    set_free(&reader.seen);
    regexes_free(&reader.regexes);
    if (valid && reader.csv.open_quote)
        return refuse(&reader, "the file ends before the closing", "\"",
                      "add it, or copy the file again");
    return valid && (file->rows.count || FAIL(error, "%s has no rows; it should have lines of %s",
                                              file->name, layout_of(file)));
}

struct loading {
    struct buf text;
    size_t files;
    struct error *error;
};

static bool take_text(void *context, const char *name, struct stream *contents, bool in_archive)
{
    (void)in_archive;
    struct loading *loading = context;
    if (loading->files++)
        return FAIL(loading->error, "%s is not alone in its archive; unpack the CSV first", name);
    return stream_read_all(contents, &loading->text, (size_t)MAX_FILE_MIB << 20) ||
           FAIL(loading->error, "%s is over %d MiB; pass the CSV of counts", name, MAX_FILE_MIB);
}

static void refuse_fault(void *context, const char *name, enum stream_fault fault)
{
    error_set(((struct loading *)context)->error, "%s is %s; copy it again", name,
              fault == STREAM_TRUNCATED ? "cut off" : "corrupt");
}

bool benchmark_counts_load(struct benchmark_count_file *file, struct error *error)
{
    struct loading loading = {.error = error};
    struct unpacker unpacker = {
        .visit = take_text, .report_fault = refuse_fault, .context = &loading, .error = error};
    int problem = unpack_path(&unpacker, file->name, 0, NULL);
    if (problem)
        return FAIL(error, "cannot open %s: %s; check the path", file->name, strerror(problem));
    bool valid =
        !error_is_set(error) && benchmark_counts_parse(file, buf_view(&loading.text), error);
    buf_free(&loading.text);
    return valid;
}
