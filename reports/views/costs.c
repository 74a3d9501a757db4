/* Compile time by module and by source line. */
#include "reports/views/views.h"

#include <inttypes.h>
#include <math.h>

/* In a narrow terminal, the names need the room of the shares. */
#define COST_COLUMNS                                                                               \
    NUMBER_COLUMN("Nodes"), NUMBER_COLUMN("Guards"), NUMBER_COLUMN("Kernels"),                     \
        NUMBER_COLUMN("Kernel compile time", .page_only = true), NUMBER_COLUMN("Time"),            \
        SHARE_COLUMNS(.wide_only = true)

enum {
    PAGE_ROWS = 2000 /* more would be too narrow to see, and would grow with the model */
};

static void add_cost(struct doc_table *table, struct pool *pool, const struct code_cost *cost,
                     bool is_measured, micros total)
{
    const char *mark = is_measured ? "" : "~";
    doc_cell_text(table, cost->nodes == UNKNOWN ? NULL : count_text(pool, (double)cost->nodes));
    doc_cell_text(table, cost->guards == UNKNOWN ? NULL : count_text(pool, (double)cost->guards));
    doc_cell_text(table, isnan(cost->kernels)
                             ? NULL
                             : pool_format(pool, "%s%.*f", mark, !is_measured, cost->kernels));
    if (cost->kernel_time > 0)
        doc_cell(table, STYLE_PLAIN, "%s%s", mark, time_text(cost->kernel_time).text)->value =
            (double)cost->kernel_time;
    else
        doc_cell_text(table, NULL);
    doc_cell(table, STYLE_PLAIN, "%s%s", mark, time_text(cost->time).text)->value =
        (double)MAX(cost->time, 0);
    doc_cells_share(table, (double)cost->time, (double)total);
}

/* A module that is little more than its costliest child is shown only in its children's names,
 * except in a page's picture. */
static bool is_skipped(const struct doc *doc, const struct attribution *costs,
                       const struct module_cost *module)
{
    const struct module_cost *next = module + 1;
    return !doc->is_page && module->depth && module->instances == 1 &&
           next < costs->modules.items + costs->modules.count && next->depth > module->depth &&
           (double)next->cost.time >= 0.85 * (double)module->cost.time;
}

/* No module costs more than its parent, so the rows above any time form a tree. */
static micros least_time_shown(const struct doc *doc, const struct attribution *costs, size_t top,
                               size_t *rows)
{
    CLEANUP(vec_free) VEC(micros) times = {0};
    VEC_EACH (module, costs->modules)
        if (!is_skipped(doc, costs, module))
            VEC_PUSH(times, module->cost.time);
    VEC_SORT_VALUES(times, DESCENDING);
    *rows = times.count;
    return top < times.count && top ? times.items[top - 1] : UNKNOWN;
}

static void print_table(struct doc_table *table, const char *id, const char *title, size_t top,
                        size_t count)
{
    if (top < count)
        doc_table_section(table, id, "%s (%zu of %zu; `pt2scope costs --top N` lists more)", title,
                          top, count);
    else
        doc_table_section(table, id, "%s", title);
}

static void print_modules(struct doc *doc, struct pool *pool, const struct attribution *costs,
                          size_t top)
{
    struct doc_table table = {doc, .picture = PICTURE_TREE,
                              COLUMNS(CODE_COLUMN("Module"), CODE_COLUMN("Class"), COST_COLUMNS)};
    size_t rows, shown = 0;
    micros least = least_time_shown(doc, costs, top, &rows);
    /* What a name at each depth starts with: its indent, and the names of skipped ancestors. */
    struct {
        const char *indent, *path;
    } starts[MAX_MODULE_ROW_DEPTH + 2] = {{"", ""}};
    VEC_EACH (module, costs->modules) {
        if (module->cost.time < least || shown >= top)
            continue;
        const char *indent = starts[module->depth].indent;
        const char *path =
            pool_format(pool, "%s%s", starts[module->depth].path, text_or(module->name, "?"));
        bool skipped = is_skipped(doc, costs, module);
        starts[module->depth + 1].indent =
            skipped
                ? indent
                : pool_format(pool, "%s%s", indent, doc->markdown || doc->is_page ? "· " : "  ");
        starts[module->depth + 1].path = skipped ? pool_format(pool, "%s.", path) : "";
        if (skipped)
            continue;
        shown++;
        doc_cell(&table, STYLE_PLAIN, "%s%s", indent, path)->value = (double)module->depth;
        const char *type =
            module->depth ? module->type : short_place(pool, module->file, module->line);
        if (module->instances > 1)
            type = pool_format(pool, "%" PRId64 " x %s", module->instances, text_or(type, "alike"));
        doc_cell_text(&table, type)->style = STYLE_FAINT;
        add_cost(&table, pool, &module->cost, module->is_measured, costs->total);
    }
    print_table(&table, "costs", "Cost by module", top, rows);
}

static void print_lines(struct doc *doc, struct pool *pool, const struct attribution *costs,
                        size_t top)
{
    struct doc_table table = {doc, .page_rows = 6, .picture = PICTURE_GROUPS,
                              COLUMNS(CODE_COLUMN("Line"), CODE_COLUMN("Code"), COST_COLUMNS)};
    VEC_EACH_FIRST (line, costs->lines, top) {
        doc_cell_place(&table, line->file, line->line)->style = STYLE_PLAIN;
        doc_cell_text(&table, line->code)->style = STYLE_FAINT;
        add_cost(&table, pool, &line->cost, false, costs->total);
    }
    print_table(&table, "line-costs", "Cost by source line", top, costs->lines.count);
}

void costs_print(struct doc *doc, struct pool *pool, const struct attribution *costs, size_t top)
{
    if (!costs->modules.count)
        return;
    top = doc->is_page ? PAGE_ROWS : top;
    print_modules(doc, pool, costs, top);
    print_lines(doc, pool, costs, top);
    doc_text(doc, STYLE_FAINT, ATTRIBUTION_METHOD);
}
