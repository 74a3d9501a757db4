/* The search of `pt2scope try`, on made-up programs whose fixes are single letters. */
#include "trial/search.h"

#include <setjmp.h>

#include <cmocka.h>

/* What a program does when it is given exactly these fixes. Any other set changes nothing. */
struct behaviour {
    const char *fixes;
    int64_t compiles, work;
    const char *candidates;
    const char *crash;
    int64_t given_up;
};

struct program {
    struct pool *pool;
    const struct behaviour *behaviours;
    size_t runs;
};

static bool has_exactly(const char *block, const char *fixes)
{
    for (int letter = 'a'; letter <= 'f'; letter++)
        if (!strchr(block, letter) != !strchr(fixes, letter))
            return false;
    return true;
}

static bool run_program(void *context, const char *block, struct trial_run *run)
{
    struct program *program = context;
    const struct behaviour *found = program->behaviours;
    for (const struct behaviour *each = found; each->fixes; each++)
        found = has_exactly(text_or(block, ""), each->fixes) ? each : found;
    /* Each run is much faster than the last, as on a machine whose load is falling. */
    *run = (struct trial_run){.crash = found->crash,
                              .given_up = found->given_up,
                              .totals = {.compiles = found->compiles,
                                         .work = found->work,
                                         .time = 1000000000 >> ++program->runs}};
    for (const char *letter = found->candidates; letter && *letter; letter++)
        VEC_PUSH(run->candidates,
                 (struct candidate){pool_format(program->pool, "%c", *letter), ""});
    return true;
}

/* `results` has the first letter of each trial's result. */
static void expect(const struct behaviour *behaviours, size_t limit, const char *results,
                   const char *kept, size_t untried)
{
    struct program program = {pool_create(), behaviours, 0};
    struct trial_run first;
    run_program(&program, NULL, &first);
    struct trials trials = trials_search(program.pool, first, limit, run_program, &program);
    struct buf seen = {0};
    VEC_EACH (trial, trials.list)
        buf_putc(&seen, TRIAL_RESULT_KEYS[trial->result][0]);
    assert_string_equal(buf_text(&seen), results);
    assert_int_equal(program.runs, 1 + strlen(results));
    assert_true(has_exactly(text_or(trials.block, ""), kept));
    assert_int_equal(trials.untried.count, untried);
    buf_free(&seen);
    trials_free(&trials);
    pool_destroy(program.pool);
}

#define ROW(letters, compile_count, work_count, ...)                                               \
    {                                                                                              \
        .fixes = (letters), .compiles = (compile_count), .work = (work_count), __VA_ARGS__         \
    }
#define PROGRAM(...) ((const struct behaviour[]){__VA_ARGS__, {0}})

static void one_fix_is_judged_by_counts_and_work(void **state)
{
    (void)state;
    static const struct {
        struct behaviour with_fix;
        const char *result;
    } cases[] = {
        {ROW("a", 3, 1050), "k"},
        {ROW("a", 3, UNKNOWN), "k"},
        {ROW("a", 4, 970), "k"},
        {ROW("a", 6, 500), "k"},
        {ROW("a", 4, 995), "n"},
        {ROW("a", 4, UNKNOWN), "n"},
        {ROW("a", 4, 1030), "w"},
        {ROW("a", 3, 1300), "w"},
        {ROW("a", 5, 970), "w"},
        {ROW("a", 2, 300, .given_up = 1), "w"},
        {ROW("a", 1, 100, .crash = "died"), "c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(PROGRAM(ROW("", 4, 1000, .candidates = "a"), cases[i].with_fix), 9, cases[i].result,
               *cases[i].result == 'k' ? "a" : "", 0);
}

static void a_crash_does_not_cost_the_other_fixes(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 5, 1000, .candidates = "abc"), ROW("a", 4, 800, .candidates = "bc"),
                   ROW("ab", 1, 10, .crash = "died"), ROW("ac", 3, 600, .candidates = "b")),
           9, "kck", "ac", 0);
}

static void later_fixes_are_followed_up_to_the_limit(void **state)
{
    (void)state;
    const struct behaviour *program =
        PROGRAM(ROW("", 4, 1000, .candidates = "a"), ROW("a", 3, 800, .candidates = "b"),
                ROW("ab", 3, 800, .candidates = "c"), ROW("abc", 1, 300, .candidates = "a"));
    expect(program, 9, "knk", "abc", 0);
    expect(program, 1, "k", "a", 1);
}

static void fixes_that_help_only_together(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 2, 1000, .candidates = "ab"), ROW("ab", 1, 600)), 9, "nnk", "ab", 0);
    expect(PROGRAM(ROW("", 2, 1000, .candidates = "ab")), 9, "nnn", "", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_fix_is_judged_by_counts_and_work),
        cmocka_unit_test(a_crash_does_not_cost_the_other_fixes),
        cmocka_unit_test(later_fixes_are_followed_up_to_the_limit),
        cmocka_unit_test(fixes_that_help_only_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
