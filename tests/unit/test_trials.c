/* The search and the judge of `pt2scope try`, on made-up programs whose changes are letters. */
#include "trial/search.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

/* Letters up to f are settings, of which f is general, and these are edits. */
static const struct {
    char letter;
    enum change_kind kind;
} EDITS[] = {{'G', CHANGE_CUDA_GRAPHS}, {'T', CHANGE_AUTOTUNE}, {'P', CHANGE_PART},
             {'S', CHANGE_STATIC},      {'B', CHANGE_BLOCKS},   {'R', CHANGE_BLOCKS_AND_REST}};

/* What a program does when it is given exactly these changes. Any other set changes nothing. */
struct behaviour {
    const char *changes;
    int64_t compiles, work;
    const char *candidates;
    const char *crash, *not_applied;
    int64_t given_up;
    micros step, step_again;    /* 0 for unknown, and for the same again */
    int64_t start, start_again; /* in seconds; 0 for one for each hundred of work */
    double uncompiled;
    bool differs;
};

enum {
    MOST_BEHAVIOURS = 8,
    STEPS_RUN = 100,
};

struct program {
    struct pool *pool;
    const struct behaviour *behaviours;
    candidate_vec candidates[MOST_BEHAVIOURS];
    size_t runs;
};

static const struct texts NO_TEXTS;
static const struct part NET = {.path = ".net"};
static const struct site SITE = {.key = "train.py:7",
                                 .statement = {.form = SITE_METHOD,
                                               .before = "",
                                               .target = "model",
                                               .after = "",
                                               .module = "model"},
                                 .rest = &NO_TEXTS};
static const finding_vec NO_FINDINGS;

static struct candidate candidate_of(struct pool *pool, char letter)
{
    const char *name = pool_format(pool, "%c", letter);
    for (size_t i = 0; i < COUNT_OF(EDITS); i++)
        if (EDITS[i].letter == letter)
            return (struct candidate){EDITS[i].kind, NULL, name, name, &SITE, .part = &NET};
    return (struct candidate){.python = name, .finding = name, .is_general = letter == 'f'};
}

static bool has_exactly(const char *text, const char *letters)
{
    for (const char *letter = "abcdefGTPSBR"; *letter; letter++)
        if (!strchr(text, *letter) != !strchr(letters, *letter))
            return false;
    return true;
}

static bool run_program(void *context, const candidate_vec *changes, size_t waiting,
                        struct trial_run *run)
{
    (void)waiting;
    struct program *program = context;
    struct buf letters = {0};
    VEC_EACH (change, *changes)
        buf_puts(&letters, change->finding);
    size_t index = 0;
    for (size_t i = 0; program->behaviours[i].changes; i++)
        index = has_exactly(buf_text(&letters), program->behaviours[i].changes) ? i : index;
    buf_free(&letters);
    const struct behaviour *found = &program->behaviours[index];
    program->runs++;
    *run = (struct trial_run){.crash = found->crash,
                              .not_applied = found->not_applied,
                              .given_up = found->given_up,
                              .totals = {.compiles = found->compiles,
                                         .recompiles = found->compiles - 1,
                                         .work = found->work,
                                         .steps.count = STEPS_RUN},
                              .start = (found->start ? found->start : llabs(found->work) / 100) *
                                       MICROS_PER_SECOND,
                              .step = found->step ? found->step : UNKNOWN,
                              .compiled_share = 1 - found->uncompiled,
                              .results.outcome = found->differs ? RESULTS_DIFFER : RESULTS_SAME,
                              .candidates = &program->candidates[index],
                              .findings = &NO_FINDINGS};
    if (found->work == UNKNOWN)
        run->start = UNKNOWN;
    return true;
}

static bool repeat_run(void *context, struct trial_run *run, bool cold)
{
    struct program *program = context;
    const struct behaviour *found = &program->behaviours[run->candidates - program->candidates];
    struct trial_run again = {.step = found->step_again ? found->step_again : run->step,
                              .start = found->start_again ? found->start_again * MICROS_PER_SECOND
                                                          : run->start};
    trial_run_lower(run, &again, cold);
    program->runs++;
    return true;
}

struct expected {
    const char *results; /* the first letter of each trial's */
    const char *kept;
    size_t untried, repeats;
    size_t limit; /* 0 for plenty */
    int64_t job_steps;
    struct noise noise;
};

static void expect(const struct behaviour *behaviours, struct expected expected)
{
    struct program program = {.pool = pool_create(), .behaviours = behaviours};
    for (size_t i = 0; behaviours[i].changes; i++)
        for (const char *letter = text_or(behaviours[i].candidates, ""); *letter; letter++)
            VEC_PUSH(program.candidates[i], candidate_of(program.pool, *letter));
    struct trial_run first;
    run_program(&program, &(candidate_vec){0}, 0, &first);
    struct judge judge = {program.pool, expected.noise, expected.job_steps};
    struct trials trials = trials_search(&judge, first, expected.limit ? expected.limit : 20,
                                         (struct trial_runner){&program, run_program, repeat_run});
    struct buf seen = {0};
    VEC_EACH (trial, trials.list)
        buf_putc(&seen, TRIAL_RESULT_KEYS[trial->verdict.result][0]);
    assert_string_equal(buf_text(&seen), expected.results);
    assert_int_equal(program.runs, 1 + strlen(expected.results) + expected.repeats);
    const char *kept = pool_format(program.pool, "%s%s", text_or(trials.block, ""),
                                   trials.edits.count ? trials.edits.items[0].description : "");
    assert_true(has_exactly(kept, expected.kept));
    assert_int_equal(trials.untried.count, expected.untried);
    for (size_t i = 0; i < MOST_BEHAVIOURS; i++)
        VEC_FREE(program.candidates[i]);
    buf_free(&seen);
    trials_free(&trials);
    pool_destroy(program.pool);
}

#define ROW(letters, compile_count, work_count, ...)                                               \
    {                                                                                              \
        .changes = (letters), .compiles = (compile_count), .work = (work_count), __VA_ARGS__       \
    }
#define PROGRAM(...) ((const struct behaviour[]){__VA_ARGS__, {0}})
#define GIVES(...) ((struct expected){.results = __VA_ARGS__})

struct one_change {
    struct behaviour with;
    struct expected expected; /* less `kept` */
};

/* Unchanged, it has 4 compiles, 1000 of work, a start of 10 s and steps of 100 ms. */
static void expect_each(const struct one_change *cases, size_t count)
{
    for (const struct one_change *each = cases; each < cases + count; each++) {
        struct expected expected = each->expected;
        expected.kept = *expected.results == 'k' ? each->with.changes : "";
        expect(
            PROGRAM(ROW("", 4, 1000, .candidates = each->with.changes, .step = 100000), each->with),
            expected);
    }
}

static void a_start_is_judged_by_counts_and_work(void **state)
{
    (void)state;
    static const struct one_change cases[] = {
        {ROW("a", 3, 1050), {.results = "k"}},
        {ROW("a", 3, UNKNOWN), {.results = "k"}},
        {ROW("a", 4, 940), {.results = "k"}},
        {ROW("a", 4, 940), {.results = "n", .noise.work = 0.04}},
        {ROW("a", 6, 500), {.results = "k"}},
        {ROW("a", 4, 970), {.results = "n"}},
        {ROW("a", 4, UNKNOWN), {.results = "n"}},
        {ROW("a", 4, 1060), {.results = "w"}},
        {ROW("a", 3, 1300), {.results = "w"}},
        {ROW("a", 5, 970), {.results = "w"}},
        {ROW("P", 3, 950), {.results = "n"}},
        {ROW("a", 1, 100, .crash = "died"), {.results = "c"}},
        {ROW("a", 1, 100, .differs = true), {.results = "u"}},
        {ROW("a", 1, 100, .not_applied = "another thread"), {.results = "n"}},
    };
    expect_each(cases, COUNT_OF(cases));
}

static void a_change_may_not_win_by_compiling_less(void **state)
{
    (void)state;
    static const struct one_change cases[] = {
        {ROW("a", 2, 300, .given_up = 1), {.results = "w"}},
        {ROW("B", 1, 300, .step = 100000, .uncompiled = 0.1), {.results = "k"}},
        {ROW("B", 1, 300, .step = 100000, .uncompiled = 0.9), {.results = "w"}},
        {ROW("P", 1, 300, .uncompiled = 0.2), {.results = "k"}},
        {ROW("P", 1, 300, .uncompiled = 0.4), {.results = "w"}},
        {ROW("S", 6, 300, .step = 100000), {.results = "k"}},
        {ROW("S", 60, 300, .step = 100000), {.results = "w"}},
        {ROW("S", 6, 300), {.results = "w"}},
        {ROW("B", 1, 300), {.results = "w"}},
        {ROW("P", 1, 300, .step = 100000, .uncompiled = 0.9), {.results = "k"}},
        {ROW("P", 1, 300, .uncompiled = 0.9), {.results = "w"}},
        {ROW("P", 1, 300, .step = 100000, .uncompiled = 1), {.results = "w"}},
    };
    expect_each(cases, COUNT_OF(cases));
}

static void times_in_doubt_are_measured_again(void **state)
{
    (void)state;
    static const struct one_change cases[] = {
        {ROW("a", 2, 500, .step = 104000), {.results = "k"}},
        {ROW("a", 2, 500, .step = 108000), {.results = "k", .repeats = 1, .noise.step = 0.09}},
        {ROW("a", 2, 500, .step = 300000), {.results = "s"}},
        {ROW("a", 2, 500, .step = 130000), {.results = "s", .repeats = 1}},
        {ROW("a", 2, 500, .step = 130000, .step_again = 101000), {.results = "k", .repeats = 1}},
        {ROW("a", 2, 800, .start = 15), {.results = "w", .repeats = 1}},
        {ROW("a", 2, 800, .start = 15, .start_again = 8), {.results = "k", .repeats = 1}},
        {ROW("a", 4, 1000, .start = 5), {.results = "k", .repeats = 1}},
        {ROW("G", 4, 1000, .step = 20000), {.results = "k"}},
        {ROW("G", 4, 1000, .step = 70000), {.results = "k", .repeats = 1}},
        {ROW("G", 4, 1000, .step = 70000), {.results = "n", .limit = 1}},
    };
    expect_each(cases, COUNT_OF(cases));
    /* The machine's load was falling. */
    expect(PROGRAM(
               ROW("", 4, 1000, .candidates = "a", .step = 100, .step_again = 71, .start_again = 6),
               ROW("a", 4, 1000, .step = 70, .start = 6)),
           GIVES("n", "", .repeats = 1));
}

static void a_jobs_length_weighs_the_start_against_the_step(void **state)
{
    (void)state;
    static const struct one_change cases[] = {
        /* 5 s sooner and 0.1 s more a step: even at 50 steps. */
        {ROW("B", 1, 500, .step = 200000), {.results = "s"}},
        {ROW("B", 1, 500, .step = 200000), {.results = "k", .job_steps = 49}},
        {ROW("B", 1, 500, .step = 200000), {.results = "s", .job_steps = 51}},
        /* 10 s later and 0.05 s less a step: even at 200. */
        {ROW("G", 4, 2000, .step = 50000), {.results = "w"}},
        {ROW("G", 4, 2000, .step = 50000), {.results = "w", .job_steps = 199}},
        {ROW("G", 4, 2000, .step = 50000), {.results = "k", .job_steps = 201}},
        {ROW("T", 4, 2000, .step = 50000), {.results = "k"}},
        {ROW("T", 4, 2000, .step = 50000), {.results = "w", .job_steps = 199}},
    };
    expect_each(cases, COUNT_OF(cases));
}

static void compiling_pays_after_so_many_steps(void **state)
{
    (void)state;
    struct trial_run run = {.start = 29000000, .step = 16100};
    assert_int_equal(break_even_steps((struct noise){0}, &run, 34300), 1594);
    assert_int_equal(break_even_steps((struct noise){0}, &run, 16500), UNKNOWN);
    assert_int_equal(break_even_steps((struct noise){0}, &run, 9000), UNKNOWN);
    assert_int_equal(break_even_steps((struct noise){0}, &run, UNKNOWN), UNKNOWN);
}

static void a_crash_does_not_cost_the_other_fixes(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 5, 1000, .candidates = "abc"), ROW("a", 4, 800, .candidates = "bc"),
                   ROW("ab", 1, 10, .crash = "died"), ROW("ac", 3, 600, .candidates = "b")),
           GIVES("kck", "ac"));
}

static void later_fixes_are_followed_up_to_the_limit(void **state)
{
    (void)state;
    const struct behaviour *program =
        PROGRAM(ROW("", 4, 1000, .candidates = "a"), ROW("a", 3, 800, .candidates = "b"),
                ROW("ab", 3, 800, .candidates = "c"), ROW("abc", 1, 300, .candidates = "a"));
    expect(program, GIVES("knk", "abc"));
    expect(program, GIVES("k", "a", .untried = 1, .limit = 1));
}

static void fixes_that_help_only_together(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 2, 1000, .candidates = "ab"), ROW("ab", 1, 600)), GIVES("nnk", "ab"));
    expect(PROGRAM(ROW("", 2, 1000, .candidates = "ab")), GIVES("nnn", ""));
}

static void the_rest_is_compiled_only_if_the_blocks_alone_were_slower(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 1, 1000, .candidates = "BR", .step = 100), ROW("B", 1, 300, .step = 200),
                   ROW("R", 3, 400, .step = 101)),
           GIVES("sk", "R"));
    expect(PROGRAM(ROW("", 1, 1000, .candidates = "BR", .step = 100),
                   ROW("B", 1, 300, .crash = "died")),
           GIVES("c", ""));
}

static void a_setting_for_code_that_is_no_longer_compiled_goes(void **state)
{
    (void)state;
    expect(PROGRAM(ROW("", 9, 1000, .candidates = "aP"), ROW("a", 8, 900, .candidates = "P"),
                   ROW("P", 1, 200)),
           GIVES("kk", "P"));
    expect(PROGRAM(ROW("", 9, 1000, .candidates = "fP"), ROW("f", 8, 900, .candidates = "P"),
                   ROW("fP", 1, 200)),
           GIVES("kk", "fP"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_is_judged_by_counts_and_work),
        cmocka_unit_test(a_change_may_not_win_by_compiling_less),
        cmocka_unit_test(times_in_doubt_are_measured_again),
        cmocka_unit_test(a_jobs_length_weighs_the_start_against_the_step),
        cmocka_unit_test(compiling_pays_after_so_many_steps),
        cmocka_unit_test(a_crash_does_not_cost_the_other_fixes),
        cmocka_unit_test(later_fixes_are_followed_up_to_the_limit),
        cmocka_unit_test(fixes_that_help_only_together),
        cmocka_unit_test(the_rest_is_compiled_only_if_the_blocks_alone_were_slower),
        cmocka_unit_test(a_setting_for_code_that_is_no_longer_compiled_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
