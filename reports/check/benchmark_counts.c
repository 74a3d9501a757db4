#include "reports/check/verdict.h"

static void put_cell(struct buf *out, const char *text)
{
    bool is_quoted = strpbrk(text, ",;|\t\"\r\n") != NULL;
    buf_puts(out, is_quoted ? "\"" : "");
    buf_add_replacing(out, str_of(text), "\"", "\"\"");
    buf_puts(out, is_quoted ? "\"," : ",");
}

void benchmark_counts_write(struct buf *out, const benchmark_count_vec *expected)
{
    VEC_EACH (row, *expected) {
        /* Blank lines keep changes to neighbouring rows from conflicting in a merge. */
        buf_puts(out, row == expected->items ? "" : "\n\n\n");
        buf_puts(out, row->comments);
        put_cell(out, row->name);
        put_cell(out, row->metric);
        buf_printf(out, "%.0f,%.12g\n", row->value, row->margin);
    }
}
