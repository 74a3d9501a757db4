/* MD5 of many texts at once, against libmd. */
#include "tests/unit/logs.h"

#include "base/md5/md5.h"
#include "base/md5/md5_lanes.h"

#include <md5.h>

static void agrees_with_libmd(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 0; count < 150; count++) {
        struct md5_job *jobs = mem_zeroed(count, sizeof *jobs);
        for (size_t i = 0; i < count; i++) {
            /* Every length around the padding's edges, and a few long ones. */
            size_t length = random_below(&seed, 9) ? i : random_below(&seed, 5000);
            char *text = mem_alloc(length);
            for (size_t at = 0; at < length; at++)
                text[at] = (char)random_below(&seed, 256);
            jobs[i].text = (struct str){text, length};
        }
        md5_many(jobs, count);
        for (size_t i = 0; i < count; i++) {
            char expected[MD5_DIGEST_STRING_LENGTH];
            MD5Data((const uint8_t *)jobs[i].text.ptr, jobs[i].text.len, expected);
            assert_memory_equal(jobs[i].hex, expected, MD5_HEX_DIGITS);
            free((char *)jobs[i].text.ptr);
        }
        free(jobs);
    }
}

static void every_vector_width_agrees_with_libmd(void **state)
{
    (void)state;
    enum {
        BLOCKS = 3
    };
    uint64_t seed = 2;
    uint8_t texts[MD5_MAX_LANES][BLOCKS * MD5_BLOCK_LENGTH];
    const uint8_t *data[MD5_MAX_LANES];
    uint32_t expected[MD5_MAX_LANES][4] = {{0}};
    for (size_t lane = 0; lane < MD5_MAX_LANES; lane++) {
        data[lane] = texts[lane];
        for (size_t at = 0; at < sizeof *texts; at++)
            texts[lane][at] = (uint8_t)random_below(&seed, 256);
        for (size_t block = 0; block < BLOCKS; block++)
            MD5Transform(expected[lane], texts[lane] + block * MD5_BLOCK_LENGTH);
    }
    struct md5_transform transforms[MD5_MAX_TRANSFORMS];
    for (size_t left = md5_transforms(transforms); left > 0; left--) {
        uint32_t sums[4][MD5_MAX_LANES] = {{0}};
        transforms[left - 1].run(sums, data, BLOCKS);
        for (size_t i = 0; i < 4 * transforms[left - 1].lanes; i++)
            assert_int_equal(sums[i % 4][i / 4], expected[i / 4][i % 4]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_libmd),
                                       cmocka_unit_test(every_vector_width_agrees_with_libmd)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
