/*
 * RFC 1321's 64 steps. md5_lanes.c includes this once for each width of vector, since GCC splits a
 * type that is wider than the registers through memory. It defines TRANSFORM, VECTOR, LANES, LOAD
 * and TARGET.
 */
TARGET static void TRANSFORM(uint32_t state[4][MD5_MAX_LANES], const uint8_t *const *data,
                             size_t blocks)
{
    enum {
        WIDTH = sizeof(VECTOR) / 4,
        PARTS = LANES / WIDTH,
    };
    VECTOR buffers[2][PARTS][WORDS], sums[4][PARTS];
    for (size_t i = 0; i < 4; i++)
        memcpy(sums[i], state[i], sizeof sums[i]);
    for (size_t part = 0; part < PARTS; part++)
        for (size_t word = 0; word < WORDS; word += 4)
            LOAD(buffers[0][part] + word, data + part * WIDTH, 4 * word);
    for (size_t block = 0; block < blocks; block++) {
        VECTOR values[4][PARTS];
#pragma GCC unroll 16
        for (size_t i = 0; i < 4 * (size_t)PARTS; i++)
            values[i / PARTS][i % PARTS] = sums[i / PARTS][i % PARTS];
#pragma GCC unroll 256
        for (size_t i = 0; i < 64 * (size_t)PARTS; i++) {
            size_t step = i / PARTS, part = i % PARTS, round = step / 16;
            /* Each step waits for the last, which leaves time to load the next block. */
            if (step % 16 == 0 && block + 1 < blocks)
                LOAD(buffers[(block + 1) % 2][part] + 4 * round, data + part * WIDTH,
                     (block + 1) * BLOCK + 16 * round);
            VECTOR *a = &values[-step % 4][part], b = values[(1 - step) % 4][part],
                   c = values[(2 - step) % 4][part], d = values[(3 - step) % 4][part];
            size_t word = (first_word[round] + word_stride[round] * step) % WORDS;
            VECTOR sum = sines[step] + buffers[block % 2][part][word] + *a;
            sum += round == 0   ? d ^ (b & (c ^ d))
                   : round == 1 ? c ^ (d & (b ^ c))
                   : round == 2 ? b ^ (c ^ d)
                                : c ^ (b | ~d);
            int shift = shifts[round][step % 4];
            *a = b + (sum << shift | sum >> (32 - shift));
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < 4 * (size_t)PARTS; i++)
            sums[i / PARTS][i % PARTS] += values[i / PARTS][i % PARTS];
    }
    for (size_t i = 0; i < 4; i++)
        memcpy(state[i], sums[i], sizeof sums[i]);
}

#undef TRANSFORM
#undef VECTOR
#undef LANES
#undef LOAD
#undef TARGET
