#include "model/matmul/other_op.h"

static const char *const OTHER_KIND_KEYS[] = {"attention", "convolution", NULL};

#define OF(member, key, type) FIELD(struct other_op, member, key, type)

static const struct field OTHER_OP_FIELDS[] = {
    {OF(op, "op", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {OF(kind, "kind", FIELD_CHOICE), .choices = OTHER_KIND_KEYS},
    {OF(sizes, "sizes", FIELD_TEXT)},
    {OF(dtype, "dtype", FIELD_TEXT)},
    {OF(device, "device", FIELD_TEXT), .flags = FIELD_OPTIONAL},
    {OF(flops, "flops_expression", FIELD_TEXT)},
    {OF(bytes, "bytes_expression", FIELD_TEXT)},
    {OF(count, "count", FIELD_COUNT)},
    {OF(source, "source", FIELD_CHOICE), .choices = MATMUL_SOURCE_KEYS},
    {OF(file, "file", FIELD_TEXT), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
    {OF(line, "line", FIELD_LINE), .flags = FIELD_OPTIONAL | FIELD_DETAIL},
};
const struct schema OTHER_OP_SCHEMA = SCHEMA(struct other_op, OTHER_OP_FIELDS);

/* A console can have a graph and its code, so entries of a less exact source are dropped. */
static void combine(other_op_vec *ops, bool adds)
{
    enum matmul_source best = MATMUL_FROM_KEY;
    VEC_EACH (op, *ops)
        best = MAX(best, op->source);
    CLEANUP(map_free) struct map numbers = {0};
    size_t kept = 0;
    VEC_EACH (op, *ops) {
        if (op->source != best)
            continue;
        struct other_op *first = &ops->items[map_index(&numbers, OTHER_OP_KEY(op))];
        if (first == &ops->items[kept])
            ops->items[kept++] = *op;
        else
            first->count = adds ? add_known(first->count, op->count) : MAX(first->count, op->count);
    }
    ops->count = kept;
}

void other_ops_fold(other_op_vec *ops)
{
    combine(ops, true);
}

void other_ops_drop_copies(other_op_vec *ops)
{
    combine(ops, false);
}
