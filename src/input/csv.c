#include "input/csv.h"

#include <ctype.h>

/* The first of `candidates` that the line holds outside quotes, or 0. */
static char delimiter_in(struct str line, const char *candidates)
{
    const char *first = candidates + strlen(candidates);
    bool quoted = false;
    for (size_t i = 0; i < line.len; i++) {
        quoted ^= line.ptr[i] == '"';
        const char *found = quoted ? NULL : strchr(candidates, line.ptr[i]);
        first = found ? MIN(first, found) : first;
    }
    return *first;
}

struct csv csv_open(struct str text)
{
    struct csv csv = {.rest = text, .delimiter = ','};
    struct str after = text, first;
    if (str_next_line(&after, &first) && first.len == strlen("sep=;") && str_starts(first, "sep="))
        return (struct csv){.rest = after, .delimiter = text.ptr[strlen("sep=")], .lines_used = 1};
    /* The first row decides. It has the delimiter of the line below it, where a title has another,
     * or a space after its commas. The comma is tried last, as decimals may put one on any line. */
    bool may_be_row = false;
    size_t like_titles = 0;
    for (struct str line; str_next_line(&text, &line);) {
        if (may_be_row && delimiter_in(line, (char[]){csv.delimiter, 0}))
            return csv;
        char own = delimiter_in(line, "\t;|,");
        if (own && !str_starts(line, "#")) {
            may_be_row = own != ',' || !str_contains(line, ", ");
            like_titles += !may_be_row;
            csv.delimiter = own;
        }
    }
    if (like_titles > 1) /* then they are rows that someone typed */
        csv.delimiter = ',';
    return csv;
}

bool csv_read_cell(struct csv *csv, struct buf *cell)
{
    bool quoted = false;
    while (csv->rest.len) {
        char c = csv->rest.ptr[0];
        csv->rest = str_skip(csv->rest, 1);
        csv->lines_used += c == '\n';
        if (!quoted && (c == '\n' || c == csv->delimiter))
            return c != '\n';
        bool is_doubled = c == '"' && quoted && str_eat(&csv->rest, "\"");
        if (c == '"' && !is_doubled && (quoted || !str_trim(buf_view(cell)).len))
            quoted = !quoted;
        else
            buf_putc(cell, c);
    }
    csv->open_quote = quoted;
    return false;
}

const struct texts *csv_next(struct csv *csv, struct pool *pool)
{
    CLEANUP(buf_free) struct buf cell = {0};
    text_vec cells = {0};
    while (csv->rest.len && !cells.count) {
        csv->line = csv->lines_used + 1;
        for (bool more = true; more; cell.len = 0) {
            more = csv_read_cell(csv, &cell);
            VEC_PUSH(cells, pool_text(pool, str_trim(buf_view(&cell))));
        }
        while (cells.count && !**VEC_LAST(cells))
            cells.count--;
    }
    return pool_texts_optional(pool, &cells);
}

static bool is_same_name(const char *cell, const char *name)
{
    for (; *cell && *name; cell++, name++)
        if (tolower((unsigned char)*cell) != *name && !(*cell == ' ' && *name == '_'))
            return false;
    return *cell == *name;
}

int64_t csv_column(const struct texts *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (is_same_name(header->items[i], name))
            return (int64_t)i;
    return -1;
}

const char *csv_cell(const struct texts *row, int64_t column)
{
    return column >= 0 && (size_t)column < row->count ? row->items[column] : "";
}

#define SPACE "\\ |\\xc2\\xa0|\\xe2\\x80\\xaf" /* also the two that do not break */

bool csv_number(struct regexes *regexes, struct str cell, const char *decimal_marks, double *value)
{
    static const char pattern[] =
        "(?x) ^( [-+]?\\d*"
        "      | [1-9]\\d{0,2} ([.,'_]|\\xe2\\x80\\x99|" SPACE ") \\d{3} (?:\\2\\d{3})* )"
        "(?: (?!\\2) ([.,]) (\\d*) )?  ([eE][-+]?\\d+)?  (?:" SPACE ")?$";
    struct match match;
    if (!regex_find(regexes, pattern, cell, &match))
        return false;
    struct str whole = match.group[1], mark = match.group[3], fraction = match.group[4];
    bool is_ambiguous = whole.len && whole.len <= 3 && whole.ptr[0] != '0' && fraction.len == 3 &&
                        !match.group[5].len;
    CLEANUP(buf_free) struct buf plain = {0};
    for (size_t i = 0; i < whole.len; i++)
        if (is_digit(whole.ptr[i]) || whole.ptr[i] == '-')
            buf_putc(&plain, whole.ptr[i]);
    buf_printf(&plain, ".%.*s%.*s", STR_ARG(fraction), STR_ARG(match.group[5]));
    return (!is_ambiguous || strchr(decimal_marks, mark.ptr[0])) &&
           str_to_double(buf_view(&plain), value);
}
