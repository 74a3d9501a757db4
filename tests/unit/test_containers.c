/* The set, the keyed vector and sorting by a member. */
#include "base/map.h"

#include <setjmp.h>

#include <cmocka.h>

struct row {
    const char *name;
    int64_t total;
};

static void a_set_tells_new_keys(void **state)
{
    (void)state;
    struct set set = {0};
    assert_false(set_has(&set, str_of("a")));
    assert_true(set_add(&set, str_of("a")));
    assert_false(set_add(&set, str_of("a")));
    assert_true(set_add(&set, str_of("")));
    assert_true(set_has(&set, str_of("a")));
    assert_int_equal(set_count(&set), 2);
    set_free(&set);
}

static void a_keyed_vector_keeps_the_order_of_first_use(void **state)
{
    (void)state;
    KEYED_VEC(struct row) rows = {0};
    for (int64_t i = 0; i < 1000; i++) {
        int64_t key = 99 - i % 100;
        KEYED_ENTRY(rows, MAP_KEY(key), (struct row){"row", key})->total += 1000;
    }
    assert_int_equal(rows.count, 100);
    assert_int_equal(rows.items[0].total, 10099);
    int64_t present = 7, absent = 100;
    assert_ptr_equal(KEYED_FIND(rows, MAP_KEY(present)), &rows.items[92]);
    assert_null(KEYED_FIND(rows, MAP_KEY(absent)));
    KEYED_FREE(rows);
}

static void sorting_keeps_the_order_of_ties(void **state)
{
    (void)state;
    struct row items[] = {{"c", 1}, {NULL, 2}, {"b", 2}, {"a", 1}, {"d", -1}};
    VEC(struct row) rows = {items, COUNT_OF(items), COUNT_OF(items)};
    VEC_SORT_BY(rows, name, ASCENDING);
    VEC_SORT_BY(rows, total, DESCENDING);
    const char *expected[] = {"b", NULL, "a", "c", "d"};
    for (size_t i = 0; i < COUNT_OF(items); i++)
        assert_true(text_equal(items[i].name, expected[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_tells_new_keys),
        cmocka_unit_test(a_keyed_vector_keeps_the_order_of_first_use),
        cmocka_unit_test(sorting_keeps_the_order_of_ties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
