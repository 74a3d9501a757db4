#include "base/data/md5.h"

#include "base/vec.h"

#include <endian.h>
#include <md5.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* GCC would reorder the sums, and put one more addition on the chain that each step waits for. */
#ifndef __clang__
#pragma GCC optimize("no-tree-reassoc")
#endif

enum {
    LANES = 16,
    BLOCK = MD5_BLOCK_LENGTH,
    WORDS = BLOCK / 4,
    /* Below this, one text at a time is faster. The vector code needs MD5's own byte order. */
    FEWEST_LANES = BYTE_ORDER == LITTLE_ENDIAN ? 3 : LANES + 1,
};

typedef uint32_t vector __attribute__((vector_size(4 * LANES)));

/* A text being hashed: first its whole blocks, and then the rest with MD5's padding. */
struct lane {
    struct md5_job *job; /* NULL when idle */
    const uint8_t *next;
    size_t blocks; /* from `next` on */
    bool in_tail;
    uint8_t tail[2 * BLOCK];
};

struct hasher {
    vector state[4];
    struct lane lanes[LANES];
};

/* Sets words[w][lane] to word w of that lane's block, in four parts. */
typedef void load_part_fn(vector *words, const uint8_t *const *data, size_t part, size_t offset);

/* A part is four lanes. */
__attribute__((always_inline)) static inline void
load_lanes(vector *words, const uint8_t *const *data, size_t part, size_t offset)
{
    size_t lane = 4 * part;
    typedef uint32_t quad __attribute__((vector_size(16)));
#pragma GCC unroll 4
    for (size_t word = 0; word < WORDS; word += 4) {
        quad rows[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            memcpy(&rows[i], data[lane + i] + offset + 4 * word, sizeof(quad));
        quad low = {rows[0][0], rows[1][0], rows[0][1], rows[1][1]},
             low2 = {rows[2][0], rows[3][0], rows[2][1], rows[3][1]};
        quad high = {rows[0][2], rows[1][2], rows[0][3], rows[1][3]},
             high2 = {rows[2][2], rows[3][2], rows[2][3], rows[3][3]};
        quad columns[] = {{low[0], low[1], low2[0], low2[1]},
                          {low[2], low[3], low2[2], low2[3]},
                          {high[0], high[1], high2[0], high2[1]},
                          {high[2], high[3], high2[2], high2[3]}};
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            memcpy((uint32_t *)&words[word + i] + lane, &columns[i], sizeof(quad));
    }
}

/* RFC 1321's 64 steps on one block of each lane, `blocks` times. */
__attribute__((always_inline)) static inline void
transform(vector *state, const uint8_t *const *data, size_t blocks, load_part_fn *load_part)
{
    static const uint32_t sines[] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
        0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
        0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
        0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
        0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
        0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
        0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
        0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
        0xeb86d391,
    };
    static const int shifts[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const int first_word[] = {0, 1, 5, 0}, word_stride[] = {1, 5, 3, 7};
    vector buffers[2][WORDS];
    for (size_t part = 0; part < 4; part++)
        load_part(buffers[0], data, part, 0);
    for (size_t block = 0; block < blocks; block++) {
        const vector *words = buffers[block % 2];
        vector a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
        for (int step = 0; step < 64; step++) {
            int round = step / 16, shift = shifts[round][step % 4];
            /* Each step waits for the last, which leaves time to load the next block. */
            if (step % 16 == 0 && block + 1 < blocks)
                load_part(buffers[(block + 1) % 2], data, (size_t)round, (block + 1) * BLOCK);
            vector sum =
                sines[step] + words[(first_word[round] + word_stride[round] * step) % WORDS] + a;
            sum += round == 0   ? d ^ (b & (c ^ d))
                   : round == 1 ? c ^ (d & (b ^ c))
                   : round == 2 ? b ^ c ^ d
                                : c ^ (b | ~d);
            a = d;
            d = c;
            c = b;
            b += sum << shift | sum >> (32 - shift);
        }
        state[0] += a;
        state[1] += b;
        state[2] += c;
        state[3] += d;
    }
}

#ifdef __x86_64__
/* A part is four words, which takes a quarter of the shuffles and stores. */
__attribute__((always_inline, target("avx512f"))) static inline void
load_words_avx512(vector *words, const uint8_t *const *data, size_t part, size_t offset)
{
    __m512i rows[4];
    offset += part * sizeof(__m128i);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        rows[i] = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(data[i] + offset)));
#pragma GCC unroll 3
        for (size_t j = 1; j < 4; j++)
            rows[i] = _mm512_mask_broadcast_i32x4(
                rows[i], (__mmask16)(15 << 4 * j),
                _mm_loadu_si128((const void *)(data[4 * j + i] + offset)));
    }
    __m512i low = _mm512_unpacklo_epi32(rows[0], rows[1]),
            low2 = _mm512_unpacklo_epi32(rows[2], rows[3]);
    __m512i high = _mm512_unpackhi_epi32(rows[0], rows[1]),
            high2 = _mm512_unpackhi_epi32(rows[2], rows[3]);
    words[4 * part] = (vector)_mm512_unpacklo_epi64(low, low2);
    words[4 * part + 1] = (vector)_mm512_unpackhi_epi64(low, low2);
    words[4 * part + 2] = (vector)_mm512_unpacklo_epi64(high, high2);
    words[4 * part + 3] = (vector)_mm512_unpackhi_epi64(high, high2);
}

__attribute__((target("avx512f"))) static void
transform_avx512(vector *state, const uint8_t *const *data, size_t blocks)
{
    transform(state, data, blocks, load_words_avx512);
}

__attribute__((target("avx2"))) static void
transform_avx2(vector *state, const uint8_t *const *data, size_t blocks)
{
    transform(state, data, blocks, load_lanes);
}
#endif

static void transform_lanes(vector *state, const uint8_t *const *data, size_t blocks)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        transform_avx512(state, data, blocks);
    else if (__builtin_cpu_supports("avx2"))
        transform_avx2(state, data, blocks);
    else
#endif
        transform(state, data, blocks, load_lanes);
}

static void start_job(struct hasher *hasher, size_t index, struct md5_job *job)
{
    static const uint32_t initial[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    struct lane *lane = &hasher->lanes[index];
    lane->job = job;
    lane->next = (const uint8_t *)job->text.ptr;
    lane->blocks = job->text.len / BLOCK;
    lane->in_tail = false;
    for (size_t i = 0; i < COUNT_OF(initial); i++)
        hasher->state[i][index] = initial[i];
}

static void start_tail(struct lane *lane)
{
    size_t rest = lane->job->text.len % BLOCK;
    uint64_t bits = htole64((uint64_t)lane->job->text.len * 8);
    lane->blocks = rest + 1 + sizeof bits > BLOCK ? 2 : 1;
    memset(lane->tail, 0, sizeof lane->tail);
    if (rest)
        memcpy(lane->tail, lane->next, rest);
    lane->tail[rest] = 0x80;
    memcpy(lane->tail + lane->blocks * BLOCK - sizeof bits, &bits, sizeof bits);
    lane->next = lane->tail;
    lane->in_tail = true;
}

static void end_job(struct hasher *hasher, size_t index)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = hasher->lanes[index].job->hex;
    for (size_t i = 0; i < MD5_DIGEST_LENGTH; i++) {
        uint8_t byte = (uint8_t)(hasher->state[i / 4][index] >> 8 * (i % 4));
        hex[2 * i] = digits[byte >> 4];
        hex[2 * i + 1] = digits[byte & 15];
    }
    hasher->lanes[index].job = NULL;
}

static void advance_alone(struct hasher *hasher, size_t index)
{
    struct lane *lane = &hasher->lanes[index];
    uint32_t state[4];
    for (size_t i = 0; i < COUNT_OF(state); i++)
        state[i] = hasher->state[i][index];
    for (; lane->blocks; lane->blocks--, lane->next += BLOCK)
        MD5Transform(state, lane->next);
    for (size_t i = 0; i < COUNT_OF(state); i++)
        hasher->state[i][index] = state[i];
}

/* Runs all lanes until `shortest` has no block left. Idle ones hash its data, for nothing. */
static void advance_together(struct hasher *hasher, const struct lane *shortest)
{
    const uint8_t *data[LANES];
    size_t blocks = shortest->blocks;
    for (size_t i = 0; i < LANES; i++)
        data[i] = hasher->lanes[i].job ? hasher->lanes[i].next : shortest->next;
    transform_lanes(hasher->state, data, blocks);
    for (struct lane *lane = hasher->lanes; lane < hasher->lanes + LANES; lane++) {
        if (lane->job) {
            lane->next += blocks * BLOCK;
            lane->blocks -= blocks;
        }
    }
}

static int longest_first(const void *a, const void *b)
{
    return COMPARE((*(struct md5_job *const *)b)->text.len,
                   (*(struct md5_job *const *)a)->text.len);
}

void md5_many(struct md5_job *jobs, size_t count)
{
    /* Long texts start first, so that the short ones fill the other lanes meanwhile. */
    VEC(struct md5_job *) queue = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(queue, &jobs[i]);
    VEC_SORT(queue, longest_first);
    struct hasher hasher = {0};
    for (size_t started = 0;;) {
        const struct lane *shortest = NULL;
        size_t busy = 0;
        for (size_t i = 0; i < LANES; i++) {
            struct lane *lane = &hasher.lanes[i];
            if (lane->job && !lane->blocks && lane->in_tail)
                end_job(&hasher, i);
            if (!lane->job && started < count)
                start_job(&hasher, i, queue.items[started++]);
            if (!lane->job)
                continue;
            if (!lane->blocks)
                start_tail(lane);
            shortest = shortest && shortest->blocks <= lane->blocks ? shortest : lane;
            busy++;
        }
        if (!shortest)
            break;
        if (busy < FEWEST_LANES)
            advance_alone(&hasher, (size_t)(shortest - hasher.lanes));
        else
            advance_together(&hasher, shortest);
    }
    VEC_FREE(queue);
}
