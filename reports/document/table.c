#include "reports/document/table.h"

#include <math.h>

/* Points the cells at their texts, and notes which columns have something to show. */
static void finish_cells(struct doc_table *table)
{
    const char *text = buf_text(&table->texts);
    if (!table->is_shown)
        table->is_shown = mem_zeroed(table->column_count, sizeof *table->is_shown);
    size_t at = 0;
    VEC_EACH (cell, table->cells) {
        const struct doc_column *column = &table->columns[at];
        cell->text = text += strlen(text) + 1;
        table->is_shown[at] |= (*text || cell->is_bar) &&
                               (!column->page_only || table->doc->is_page) &&
                               (!column->wide_only || doc_is_wide(table->doc));
        at = at + 1 < table->column_count ? at + 1 : 0;
    }
}

/* What is added to `texts` before the next cell belongs to this one. */
static struct phrase *add_cell(struct doc_table *table, const char *text, struct phrase cell)
{
    enum {
        FIRST_CELLS = 32, /* a report has thousands of tables of about this size */
        BATCH_ROWS = 64
    };
    if (!table->cells.items) {
        table->cells.items = mem_resize(NULL, FIRST_CELLS, sizeof cell);
        table->cells.capacity = FIRST_CELLS;
    }
    if (table->cells.count == BATCH_ROWS * table->column_count && table->doc->take_rows) {
        finish_cells(table);
        table->doc->take_rows(table);
        table->cells.count = table->texts.len = 0;
    }
    buf_putc(&table->texts, '\0');
    buf_puts(&table->texts, text);
    VEC_PUSH(table->cells, cell);
    return VEC_LAST(table->cells);
}

struct phrase *doc_cell(struct doc_table *table, enum doc_style style, const char *format, ...)
{
    struct phrase *cell = add_cell(table, NULL, (struct phrase){.style = style});
    va_list args;
    va_start(args, format);
    buf_vprintf(&table->texts, format, args);
    va_end(args);
    return cell;
}

struct phrase *doc_cell_text(struct doc_table *table, const char *text)
{
    return add_cell(table, text, (struct phrase){0});
}

struct phrase *doc_cell_known(struct doc_table *table, int64_t count)
{
    struct phrase *cell = doc_cell_text(table, NULL);
    if (count >= 0)
        buf_put_number(&table->texts, (uint64_t)count, 1);
    return cell;
}

struct phrase *doc_cell_count(struct doc_table *table, int64_t count)
{
    return count < 0 ? doc_cell_text(table, "?") : doc_cell_known(table, count);
}

struct phrase *doc_cell_time(struct doc_table *table, micros time)
{
    return add_cell(table, time_text(time).text, (struct phrase){.value = (double)MAX(time, 0)});
}

struct phrase *doc_cell_nanoseconds(struct doc_table *table, double time)
{
    return add_cell(table, isnan(time) ? NULL : nanoseconds_text(time).text,
                    (struct phrase){.value = time});
}

struct phrase *doc_cell_scaled(struct doc_table *table, double value, const char *unit)
{
    return add_cell(table, scaled_text(value, unit).text, (struct phrase){.value = value});
}

struct phrase *doc_cell_place(struct doc_table *table, const char *file, int64_t line)
{
    struct phrase *cell = add_cell(table, str_basename(str_of(file)).ptr,
                                   (struct phrase){.style = STYLE_FAINT, .tooltip = file});
    if (file && line > 0) {
        buf_putc(&table->texts, ':');
        buf_put_number(&table->texts, (uint64_t)line, 1);
    }
    return cell;
}

struct phrase *doc_cell_bar(struct doc_table *table, double length)
{
    enum doc_style style = length < 0 ? STYLE_GOOD : STYLE_ACCENT;
    return add_cell(table, NULL,
                    (struct phrase){.style = style, .value = length, .is_bar = isfinite(length)});
}

struct phrase *doc_cells_share(struct doc_table *table, double part, double whole)
{
    double share = part >= 0 && whole > 0 ? MIN(part / whole, 1.0) : NAN;
    doc_cell_text(table, NULL);
    if (!isnan(share)) {
        /* A page may have 100,000, and printf() is slow. */
        uint64_t tenths = (uint64_t)lrint(share * 1000);
        buf_put_number(&table->texts, tenths / 10, 1);
        buf_putc(&table->texts, '.');
        buf_put_number(&table->texts, tenths % 10, 1);
        buf_putc(&table->texts, '%');
    }
    return doc_cell_bar(table, share);
}

void doc_print_table(struct doc_table *table)
{
    if (table->cells.count) {
        finish_cells(table);
        DOC_ADD(table->doc, BLOCK_TABLE, .table = table);
    }
    VEC_FREE(table->cells);
    buf_free(&table->texts);
    free(table->is_shown);
}

bool doc_table_section(struct doc_table *table, const char *id, const char *format, ...)
{
    bool has_rows = table->cells.count > 0;
    va_list args;
    va_start(args, format);
    if (has_rows)
        doc_vformat(table->doc, BLOCK_SECTION, id, STYLE_PLAIN, format, args);
    va_end(args);
    doc_print_table(table);
    return has_rows;
}
