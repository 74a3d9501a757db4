#include "model/matmul/op_key.h"

#include "model/matmul/matmul_op.h"
#include "model/matmul/size_expr.h"

enum {
    PLAIN_SIZES = 3,
    BATCHED_SIZES = 4
};

/* A word by itself is a size only if PyTorch could have named a symbol so: "v2" is not. */
static bool is_size(struct str text)
{
    struct size_value size = size_evaluate(text, NULL);
    return size.status != SIZE_MALFORMED && (size.unbound.len < text.len || size_is_symbol(text));
}

/* Takes "_SIZE" off the end, unless that would leave no name. */
static bool take_last_size(struct str *rest, struct str *size)
{
    int64_t depth = 0;
    for (size_t at = rest->len; at-- > 1;) {
        char c = rest->ptr[at];
        depth += (c == ')') - (c == '(');
        if (c != '_' || depth > 0)
            continue;
        if (!is_size(str_skip(*rest, at + 1)))
            return false;
        *size = str_skip(*rest, at + 1);
        rest->len = at;
        return true;
    }
    return false;
}

bool op_is_batched(struct str name)
{
    const struct matmul_op *op = matmul_op_find(name);
    if (op)
        return op->form == OP_BATCHED;
    while (str_ends(name, "_"))
        name.len--;
    return str_ends(name, "bmm");
}

/* When a key ends in four numbers, the first is a batch size or part of the op's name. True if it
 * can be a batch size. */
static bool can_have_batch(struct str name, bool ends_in_overload)
{
    const struct matmul_op *op = matmul_op_find(name);
    if (op)
        return op->form == OP_BATCHED || op->form == OP_GROUPED;
    return ends_in_overload || op_is_batched(name) || str_ends(name, "grouped_mm");
}

struct op_key op_key_decode(struct str text)
{
    static const char overload[] = ".default";
    struct str name = text, last_first[BATCHED_SIZES + 1] = {0};
    size_t count = 0;
    while (count < COUNT_OF(last_first) && take_last_size(&name, &last_first[count]))
        count++;
    bool ends_in_overload = name.len > strlen(overload) && str_ends(name, overload);
    name.len -= ends_in_overload ? strlen(overload) : 0;

    if (count && count != PLAIN_SIZES &&
        !(count == BATCHED_SIZES && can_have_batch(name, ends_in_overload)))
        return (struct op_key){.name = text, .is_ambiguous = true};
    return (struct op_key){name, last_first[3], last_first[2], last_first[1], last_first[0], false};
}

void op_key_encode(struct buf *out, const struct op_key *key)
{
    const struct str sizes[] = {key->batch, key->m, key->n, key->k};
    buf_add(out, key->name);
    for (size_t i = 0; i < COUNT_OF(sizes) && op_key_is_sized(key); i++) {
        if (sizes[i].len) {
            buf_putc(out, '_');
            buf_add(out, sizes[i]);
        }
    }
}
