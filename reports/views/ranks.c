/* How the ranks compare. */
#include "reports/views/views.h"

#include <inttypes.h>

static void add_verdict(struct doc_table *table, const struct rank_check *check)
{
    enum {
        GROUPS_SHOWN = 6
    };
    CLEANUP(buf_free) struct buf text = {0};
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
}

static const char *rank_link(struct pool *pool, int64_t rank)
{
    return pool_format(pool, "#rank=%" PRId64, rank);
}

static void add_runtime(struct doc_table *table, struct pool *pool, double time_ns, int64_t rank)
{
    struct phrase *cell =
        doc_cell(table, STYLE_PLAIN, "%.4g ms, rank %" PRId64, time_ns / 1e6, rank);
    cell->value = time_ns;
    cell->link = rank_link(pool, rank);
}

static void print_runtimes(struct doc *doc, struct pool *pool, const struct rank_report *report,
                           size_t top)
{
    struct doc_table table = {doc, COLUMNS(TEXT_COLUMN("Id", .is_code = true),
                                           CODE_COLUMN("Function"), NUMBER_COLUMN("Ranks"),
                                           NUMBER_COLUMN("Fastest"), NUMBER_COLUMN("Slowest"),
                                           NUMBER_COLUMN("Difference", .page_only = true))};
    VEC_EACH_FIRST (runtime, report->runtimes, top) {
        doc_cell_text(&table, runtime->id);
        doc_cell_text(&table, runtime->function);
        doc_cell_count(&table, runtime->ranks);
        add_runtime(&table, pool, runtime->fastest_ns, runtime->fastest_rank);
        add_runtime(&table, pool, runtime->slowest_ns, runtime->slowest_rank);
        doc_cell_nanoseconds(&table, runtime->slowest_ns - runtime->fastest_ns);
    }
    if (report->runtimes.count)
        doc_subheading(doc, "Estimated runtime across ranks, widest gap first");
    doc_print_table(&table);
}

static void print_squares(struct doc *doc, struct pool *pool, const struct rank_report *report)
{
    enum {
        MOST_LABELLED = 64
    };
    micros longest = 1;
    VEC_EACH (each, report->ranks)
        longest = MAX(longest, each->time);
    CLEANUP(vec_free) phrase_vec squares = {0};
    VEC_EACH (each, report->ranks) {
        struct phrase *square = VEC_ADD(squares);
        if (report->ranks.count <= MOST_LABELLED)
            square->text = count_text(pool, (double)each->rank);
        square->style = each->differs ? STYLE_BAD : STYLE_PLAIN;
        square->value = (double)MAX(each->time, 0) / (double)longest;
        square->link = rank_link(pool, each->rank);
        square->tooltip = pool_format(pool, "rank %" PRId64 ": %s%s", each->rank,
                                      time_text(each->time).text, each->differs ? ", differs" : "");
    }
    doc_line(doc, STYLE_FAINT, "Bluer squares are slower; framed ones differ from most.");
    DOC_ADD(doc, BLOCK_SQUARES, .phrases = squares.items, .count = squares.count);
}

/* A terminal has the differences among its findings. */
static void print_differences(struct doc *doc, const struct rank_report *report)
{
    struct doc_table table = {doc, .page_rows = 6,
                              COLUMNS(TEXT_COLUMN("Compared on"), TEXT_COLUMN("Ranks"),
                                      TEXT_COLUMN("First difference"), CODE_COLUMN("They have"),
                                      CODE_COLUMN("The largest group has"))};
    VEC_EACH (check, report->checks) {
        VEC_EACH (group, check->groups) {
            const char *row[] = {check->label, group->ranks, group->where, group->has,
                                 group->others_have};
            for (size_t i = 0; group->has && i < COUNT_OF(row); i++)
                doc_cell_text(&table, row[i]);
        }
    }
    doc_print_table(&table);
}

static void print_times(struct doc *doc, struct pool *pool, const struct rank_report *report)
{
    struct doc_table table = {doc, COLUMNS(TEXT_COLUMN("Rank"), NUMBER_COLUMN("Compiles"),
                                           NUMBER_COLUMN("Recompiles"), NUMBER_COLUMN("Time"))};
    VEC_EACH (each, report->ranks) {
        doc_cell_count(&table, each->rank)->link = rank_link(pool, each->rank);
        doc_cell_count(&table, each->compiles);
        doc_cell_count(&table, each->recompiles);
        doc_cell_time(&table, each->time);
    }
    DOC_ADD(doc, BLOCK_FOLD, PHRASES({.text = "Time of each rank"}));
    doc_print_table(&table);
    DOC_ADD(doc, BLOCK_FOLD_END);
}

void ranks_print(struct doc *doc, struct pool *pool, const struct rank_report *report, size_t top)
{
    if (!report->ranks.count)
        return;
    doc_section(doc, "ranks", "%zu ranks", report->ranks.count);
    if (report->slowest != UNKNOWN)
        doc_line(doc, STYLE_PLAIN,
                 "Rank %" PRId64 " compiles longest. Others wait up to %s for it, %s in all.",
                 report->slowest, time_text(report->longest_wait).text,
                 time_text(report->total_wait).text);
    if (doc->is_page)
        print_squares(doc, pool, report);
    struct doc_table table = {doc, COLUMNS(TEXT_COLUMN("Compared on"),
                                           TEXT_COLUMN("Result", .is_badge = true),
                                           CUT_COLUMN("Ranks"))};
    VEC_EACH (check, report->checks) {
        doc_cell_text(&table, check->label);
        add_verdict(&table, check);
    }
    doc_print_table(&table);
    if (doc->is_page)
        print_differences(doc, report);
    print_runtimes(doc, pool, report, top);
    print_times(doc, pool, report);
}
