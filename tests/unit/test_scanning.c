/* The block-wise scans, against libc and cJSON on seeded random text. */
#include "tests/unit/logs.h"

#include "base/data/json_scan.h"
#include "reports/tlparse/reformat.h"

#include <cJSON.h>

/* Exactly `length` bytes, so that AddressSanitizer sees any read past them. */
static char *random_text(uint64_t *seed, size_t length, const char *alphabet)
{
    char *text = mem_alloc(length);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(seed, strlen(alphabet))];
    return text;
}

static void search_agrees_with_memmem(void **state)
{
    (void)state;
    static const char *const needles[] = {"", "b", "ab", "abba", "bababab", "aaaaaaaaaaaaaaaaab"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t length = 1 + random_below(&seed, 200);
        char *text = random_text(&seed, length,
                                 round % 2 ? "aaaaab" : "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab");
        const char *needle = needles[random_below(&seed, COUNT_OF(needles))];
        const char *expected = memmem(text, length, needle, strlen(needle));
        struct str before;
        assert_int_equal(str_cut((struct str){text, length}, needle, &before, NULL),
                         expected != NULL);
        assert_int_equal(before.len, expected ? (size_t)(expected - text) : length);
        free(text);
    }
}

/* Begins with a quote, and has runs of backslashes. Each quote before `open` is escaped. */
static char *random_string(uint64_t *seed, size_t length, size_t open)
{
    char *text = random_text(seed, length,
                             random_below(seed, 2) ? "\\\\\\\"nn" : "\\\\\"nnnnnnnnnnnnnnnnnnnn");
    text[0] = '"';
    for (size_t i = 1; i < open; i++) {
        if (text[i] == '"')
            text[i] = 'n';
        i += text[i] == '\\';
    }
    return text;
}

static void strings_end_and_read_as_in_cjson(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        size_t length = 1 + random_below(&seed, 300);
        char *text = random_string(&seed, length, random_below(&seed, length));
        const char *end;
        cJSON *expected = cJSON_ParseWithLengthOpts(text, length, &end, false);
        struct str rest = {text, length}, value;
        assert_int_equal(json_take_value(&rest, &value), expected != NULL);
        if (expected) {
            struct buf plain = {0};
            json_unescape(&plain, value);
            assert_int_equal(value.len, end - text);
            assert_string_equal(buf_text(&plain), expected->valuestring);
            buf_free(&plain);
        }
        cJSON_Delete(expected);
        free(text);
    }
}

/* A sound string is copied. One with a bad byte or escape anywhere becomes valid, printable JSON.
 */
static void reformatting_mends_only_damaged_strings(void **state)
{
    (void)state;
    static const char *const sound[] = {"a", "a", "\\\\", "\\\"", "\\n", "\\t", "\\u00e9", "q"};
    static const char *const damage[] = {"\\q", "\\u12x", "\x01", "\\\\\\a"};
    uint64_t seed = 4;
    struct reformatter reformatter = {0};
    for (int round = 0; round < 5000; round++) {
        size_t count = 1 + random_below(&seed, 120), damaged = random_below(&seed, 2 * count);
        struct buf text = {0}, out = {0};
        buf_puts(&text, "[\"");
        for (size_t i = 0; i < count; i++)
            buf_puts(&text, i == damaged ? damage[random_below(&seed, COUNT_OF(damage))]
                                         : sound[random_below(&seed, COUNT_OF(sound))]);
        buf_putc(&text, '"');
        buf_repeat(&text, ",1", random_below(&seed, 40));
        buf_putc(&text, ']');
        assert_true(reformat_json(&reformatter, &out, buf_view(&text), REFORMAT_COMPACT, NULL));
        assert_int_equal(str_equal(buf_view(&out), buf_view(&text)), damaged >= count);
        cJSON *parsed = cJSON_Parse(buf_text(&out));
        assert_non_null(parsed);
        cJSON_Delete(parsed);
        buf_free(&text);
        buf_free(&out);
    }
    reformatter_free(&reformatter);
}

/* Arrays of strings share an ending or a part of one, go on after it, or are cut off in it. */
static void what_was_reformatted_before_changes_nothing(void **state)
{
    (void)state;
    static const char *const tails[] = {"]", "]", ", \"more\"]", ", {}]", "", "x]"};
    struct reformatter used = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct buf text = {0}, expected = {0}, out = {0};
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        uint64_t changed = (seed >> 20) % 1500, depth = (seed >> 40) % 6;
        buf_printf(&text, "[\"head %d\"", round / 3);
        for (uint64_t i = 0; i < 600; i++)
            buf_printf(&text, ",\n\"[%d] config: \\\"%d\\\"\"", (int)i, i == changed);
        const char *tail = tails[(seed >> 50) % COUNT_OF(tails)];
        buf_puts(&text, tail);
        struct reformatter fresh = {0};
        bool is_valid = *tail && *tail != 'x';
        assert_int_equal(reformat_json(&fresh, &expected, buf_view(&text), (int)depth - 1, NULL),
                         is_valid);
        assert_int_equal(reformat_json(&used, &out, buf_view(&text), (int)depth - 1, NULL),
                         is_valid);
        assert_true(str_equal(buf_view(&out), buf_view(&expected)));
        reformatter_free(&fresh);
        buf_free(&text);
        buf_free(&expected);
        buf_free(&out);
    }
    reformatter_free(&used);
}

static void a_large_text_is_reformatted_like_a_small_one(void **state)
{
    (void)state;
    struct buf text = {0}, expected = {0}, out = {0};
    buf_puts(&text, " {\"z\": [");
    buf_repeat(&text, "{\"b\": [1, NaN], \"a\": {}}, ", 50000);
    buf_puts(&text, "2], \"y\": 1}\n");
    buf_puts(&expected, "{\"x\":0,\"y\":1,\"z\":[");
    buf_repeat(&expected, "{\"a\":{},\"b\":[1,null]},", 50000);
    buf_puts(&expected, "2]}");
    struct reformatter reformatter = {0};
    assert_true(reformat_json(&reformatter, &out, buf_view(&text), REFORMAT_COMPACT, "\"x\":0"));
    assert_true(str_equal(buf_view(&out), buf_view(&expected)));
    assert_in_range(reformatter.members.capacity, 1, 100);
    buf_putc(&text, '}');
    assert_false(reformat_json(&reformatter, &out, buf_view(&text), 0, NULL));
    assert_int_equal(out.len, expected.len);
    reformatter_free(&reformatter);
    buf_free(&text);
    buf_free(&expected);
    buf_free(&out);
}

/* Arrays that share endings of every length, also ones that start inside an element. */
static void a_memo_changes_no_list(void **state)
{
    (void)state;
    uint64_t seed = 4;
    struct pool *pool = pool_create();
    struct json_memo memo = {0};
    const char *parts[200] = {0};
    for (int round = 0; round < 300; round++) {
        static const char *const choices[] = {"ab", "c\\\", \\\"d", "\", \"", "efghijk"};
        parts[random_below(&seed, COUNT_OF(parts))] =
            choices[random_below(&seed, COUNT_OF(choices))];
        struct buf text = {0};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            buf_printf(&text, "%s\"%s\"", i ? ", " : "[", text_or(parts[i], "x"));
        buf_puts(&text, round % 50 ? "]" : "");
        const struct texts *expected = json_texts(pool, buf_view(&text));
        assert_int_equal(expected != NULL, round % 50 != 0);
        assert_ptr_equal(json_texts_after(pool, buf_view(&text), &memo), expected);
        buf_free(&text);
    }
    json_memo_free(&memo);
    pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(search_agrees_with_memmem),
        cmocka_unit_test(a_memo_changes_no_list),
        cmocka_unit_test(strings_end_and_read_as_in_cjson),
        cmocka_unit_test(what_was_reformatted_before_changes_nothing),
        cmocka_unit_test(a_large_text_is_reformatted_like_a_small_one),
        cmocka_unit_test(reformatting_mends_only_damaged_strings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
