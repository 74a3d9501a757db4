#include "base/system/child.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool redirect(int from, int to)
{
    if (from == CHILD_INHERIT)
        return true;
    return dup2(from == CHILD_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : from, to) >= 0;
}

/* Returns only on failure, with errno set. */
static void execute(const struct child_options *options)
{
    /* What main() ignores and what our caller blocks would stay so in the new program. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const char *const *setting = options->environment; setting && *setting; setting++)
        if (putenv((char *)*setting) != 0)
            return;
    if (redirect(options->in, STDIN_FILENO) && redirect(options->out, STDOUT_FILENO) &&
        redirect(options->err, STDERR_FILENO))
        execvp(options->argv[0], (char *const *)options->argv);
}

static bool cannot_run(struct error *error, const char *program, int problem)
{
    return FAIL(error, "cannot run %s: %s; check that it is installed and executable", program,
                strerror(problem));
}

pid_t child_start(const struct child_options *options, struct error *error)
{
    /* If we were started with it ignored, the child's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    int report[2], problem = 0; /* the pipe carries errno, and closes when exec succeeds */
    if (pipe2(report, O_CLOEXEC) != 0) {
        cannot_run(error, options->argv[0], errno);
        return -1;
    }
    pid_t pid = fork();
    if (pid == 0) {
        execute(options);
        problem = errno;
        _exit(write(report[1], &problem, sizeof problem) > 0 ? 127 : 126);
    }
    if (pid < 0)
        problem = errno;
    close(report[1]);
    if (TEMP_FAILURE_RETRY(read(report[0], &problem, sizeof problem)) > 0)
        child_wait(pid);
    close(report[0]);
    if (problem)
        cannot_run(error, options->argv[0], problem);
    return problem ? -1 : pid;
}

static struct child_end end_of(int status)
{
    if (WIFSIGNALED(status))
        return (struct child_end){128 + WTERMSIG(status), WTERMSIG(status)};
    return (struct child_end){WEXITSTATUS(status), 0};
}

struct child_end child_wait(pid_t pid)
{
    int status = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return end_of(status);
}

bool child_reap_all(pid_t pid, struct child_end *end)
{
    bool has_ended = false;
    for (int status, ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        has_ended |= ended == pid;
        *end = ended == pid ? end_of(status) : *end;
    }
    return has_ended;
}

bool child_output(struct child_options options, struct buf *out, struct child_end *end,
                  struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_run(error, options.argv[0], errno);
    options.out = ends[1];
    pid_t pid = child_start(&options, error);
    close(ends[1]);
    file_read_and_close(ends[0], out);
    if (pid > 0)
        *end = child_wait(pid);
    return pid > 0;
}
