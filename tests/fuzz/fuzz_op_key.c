/* Op-info keys: whatever has sizes decodes to the same sizes after it is encoded again. */
#include "tests/fuzz/fuzz.h"

#include "model/matmul/op_key.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct op_key key = op_key_decode((struct str){(const char *)data, size});
    struct buf text = {0};
    op_key_encode(&text, &key);
    struct op_key again = op_key_decode(buf_view(&text));
    if (op_key_is_sized(&key) && op_key_is_sized(&again) &&
        !(str_equal(key.m, again.m) && str_equal(key.n, again.n) && str_equal(key.k, again.k)))
        abort();
    buf_free(&text);
    return 0;
}
