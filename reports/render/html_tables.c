/*
 * Tables, and the packed rows of the report. Its tables and lists stand in script elements, so that
 * only the rows that are shown get parsed. In a list or a long table, a row is cut into pieces
 * before each "<", and a piece that is the same in the row above is written as a ditto mark.
 */
#include "reports/render/html_parts.h"

/* No piece holds this: text is escaped, and attributes have single quotes. */
static const char DITTO = '"';

static struct str take_piece(struct str *rest)
{
    const char *next = rest->len ? memchr(rest->ptr + 1, '<', rest->len - 1) : NULL;
    struct str piece = str_head(*rest, next ? (size_t)(next - rest->ptr) : SIZE_MAX);
    *rest = str_skip(*rest, piece.len);
    return piece;
}

void html_pack_row(struct buf *out, struct row_pair *rows)
{
    buf_puts(out, "<tr>");
    for (struct str row = buf_view(&rows->row), above = buf_view(&rows->above); row.len;) {
        struct str piece = take_piece(&row);
        if (str_equal(piece, take_piece(&above)))
            buf_putc(out, DITTO);
        else
            buf_add(out, piece);
    }
    buf_swap(&rows->row, &rows->above);
    rows->row.len = 0;
}

void html_end_rows(struct row_pair *rows)
{
    buf_free(&rows->row);
    buf_free(&rows->above);
}

static void put_cell(struct doc *doc, const struct doc_column *column, struct phrase cell)
{
    cell.is_code |= column->is_code;
    if (column->is_badge) {
        buf_puts(doc->out, "<td>");
        html_element(doc, "span", "badge", &cell);
    } else {
        html_element(doc, "td", column->numeric ? "number" : NULL, &cell);
    }
}

/* It is not yet known which columns stay empty, so the scripts remove those. */
void html_take_rows(struct doc_table *table)
{
    struct doc row = {.out = &table->rows.row, .compile_numbers = table->doc->compile_numbers};
    for (size_t at = 0; at < table->cells.count; at += table->column_count) {
        for (size_t i = 0; i < table->column_count; i++)
            put_cell(&row, &table->columns[i], table->cells.items[at + i]);
        html_pack_row(&table->taken, &table->rows);
    }
}

static void put_head(struct doc *doc, const struct doc_table *table)
{
    static const char *const pictures[] = {NULL, "tree", "groups"};
    buf_puts(doc->out, "<div class='table' data-rows='");
    buf_put_number(doc->out, table->page_rows, 1);
    buf_putc(doc->out, '\'');
    html_attribute(doc->out, "data-picture", pictures[table->picture]);
    html_attribute(doc->out, "data-filter", table->has_filter ? "" : NULL);
    buf_puts(doc->out, "><table><thead><tr>");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct doc_column *column = &table->columns[i];
        if (table->is_shown[i])
            html_element(doc, "th", column->numeric ? "number" : NULL,
                         &(struct phrase){.text = text_or(column->title, column->page_title)});
        else if (table->taken.len)
            buf_puts(doc->out, "<th hidden></th>");
    }
    buf_puts(doc->out, "</thead>");
}

static void put_rows(struct doc *doc, const struct doc_table *table)
{
    for (size_t at = 0; at < table->cells.count; at += table->column_count) {
        buf_puts(doc->out, "<tr>");
        for (size_t i = 0; i < table->column_count; i++)
            if (table->is_shown[i])
                put_cell(doc, &table->columns[i], table->cells.items[at + i]);
    }
}

void html_table(struct doc *doc, struct doc_table *table)
{
    put_head(doc, table);
    buf_puts(doc->out, doc->compile_numbers ? "<script type='text/html'>" : "");
    if (table->taken.len) {
        html_take_rows(table);
        buf_add(doc->out, buf_view(&table->taken));
        buf_free(&table->taken);
        html_end_rows(&table->rows);
    } else {
        put_rows(doc, table);
    }
    buf_puts(doc->out, doc->compile_numbers ? "</script></table></div>" : "</table></div>");
}
