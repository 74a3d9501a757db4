/*
 * A signal does not say whether it was sent to our pid or to our whole group, which includes the
 * program. So a second process in the group, the witness, is asked whether it got the signal too.
 */
#include "record/signals.h"

#include "base/mem.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Slurm and systemd signal the processes of a job one by one. */
static const double WITNESS_WAIT_SECONDS = 0.1;

static int wait_for(const sigset_t *set, siginfo_t *signal, double seconds)
{
    double whole, part = modf(MIN(MAX(seconds, 0), 1e9), &whole);
    struct timespec limit = {(time_t)whole, (long)(part * 1e9)};
    int number = (int)TEMP_FAILURE_RETRY(sigtimedwait(set, signal, &limit));
    return MAX(number, 0);
}

static bool take_pending(int number, double seconds)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    return wait_for(&one, NULL, seconds);
}

static _Noreturn void be_witness(int socket, const char *program)
{
    /* It drops our name and options, so that pkill finds it only if it finds the program too. */
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', (size_t)(program - program_invocation_name));
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    for (int number; recv(socket, &number, sizeof number, 0) > 0;)
        send(socket, &(bool){take_pending(number, WITNESS_WAIT_SECONDS)}, sizeof(bool), 0);
    _exit(0);
}

void signals_begin(struct signals *signals, const char *program)
{
    static const int passed[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD};
    *signals = (struct signals){0};
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaddset(&signals->blocked, passed[i]);
    sigprocmask(SIG_BLOCK, &signals->blocked, &signals->earlier_mask);
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 && fork() == 0) {
        close(ends[0]);
        be_witness(ends[1], program);
    }
    close(ends[1]);
    signals->witness = ends[0];
}

void signals_end(struct signals *signals)
{
    shutdown(signals->witness, SHUT_RDWR);
    close(signals->witness);
    sigprocmask(SIG_SETMASK, &signals->earlier_mask, NULL);
}

static bool went_to_group(const struct signals *signals, int number)
{
    bool seen = false;
    if (send(signals->witness, &number, sizeof number, 0) > 0)
        recv(signals->witness, &seen, sizeof seen, 0);
    /* `timeout` signals our pid and then the group, which is one request. */
    if (seen)
        take_pending(number, 0);
    return seen;
}

static bool program_has_it(struct signals *signals, const siginfo_t *signal, pid_t program)
{
    int number = signal->si_signo;
    bool was_early = sigismember(&signals->early, number);
    sigdelset(&signals->early, number);
    return (went_to_group(signals, number) && !was_early && getpgid(program) == getpgrp()) ||
           signal->si_pid == program;
}

/* As under nohup. The program starts with the signal ignored too, and may decide otherwise. */
static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int signals_wait(struct signals *signals, pid_t program, double seconds)
{
    siginfo_t signal;
    int number = wait_for(&signals->blocked, &signal, seconds);
    if (!number || number == SIGCHLD || number == SIGWINCH)
        return number;
    if (!is_ignored(number))
        signals->interruption = number;
    if (program && !program_has_it(signals, &signal, program))
        kill(program, number);
    return number;
}
