#include "model/matmul/dtype.h"

#include <math.h>

static const struct dtype {
    const char *name, *in_graphs, *in_profiles;
    double size;
} DTYPES[] = {
    {"float32", "f32", "float", 4},
    {"bfloat16", "bf16", "c10::BFloat16", 2},
    {"float16", "f16", "c10::Half", 2},
    {"float64", "f64", "double", 8},
    {"float8_e4m3fn", "f8e4m3fn", "c10::Float8_e4m3fn", 1},
    {"float8_e5m2", "f8e5m2", "c10::Float8_e5m2", 1},
    {"float8_e4m3fnuz", "f8e4m3fnuz", "c10::Float8_e4m3fnuz", 1},
    {"float8_e5m2fnuz", "f8e5m2fnuz", "c10::Float8_e5m2fnuz", 1},
    {"float8_e8m0fnu", "f8e8m0fnu", "c10::Float8_e8m0fnu", 1},
    {"float4_e2m1fn_x2", "f4e2m1fnx2", "c10::Float4_e2m1fn_x2", 1},
    {"int4", "i4", "c10::Int4", 0.5},
    {"int8", "i8", "signed char", 1},
    {"uint8", "u8", "unsigned char", 1},
    {"int16", "i16", "short int", 2},
    {"int32", "i32", "int", 4},
    {"int64", "i64", "long int", 8},
    {"bool", "b8", "bool", 1},
    {"complex64", "c64", "c10::complex<float>", 8},
    {"complex128", "c128", "c10::complex<double>", 16},
};

static const struct dtype *find(struct str spelling)
{
    for (const struct dtype *dtype = DTYPES; dtype < DTYPES + COUNT_OF(DTYPES); dtype++)
        if (str_is(spelling, dtype->in_graphs) || str_is(spelling, dtype->name) ||
            str_is(spelling, dtype->in_profiles))
            return dtype;
    return NULL;
}

const char *dtype_name(struct pool *pool, struct str spelling)
{
    str_eat(&spelling, "torch.");
    const struct dtype *dtype = find(spelling);
    return pool_optional(pool, dtype ? str_of(dtype->name) : spelling);
}

double dtype_size(struct str spelling)
{
    const struct dtype *dtype = find(spelling);
    return dtype ? dtype->size : NAN;
}

int dtype_values(const char *name)
{
    return text_equal(name, "float4_e2m1fn_x2") ? 2 : 1;
}
