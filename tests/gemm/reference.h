/* Seeded random problems, and a plain reference for them. Needs no test framework. */
#ifndef PT2SCOPE_TESTS_GEMM_REFERENCE_H
#define PT2SCOPE_TESTS_GEMM_REFERENCE_H

#include "gemm/gemm.h"

enum layout {
    ROW_MAJOR,
    COL_MAJOR,
    GAPPED, /* neither stride is 1 */
    LAYOUT_COUNT,
};

struct sample_spec {
    size_t batch, m, n, k;
    enum gemm_dtype dtype;
    enum layout a, b, c;
    bool extras; /* let the seed add padding, broadcasts, a second type, bias and scales */
    uint64_t seed, tuning;
};

/* A problem that owns its buffers. Each ends at its last element, so that overruns are caught. */
struct sample {
    struct gemm_problem problem;
    size_t c_bytes;
};

/* C starts as all one bits, which is NaN. Exits when out of memory. */
struct sample sample_create(struct sample_spec spec);
void sample_destroy(struct sample *sample);

/* Compare all of C with the reference, and check that its gaps are intact. Prints what differs. */
bool sample_is_correct(const struct sample *sample);

/* Names a spec that failed, on stderr. */
void spec_print(struct sample_spec spec);

/* Create, run, compare and destroy. */
bool spec_runs_correctly(struct gemm_context *context, struct sample_spec spec);

/* Gives about half of the options a small value, which most of them can use. */
uint64_t random_tuning(uint64_t *state);

/* data[index], decoded from the format's definition and not by the library. */
double reference_load(const void *data, enum gemm_dtype dtype, size_t index);

#endif
