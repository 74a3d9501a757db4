/* Compares 64 bytes at once, for the scans that profiles show to be hot. */
#ifndef PT2SCOPE_BASE_BYTES_H
#define PT2SCOPE_BASE_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BYTE_BLOCK = 64,
    BYTE_QUARTER = BYTE_BLOCK / 4,
};

typedef signed char quarter __attribute__((vector_size(BYTE_QUARTER)));

static inline quarter quarter_load(const char *at)
{
    quarter bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* One bit for each byte of a comparison's result. */
static inline uint64_t quarter_bits(quarter flags)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)flags);
#else
    /* Gives each byte a bit of its own, and adds up each half's bytes by multiplying. */
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t halves[2];
    flags &= (quarter){1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    memcpy(halves, &flags, sizeof halves);
    return halves[0] * ones >> 56 | halves[1] * ones >> 56 << 8;
#endif
}

/* In each function, bit i of the result is about at[i], and all the bytes must be readable. */

static inline uint64_t quarter_matches(const char *at, char byte)
{
    return quarter_bits((quarter)(quarter_load(at) == (signed char)byte));
}

/* `bytes` is a literal, so that the loop unrolls. */
__attribute__((always_inline)) static inline uint64_t quarter_matches_any(const char *at,
                                                                          const char *bytes)
{
    quarter flags = {0};
    size_t count = strlen(bytes);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        flags |= (quarter)(quarter_load(at) == (signed char)bytes[i]);
    return quarter_bits(flags);
}

/* The range is within ASCII. */
static inline uint64_t quarter_within(const char *at, char first, char last)
{
    quarter bytes = quarter_load(at);
    return quarter_bits((quarter)((bytes >= (signed char)first) & (bytes <= (signed char)last)));
}

/* Control characters other than DEL, and all bytes outside ASCII. */
static inline uint64_t quarter_unprintable(const char *at)
{
    return quarter_bits((quarter)(quarter_load(at) < ' '));
}

static inline uint64_t block_matches(const char *at, char byte)
{
    return quarter_matches(at, byte) | quarter_matches(at + 16, byte) << 16 |
           quarter_matches(at + 32, byte) << 32 | quarter_matches(at + 48, byte) << 48;
}

__attribute__((always_inline)) static inline uint64_t block_matches_any(const char *at,
                                                                        const char *bytes)
{
    return quarter_matches_any(at, bytes) | quarter_matches_any(at + 16, bytes) << 16 |
           quarter_matches_any(at + 32, bytes) << 32 | quarter_matches_any(at + 48, bytes) << 48;
}

static inline uint64_t block_unprintable(const char *at)
{
    return quarter_unprintable(at) | quarter_unprintable(at + 16) << 16 |
           quarter_unprintable(at + 32) << 32 | quarter_unprintable(at + 48) << 48;
}

/* The bytes other than backslashes that a backslash escapes. `carry` is 1 if the block's first byte
 * is escaped, and is then set for the next block. */
static inline uint64_t block_escaped(const char *at, uint64_t *carry)
{
    const uint64_t even = UINT64_MAX / 3;
    uint64_t all = block_matches(at, '\\'), first = *carry;
    uint64_t slashes = all & ~first, starts = slashes & ~(slashes << 1);

    /* Adding a run's first bit clears the run, and sets the bit after it. */
    uint64_t after_even = slashes + (starts & even), after_odd;
    *carry = __builtin_add_overflow(slashes, starts & ~even, &after_odd);
    return ((after_even & ~even) | (after_odd & even) | first) & ~all;
}

#endif
