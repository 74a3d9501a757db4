#include "cli/janitor.h"

#include "base/system/child.h"
#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct janitor janitor_start(const char *directory)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct janitor){-1, -1};
    /* They stay blocked in the child, as Ctrl-C goes to the whole process group. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_t pid = fork();
    if (pid == 0) {
        char none;
        close(ends[1]);
        if (TEMP_FAILURE_RETRY(read(ends[0], &none, 1)) == 0)
            file_remove_tree(directory);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    return (struct janitor){pid, ends[1]};
}

void janitor_dismiss(struct janitor janitor)
{
    if (janitor.pid > 0) {
        kill(janitor.pid, SIGKILL);
        child_wait(janitor.pid);
    }
    if (janitor.lifeline >= 0)
        close(janitor.lifeline);
}
