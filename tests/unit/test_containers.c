/* The set, the keyed vector, and sorting, searching and adding up vectors. */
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
    CLEANUP(keyed_free) KEYED_VEC(struct row) rows = {0};
    for (int64_t i = 0; i < 1000; i++) {
        int64_t key = 99 - i % 100;
        KEYED_ENTRY(rows, MAP_KEY(key), (struct row){"row", key})->total += 1000;
    }
    assert_int_equal(rows.count, 100);
    assert_int_equal(rows.items[0].total, 10099);
    int64_t present = 7, absent = 100;
    assert_ptr_equal(KEYED_FIND(rows, MAP_KEY(present)), &rows.items[92]);
    assert_null(KEYED_FIND(rows, MAP_KEY(absent)));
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

static void sorting_by_a_computed_key_moves_whole_elements(void **state)
{
    (void)state;
    struct row items[] = {{"a", 3}, {"b", -5}, {"c", 1}, {"d", 5}, {"e", -2}, {"f", 0}, {"g", 4}};
    VEC(struct row) rows = {items, COUNT_OF(items), COUNT_OF(items)};
    VEC_SORT_BY_KEY(row, rows, llabs(row->total), DESCENDING);
    const struct row expected[] = {{"b", -5}, {"d", 5}, {"g", 4}, {"a", 3},
                                   {"e", -2}, {"c", 1}, {"f", 0}};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        assert_string_equal(items[i].name, expected[i].name);
        assert_int_equal(items[i].total, expected[i].total);
    }
}

static void searches_and_sums_see_each_element(void **state)
{
    (void)state;
    struct row items[] = {{"a", UNKNOWN}, {"b", 2}, {"c", 2}, {"d", 5}};
    VEC(struct row) rows = {items, COUNT_OF(items), COUNT_OF(items)};
    assert_ptr_equal(VEC_FIND(row, rows, row->total == 2), &items[1]);
    assert_false(VEC_ANY(row, rows, row->total == 3));
    assert_int_equal(VEC_SUM(int64_t, row, rows, row->total), 8);
    assert_int_equal(VEC_SUM_KNOWN(row, rows, row->total), 9);
    assert_int_equal(VEC_BISECT(row, rows, row->total < 2), 1);
    assert_int_equal(VEC_BISECT(row, rows, row->total <= 2), 3);
    assert_int_equal(VEC_BISECT(row, rows, row->total < 9), 4);
    VEC_KEEP(row, rows, row->total != 2);
    assert_int_equal(rows.count, 2);
    assert_string_equal(items[1].name, "d");
    VEC_KEEP(row, rows, row->total > 5);
    assert_int_equal(VEC_SUM_KNOWN(row, rows, row->total), UNKNOWN);
}

static void chains_list_the_indexes_of_each_key(void **state)
{
    (void)state;
    CLEANUP(chains_free) struct chains chains = {0};
    for (size_t i = 5; i--;)
        chains_prepend(&chains, str_of(i % 2 ? "odd" : "even"), i);
    int64_t digits = 9;
    CHAIN_EACH (i, chains, str_of("even"))
        digits = 10 * digits + i;
    CHAIN_EACH (i, chains, str_of("absent"))
        digits = 0;
    assert_int_equal(digits, 9024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_tells_new_keys),
        cmocka_unit_test(a_keyed_vector_keeps_the_order_of_first_use),
        cmocka_unit_test(sorting_keeps_the_order_of_ties),
        cmocka_unit_test(sorting_by_a_computed_key_moves_whole_elements),
        cmocka_unit_test(searches_and_sums_see_each_element),
        cmocka_unit_test(chains_list_the_indexes_of_each_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
