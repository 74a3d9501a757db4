#include "reports/text/ranks.h"

#include <inttypes.h>

static void add_verdict(struct doc_table *table, const struct rank_check *check)
{
    enum {
        GROUPS_SHOWN = 6
    };
    struct buf text = {0};
    for (size_t i = 0; i < MIN(check->groups.count, GROUPS_SHOWN); i++)
        buf_printf(&text, "%s%s", i ? " | " : "", check->groups.items[i].ranks);
    if (check->groups.count > GROUPS_SHOWN)
        buf_printf(&text, " | %zu more groups", check->groups.count - GROUPS_SHOWN);
    if (check->groups.count && check->missing)
        buf_printf(&text, " (no data from %s)", check->missing);
    if (check->partial)
        buf_printf(&text, " (gaps in the data of %s)", check->partial);
    static const enum doc_style styles[] = {STYLE_FAINT, STYLE_FAINT, STYLE_GOOD, STYLE_BAD};
    doc_cell(table, styles[check->result], "%s", RANK_RESULT_KEYS[check->result]);
    doc_cell_text(table, buf_text(&text));
    buf_free(&text);
}

static void print_runtimes(struct doc *doc, const struct rank_report *report, size_t top)
{
    static const struct doc_column columns[] = {{.title = "Id"},
                                                {.title = "Function", .shrinks = true},
                                                {.title = "Ranks", .numeric = true},
                                                {.title = "Fastest", .numeric = true},
                                                {.title = "Slowest", .numeric = true}};
    if (!report->runtimes.count)
        return;
    struct doc_table table = DOC_TABLE(columns);
    for (size_t i = 0; i < MIN(report->runtimes.count, top); i++) {
        const struct rank_runtime *runtime = &report->runtimes.items[i];
        doc_cell_text(&table, runtime->id);
        doc_cell_text(&table, runtime->function);
        doc_cell_count(&table, runtime->ranks);
        doc_cell(&table, STYLE_PLAIN, "%.4g ms, rank %" PRId64, runtime->fastest_ns / 1e6,
                 runtime->fastest_rank);
        doc_cell(&table, STYLE_PLAIN, "%.4g ms, rank %" PRId64, runtime->slowest_ns / 1e6,
                 runtime->slowest_rank);
    }
    doc_heading(doc, "Estimated runtime across ranks, widest gap first");
    doc_print_table(doc, &table);
}

void ranks_print(struct doc *doc, const struct rank_report *report, size_t top)
{
    static const struct doc_column columns[] = {
        {.title = "Compared on"}, {.title = "Result"}, {.title = "Ranks", .shrinks = true}};
    if (!report->ranks.count)
        return;
    doc_heading(doc, "%zu ranks", report->ranks.count);
    if (report->slowest != UNKNOWN)
        doc_line(doc, STYLE_PLAIN,
                 "Rank %" PRId64 " compiles longest. Others wait up to %s for it, %s in all.",
                 report->slowest, time_text(report->longest_wait).text,
                 time_text(report->total_wait).text);
    struct doc_table table = DOC_TABLE(columns);
    VEC_EACH (check, report->checks) {
        doc_cell_text(&table, check->label);
        add_verdict(&table, check);
    }
    doc_print_table(doc, &table);
    print_runtimes(doc, report, top);
}
