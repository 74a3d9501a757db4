#include "record/relay.h"

#include "base/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* The errno of a write that failed, else 0. */
struct relay_errors {
    _Atomic int showing, copying;
};

/* When our reader has gone this ends too, so the program sees a broken pipe as it would have. */
static _Noreturn void copy_until_end(int from, const struct relayed_stream *stream, int copy)
{
    char bytes[1 << 16];
    struct relay_errors *errors = stream->errors;
    for (ssize_t count; (count = read(from, bytes, sizeof bytes)) > 0;) {
        struct str piece = {bytes, (size_t)count};
        if (!errors->copying)
            errors->copying = write_all(copy, piece);
        int problem = write_all(stream->ours, piece);
        if (problem == EPIPE)
            break;
        if (problem)
            errors->showing = problem;
    }
    _exit(0);
}

void relay_copy_window_size(const struct relay *relay)
{
    struct winsize size;
    for (size_t i = 0; i < relay->count; i++)
        if (ioctl(relay->streams[i].ours, TIOCGWINSZ, &size) == 0)
            ioctl(relay->streams[i].theirs, TIOCSWINSZ, &size);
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

static bool add_stream(struct relay *relay, int ours, int copy)
{
    int ends[2];
    struct relay_errors *errors =
        mmap(NULL, sizeof *errors, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (errors == MAP_FAILED || !open_channel(ours, ends))
        return false;
    struct relayed_stream *stream = &relay->streams[relay->count++];
    *stream = (struct relayed_stream){ours, ends[1], fork(), errors};
    if (stream->copier == 0) {
        /* Whoever reads our other stream must not have to wait for this one to end. */
        close(ours == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO);
        relay_close(relay);
        copy_until_end(ends[0], stream, copy);
    }
    close(ends[0]);
    return stream->copier > 0;
}

bool relay_begin(struct relay *relay, struct child_options *child, int copy, struct error *error)
{
    /* Streams that go to one place share a channel, which keeps their order. */
    if (!add_stream(relay, STDOUT_FILENO, copy) ||
        (!file_is_at(STDOUT_FILENO, "/dev/stderr") && !add_stream(relay, STDERR_FILENO, copy)))
        return FAIL(error, "cannot capture the output of %s: %s", child->argv[0], strerror(errno));
    relay_copy_window_size(relay);
    child->out = relay->streams[0].theirs;
    child->err = relay->streams[relay->count - 1].theirs;
    return true;
}

void relay_close(struct relay *relay)
{
    for (size_t i = 0; i < relay->count; i++)
        close(relay->streams[i].theirs);
}

bool relay_is_running(const struct relay *relay)
{
    bool is_running = false;
    for (size_t i = 0; i < relay->count; i++)
        is_running |= waitpid(relay->streams[i].copier, NULL, WNOHANG) == 0;
    return is_running;
}

void relay_end(struct relay *relay, const char *copy_name, struct error *error)
{
    for (size_t i = 0; i < relay->count; i++) {
        struct relay_errors *errors = relay->streams[i].errors;
        if (errors->showing)
            file_write_failed(error, i ? "the program's standard error" : "the program's output",
                              errors->showing);
        if (errors->copying)
            file_write_failed(error, copy_name, errors->copying);
        munmap(errors, sizeof *errors);
    }
}
