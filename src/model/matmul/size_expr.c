/* Recursive descent with Python's precedence, on exact fractions: SymPy prints "s0/2" too. */
#include "model/matmul/size_expr.h"

#include <ctype.h>
#include <math.h>

static const struct field SYMBOL_FIELDS[] = {
    {FIELD(struct symbol, name, "name", FIELD_TEXT), .flags = FIELD_REQUIRED},
    {FIELD(struct symbol, value, "value", FIELD_COUNT), .flags = FIELD_REQUIRED},
};
const struct schema SYMBOL_SCHEMA = SCHEMA(struct symbol, SYMBOL_FIELDS);

/* In lowest terms, with `bottom` positive and `top` never INT64_MIN. */
struct fraction {
    int64_t top, bottom;
};

struct evaluator {
    struct str rest;
    struct symbol_index *symbols;
    int depth;
    struct size_value result;
};

static struct fraction whole(int64_t value)
{
    return (struct fraction){value, 1};
}

/* After an error, parsing continues with a dummy value, so that the syntax is still checked. */
static struct fraction fault(struct evaluator *in, enum size_status status)
{
    in->result.status = MAX(in->result.status, status);
    if (status == SIZE_MALFORMED)
        in->rest.len = 0;
    return whole(1);
}

static struct fraction reduced(struct evaluator *in, int64_t top, int64_t bottom)
{
    if (top == INT64_MIN || bottom == INT64_MIN)
        return fault(in, SIZE_OVERFLOW);
    if (bottom == 0)
        return fault(in, SIZE_UNDEFINED);
    int64_t divisor = llabs(bottom);
    for (int64_t other = llabs(top); other;) {
        int64_t remainder = divisor % other;
        divisor = other;
        other = remainder;
    }
    divisor = bottom < 0 ? -divisor : divisor;
    return (struct fraction){top / divisor, bottom / divisor};
}

static struct fraction negated(struct fraction x)
{
    return (struct fraction){-x.top, x.bottom};
}

static struct fraction plus(struct evaluator *in, struct fraction x, struct fraction y)
{
    int64_t left, right, top, bottom;
    if (__builtin_mul_overflow(x.top, y.bottom, &left) ||
        __builtin_mul_overflow(y.top, x.bottom, &right) ||
        __builtin_add_overflow(left, right, &top) ||
        __builtin_mul_overflow(x.bottom, y.bottom, &bottom))
        return fault(in, SIZE_OVERFLOW);
    return reduced(in, top, bottom);
}

static struct fraction times(struct evaluator *in, struct fraction x, struct fraction y)
{
    int64_t top, bottom;
    if (__builtin_mul_overflow(x.top, y.top, &top) ||
        __builtin_mul_overflow(x.bottom, y.bottom, &bottom))
        return fault(in, SIZE_OVERFLOW);
    return reduced(in, top, bottom);
}

static struct fraction over(struct evaluator *in, struct fraction x, struct fraction y)
{
    return times(in, x, reduced(in, y.bottom, y.top));
}

static struct fraction floor_of(struct fraction x)
{
    return whole(x.top / x.bottom - (x.top % x.bottom < 0));
}

static struct fraction ceiling_of(struct fraction x)
{
    return negated(floor_of(negated(x)));
}

static struct fraction modulo(struct evaluator *in, struct fraction x, struct fraction y)
{
    return plus(in, x, negated(times(in, y, floor_of(over(in, x, y)))));
}

static struct fraction power(struct evaluator *in, struct fraction base, struct fraction exponent)
{
    if (exponent.bottom != 1)
        return fault(in, SIZE_UNDEFINED);
    struct fraction product = whole(1);
    for (int64_t left = llabs(exponent.top); left; left /= 2) {
        if (left % 2)
            product = times(in, product, base);
        if (left > 1)
            base = times(in, base, base);
    }
    return exponent.top < 0 ? over(in, whole(1), product) : product;
}

static bool take(struct evaluator *in, const char *token)
{
    while (str_eat(&in->rest, " "))
        continue;
    return str_eat(&in->rest, token);
}

static struct fraction apply_unary(struct evaluator *in, struct str name, struct fraction x)
{
    if (STR_ANY(name, str_is, "floor", "math.floor", "FloorToInt"))
        return floor_of(x);
    if (STR_ANY(name, str_is, "ceiling", "math.ceil", "CeilToInt"))
        return ceiling_of(x);
    if (STR_ANY(name, str_is, "TruncToInt", "math.trunc", "int"))
        return whole(x.top / x.bottom);
    if (STR_ANY(name, str_is, "Abs", "abs"))
        return x.top < 0 ? negated(x) : x;
    return STR_ANY(name, str_is, "Identity", "ToFloat", "float") ? x : fault(in, SIZE_UNDEFINED);
}

/* Folds the `index`th argument, from 1, into the value so far. */
static struct fraction apply_next(struct evaluator *in, struct str name, size_t index,
                                  struct fraction x, struct fraction y)
{
    if (STR_ANY(name, str_is, "Max", "max", "Min", "min"))
        return (plus(in, x, negated(y)).top > 0) == STR_ANY(name, str_is, "Max", "max") ? x : y;
    if (index == 2 && str_is(name, "ModularIndexing"))
        return modulo(in, x, y);
    if (index > 1)
        return fault(in, SIZE_UNDEFINED);
    if (STR_ANY(name, str_is, "FloorDiv", "CleanDiv", "ModularIndexing"))
        return floor_of(over(in, x, y));
    if (STR_ANY(name, str_is, "CeilDiv", "ceildiv"))
        return ceiling_of(over(in, x, y));
    if (STR_ANY(name, str_is, "IntTrueDiv", "FloatTrueDiv"))
        return over(in, x, y);
    if (STR_ANY(name, str_is, "Mod", "PythonMod"))
        return modulo(in, x, y);
    return STR_ANY(name, str_is, "PowByNatural", "Pow") ? power(in, x, y)
                                                        : fault(in, SIZE_UNDEFINED);
}

static struct fraction read_sum(struct evaluator *in);

static struct fraction read_call(struct evaluator *in, struct str name)
{
    struct fraction value = read_sum(in);
    size_t index = 1;
    for (; take(in, ","); index++)
        value = apply_next(in, name, index, value, read_sum(in));
    if (!take(in, ")"))
        return fault(in, SIZE_MALFORMED);
    return index == 1 ? apply_unary(in, name, value) : value;
}

static struct fraction read_number(struct evaluator *in)
{
    struct fraction value = whole(0), place = whole(1);
    for (bool after_point = false; in->rest.len; in->rest = str_skip(in->rest, 1)) {
        char c = in->rest.ptr[0];
        if (c == '.' && !after_point) {
            after_point = true;
        } else if (!is_digit(c)) {
            break;
        } else if (after_point) {
            place = over(in, place, whole(10));
            value = plus(in, value, times(in, place, whole(c - '0')));
        } else {
            value = plus(in, times(in, value, whole(10)), whole(c - '0'));
        }
    }
    return value;
}

static int64_t value_of(struct symbol_index *index, struct str name)
{
    const symbol_vec *all = index->symbols;
    while (map_get(&index->values, name) < 0 && index->indexed < all->count) {
        const struct symbol *symbol = &all->items[all->count - ++index->indexed];
        int64_t *value = map_slot(&index->values, str_of(symbol->name));
        *value = *value < 0 ? symbol->value : *value;
    }
    return map_get(&index->values, name);
}

void symbol_index_free(struct symbol_index *index)
{
    map_free(&index->values);
    index->indexed = 0;
}

static struct fraction look_up(struct evaluator *in, struct str name)
{
    int64_t value = in->symbols ? value_of(in->symbols, name) : UNKNOWN;
    if (value >= 0)
        return whole(value);
    if (!in->result.unbound.len)
        in->result.unbound = name;
    return fault(in, SIZE_UNBOUND);
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static struct fraction read_atom(struct evaluator *in)
{
    if (take(in, "(")) {
        struct fraction value = read_sum(in);
        return take(in, ")") ? value : fault(in, SIZE_MALFORMED);
    }
    if (in->rest.len && is_digit(in->rest.ptr[0]))
        return read_number(in);
    if (!in->rest.len || !isalpha((unsigned char)in->rest.ptr[0]))
        return fault(in, SIZE_MALFORMED);
    struct str name = {in->rest.ptr, 1};
    while (name.len < in->rest.len && is_in_name(name.ptr[name.len]))
        name.len++;
    in->rest = str_skip(in->rest, name.len);
    return take(in, "(") ? read_call(in, name) : look_up(in, name);
}

/* Every cycle of the grammar passes through here. */
static struct fraction read_factor(struct evaluator *in)
{
    if (in->depth >= MAX_SIZE_DEPTH)
        return fault(in, SIZE_MALFORMED);
    in->depth++;
    struct fraction value;
    if (take(in, "-")) {
        value = negated(read_factor(in));
    } else {
        value = read_atom(in);
        if (take(in, "**"))
            value = power(in, value, read_factor(in));
    }
    in->depth--;
    return value;
}

static struct fraction read_product(struct evaluator *in)
{
    struct fraction value = read_factor(in);
    for (;;) {
        if (take(in, "*"))
            value = times(in, value, read_factor(in));
        else if (take(in, "//"))
            value = floor_of(over(in, value, read_factor(in)));
        else if (take(in, "/"))
            value = over(in, value, read_factor(in));
        else if (take(in, "%"))
            value = modulo(in, value, read_factor(in));
        else
            return value;
    }
}

static struct fraction read_sum(struct evaluator *in)
{
    struct fraction value = read_product(in);
    for (;;) {
        if (take(in, "+"))
            value = plus(in, value, read_product(in));
        else if (take(in, "-"))
            value = plus(in, value, negated(read_product(in)));
        else
            return value;
    }
}

struct size_value size_evaluate(struct str text, struct symbol_index *symbols)
{
    struct str digits = text;
    int64_t literal;
    if (str_eat_digits(&digits, &literal) && !digits.len)
        return (struct size_value){.value = literal};

    struct evaluator in = {.rest = text, .symbols = symbols};
    struct fraction value = read_sum(&in);
    if (in.rest.len)
        fault(&in, SIZE_MALFORMED);
    if (value.bottom != 1 || value.top < 0)
        fault(&in, SIZE_UNDEFINED);
    in.result.value = in.result.status == SIZE_OK ? value.top : UNKNOWN;
    return in.result;
}

double size_number(const char *expression, struct symbol_index *symbols)
{
    int64_t value = size_evaluate(str_of(expression), symbols).value;
    return value == UNKNOWN ? NAN : (double)value;
}

bool size_is_symbol(struct str text)
{
    struct str prefix = str_without_number(text);
    return prefix.len < text.len && STR_ANY(prefix, str_is, "s", "u", "i", "ks", "zf", "zuf");
}
