#include "record/relay.h"

#include "base/mem.h"
#include "base/system/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
    /* For the output to end once the program has: a background job can keep it open for ever. */
    OUTPUT_WAIT_SECONDS = 2,
    /* For a program that is past its time limit to stop its workers, before it is killed. */
    STOP_WAIT_SECONDS = 40,
};

/* The program's standard output, its standard error, or both. A process of its own copies each, so
 * that a slow reader holds up nothing else, and background jobs can still print after we exit. */
struct output {
    int ours;   /* where it is shown */
    int theirs; /* what the program writes to */
    pid_t copier;
};

static bool write_all(int fd, const char *bytes, ssize_t count)
{
    while (count > 0) {
        ssize_t written = write(fd, bytes, (size_t)count);
        if (written >= 0)
            bytes += written, count -= written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else
            return false;
    }
    return true;
}

/* When our reader has gone this ends too, so the program sees a broken pipe as it would have. */
static _Noreturn void copy_until_end(int from, int to, int copy)
{
    char bytes[1 << 16];
    int copy_error = 0;
    for (ssize_t count; (count = read(from, bytes, sizeof bytes)) > 0;) {
        if (!copy_error && !write_all(copy, bytes, count))
            copy_error = errno;
        if (!write_all(to, bytes, count))
            break;
    }
    _exit(copy_error);
}

static void copy_window_size(const struct output *output)
{
    struct winsize size;
    if (ioctl(output->ours, TIOCGWINSZ, &size) == 0)
        ioctl(output->theirs, TIOCSWINSZ, &size);
}

/* A pipe, or a pseudo-terminal in place of a terminal. That only carries output: the program keeps
 * the real one for input and job control. */
static bool open_channel(int ours, int ends[2])
{
    struct termios mode;
    if (tcgetattr(ours, &mode) != 0)
        return pipe2(ends, O_CLOEXEC) == 0;
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    mode.c_oflag &= ~(tcflag_t)OPOST; /* the real terminal will translate line ends */
    return (ends[0] = posix_openpt(flags)) >= 0 && unlockpt(ends[0]) == 0 &&
           (ends[1] = open(ptsname(ends[0]), flags)) >= 0 &&
           tcsetattr(ends[1], TCSANOW, &mode) == 0;
}

static bool open_output(struct output *outputs, size_t index, int copy)
{
    struct output *output = &outputs[index];
    int ends[2];
    if (!open_channel(output->ours, ends))
        return false;
    output->theirs = ends[1];
    copy_window_size(output);
    output->copier = fork();
    if (output->copier == 0) {
        /* Whoever reads our other stream must not have to wait for this one to end. */
        close(output->ours == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO);
        for (size_t i = 0; i <= index; i++)
            close(outputs[i].theirs);
        copy_until_end(ends[0], output->ours, copy);
    }
    close(ends[0]);
    return output->copier > 0;
}

static bool is_same_file(int a, int b)
{
    struct stat x, y;
    return fstat(a, &x) == 0 && fstat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* A terminal signals its whole foreground group, but sends a hangup only to the session leader. */
static bool program_has_it_too(const siginfo_t *signal, pid_t program)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGINT || signal->si_signo == SIGQUIT;
    return signal->si_pid == program;
}

static int wait_for_signal(const sigset_t *signals, siginfo_t *signal, double deadline)
{
    if (isinf(deadline))
        return sigwaitinfo(signals, signal);
    double left = ceil(deadline - clock_seconds());
    return sigtimedwait(signals, signal, &(struct timespec){.tv_sec = (time_t)MAX(left, 0)});
}

static void pass_signals(pid_t program, const sigset_t *signals, const struct output *outputs,
                         size_t count, double time_limit, struct relay_result *result)
{
    double deadline = time_limit ? clock_seconds() + time_limit : INFINITY;
    while (!has_ended(program)) {
        siginfo_t signal;
        int number = wait_for_signal(signals, &signal, deadline);
        if (number < 0 && errno == EAGAIN) {
            kill(program, result->timed_out ? SIGKILL : SIGTERM);
            result->timed_out = true;
            deadline = clock_seconds() + STOP_WAIT_SECONDS;
        }
        for (size_t i = 0; number == SIGWINCH && i < count; i++)
            copy_window_size(&outputs[i]);
        if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
            result->interruption = number;
        if (number > 0 && number != SIGCHLD && !program_has_it_too(&signal, program))
            kill(program, number);
    }
}

static void close_outputs(const struct output *outputs, size_t count, const sigset_t *signals,
                          struct relay_result *result)
{
    for (size_t i = 0; i < count; i++)
        close(outputs[i].theirs);
    struct timespec patience = {.tv_sec = OUTPUT_WAIT_SECONDS};
    for (size_t i = 0; i < count && outputs[i].copier > 0; i++) {
        while (!has_ended(outputs[i].copier) && patience.tv_sec)
            patience.tv_sec = sigtimedwait(signals, NULL, &patience) < 0 ? 0 : patience.tv_sec;
        struct child_end end = {0};
        if (has_ended(outputs[i].copier))
            end = child_wait(outputs[i].copier);
        if (!result->copy_error && !end.signal)
            result->copy_error = end.status;
    }
}

bool relay_run(struct relay_options options, struct relay_result *result, struct error *error)
{
    static const int handled[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&signals, handled[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    *result = (struct relay_result){0};

    /* Streams that go to one place share a channel, which keeps their order. */
    struct output outputs[] = {{STDOUT_FILENO, -1, -1}, {STDERR_FILENO, -1, -1}};
    size_t count = options.child.out != CHILD_INHERIT           ? 0
                   : is_same_file(STDOUT_FILENO, STDERR_FILENO) ? 1
                                                                : 2;
    bool ready = true;
    for (size_t i = 0; ready && i < count; i++)
        ready = open_output(outputs, i, options.copy) ||
                FAIL(error, "cannot capture the output of %s: %s", options.child.argv[0],
                     strerror(errno));
    if (count) {
        options.child.out = outputs[0].theirs;
        options.child.err = outputs[count - 1].theirs;
    }
    pid_t program = ready ? child_start(&options.child, error) : -1;
    if (program > 0) {
        pass_signals(program, &signals, outputs, count, options.time_limit, result);
        result->end = child_wait(program);
    }
    close_outputs(outputs, count, &signals, result);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return program > 0;
}
