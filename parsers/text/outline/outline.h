/*
 * Builds a compile's outline from the graph that Dynamo traced, and then adds the guards and
 * kernels that later records log. A graph names the line of each node, but no module. Only the
 * names of its inputs spell the paths of parameters, so nodes are placed by the parameters that
 * they use.
 */
#ifndef PT2SCOPE_PARSERS_TEXT_OUTLINE_OUTLINE_H
#define PT2SCOPE_PARSERS_TEXT_OUTLINE_OUTLINE_H

#include "model/facts/cost/outline.h"
#include "parsers/text/code/code.h"
#include "parsers/text/context.h"

/* One module object. Instance 0 is the compiled function, and parents come before children. */
struct module_instance {
    const char *name;
    size_t parent, depth;
    uint64_t signature; /* equal for instances that trace alike */
    size_t entry;       /* in the outline's modules */
};

struct traced_node {
    uint64_t signature; /* of its line, op and sizes */
    int64_t line;       /* an entry of the outline's lines, or UNKNOWN */
    bool is_indexing;   /* such as x[0], which computes nothing */
    bool uses_parameter;
    size_t instance; /* that it counts for */
    size_t caller;   /* with a parameter: the instance whose method its line is in */
};

/* What guards and kernels are looked up in. A zeroed one is empty. */
struct traced_graph {
    VEC(struct module_instance) instances;
    VEC(struct traced_node) nodes;
    struct map instance_of_path; /* "l_self_modules_mlp" */
    struct map node_of_name;
    /* By the hash of a file's last part, as guards shorten its path, and then the line. */
    struct map line_of_place;
};

/* The names of modules that a graph's inputs spell wrongly, as they drop underscores and dots and
 * keep `__dict__`. A zeroed one is empty. */
struct module_names {
    struct map by_path; /* "l_self_modules_net" for `_net`; the values are interned */
    struct set sources_read;
};

/* Takes the names from the source of a parameter or buffer, which is logged before the graph. */
void module_names_add(struct module_names *names, struct text_context context, struct str source);
void module_names_free(struct module_names *names);

/* Both `graph` and the lists of `outline` must be empty. */
void outline_read_graph(struct outline *outline, struct traced_graph *graph, struct pool *pool,
                        const struct module_names *names, struct str text);

/* Only the first step of that: the nodes and their lines. */
void outline_read_nodes(struct outline *outline, struct traced_graph *graph, struct pool *pool,
                        const struct module_names *names, struct str text);

/* Reads from the tree of guards only the class of each repeated block and what varies in it. */
void outline_describe_blocks(struct outline *outline, const struct traced_graph *graph,
                             struct pool *pool, struct str text);

/* Reads all of that tree, which also names the classes of the other modules. */
void outline_count_guards(struct outline *outline, const struct traced_graph *graph,
                          struct pool *pool, struct str text);

/* `graph` is NULL for a backward, whose nodes have names of their own. */
void outline_add_kernels(struct outline *outline, const struct traced_graph *graph,
                         struct pool *pool, const struct code *code);

void traced_graph_free(struct traced_graph *graph);

/* The steps of outline_read_graph(), after the nodes have been read. */
void outline_place_nodes(struct outline *outline, struct traced_graph *graph, struct pool *pool);
void outline_find_repeats(struct outline *outline, const struct traced_graph *graph);

/* The repeated block that a module is part of, or NULL. */
struct repeat *repeat_around(const struct outline *outline, int64_t module);

size_t common_ancestor(const struct traced_graph *graph, size_t a, size_t b);

static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

#endif
