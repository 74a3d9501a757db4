#include "model/matmul/op_key.h"
#include "model/matmul/size_expr.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka.h needs the headers above. */
#include <cmocka.h>

static uint64_t below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 33) % limit;
}

#define PICK(state, array) ((array)[below(state, COUNT_OF(array))])

static void assert_view(struct str view, const char *expected)
{
    char *text = text_format("%.*s", STR_ARG(view));
    assert_string_equal(text, expected);
    free(text);
}

static void add_random_size(struct buf *out, uint64_t *state)
{
    static const char *const forms[] = {
        "s0",     "u12",        "2*s97",           "s0*s1", "(s0//2)",
        "s0 + 1", "Max(1, u0)", "((s1 + 7)//8)*8", "s3**2", "FloorToInt(OpaqueUnaryFn_sqrt(s0))"};
    if (below(state, 2))
        buf_puts(out, PICK(state, forms));
    else
        buf_printf(out, "%u", (unsigned)below(state, 100000));
}

/* Any parts may come, but for a last one that is itself a size. */
static void add_random_name(struct buf *out, uint64_t *state, bool batched)
{
    static const char *const starts[] = {"aten.", "aten._", "my_lib.", "_", "fbgemm.f8f8bf16_"};
    static const char *const parts[] = {"scaled_", "8_", "int4_", "_", "s0_", "x.", "3d_"};
    static const char *const ends[] = {"gemm", "gemm_", "dot_v2", "op_4bit", "gemm.out", "gemm2"};
    buf_puts(out, PICK(state, starts));
    for (uint64_t count = below(state, 4); count; count--)
        buf_puts(out, PICK(state, parts));
    buf_puts(out, batched ? "bmm" : PICK(state, ends));
}

static void keys_survive_a_round_trip(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    for (int round = 0; round < 20000; round++) {
        struct buf name = {0}, sizes[4] = {0}, logged = {0}, plain = {0}, again = {0};
        size_t count = PICK(&state, ((size_t[]){0, 3, 3, 4}));
        add_random_name(&name, &state, count == 4);
        buf_printf(&logged, "%s%s", buf_text(&name), below(&state, 2) ? ".default" : "");
        buf_puts(&plain, buf_text(&name));
        for (size_t i = 4 - count; i < 4; i++) {
            add_random_size(&sizes[i], &state);
            buf_printf(&logged, "_%s", buf_text(&sizes[i]));
            buf_printf(&plain, "_%s", buf_text(&sizes[i]));
        }
        struct op_key key = op_key_decode(buf_view(&logged));
        assert_false(key.is_ambiguous);
        assert_int_equal(op_key_is_sized(&key), count > 0);
        assert_view(key.name, buf_text(&name));
        const struct str decoded[] = {key.batch, key.m, key.n, key.k};
        for (size_t i = 0; i < 4; i++) {
            assert_view(decoded[i], buf_text(&sizes[i]));
            buf_free(&sizes[i]);
        }
        op_key_encode(&again, &key);
        assert_string_equal(buf_text(&again), buf_text(&plain));
        buf_free(&name);
        buf_free(&logged);
        buf_free(&plain);
        buf_free(&again);
    }
}

static void any_text_encodes_to_itself(void **unused)
{
    (void)unused;
    static const char *const pieces[] = {"_", "_", "_", "1", "64", "s0", "(", ")", "*", "bmm", "."};
    uint64_t state = 2;
    for (int round = 0; round < 50000; round++) {
        struct buf text = {0}, again = {0};
        for (uint64_t count = below(&state, 14); count; count--)
            buf_puts(&text, PICK(&state, pieces));
        struct op_key key = op_key_decode(buf_view(&text));
        op_key_encode(&again, &key);
        assert_string_equal(buf_text(&again), buf_text(&text));
        buf_free(&text);
        buf_free(&again);
    }
}

static void undecidable_keys_stay_whole(void **unused)
{
    (void)unused;
    static const char *const keys[] = {"lib.gemm_8_16_32_64", "aten.mm_2_16_32_64", "aten.mm_16_32",
                                       "aten.bmm_1_2_3_4_5",  "aten.mm_16_x_64",    "lib.op_2"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct op_key key = op_key_decode(str_of(keys[i]));
        assert_true(key.is_ambiguous);
        assert_view(key.name, keys[i]);
        assert_int_equal(key.batch.len + key.m.len + key.n.len + key.k.len, 0);
    }
}

static void sizes_follow_python(void **unused)
{
    (void)unused;
    static const struct {
        const char *text;
        enum size_status status;
        int64_t value;
    } cases[] = {
        {"2*s0 + 1", SIZE_OK, 101},
        {"(-s0//3) + 20", SIZE_OK, 3},
        {"-s0 % 7", SIZE_OK, 6},
        {"2**3**2", SIZE_OK, 512},
        {"-2**2 + 5", SIZE_OK, 1},
        {"s0/2", SIZE_OK, 25},
        {"ceiling(s0/8)", SIZE_OK, 7},
        {"TruncToInt(0.25*ToFloat(s0))", SIZE_OK, 12},
        {"Max(1, s0, 64) - Min(3, s0)", SIZE_OK, 61},
        {"ModularIndexing(s0, 4, 5)", SIZE_OK, 2},
        {"9223372036854775807", SIZE_OK, INT64_MAX},
        {"9223372036854775808", SIZE_OVERFLOW, UNKNOWN},
        {"s0**99", SIZE_OVERFLOW, UNKNOWN},
        {"(-9223372036854775807 - 1)//-1", SIZE_OVERFLOW, UNKNOWN},
        {"s0/4", SIZE_UNDEFINED, UNKNOWN},
        {"s0 - 51", SIZE_UNDEFINED, UNKNOWN},
        {"1//0", SIZE_UNDEFINED, UNKNOWN},
        {"gamma(s0)", SIZE_UNDEFINED, UNKNOWN},
        {"1//(u0 - 1)", SIZE_UNBOUND, UNKNOWN},
        {"", SIZE_MALFORMED, UNKNOWN},
        {"(s0", SIZE_MALFORMED, UNKNOWN},
        {"4bit", SIZE_MALFORMED, UNKNOWN},
    };
    struct symbol known[] = {{"s0", 7}, {"s0", 50}, {"s0", UNKNOWN}, {"s9", 3}};
    struct symbol_index symbols = {.symbols = &(symbol_vec){known, COUNT_OF(known), 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct size_value size = size_evaluate(str_of(cases[i].text), &symbols);
        if (size.status != cases[i].status || size.value != cases[i].value)
            fail_msg("%s gives status %d, value %lld", cases[i].text, size.status,
                     (long long)size.value);
    }
    symbol_index_free(&symbols);
}

static void deep_nesting_is_refused(void **unused)
{
    (void)unused;
    static const char *const openers[] = {"(", "-", "Max(", "2**"};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        struct buf text = {0};
        buf_repeat(&text, openers[i], 200000);
        buf_putc(&text, '1');
        assert_int_equal(size_evaluate(buf_view(&text), NULL).status, SIZE_MALFORMED);
        buf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_survive_a_round_trip),   cmocka_unit_test(any_text_encodes_to_itself),
        cmocka_unit_test(undecidable_keys_stay_whole), cmocka_unit_test(sizes_follow_python),
        cmocka_unit_test(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
