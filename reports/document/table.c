#include "reports/document/table.h"

#include <inttypes.h>
#include <math.h>

/* The cell's text is what has been added to `texts` since the last cell. */
static struct phrase *end_cell(struct doc_table *table, struct phrase cell)
{
    enum {
        FIRST_CELLS = 32 /* a report has thousands of tables of about this size */
    };
    if (!table->cells.items) {
        table->cells.items = mem_resize(NULL, FIRST_CELLS, sizeof cell);
        table->cells.capacity = FIRST_CELLS;
    }
    buf_putc(&table->texts, '\0');
    VEC_PUSH(table->cells, cell);
    return VEC_LAST(table->cells);
}

struct phrase *doc_cell(struct doc_table *table, enum doc_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(&table->texts, format, args);
    va_end(args);
    return end_cell(table, (struct phrase){.style = style});
}

struct phrase *doc_cell_text(struct doc_table *table, const char *text)
{
    buf_puts(&table->texts, text);
    return end_cell(table, (struct phrase){0});
}

struct phrase *doc_cell_count(struct doc_table *table, int64_t count)
{
    if (count >= 0)
        buf_put_number(&table->texts, (uint64_t)count, 1);
    return doc_cell_text(table, count < 0 ? "?" : NULL);
}

struct phrase *doc_cell_time(struct doc_table *table, micros time)
{
    buf_puts(&table->texts, time_text(time).text);
    return end_cell(table, (struct phrase){.value = (double)MAX(time, 0)});
}

struct phrase *doc_cell_nanoseconds(struct doc_table *table, double time)
{
    buf_puts(&table->texts, isnan(time) ? NULL : nanoseconds_text(time).text);
    return end_cell(table, (struct phrase){.value = time});
}

struct phrase *doc_cell_scaled(struct doc_table *table, double value, const char *unit)
{
    buf_puts(&table->texts, scaled_text(value, unit).text);
    return end_cell(table, (struct phrase){.value = value});
}

struct phrase *doc_cell_place(struct doc_table *table, const char *file, int64_t line)
{
    buf_add(&table->texts, str_basename(str_of(file)));
    if (file && line > 0)
        buf_printf(&table->texts, ":%" PRId64, line);
    return end_cell(table, (struct phrase){.style = STYLE_FAINT, .tooltip = file});
}

struct phrase *doc_cell_bar(struct doc_table *table, double length)
{
    return end_cell(table, (struct phrase){.style = length < 0 ? STYLE_GOOD : STYLE_ACCENT,
                                           .value = length,
                                           .is_bar = isfinite(length)});
}

struct phrase *doc_cells_share(struct doc_table *table, double part, double whole)
{
    double share = part >= 0 && whole > 0 ? MIN(part / whole, 1.0) : NAN;
    if (!isnan(share)) {
        /* A page may have 100,000, and printf() is slow. */
        uint64_t tenths = (uint64_t)lrint(share * 1000);
        buf_put_number(&table->texts, tenths / 10, 1);
        buf_putc(&table->texts, '.');
        buf_put_number(&table->texts, tenths % 10, 1);
        buf_putc(&table->texts, '%');
    }
    doc_cell_text(table, NULL);
    return doc_cell_bar(table, share);
}

bool doc_shows_column(const struct doc *doc, const struct doc_table *table, size_t column)
{
    if ((table->columns[column].page_only && !doc->is_page) ||
        (table->columns[column].wide_only && !doc_is_wide(doc)))
        return false;
    for (size_t i = column; i < table->cells.count; i += table->column_count)
        if (*table->cells.items[i].text || table->cells.items[i].is_bar)
            return true;
    return false;
}

void doc_print_table(struct doc *doc, struct doc_table *table)
{
    const char *text = table->texts.data;
    VEC_EACH (cell, table->cells) {
        cell->text = text;
        text += strlen(text) + 1;
    }
    if (table->cells.count)
        DOC_ADD(doc, BLOCK_TABLE, .table = table);
    VEC_FREE(table->cells);
    buf_free(&table->texts);
}
