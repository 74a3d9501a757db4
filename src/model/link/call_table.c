#include "model/link/call_table.h"

#include <math.h>

/* A kernel that the user wrote runs under its function's name, to which Inductor adds a number. */
static struct str callee_key(const char *name, bool is_operator)
{
    struct str key = str_of(name);
    bool is_inductors = str_starts(key, "triton_") || str_starts(key, "cpp_");
    return is_operator || is_inductors ? key : without_kernel_number(key);
}

/* Maps each key to the compile's matmul that has it, unless they differ in dtype. */
static struct map index_matmuls(const struct compile *compile)
{
    struct map rows = {0};
    VEC_EACH (matmul, compile->matmuls) {
        int64_t row = map_get(&rows, str_of(matmul->key));
        if (row < 0 || compile->matmuls.items[row].dtype != matmul->dtype)
            map_set_unique(&rows, str_of(matmul->key), matmul - compile->matmuls.items);
    }
    return rows;
}

void call_table_add(struct call_table *table, const struct logged_graph *logged)
{
    const struct compile *compile = logged->compile;
    CLEANUP(map_free) struct map matmuls = index_matmuls(compile);
    table->function = (struct frame){.file = compile->file, .line = compile->line};
    table->has_control_flow |= logged->graph->has_control_flow;
    VEC_EACH (call, logged->graph->calls) {
        const struct kernel *kernel = graph_kernel(logged->graph, call);
        bool is_generated = kernel_is_generated(kernel);
        const char *name = is_generated ? kernel->name : text_or(kernel->op, kernel->name);
        struct callee *callee = KEYED_ENTRY(table->callees, callee_key(name, !is_generated),
                                            {.is_generated = is_generated});
        VEC_PUSH(callee->calls, (row_id)table->calls.count);
        table->generated_calls += is_generated;
        if (call->handle != UNKNOWN)
            map_set_unique(&table->by_handle, MAP_KEY(call->handle), (int64_t)table->calls.count);
        int64_t row = call->matmul ? map_get(&matmuls, str_of(call->matmul)) : UNKNOWN;
        const struct matmul *matmul = row >= 0 ? &compile->matmuls.items[row] : NULL;
        /* An estimate of 0 has no unit, and says that Inductor has no model for the call. */
        double unit_ns = call->estimate == 0 ? 1 : estimate_unit_ns(logged->process->estimate_unit);
        struct call_site site = {.kernel = kernel,
                                 .nodes = call->nodes,
                                 .module = call->module,
                                 .line = call->lines && call->lines->count ? call->lines->items[0]
                                                                           : (struct frame){0},
                                 .lines = call->lines,
                                 .estimate_ns = call->estimate * unit_ns,
                                 .matmul = matmul && !matmul->expressions ? matmul : NULL,
                                 .has_dynamic_sizes = compile->symbols.count > 0};
        VEC_PUSH(table->calls, (struct table_call){
                                   site, (row_id)(callee - table->callees.items),
                                   is_generated ? FAMILY_NONE : family_of_operator(str_of(name))});
    }
}

struct callee *call_table_find(const struct call_table *table, const char *name, bool is_operator)
{
    return KEYED_FIND(table->callees, callee_key(name, is_operator));
}

static void keep_shared(struct call_site *site, const struct call_site *other)
{
    bool is_same_line =
        site->line.line == other->line.line && text_equal(site->line.file, other->line.file);
    bool is_same_kernel = site->kernel && other->kernel &&
                          text_equal(site->kernel->name, other->kernel->name) &&
                          text_equal(site->kernel->source_hash, other->kernel->source_hash);
    site->kernel = is_same_kernel ? site->kernel : NULL;
    site->line = is_same_line ? site->line : (struct frame){0};
    site->lines = site->lines == other->lines ? site->lines : NULL;
    site->nodes = text_equal(site->nodes, other->nodes) ? site->nodes : NULL;
    site->module = text_equal(site->module, other->module) ? site->module : NULL;
    site->matmul = site->matmul == other->matmul ? site->matmul : NULL;
    site->estimate_ns = site->estimate_ns == other->estimate_ns ? site->estimate_ns : NAN;
    site->has_dynamic_sizes |= other->has_dynamic_sizes;
}

/* The site that `count` calls share. `rows` lists them; if it is NULL, they follow `first`. */
static row_id find_site(struct profile_events *events, struct call_table *table, row_id first,
                        size_t count, const row_id *rows, enum join join)
{
    int64_t *row = map_slot(&table->sites, MAP_KEYS(first, count, rows != NULL, join));
    if (*row != UNKNOWN)
        return (row_id)*row;
    struct call_site site = table->calls.items[first].site;
    site.join = join;
    for (size_t i = 1; i < count; i++)
        keep_shared(&site, &table->calls.items[rows ? (size_t)rows[i] : (size_t)first + i].site);
    *row = (int64_t)events->sites.count;
    VEC_PUSH(events->sites, site);
    return (row_id)*row;
}

row_id site_of_call(struct profile_events *events, struct call_table *table, row_id call,
                    enum join join)
{
    return find_site(events, table, call, 1, NULL, join);
}

row_id site_of_range(struct profile_events *events, struct call_table *table, row_id first,
                     row_id end)
{
    row_id row = find_site(events, table, first, (size_t)(end - first), NULL, JOIN_NAME);
    /* The kernel may be only a part of one of these calls, and an estimate is for a whole call. */
    events->sites.items[row].estimate_ns = NAN;
    events->sites.items[row].matmul = NULL;
    return row;
}

row_id site_of_callee(struct profile_events *events, struct call_table *table,
                      const struct callee *callee)
{
    return find_site(events, table, callee->calls.items[0], callee->calls.count,
                     callee->calls.items, JOIN_NAME);
}

row_id site_of_function(struct profile_events *events, struct call_table *table)
{
    const struct call_site *site =
        VEC_ENTRY(events->sites, &table->sites, str_of("function"),
                  {.join = JOIN_FUNCTION, .line = table->function, .estimate_ns = NAN});
    return (row_id)(site - events->sites.items);
}

void call_table_free(struct call_table *table)
{
    VEC_EACH (callee, table->callees)
        VEC_FREE(callee->calls);
    KEYED_FREE(table->callees);
    VEC_FREE(table->calls);
    map_free(&table->by_handle);
    map_free(&table->sites);
}
