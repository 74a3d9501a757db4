#include "model/code/graph.h"

static const struct field GRAPH_FIELDS[] = {
    {FIELD(struct graph, number, NULL, FIELD_COUNT)},
    {FIELD(struct graph, kernels, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct kernel)},
    {FIELD(struct graph, calls, NULL, FIELD_LIST), .items = PLAIN_ITEMS(struct kernel_call)},
};
const struct schema GRAPH_SCHEMA = SCHEMA(struct graph, GRAPH_FIELDS);
