/* Saved summaries and signposts. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file("saved.json", (struct str){(const char *)data, size});
    return 0;
}
