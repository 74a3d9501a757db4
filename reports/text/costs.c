#include "reports/text/costs.h"

#include "base/data/wording.h"

#include <inttypes.h>
#include <math.h>

#define COST_COLUMNS                                                                               \
    {.title = "Nodes", .numeric = true}, {.title = "Guards", .numeric = true},                     \
        {.title = "Kernels", .numeric = true}, {.title = "Time", .numeric = true},                 \
        {.title = "Share", .numeric = true}, {0},

static void add_cost(struct doc_table *table, const struct doc *doc, struct pool *pool,
                     const struct code_cost *cost, bool is_measured, micros total)
{
    const char *mark = is_measured ? "" : "~";
    doc_cell_text(table, cost->nodes == UNKNOWN ? NULL : count_text(pool, (double)cost->nodes));
    doc_cell_text(table, cost->guards == UNKNOWN ? NULL : count_text(pool, (double)cost->guards));
    doc_cell_text(table, isnan(cost->kernels)
                             ? NULL
                             : pool_format(pool, "%s%.*f", mark, !is_measured, cost->kernels));
    doc_cell(table, STYLE_PLAIN, "%s%s", mark, time_text(cost->time).text);
    /* In a narrow terminal, the names need the room. */
    doc_cells_share(table, doc, (double)cost->time, doc_is_wide(doc) ? (double)total : UNKNOWN);
}

/* A module that is little more than its costliest child is shown only in its children's names. */
static bool is_skipped(const struct attribution *costs, const struct module_cost *module)
{
    const struct module_cost *next = module + 1;
    return module->depth && module->instances == 1 &&
           next < costs->modules.items + costs->modules.count && next->depth > module->depth &&
           (double)next->cost.time >= 0.85 * (double)module->cost.time;
}

static int longest_first(const void *a, const void *b)
{
    return COMPARE(*(const micros *)b, *(const micros *)a);
}

/* No module costs more than its parent, so the rows above any time form a tree. */
static micros least_time_shown(const struct attribution *costs, size_t top, size_t *rows)
{
    VEC(micros) times = {0};
    VEC_EACH (module, costs->modules)
        if (!is_skipped(costs, module))
            VEC_PUSH(times, module->cost.time);
    VEC_SORT(times, longest_first);
    micros least = top < times.count && top ? times.items[top - 1] : UNKNOWN;
    *rows = times.count;
    VEC_FREE(times);
    return least;
}

static void print_heading(struct doc *doc, const char *title, size_t top, size_t count)
{
    if (top < count)
        doc_heading(doc, "%s (%zu of %zu; `pt2scope costs --top N` lists more)", title, top, count);
    else
        doc_heading(doc, "%s", title);
}

static void print_modules(struct doc *doc, struct pool *pool, const struct attribution *costs,
                          size_t top)
{
    static const struct doc_column columns[] = {
        {.title = "Module", .shrinks = true}, {.title = "Class", .shrinks = true}, COST_COLUMNS};
    struct doc_table table = DOC_TABLE(columns);
    size_t rows, shown = 0;
    micros least = least_time_shown(costs, top, &rows);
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
        bool skipped = is_skipped(costs, module);
        starts[module->depth + 1].indent =
            skipped ? indent : pool_format(pool, "%s%s", indent, doc->markdown ? "· " : "  ");
        starts[module->depth + 1].path = skipped ? pool_format(pool, "%s.", path) : "";
        if (skipped)
            continue;
        shown++;
        doc_cell(&table, STYLE_PLAIN, "%s%s", indent, path);
        const char *type =
            module->depth ? module->type : short_place(pool, module->file, module->line);
        if (module->instances > 1)
            type = pool_format(pool, "%" PRId64 " x %s", module->instances, text_or(type, "alike"));
        doc_cell(&table, STYLE_FAINT, "%s", text_or(type, ""));
        add_cost(&table, doc, pool, &module->cost, module->is_measured, costs->total);
    }
    print_heading(doc, "Cost by module", top, rows);
    doc_print_table(doc, &table);
}

static void print_lines(struct doc *doc, struct pool *pool, const struct attribution *costs,
                        size_t top)
{
    static const struct doc_column columns[] = {
        {.title = "Line", .shrinks = true}, {.title = "Code", .shrinks = true}, COST_COLUMNS};
    struct doc_table table = DOC_TABLE(columns);
    for (size_t i = 0; i < MIN(costs->lines.count, top); i++) {
        const struct line_cost *line = &costs->lines.items[i];
        doc_cell_text(&table, short_place(pool, line->file, line->line));
        doc_cell(&table, STYLE_FAINT, "%s", text_or(line->code, ""));
        add_cost(&table, doc, pool, &line->cost, false, costs->total);
    }
    if (costs->lines.count)
        print_heading(doc, "Cost by source line", top, costs->lines.count);
    doc_print_table(doc, &table);
}

void costs_print(struct doc *doc, struct pool *pool, const struct attribution *costs, size_t top)
{
    if (!costs->modules.count)
        return;
    print_modules(doc, pool, costs, top);
    print_lines(doc, pool, costs, top);
    doc_line(doc, STYLE_FAINT, "%s", ATTRIBUTION_METHOD);
}

void triton_stages_print(struct doc *doc, const triton_stage_vec *totals)
{
    static const struct doc_column columns[] = {{.title = "Stage", .shrinks = true},
                                                {.title = "Compiles", .numeric = true},
                                                {.title = "Time", .numeric = true},
                                                {.title = "Share", .numeric = true},
                                                {0}};
    micros sum = 0;
    VEC_EACH (stage, *totals)
        sum = add_known(sum, stage->time);
    struct doc_table table = DOC_TABLE(columns);
    VEC_EACH (stage, *totals) {
        doc_cell_text(&table, stage->stage);
        doc_cell_count(&table, stage->count);
        doc_cell_time(&table, stage->time);
        doc_cells_share(&table, doc, (double)stage->time, (double)sum);
    }
    if (totals->count)
        doc_heading(doc, "Triton's stages, over all workers");
    doc_print_table(doc, &table);
}
