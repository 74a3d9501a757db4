/* Size expressions: a result is a size exactly when its status says so. */
#include "tests/fuzz/fuzz.h"

#include "model/matmul/size_expr.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct symbol known[] = {{"s0", 7}, {"s1", INT64_MAX}, {"s2", 0}};
    struct symbol_index symbols = {.symbols = &(symbol_vec){known, COUNT_OF(known), 0}};
    struct size_value result = size_evaluate((struct str){(const char *)data, size}, &symbols);
    symbol_index_free(&symbols);
    if ((result.status == SIZE_OK) != (result.value >= 0))
        abort();
    return 0;
}
