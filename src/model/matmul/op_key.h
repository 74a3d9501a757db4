/* Inductor's op-info keys, NAME_[BATCH_]M_N_K. Both the name and the sizes can hold underscores. */
#ifndef PT2SCOPE_MODEL_MATMUL_OP_KEY_H
#define PT2SCOPE_MODEL_MATMUL_OP_KEY_H

#include "base/buf.h"

enum key_form {
    KEY_SIZED,
    KEY_UNSIZED,   /* only a name */
    KEY_AMBIGUOUS, /* where the name ends cannot be told, so `name` is the whole key */
};

/* The views point into what was decoded. Sizes are expressions, and empty where absent. */
struct op_key {
    enum key_form form;
    struct str name; /* without the overload ".default" */
    struct str batch, m, n, k;
};

/* The form of a key that was put together from a name and whichever sizes are known. */
static inline enum key_form op_key_form(const struct op_key *key)
{
    return key->m.len && key->n.len && key->k.len ? KEY_SIZED : KEY_UNSIZED;
}

/* Takes any bytes. */
struct op_key op_key_decode(struct str text);

void op_key_encode(struct buf *out, const struct op_key *key);

/* Whether an op has a batch, so that a key with three sizes leaves it unknown. */
bool op_is_batched(struct str name);

#endif
