/*
 * A seeded simulation of the rule for time. As a test it bounds the rates at five runs a side.
 * Given a number of trials, it prints the table of docs/gate-rates.md.
 */
#include "analysis/gate/rules/slowdown.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum {
    MAX_FUNCTIONS = 6,
    PHASES = 12,
    MAX_CELLS = MAX_FUNCTIONS * PHASES
};

static const struct function FUNCTIONS[MAX_FUNCTIONS];
static const char PHASE_NAMES[PHASES][2] = {"a", "b", "c", "d", "e", "f",
                                            "g", "h", "i", "j", "k", "l"};

/* Deviations are of logarithms, so 0.1 is about 10%. */
struct machine {
    const char *name;
    double run_noise;  /* scales every phase of a run */
    double cell_noise; /* scales one phase */
    double stall_rate; /* of runs that take 1.3 to 2 times as long */
    double pause;      /* a garbage collection in each run, as a share of the total */
};

static const struct machine MACHINES[] = {
    {"quiet", 0.02, 0.04, 0, 0},
    {"noisy", 0.10, 0.12, 0.15, 0},
    {"noisy, pauses", 0.10, 0.12, 0.15, 0.08},
};

enum edit {
    EDIT_NOTHING,
    EDIT_ORDER, /* another function compiles first, and pays for the imports */
    EDIT_ONE_PHASE,
    EDIT_ALL_PHASES,
};

struct scenario {
    const char *name;
    enum edit edit;
    double size; /* as a share of the total */
};

static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return ((double)(*state >> 11) + 0.5) / 0x1p53;
}

static double log_normal(uint64_t *state, double deviation)
{
    double radius = sqrt(-2 * log(uniform(state)));
    return exp(deviation * radius * cos(2 * M_PI * uniform(state)));
}

static size_t pick(uint64_t *state, size_t count)
{
    return (size_t)(uniform(state) * (double)count);
}

struct program {
    size_t cells, edited, pause_sites[2];
    double total, seconds[MAX_CELLS];
};

/* From 1 to 100 s, in phases of very unequal size, as real ones are. */
static struct program make_program(uint64_t *state)
{
    struct program program = {.cells = PHASES * (2 + pick(state, MAX_FUNCTIONS - 1))};
    program.total = pow(100, uniform(state));
    double sum = 0;
    for (size_t cell = 0; cell < program.cells; cell++)
        sum += program.seconds[cell] = log_normal(state, 1.3);
    for (size_t cell = 0; cell < program.cells; cell++)
        program.seconds[cell] *= program.total / sum;
    program.edited = pick(state, program.cells);
    for (size_t i = 0; i < COUNT_OF(program.pause_sites); i++)
        program.pause_sites[i] = pick(state, program.cells);
    return program;
}

static void simulate_run(uint64_t *state, struct cost_table *table, size_t run,
                         const struct program *program, const struct machine *machine,
                         struct scenario scenario)
{
    bool is_edited = run >= table->runs[BEFORE];
    double machine_factor = log_normal(state, machine->run_noise),
           extra = scenario.size * program->total;
    if (uniform(state) < machine->stall_rate)
        machine_factor *= 1.3 + 0.7 * uniform(state);
    size_t paused = program->pause_sites[pick(state, COUNT_OF(program->pause_sites))];
    for (size_t cell = 0; cell < program->cells; cell++) {
        double seconds = program->seconds[cell];
        if (scenario.edit == EDIT_ORDER && cell == (is_edited ? PHASES : 0))
            seconds += extra;
        if (is_edited && scenario.edit == EDIT_ONE_PHASE && cell == program->edited)
            seconds += extra;
        if (is_edited && scenario.edit == EDIT_ALL_PHASES)
            seconds *= 1 + scenario.size;
        if (cell == paused)
            seconds += machine->pause * program->total;
        costs_row(table, cell)[run] =
            seconds * machine_factor * log_normal(state, machine->cell_noise);
    }
}

/* The percentage of trials that fail. A slowdown in one phase counts only if it is named. */
static double failure_rate(const struct machine *machine, struct scenario scenario, size_t before,
                           size_t after, long trials)
{
    uint64_t state = 1;
    long failures = 0;
    for (long trial = 0; trial < trials; trial++) {
        struct program program = make_program(&state);
        struct cost_table table = {.runs = {before, after}};
        for (size_t cell = 0; cell < program.cells; cell++)
            costs_cell(&table, (struct cost_owner){&FUNCTIONS[cell / PHASES], NULL},
                       PHASE_NAMES[cell % PHASES]);
        for (size_t run = 0; run < before + after; run++)
            simulate_run(&state, &table, run, &program, machine, scenario);
        struct parts parts = parts_measure(&table, GATE_DEFAULTS.limits.alpha, false);
        struct slowdown found = slowdown_find(&parts, &GATE_DEFAULTS.limits);
        bool failed = false;
        VEC_EACH (growth, found.grown)
            failed |= scenario.edit != EDIT_ONE_PHASE || growth->culprit.cell == program.edited;
        failures += failed;
        slowdown_free(&found);
        parts_free(&parts);
        costs_free(&table);
    }
    return 100.0 * (double)failures / (double)trials;
}

static const struct scenario UNCHANGED = {"no change", EDIT_NOTHING, 0},
                             REORDERED = {"reordered", EDIT_ORDER, 0.2},
                             ONE_PHASE = {"one phase +8%", EDIT_ONE_PHASE, 0.08},
                             ALL_A_LITTLE = {"all +8%", EDIT_ALL_PHASES, 0.08},
                             ALL_MORE = {"all +20%", EDIT_ALL_PHASES, 0.2},
                             ALL_A_LOT = {"all +50%", EDIT_ALL_PHASES, 0.5};

static void print_table(long trials)
{
    const struct scenario scenarios[] = {UNCHANGED,    REORDERED, ONE_PHASE,
                                         ALL_A_LITTLE, ALL_MORE,  ALL_A_LOT};
    static const size_t sides[][2] = {{1, 1}, {3, 3}, {5, 5}, {10, 3}, {10, 10}};
    printf("| machine | runs |");
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        printf(" %s |", scenarios[i].name);
    printf("\n|---|---|--:|--:|--:|--:|--:|--:|\n");
    for (const struct machine *machine = MACHINES; machine < MACHINES + COUNT_OF(MACHINES);
         machine++) {
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            printf("| %s | %zu, %zu |", machine->name, sides[side][0], sides[side][1]);
            for (size_t i = 0; i < COUNT_OF(scenarios); i++)
                printf(" %.1f%% |",
                       failure_rate(machine, scenarios[i], sides[side][0], sides[side][1], trials));
            printf("\n");
        }
    }
}

static void false_alarms_stay_under_one_percent(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++) {
        long trials = MACHINES[i].stall_rate > 0 ? 1000 : 200;
        assert_true(failure_rate(&MACHINES[i], UNCHANGED, 5, 5, trials) <= 1);
        assert_true(failure_rate(&MACHINES[i], REORDERED, 5, 5, trials) <= 1);
    }
}

static void a_slow_phase_is_caught_and_named(void **state)
{
    (void)state;
    assert_true(failure_rate(&MACHINES[0], ONE_PHASE, 5, 5, 200) >= 95);
    assert_true(failure_rate(&MACHINES[1], ONE_PHASE, 5, 5, 200) >= 90);
}

static void a_slowdown_of_all_phases_is_caught_above_the_noise(void **state)
{
    (void)state;
    assert_true(failure_rate(&MACHINES[0], ALL_MORE, 5, 5, 200) >= 99);
    assert_true(failure_rate(&MACHINES[1], ALL_A_LOT, 5, 5, 200) >= 50);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        print_table(MAX(strtol(argv[1], NULL, 10), 1));
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_stay_under_one_percent),
        cmocka_unit_test(a_slow_phase_is_caught_and_named),
        cmocka_unit_test(a_slowdown_of_all_phases_is_caught_above_the_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
