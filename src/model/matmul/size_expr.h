/* Sizes as SymPy and Inductor print them: "128", "2*s97", "(s0//2)", "Max(1, u0)". */
#ifndef PT2SCOPE_MODEL_MATMUL_SIZE_EXPR_H
#define PT2SCOPE_MODEL_MATMUL_SIZE_EXPR_H

#include "base/data/schema.h"
#include "base/map.h"

enum {
    MAX_SIZE_DEPTH = 64
};

struct symbol {
    const char *name;
    int64_t value;
};

typedef VEC(struct symbol) symbol_vec;

extern const struct schema SYMBOL_SCHEMA;

/* Of several faults, the latest in this list is the one reported. */
enum size_status {
    SIZE_OK,
    SIZE_UNDEFINED, /* negative, a fraction, a division by zero or an unknown function */
    SIZE_OVERFLOW,
    SIZE_UNBOUND,
    SIZE_MALFORMED, /* which includes nesting deeper than MAX_SIZE_DEPTH */
};

struct size_value {
    enum size_status status;
    int64_t value;      /* UNKNOWN unless the status is SIZE_OK */
    struct str unbound; /* the first symbol without a value */
};

/* Finds symbols by name; of two with one name, the later counts. It indexes them from the end, and
 * only as far as it must. Set `symbols` and zero the rest. */
struct symbol_index {
    const symbol_vec *symbols;
    size_t indexed;
    struct map values;
};

void symbol_index_free(struct symbol_index *index);

/* Takes any bytes. `symbols` may be NULL. */
struct size_value size_evaluate(struct str text, struct symbol_index *symbols);

/* The same as a number, which is NaN if the expression is NULL or has no value. */
double size_number(const char *expression, struct symbol_index *symbols);

/* Whether the text is one of PyTorch's size symbols, such as s0 or u12. */
bool size_is_symbol(struct str text);

#endif
