/* Inductor's op-info keys, NAME_[BATCH_]M_N_K. Both the name and the sizes can hold underscores. */
#ifndef PT2SCOPE_MODEL_MATMUL_OP_KEY_H
#define PT2SCOPE_MODEL_MATMUL_OP_KEY_H

#include "base/buf.h"

/* The views point into what was decoded. Sizes are expressions, and empty where absent. */
struct op_key {
    struct str name; /* without the overload ".default" */
    struct str batch, m, n, k;
    bool is_ambiguous; /* where the name ends cannot be told, so `name` is the whole key */
};

/* Else only its name counts. */
static inline bool op_key_is_sized(const struct op_key *key)
{
    return key->m.len && key->n.len && key->k.len;
}

/* Takes any bytes. */
struct op_key op_key_decode(struct str text);

void op_key_encode(struct buf *out, const struct op_key *key);

/* Whether an op has a batch, so that a key with three sizes leaves it unknown. */
bool op_is_batched(struct str name);

#endif
