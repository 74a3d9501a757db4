#include "record/supervisor.h"

#include "base/system/progress.h"

#include <math.h>

/* For a program that is past its time limit to stop its workers, before it is killed. */
static const double STOP_WAIT_SECONDS = 40;
/* Helper processes, such as multiprocessing's, end a moment after their parent. */
static const double MOMENT_SECONDS = 0.5;
/* For background jobs and the output to end once the program has. Either can last for ever. */
static const double LAST_WAIT_SECONDS = 4;

void supervisor_begin(struct supervisor *supervisor, const char *program)
{
    *supervisor = (struct supervisor){0};
    signals_begin(&supervisor->signals, program);
}

void supervisor_end(struct supervisor *supervisor)
{
    signals_end(&supervisor->signals);
    VEC_FREE(supervisor->earlier_children);
    VEC_FREE(supervisor->leftovers);
}

bool supervisor_start(struct supervisor *supervisor, struct child_options child, int copy,
                      struct error *error)
{
    if (child.out != CHILD_INHERIT || relay_begin(&supervisor->relay, &child, copy, error)) {
        supervisor->earlier_children = leftovers_begin();
        sigpending(&supervisor->signals.early);
        supervisor->program = child_start(&child, error);
    }
    if (supervisor->program <= 0)
        relay_close(&supervisor->relay);
    return supervisor->program > 0;
}

static void wait_for_program(struct supervisor *supervisor, double deadline)
{
    pid_t program = supervisor->program;
    while (!child_reap_all(program, &supervisor->end)) {
        int number = signals_wait(&supervisor->signals, program, deadline - clock_seconds());
        if (!number) {
            kill(program, supervisor->timed_out ? SIGKILL : SIGTERM);
            supervisor->timed_out = true;
            deadline = clock_seconds() + STOP_WAIT_SECONDS;
        } else if (number == SIGWINCH) {
            relay_copy_window_size(&supervisor->relay);
            kill(program, number);
        }
    }
}

static void wait_for_the_rest(struct supervisor *supervisor)
{
    double start = clock_seconds();
    for (double waited = 0; waited < LAST_WAIT_SECONDS;) {
        CLEANUP(vec_free) process_list running = leftovers_find(supervisor->earlier_children);
        supervisor->left_running = running.count > 0;
        bool has_ended = !running.count && !relay_is_running(&supervisor->relay);
        waited = clock_seconds() - start;
        if (running.count && waited >= MOMENT_SECONDS) {
            supervisor->leftovers.count = 0;
            VEC_APPEND(supervisor->leftovers, running);
        }
        if (has_ended)
            break;
        signals_wait(&supervisor->signals, 0, MOMENT_SECONDS);
    }
}

void supervisor_wait(struct supervisor *supervisor, double time_limit)
{
    wait_for_program(supervisor, time_limit ? clock_seconds() + time_limit : INFINITY);
    relay_close(&supervisor->relay);
    wait_for_the_rest(supervisor);
    /* A signal to the group may have ended the program before we took ours. */
    while (signals_wait(&supervisor->signals, 0, 0))
        continue;
}
