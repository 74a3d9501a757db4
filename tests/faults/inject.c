/*
 * For LD_PRELOAD: makes the FAIL_AT-th call of the kind named by FAIL fail ("alloc" or "write"),
 * and every later one too if FAIL_LASTS is set. Creates the file FAIL_MARK once it has done so.
 * The kind "rename" kills the process in place of failing.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for what is being replaced. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool fails(const char *kind, int errno_value)
{
    static atomic_long calls;
    const char *wanted = getenv("FAIL"), *at = getenv("FAIL_AT"), *mark = getenv("FAIL_MARK");
    if (!wanted || !at || !mark || strcmp(wanted, kind) != 0)
        return false;
    long past = ++calls - strtol(at, NULL, 10);
    if (past < 0 || (past > 0 && !getenv("FAIL_LASTS")))
        return false;
    close(open(mark, O_WRONLY | O_CREAT, 0600));
    errno = errno_value;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
void *malloc(size_t size)
{
    return fails("alloc", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails("alloc", ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails("alloc", ENOMEM) ? NULL : __libc_realloc(block, size);
}

ssize_t write(int fd, const void *bytes, size_t count)
{
    return fd != STDERR_FILENO && fails("write", ENOSPC) ? -1
                                                         : syscall(SYS_write, fd, bytes, count);
}

int renameat2(int from, const char *old, int to, const char *new, unsigned flags)
{
    if (fails("rename", 0))
        raise(SIGKILL);
    return (int)syscall(SYS_renameat2, from, old, to, new, flags);
}

int renameat(int from, const char *old, int to, const char *new)
{
    return renameat2(from, old, to, new, 0);
}

int rename(const char *old, const char *new)
{
    return renameat2(AT_FDCWD, old, AT_FDCWD, new, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
