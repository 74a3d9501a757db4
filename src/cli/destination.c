#include "cli/destination.h"

#include "base/data/json_scan.h"
#include "base/regex.h"
#include "base/system/files.h"
#include "record/folder.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first of the paths that is this file, or lies in this directory. NULL if there is none. */
static const char *find_within(text_vec paths, const char *outer)
{
    char folder[PATH_MAX], inner[PATH_MAX];
    if (!realpath(outer, folder))
        return NULL;
    VEC_EACH (path, paths) {
        bool is_stdin = text_equal(*path, "-");
        if (!realpath(is_stdin ? "/dev/stdin" : *path, inner))
            continue;
        struct str rest = str_of(inner);
        if (file_is_same(folder, inner) || (str_eat(&rest, folder) && str_starts(rest, "/")))
            return is_stdin ? "standard input" : *path;
    }
    return NULL;
}

static bool spares(struct cli *cli, const char *path, text_vec inputs)
{
    const char *input = find_within(inputs, path);
    return !input || FAIL(&cli->error,
                          "%s holds the input (%s), which replacing it would delete; "
                          "give the output another name",
                          path, input);
}

bool cli_spares_inputs(struct cli *cli, const char *path)
{
    return spares(cli, path, cli->paths) && spares(cli, path, cli->inputs);
}

/* A descriptor by which we already write to the file, or -1. */
static int open_stream_of(const char *path)
{
    CLEANUP(file_list_free) struct file_list fds = file_list(AT_FDCWD, "/dev/fd");
    int found = -1;
    for (int i = 0; i < fds.count; i++) {
        int fd = (int)number_or(str_of(fds.items[i]->d_name), -1);
        if (file_is_at(fd, path) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            found = found < 0 ? fd : MIN(found, fd);
    }
    return found;
}

/* As when `-o *.log` lacks the output's name. We write no gzip, and no text with the headers of
 * log records. */
static bool is_log(const char *path)
{
    char head[16384];
    file_head(path, head, sizeof head);
    return str_starts(str_of(head), "\x1f\x8b") ||
           (head[0] != '{' && head[0] != '<' &&
            fnmatch("*[VIWE][01][0-9][0-3][0-9] [0-2][0-9]:[0-5][0-9]:*", head, 0) == 0);
}

/* The start of each format but JSON that -o and --save write, in any release. Text has no mark, so
 * it is told by its first words. */
static const char OUR_OUTPUT[] =
    "^\\s*$"
    "|^<!DOCTYPE html>(?s:.*)<title>(?:pt2scope (?:check|diff|trend)|[^<]* · pt2scope)</title>"
    "|^<\\?xml .*\\s*<testsuites>\\s*<testsuite name=\"pt2scope check\""
    "|^::.*title=pt2scope check::"
    "|^(?:### |\\e\\[\\d+m)?(?:Main problem: |Where the time goes|Summary(?s:.*)Compile time: "
    "|Compile time(?::| went from) |Run time (?:of a step )?in the profiles: |\\d+ runs?, with "
    "|PASS: no regression |FAIL: \\d+ of |Compared (?:\\d+% of|the counts)"
    "|(?:Wrote|Updated|Nothing to update in) the baseline )";

static bool is_foreign(const char *path)
{
    if (access(path, R_OK) != 0)
        return access(path, F_OK) == 0;
    char room[64 << 10];
    struct str head = file_head(path, room, sizeof room);
    CLEANUP(regexes_free) struct regexes regexes = {0};
    return !str_starts(json_member(head, "format"), "\"pt2scope-") &&
           !str_is(json_member(head, "suite"), "\"pt2scope\"") &&
           !regex_find(&regexes, OUR_OUTPUT, head, NULL);
}

static bool may_replace(struct cli *cli, const char *path, const char *target, enum saving saving)
{
    const char *what = find_within(cli->outputs, target) ? "another output of this command"
                       : record_folder_owns(target)      ? "part of a recording"
                       : is_log(target)                  ? "a log or an archive"
                                                         : NULL;
    if (what)
        return FAIL(&cli->error, "%s is %s, so it is not replaced; give the output another name",
                    path, what);
    return saving == AS_UPDATE || !is_foreign(target) ||
           FAIL(&cli->error,
                "%s is a file that pt2scope did not write, so it is not replaced; give the output "
                "another name, delete the file, or add to it with >>",
                path);
}

static bool append(struct cli *cli, const char *path, int fd, struct str contents)
{
    int problem = file_write_and_close(fd, contents);
    return !problem || file_write_failed(&cli->error, path, problem);
}

bool cli_save(struct cli *cli, const char *path, struct str contents, enum saving saving)
{
    int stream = open_stream_of(path);
    if (stream == STDOUT_FILENO) {
        buf_add(&cli->out, contents);
        return true;
    }
    if (stream >= 0)
        return append(cli, path, dup(stream), contents);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return append(cli, path, open(path, O_WRONLY | O_CLOEXEC), contents);
    if (saving == AS_UPDATE ? !spares(cli, path, cli->paths) : !cli_spares_inputs(cli, path))
        return false;
    /* It is another process's stream, or else a circle of links, which open() reports. */
    char target[PATH_MAX];
    if (!file_follow_links(path, target))
        return append(cli, path, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), contents);
    if (!may_replace(cli, path, target, saving))
        return false;
    VEC_PUSH(cli->outputs, pool_path(cli->pool, "%s", target));
    int problem = file_replace(target, contents);
    return !problem || file_write_failed(&cli->error, path, problem);
}
