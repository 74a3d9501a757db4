#include "analysis/findings/networks.h"

#include "analysis/findings/advice.h"
#include "analysis/findings/places.h"

enum {
    DOMINANT_PERCENT = 60,
    MAX_PATH_DEPTH = 40,
    /* Before this version, Module.compile() on a class of torch.nn silently compiles nothing. */
    COMPILES_BUILT_IN_MODULES = 214,
};

const char *module_expression(struct pool *pool, const struct outline *outline,
                              const struct outline_module *module)
{
    const char *path = "";
    for (int depth = 0; module && module->name && depth < MAX_PATH_DEPTH; depth++) {
        const struct outline_module *parent = outline_parent(outline, module);
        path = is_digit(*module->name)
                   ? pool_format(pool, "[%s]%s", module->name, path)
                   : pool_format(pool, "%s%s%s", parent && parent->name ? "." : "", module->name,
                                 path);
        module = parent;
    }
    return path;
}

const char *compile_statement(struct pool *pool, const struct process *process,
                              const struct outline_module *module, const char *expression)
{
    bool may_be_built_in = module->is_built_in || !module->type;
    return may_be_built_in && process->torch_at_least < COMPILES_BUILT_IN_MODULES
               ? pool_format(pool, "%s.forward = torch.compile(%s.forward)", expression, expression)
               : pool_format(pool, "%s.compile()", expression);
}

static bool is_callable_part(const struct outline *outline, const struct outline_module *module)
{
    const struct outline_module *parent = outline_parent(outline, module);
    return module->type && module->name && module->instances == 1 && parent &&
           parent->instances == 1 && !text_equal(module->name, "self") &&
           !text_equal(module->type, "ModuleList") && !text_equal(module->type, "ModuleDict");
}

/* A module in the outermost function's own graphs was traced whole: a break inside it would have
 * made it a frame of its own. */
static void add_modules(struct pool *pool, struct network *network, struct compile_ref where)
{
    const struct outline *outline = &where.compile->outline;
    bool is_outermost =
        compile_own_name(where.compile) == network->function && !outline->guards_are_extra;
    CLEANUP(pointer_free) int64_t *nodes = mem_zeroed(outline->modules.count + 1, sizeof *nodes);
    for (size_t i = outline->modules.count; i-- > 1;) {
        const struct outline_module *module = &outline->modules.items[i];
        int64_t own = text_equal(module->name, "self") ? 0 : MAX(module->counts.nodes, 0);
        nodes[i] = add_known(nodes[i], own);
        network->all_nodes = add_known(network->all_nodes, own);
        if (outline_parent(outline, module))
            nodes[module->parent] = add_known(nodes[module->parent], nodes[i]);
        if (is_outermost && nodes[i] >= network->nodes && is_callable_part(outline, module)) {
            const char *path = module_expression(pool, outline, module);
            if (*path == '(')
                continue; /* the logs give only its class */
            network->nodes = nodes[i];
            network->path = path;
            network->statement = compile_statement(pool, where.process, module, network->path);
        }
    }
}

/* `below` maps each function that ran under an outermost one to that one's network. Stacks lack
 * their last callers, but the stack of a break names every function that it splits off. */
static int64_t network_index(struct networks *networks, struct map *below, struct compile_ref where)
{
    const struct compile *compile = where.compile;
    const char *function = compile_place(compile).function;
    int64_t index = UNKNOWN;
    VEC_EACH (frame, compile->frames)
        if (index == UNKNOWN && frame != VEC_LAST(compile->frames))
            index = map_get(below, MAP_KEYS(frame->file, frame->function));
    if (index == UNKNOWN && (compile->resumed_from || !text_equal(function, "forward")))
        index = map_get(below, MAP_KEYS(compile->file, function));
    /* A library's helper that the same line of the user's led to before. */
    if (index == UNKNOWN && compile->call && compile_place(compile).owner == FRAME_LIBRARY &&
        !str_ends(str_of(compile_own_name(compile)), "forward"))
        index = map_get(below, MAP_KEYS(compile->call));
    if (index != UNKNOWN)
        return index;
    struct network *network = KEYED_ENTRY(
        networks->list,
        MAP_KEYS(where.process, compile->file, compile->line, compile_own_name(compile)),
        (struct network){.function = compile_own_name(compile)});
    return *map_slot(below, MAP_KEYS(compile->file, function)) = network - networks->list.items;
}

struct networks networks_find(const struct run *run)
{
    struct networks networks = {0};
    VEC_EACH (process, run->processes) {
        CLEANUP(map_free) struct map below = {0};
        VEC_EACH (compile, process->compiles) {
            struct compile_ref where = {process, compile};
            int64_t index = network_index(&networks, &below, where);
            *map_slot(&networks.of_compile, MAP_KEY(where.compile)) = index;
            *map_slot(&below, MAP_KEYS(compile->call)) = index;
            VEC_EACH (found, compile->breaks) {
                struct stack within = compile_frames_within(compile, found->frames);
                VEC_EACH (frame, within)
                    *map_slot(&below, MAP_KEYS(frame->file, frame->function)) = index;
            }
            if (!compile_is_recompile(compile) && !compile->epoch)
                add_modules(run->pool, &networks.list.items[index], where);
        }
    }
    return networks;
}

void networks_free(struct networks *networks)
{
    KEYED_FREE(networks->list);
    map_free(&networks->of_compile);
}

const struct network *network_around(const struct networks *networks, const struct compile *compile)
{
    int64_t index = map_get(&networks->of_compile, MAP_KEY(compile));
    const struct network *network = index == UNKNOWN ? NULL : &networks->list.items[index];
    return network && network->path && network->function && network->nodes > 0 &&
                   100.0 * (double)network->nodes >= DOMINANT_PERCENT * (double)network->all_nodes
               ? network
               : NULL;
}

void finding_advise_network(finding_vec *findings, struct finding *finding, struct pool *pool,
                            const struct network *network)
{
    finding_advise(finding, pool, ADVICE_COMPILE_LESS,
                   SLOTS({"network", network->path}, {"statement", network->statement}));
    finding_follow_same(findings, finding);
}
