/*
 * Four steps of a tile that is two vectors wide, in assembly. With every register in use, a
 * compiler adds moves and pointer updates, which slow a core that shares its issue slots.
 *
 * The including file has defined SPLAT and MADD as instructions, and LANE as the bytes in a lane.
 */
#ifndef PT2SCOPE_GEMM_KERNELS_AVX2_AVX2_STEPS_H
#define PT2SCOPE_GEMM_KERNELS_AVX2_AVX2_STEPS_H

/* Sanitizers cannot see into assembly, so their builds keep the loops in C. */
#if !defined(GEMM_NO_UNROLL)
#define HAS_FOUR_STEPS

/* clang-format off */

/* Row i, if the tile has it. Its sums are the operands `left` and `right`. */
#define ROW(rows, i, a, temporary, left, right) \
    ".if " #i " < " #rows "\n" \
    SPLAT " " a ", %%" #temporary "\n" \
    MADD " %%ymm12, %%" #temporary ", %" #left "\n" \
    MADD " %%ymm13, %%" #temporary ", %" #right "\n" \
    ".endif\n"

#define STEP(rows, b, a0, a1, a2, a3, a4, a5) \
    "vmovups " b ", %%ymm12\n" \
    "vmovups 32" b ", %%ymm13\n" \
    ROW(rows, 0, a0, ymm14, 0, 1) ROW(rows, 1, a1, ymm15, 2, 3) ROW(rows, 2, a2, ymm14, 4, 5) \
    ROW(rows, 3, a3, ymm15, 6, 7) ROW(rows, 4, a4, ymm14, 8, 9) ROW(rows, 5, a5, ymm15, 10, 11)

/* `stride` is from row to row of A, and `third` points to row 3. */
#define STEP_BY_ROWS(rows, b, offset, unused) \
    STEP(rows, b, offset "(%[a])", offset "(%[a],%[stride])", offset "(%[a],%[stride],2)", \
         offset "(%[third])", offset "(%[third],%[stride])", offset "(%[third],%[stride],2)")

/* `stride` is from step to step, and `third` is three times that. */
#define STEP_BY_COLUMNS(rows, b, unused, a) \
    STEP(rows, b, a, LANE a, "2*" LANE a, "3*" LANE a, "4*" LANE a, "5*" LANE a)

/* GCC allows 30 operands, and counts each sum twice. */
#define FOUR_STEPS(rows, EACH) \
    __asm__(EACH(rows, "(%[b])", "", "(%[a])") \
            EACH(rows, "(%[b],%[b_row])", LANE, "(%[a],%[stride])") \
            EACH(rows, "(%[b],%[b_row],2)", "2*" LANE, "(%[a],%[stride],2)") \
            EACH(rows, "(%[b],%[b_third])", "3*" LANE, "(%[a],%[third])") \
            : "+x"(sums[0]), "+x"(sums[1]), "+x"(sums[2]), "+x"(sums[3]), "+x"(sums[4]), \
              "+x"(sums[5]), "+x"(sums[6]), "+x"(sums[7]), "+x"(sums[8]), "+x"(sums[9]), \
              "+x"(sums[10]), "+x"(sums[11]) \
            : [a] "r"(a), [stride] "r"(stride), [third] "r"(third), \
              [b] "r"(b), [b_row] "r"(b_row), [b_third] "r"(3 * b_row) \
            : "xmm12", "xmm13", "xmm14", "xmm15", "memory")

#define FOR_HEIGHT(EACH) \
    if (rows == 4) FOUR_STEPS(4, EACH); \
    else if (rows == 5) FOUR_STEPS(5, EACH); \
    else FOUR_STEPS(6, EACH)

/* clang-format on */

/* For 4 to 6 rows of A whose lanes are adjacent, and `stride` apart. All 12 sums are set. */
ALWAYS_INLINE void four_steps_by_rows(const size_t rows, vec *sums, const char *a,
                                      const char *third, size_t stride, const char *b, size_t b_row)
{
    FOR_HEIGHT(STEP_BY_ROWS);
}

/* The same for rows that are adjacent, with their lanes `stride` apart. */
ALWAYS_INLINE void four_steps_by_columns(const size_t rows, vec *sums, const char *a, size_t stride,
                                         const char *b, size_t b_row)
{
    size_t third = 3 * stride;
    FOR_HEIGHT(STEP_BY_COLUMNS);
}

#endif

#endif
