/*
 * The vector type of a kernel. The including file has defined `lane` and VEC_BYTES, and goes on to
 * define the operations that kernel_loops.h lists.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_LOOPS_VECTOR_H
#define PT2SCOPE_GEMM_KERNELS_LOOPS_VECTOR_H

#include <string.h>

#include "gemm/kernels/families.h"

/* For builds that check the kernels and do not need their speed. */
#if defined(GEMM_NO_UNROLL)
#define ALWAYS_INLINE static inline
#define UNROLLED
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#if defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
#endif

/* Otherwise GCC loads a vector again for each multiply-add that uses it. */
#if defined(__x86_64__) && !defined(GEMM_NO_UNROLL)
#define IN_REGISTER(vector) __asm__("" : "+v"(vector))
#else
#define IN_REGISTER(vector) (void)(vector)
#endif

typedef lane vec __attribute__((vector_size(VEC_BYTES)));

enum {
    VEC_LANES = VEC_BYTES / sizeof(lane),

    /* Shuffles are cheapest within the 16-byte segments of a vector. */
    SEGMENT_BYTES = 16,
    SEGMENT_LANES = SEGMENT_BYTES / sizeof(lane),
    SEGMENTS = VEC_BYTES / SEGMENT_BYTES,
};

ALWAYS_INLINE vec vec_load(const void *from)
{
    vec value;
    memcpy(&value, from, sizeof(value));
    return value;
}

ALWAYS_INLINE void vec_store(void *to, vec value)
{
    memcpy(to, &value, sizeof(value));
}

ALWAYS_INLINE lane lane_load(const void *from)
{
    lane value;
    memcpy(&value, from, sizeof(value));
    return value;
}

#endif
