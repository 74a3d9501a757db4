/* Finds the sibling modules that trace alike, and then unrolled loops among the other nodes. */
#include "parsers/text/outline/outline.h"

enum {
    MAX_REPEATS = 8,     /* of each of the two kinds */
    MIN_BLOCK_NODES = 5, /* a smaller module is not worth a compile of its own */
    MIN_LOOP_NODES = 32,
    PERIODS_TRIED = 6,
};

typedef VEC(const struct traced_node *) node_vec;

static int64_t removable_nodes(const struct repeat *repeat)
{
    return repeat->count ? repeat->nodes - repeat->nodes / repeat->count : 0;
}

static bool is_within(const struct outline *outline, int64_t module, int64_t ancestor)
{
    while (module > ancestor)
        module = outline->modules.items[module].parent;
    return module == ancestor;
}

struct repeat *repeat_around(const struct outline *outline, int64_t module)
{
    return VEC_FIND(repeat, outline->repeats,
                    repeat->module != UNKNOWN && is_within(outline, module, repeat->module));
}

/* Where blocks nest, the level that would remove most nodes is taken. */
static void find_blocks(struct outline *outline)
{
    const struct outline_module *modules = outline->modules.items;
    CLEANUP(vec_free) VEC(struct repeat) all = {0};
    VEC_EACH (module, outline->modules) {
        int64_t around = module->parent < 0 || !all.items ? 1 : all.items[module->parent].count;
        VEC_PUSH(all, (struct repeat){module - modules, UNKNOWN, around * module->instances,
                                      .nodes = module->counts.nodes});
    }
    for (size_t i = all.count; i-- > 1;)
        all.items[modules[i].parent].nodes += all.items[i].nodes;
    VEC_SORT_BY_KEY(block, all, removable_nodes(block), DESCENDING);
    VEC_EACH (block, all)
        if (outline->repeats.count < MAX_REPEATS && modules[block->module].instances > 1 &&
            block->nodes >= MIN_BLOCK_NODES * block->count &&
            !repeat_around(outline, block->module) &&
            !VEC_ANY(taken, outline->repeats, is_within(outline, taken->module, block->module)))
            VEC_PUSH(outline->repeats, *block);
}

/* A run of nodes from `start` on that repeats every `period` nodes. */
struct loop {
    size_t start, period;
    struct repeat repeat;
};

static bool computes(const node_vec *nodes, size_t start, size_t count)
{
    for (size_t i = start; i < start + count; i++)
        if (!nodes->items[i]->is_indexing && nodes->items[i]->line != UNKNOWN)
            return true;
    return false;
}

static void try_period(const node_vec *nodes, size_t period, struct loop *best)
{
    for (size_t start = 0, end; start + period < nodes->count; start = end + 1) {
        for (end = start; end + period < nodes->count &&
                          nodes->items[end]->signature == nodes->items[end + period]->signature;)
            end++;
        size_t length = end - start + period;
        /* The first or last iteration often lacks a few nodes, and still counts. */
        struct loop loop = {start,
                            period,
                            {UNKNOWN, UNKNOWN, (int64_t)((length + period / 2) / period),
                             .nodes = (int64_t)length}};
        if (length >= MAX(2 * period, MIN_LOOP_NODES) &&
            removable_nodes(&loop.repeat) > removable_nodes(&best->repeat) &&
            computes(nodes, start, period))
            *best = loop;
    }
}

/* A node that occurs once in a loop's body recurs at the loop's period, so the commonest distances
 * between equal nodes are the periods worth trying. */
static struct loop largest_loop(const node_vec *nodes)
{
    CLEANUP(map_free) struct map last_seen = {0};
    CLEANUP(pointer_free) size_t *votes = mem_zeroed(nodes->count + 1, sizeof *votes);
    for (size_t i = 0; i < nodes->count; i++) {
        int64_t *last = map_slot(&last_seen, MAP_KEY(nodes->items[i]->signature));
        if (*last >= 0)
            votes[i - (size_t)*last]++;
        *last = (int64_t)i;
    }
    struct loop best = {0};
    for (int tried = 0; tried < PERIODS_TRIED; tried++) {
        size_t period = 0;
        for (size_t distance = 1; distance <= nodes->count / 2; distance++)
            period = votes[distance] > votes[period] ? distance : period;
        if (period)
            try_period(nodes, period, &best);
        votes[period] = 0;
    }
    return best;
}

static void find_loops(struct outline *outline, node_vec *nodes)
{
    for (int found = 0; found < MAX_REPEATS && nodes->count >= MIN_LOOP_NODES; found++) {
        struct loop loop = largest_loop(nodes);
        const struct traced_node **first = nodes->items + loop.start;
        if (!loop.period)
            return;
        for (size_t i = 0; i < loop.period && loop.repeat.line == UNKNOWN; i++)
            loop.repeat.line = first[i]->is_indexing ? UNKNOWN : first[i]->line;
        VEC_PUSH(outline->repeats, loop.repeat);
        nodes->count -= (size_t)loop.repeat.nodes;
        for (size_t i = 0; i < nodes->count - loop.start; i++)
            first[i] = first[i + (size_t)loop.repeat.nodes];
    }
}

void outline_find_repeats(struct outline *outline, const struct traced_graph *graph)
{
    find_blocks(outline);
    CLEANUP(vec_free) node_vec others = {0};
    VEC_EACH (node, graph->nodes) {
        int64_t module = (int64_t)graph->instances.items[node->instance].entry;
        struct repeat *block = repeat_around(outline, module);
        /* Only the line of a node with a parameter is known to be in the block's own class. */
        if (block && block->line == UNKNOWN && node->uses_parameter &&
            block->module == (int64_t)graph->instances.items[node->caller].entry)
            block->line = node->line;
        if (!block)
            VEC_PUSH(others, node);
    }
    find_loops(outline, &others);
}
