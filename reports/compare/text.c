#include "reports/compare/diff.h"
#include "reports/compare/sheets.h"

#include <math.h>

enum {
    BAR_CELLS = 12,
    LINES_PER_CAUSE = 3
};

static void print_sheet(struct doc *doc, const struct sheet *sheet)
{
    VEC(struct doc_column) columns = {0};
    for (size_t i = 0; i <= sheet->width; i++)
        VEC_PUSH(columns, i < sheet->width ? sheet->columns[i] : (struct doc_column){0});
    struct doc_table table = {.columns = columns.items, .column_count = columns.count};
    double longest = sheet_longest_bar(sheet);
    for (size_t row = 0; row < sheet->cells.count / sheet->width; row++) {
        for (size_t i = 0; i < sheet->width; i++)
            doc_cell_text(&table, sheet->cells.items[row * sheet->width + i]);
        double length = longest > 0 ? sheet->bars.items[row] / longest : 0;
        struct buf bar = {0};
        buf_repeat(&bar, doc_has_unicode(doc) ? (length > 0 ? "█" : "░") : (length > 0 ? "#" : "-"),
                   (size_t)lround(fabs(length) * BAR_CELLS));
        doc_cell(&table, length > 0 ? STYLE_ACCENT : STYLE_GOOD, "%s", buf_text(&bar));
        buf_free(&bar);
    }
    if (sheet->title)
        doc_heading(doc, "%s", sheet->title);
    doc_print_table(doc, &table);
    VEC_FREE(columns);
}

static void print_causes(struct doc *doc, const struct difference *difference)
{
    VEC_EACH (cause, difference->causes)
        doc_item(doc, STYLE_WARNING, cause->kind, cause->message, LINES_PER_CAUSE);
    if (!difference->causes.count)
        doc_item(doc, STYLE_PLAIN, "", NO_CAUSE, 0);
}

void difference_print(struct doc *doc, const struct difference *difference, size_t top)
{
    doc_heading(doc, "%s", difference_headline(difference));
    print_causes(doc, difference);
    sheet_vec sheets = difference_sheets(difference, top);
    VEC_EACH (sheet, sheets)
        print_sheet(doc, sheet);
    sheets_free(&sheets);
}

void trend_print(struct doc *doc, const struct trend *trend, size_t top)
{
    doc_heading(doc, "%s", trend_headline(trend));
    sheet_vec sheets = trend_sheets(trend);
    print_sheet(doc, sheets.items);
    sheets_free(&sheets);
    VEC_EACH (step, trend->steps) {
        doc_heading(doc, "%s", step_headline(trend, step));
        doc_line(doc, STYLE_PLAIN, "%s", difference_headline(&step->difference));
        print_causes(doc, &step->difference);
        /* Only the tables of changes, which are those with bars. */
        sheets = difference_sheets(&step->difference, top);
        VEC_EACH (sheet, sheets)
            if (sheet->bars.count)
                print_sheet(doc, sheet);
        sheets_free(&sheets);
    }
}
