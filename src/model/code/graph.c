#include "model/code/graph.h"

static const struct field KERNEL_FIELDS[] = {{FIELD(struct kernel, name, NULL, FIELD_TEXT)}};
static const struct schema KERNEL_SCHEMA = SCHEMA(struct kernel, KERNEL_FIELDS);

static const struct field CALL_FIELDS[] = {{FIELD(struct kernel_call, nodes, NULL, FIELD_TEXT)}};
static const struct schema CALL_SCHEMA = SCHEMA(struct kernel_call, CALL_FIELDS);

static const struct field GRAPH_FIELDS[] = {
    {FIELD(struct graph, number, NULL, FIELD_COUNT)},
    {FIELD(struct graph, kernels, NULL, FIELD_LIST), .items = &KERNEL_SCHEMA},
    {FIELD(struct graph, calls, NULL, FIELD_LIST), .items = &CALL_SCHEMA},
};
const struct schema GRAPH_SCHEMA = SCHEMA(struct graph, GRAPH_FIELDS);
