/* Making lanes of two 16-bit or four 8-bit elements, as K_PER_LANE says. */
#ifndef PT2SCOPE_GEMM_KERNELS_AVX512_AVX512_ELEMENTS_H
#define PT2SCOPE_GEMM_KERNELS_AVX512_AVX512_ELEMENTS_H

#define HAS_ELEMENTS

ALWAYS_INLINE vec vec_load_elements(const char *from, size_t stride, size_t count, part lanes)
{
    if (K_PER_LANE == 2) {
        /* Lane i takes element i of the first row, and then of the second. */
        const words index = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        const __m512i order = (__m512i)(index | (index + 32) << 16);
        __m256i first = _mm256_maskz_loadu_epi16(lanes, from);
        __m256i second = count > 1 ? _mm256_maskz_loadu_epi16(lanes, from + stride) : (__m256i){0};
        return (vec)_mm512_permutex2var_epi16(_mm512_castsi256_si512(first), order,
                                              _mm512_castsi256_si512(second));
    }
    __m128i rows[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        rows[i] =
            i == 0 || i < count ? _mm_maskz_loadu_epi8(lanes, from + i * stride) : (__m128i){0};

    /* Each segment takes four bytes of every row, and is then transposed. */
    const __m512i order = _mm512_set_epi32(23, 19, 7, 3, 22, 18, 6, 2, 21, 17, 5, 1, 20, 16, 4, 0);
    const __m512i bytes = _mm512_set4_epi32(0x0f0b0703, 0x0e0a0602, 0x0d090501, 0x0c080400);
    __m512i low = _mm512_castsi256_si512(_mm256_set_m128i(rows[1], rows[0]));
    __m512i high = _mm512_castsi256_si512(_mm256_set_m128i(rows[3], rows[2]));
    return (vec)_mm512_shuffle_epi8(_mm512_permutex2var_epi32(low, order, high), bytes);
}

ALWAYS_INLINE vec vec_splat_elements(const char *from, size_t stride, size_t count)
{
    __m512i x = {0};
    UNROLLED
    for (size_t i = 0; i < K_PER_LANE; i++, from += stride) {
        if (i > 0 && i >= count)
            break;
        short pair = 0;
        memcpy(&pair, from, sizeof(lane) / K_PER_LANE);
        x = K_PER_LANE == 2 ? _mm512_mask_set1_epi16(x, 0x55555555U << i, pair)
                            : _mm512_mask_set1_epi8(x, 0x1111111111111111U << i, (char)pair);
    }
    return (vec)x;
}

ALWAYS_INLINE vec vec_first_elements(vec x, size_t count)
{
    unsigned kept = ~0U >> (K_PER_LANE - count) * (32 / K_PER_LANE);
    return (vec)((words)x & (int32_t)kept);
}

#endif
