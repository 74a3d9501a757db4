/* The result does not depend on where read buffers split the input. */
#include "tests/unit/logs.h"

#include "base/utf8.h"
#include "reports/json/json.h"
#include "reports/views/views.h"

static char *summarize(struct str bytes, size_t chunk)
{
    struct pool *pool = pool_create();
    struct run run;
    assert_true(load_bytes(&run, pool, bytes, chunk));
    assert_int_equal(run.damage.count, 0);
    struct analysis analysis = analysis_create(&run, &(struct analysis_options){0});
    struct buf json = {0};
    summary_write_json(&json, &analysis, false);
    analysis_free(&analysis);
    run_free(&run);
    pool_destroy(pool);
    return buf_detach(&json);
}

/* As PowerShell saves it: UTF-16 with CRLF. */
static struct buf to_powershell(struct str text)
{
    struct buf out = {0};
    buf_puts(&out, "\xff\xfe");
    while (text.len) {
        uint32_t code = utf8_next(&text);
        assert_true(code < 0x10000);
        if (code == '\n')
            buf_add(&out, (struct str){"\r", 2});
        buf_putc(&out, (char)(code & 0xff));
        buf_putc(&out, (char)(code >> 8));
    }
    return out;
}

static void any_split_gives_the_same_summary(void **state)
{
    (void)state;
    static const char *const samples[] = {"errors/trace/*", "errors/console*", "ranks/console*",
                                          "script/console*"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buf forms[3] = {read_sample(samples[i], true), read_sample(samples[i], false)};
        forms[2] = to_powershell(buf_view(&forms[0]));
        char *expected = summarize(buf_view(&forms[0]), SIZE_MAX);
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            for (size_t round = 0; round < 8; round++) {
                size_t chunk =
                    round < 3 ? round + 1 : 4 + random_below(&seed, (size_t)4 << 2 * round);
                char *actual = summarize(buf_view(&forms[form]), chunk);
                assert_string_equal(actual, expected);
                free(actual);
            }
            buf_free(&forms[form]);
        }
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_split_gives_the_same_summary)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
