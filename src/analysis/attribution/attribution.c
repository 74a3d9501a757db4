#include "analysis/attribution/attribution.h"

#include "analysis/attribution/time_split.h"

#include <math.h>

const char ATTRIBUTION_METHOD[] =
    "Nodes and guards are counted, and the time of a function is measured. Times marked ~ are "
    "shared out by those counts. So are kernels, unless the generated code names their nodes.";

#define COST_FIELDS(owner)                                                                         \
    {FIELD(owner, cost.nodes, "nodes", FIELD_COUNT)},                                              \
        {FIELD(owner, cost.guards, "guards", FIELD_COUNT)},                                        \
        {FIELD(owner, cost.kernels, "kernels", FIELD_NUMBER)},                                     \
        {FIELD(owner, cost.time, "time_s", FIELD_SECONDS)},                                        \
        {FIELD(owner, cost.kernel_time, "kernel_time_s", FIELD_SECONDS)},

static const struct field MODULE_FIELDS[] = {
    {FIELD(struct module_cost, name, "name", FIELD_TEXT)},
    {FIELD(struct module_cost, type, "class", FIELD_TEXT)},
    {FIELD(struct module_cost, file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {FIELD(struct module_cost, line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL},
    {FIELD(struct module_cost, depth, "depth", FIELD_COUNT)},
    {FIELD(struct module_cost, instances, "instances", FIELD_COUNT)},
    {FIELD(struct module_cost, is_measured, "measured", FIELD_FLAG)},
    COST_FIELDS(struct module_cost)};
static const struct schema MODULE_SCHEMA = SCHEMA(struct module_cost, MODULE_FIELDS);

static const struct field LINE_FIELDS[] = {
    {FIELD(struct line_cost, file, "file", FIELD_TEXT)},
    {FIELD(struct line_cost, line, "line", FIELD_LINE)},
    {FIELD(struct line_cost, function, "function", FIELD_TEXT)},
    {FIELD(struct line_cost, code, "code", FIELD_TEXT)},
    COST_FIELDS(struct line_cost)};
static const struct schema LINE_SCHEMA = SCHEMA(struct line_cost, LINE_FIELDS);

static const struct field ATTRIBUTION_FIELDS[] = {
    {FIELD(struct attribution, total, "compile_s", FIELD_SECONDS)},
    {FIELD(struct attribution, modules, "modules", FIELD_LIST), .items = &MODULE_SCHEMA},
    {FIELD(struct attribution, lines, "lines", FIELD_LIST), .items = &LINE_SCHEMA},
};
const struct schema ATTRIBUTION_SCHEMA = SCHEMA(struct attribution, ATTRIBUTION_FIELDS);

struct tree_node {
    struct module_cost row;
    int64_t parent; /* an earlier node, or UNKNOWN */
};

struct builder {
    struct attribution costs;
    KEYED_VEC(struct tree_node) tree;
    struct map line_numbers;
    bool has_graphs, lacks_guards;
};

/* What one node, guard or kernel of a compile is worth. */
struct rates {
    double untraced_kernels_per_node;
    double time_per_node, time_per_guard, time_per_kernel;
    double kernel_time_per_node; /* where kernels are not counted */
    bool counts_kernels;
};

static struct rates rates_of(const struct compile *compile, const struct time_split *split)
{
    double nodes = 0, guards = 0, traced = 0;
    VEC_EACH (module, compile->outline.modules) {
        nodes += (double)module->counts.nodes;
        guards += (double)MAX(module->counts.guards, 0);
        traced += fmax(module->counts.kernels, 0);
    }
    double kernels = fmax((double)compile->size.kernels, traced);
    micros by_nodes = split->nodes + split->autotune + (guards > 0 ? 0 : split->guards);
    return (struct rates){.untraced_kernels_per_node = (kernels - traced) / nodes,
                          .time_per_node = (double)by_nodes / nodes,
                          .time_per_guard = guards > 0 ? (double)split->guards / guards : 0,
                          .time_per_kernel = kernels > 0 ? (double)split->kernels / kernels : 0,
                          .kernel_time_per_node = kernels > 0 ? 0 : (double)split->kernels / nodes,
                          .counts_kernels = compile->size.kernels != UNKNOWN};
}

static struct code_cost cost_of(const struct code_counts *counts, const struct rates *rates)
{
    double nodes = (double)counts->nodes;
    double kernels = fmax(counts->kernels, 0) + nodes * rates->untraced_kernels_per_node;
    double kernel_time = kernels * rates->time_per_kernel + nodes * rates->kernel_time_per_node;
    double time = kernel_time + nodes * rates->time_per_node +
                  (double)MAX(counts->guards, 0) * rates->time_per_guard;
    return (struct code_cost){counts->nodes, counts->guards, rates->counts_kernels ? kernels : NAN,
                              from_seconds(time / MICROS_PER_SECOND),
                              from_seconds(kernel_time / MICROS_PER_SECOND)};
}

static void add_cost(struct code_cost *sum, struct code_cost cost)
{
    sum->nodes = add_known(sum->nodes, cost.nodes);
    sum->guards = add_known(sum->guards, cost.guards);
    sum->kernels = isnan(sum->kernels) ? cost.kernels : sum->kernels + fmax(cost.kernels, 0);
    sum->time = add_known(sum->time, cost.time);
    sum->kernel_time = add_known(sum->kernel_time, cost.kernel_time);
}

static const struct code_cost NO_COST = {UNKNOWN, UNKNOWN, NAN, UNKNOWN, UNKNOWN};

/* Adds the row to its node under `parent`, and returns that node's index. The compiles of one
 * function share their nodes. */
static int64_t add_row(struct builder *builder, int64_t parent, struct module_cost row)
{
    size_t number = map_index(&builder->tree.index, MAP_KEYS(parent, row.name, row.file, row.line));
    if (number < builder->tree.count) {
        struct module_cost *known = &builder->tree.items[number].row;
        known->type = text_or(known->type, row.type);
        add_cost(&known->cost, row.cost);
        return (int64_t)number;
    }
    row.depth = parent < 0 || !builder->tree.items ? 0 : builder->tree.items[parent].row.depth + 1;
    VEC_PUSH(builder->tree, (struct tree_node){row, parent});
    return (int64_t)number;
}

static void add_outline(struct builder *builder, const struct outline *outline, int64_t function,
                        const struct rates *rates)
{
    CLEANUP(pointer_free) int64_t *node_of = mem_zeroed(outline->modules.count, sizeof *node_of);
    VEC_EACH (module, outline->modules) {
        const struct outline_module *parent = outline_parent(outline, module);
        int64_t above = parent ? node_of[parent - outline->modules.items] : function;
        struct module_cost row = {module->name, module->type, .instances = module->instances,
                                  .cost = cost_of(&module->counts, rates)};
        if (parent && builder->tree.items[above].row.depth < MAX_MODULE_ROW_DEPTH)
            above = add_row(builder, above, row);
        else
            add_cost(&builder->tree.items[above].row.cost, row.cost);
        node_of[module - outline->modules.items] = above;
    }
    VEC_EACH (line, outline->lines) {
        struct line_cost first = {line->file, line->function, line->code, line->line, NO_COST};
        add_cost(&VEC_ENTRY(builder->costs.lines, &builder->line_numbers,
                            MAP_KEYS(line->file, line->line), first)
                      ->cost,
                 cost_of(&line->counts, rates));
    }
}

static void add_compile(struct builder *builder, const struct compile *compile)
{
    CLEANUP(time_split_free) struct time_split split = time_split_of(compile);
    struct module_cost row = {.name = "(setup, caches and waiting)",
                              .instances = 1,
                              .is_measured = true,
                              .cost = NO_COST};
    row.cost.time = split.cache + split.cpu_probes + split.header;
    if (row.cost.time)
        add_row(builder, UNKNOWN, row);
    bool has_graph = outline_nodes(&compile->outline) > 0 && !compile_is_compact(compile);
    row.name = text_or(compile_own_name(compile), "(unknown function)");
    row.file = compile->file;
    row.line = compile->line;
    row.cost.time = has_graph || compile->time == UNKNOWN ? UNKNOWN : compile->time - row.cost.time;
    int64_t function = add_row(builder, UNKNOWN, row);
    if (has_graph) {
        struct rates rates = rates_of(compile, &split);
        add_outline(builder, &compile->outline, function, &rates);
        builder->has_graphs = true;
        builder->lacks_guards |=
            compile->size.guards > 0 && compile->outline.modules.items[0].counts.guards == UNKNOWN;
    }
    builder->costs.total = add_known(builder->costs.total, compile->time);
}

static void list_rows(struct builder *builder, const struct chains *children, int64_t parent)
{
    CHAIN_EACH (node, *children, MAP_KEY(parent)) {
        VEC_PUSH(builder->costs.modules, builder->tree.items[node].row);
        list_rows(builder, children, node);
    }
}

static void flatten_tree(struct builder *builder)
{
    struct tree_node *tree = builder->tree.items;
    CLEANUP(vec_free) VEC(int64_t) order = {0};
    for (size_t i = builder->tree.count; i--;) {
        if (tree[i].parent != UNKNOWN)
            add_cost(&tree[tree[i].parent].row.cost, tree[i].row.cost);
        VEC_PUSH(order, (int64_t)i);
    }
    VEC_SORT_BY_KEY(node, order, tree[*node].row.cost.time, ASCENDING);
    CLEANUP(chains_free) struct chains children = {0};
    VEC_EACH (node, order)
        chains_prepend(&children, MAP_KEY(tree[*node].parent), (size_t)*node);
    list_rows(builder, &children, UNKNOWN);
}

/* A sum of guards that leaves out some compiles would be mistaken for the total. */
static void finish_cost(struct code_cost *cost, bool lacks_guards)
{
    cost->kernels = round(cost->kernels * 100) / 100;
    cost->guards = lacks_guards ? UNKNOWN : cost->guards;
}

struct attribution attribution_create(const struct run *run, const char *id)
{
    struct builder builder = {.costs.total = UNKNOWN};
    RUN_EACH_COMPILE (where, run)
        if (compile_matches_id(where.compile, id))
            add_compile(&builder, where.compile);
    if (builder.has_graphs)
        flatten_tree(&builder);
    VEC_EACH (module, builder.costs.modules)
        finish_cost(&module->cost, builder.lacks_guards);
    VEC_EACH (line, builder.costs.lines)
        finish_cost(&line->cost, builder.lacks_guards);
    VEC_SORT_BY(builder.costs.lines, cost.time, DESCENDING);
    KEYED_FREE(builder.tree);
    map_free(&builder.line_numbers);
    return builder.costs;
}

void attribution_free(struct attribution *costs)
{
    schema_free(&ATTRIBUTION_SCHEMA, costs);
}

const char *module_path(struct pool *pool, const struct outline *outline,
                        const struct outline_module *module)
{
    const char *path = text_or(module->name, "");
    for (int depth = 0;
         depth < MAX_MODULE_ROW_DEPTH && (module = outline_parent(outline, module)) && module->name;
         depth++)
        path = pool_format(pool, "%s.%s", module->name, path);
    return path;
}
