#include "record/recorder.h"

#include "base/data/embedded.h"
#include "base/system/files.h"
#include "record/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* What is set up for the program to run in. */
struct session {
    const struct record_folder *folder;
    VEC(char *) environment;
    char *probe, *caches; /* folders that go when the program has ended */
    int console, out;
};

#define SET(session, ...) VEC_PUSH((session)->environment, text_format(__VA_ARGS__))

/* NULL outside a checkout, and without git. */
static const char *git_rev_parse(struct pool *pool, const char *argument)
{
    struct child_options git = {.argv = (const char *[]){"git", "rev-parse", argument, NULL},
                                .in = CHILD_NULL,
                                .err = CHILD_NULL};
    struct buf out = {0};
    struct child_end end;
    bool known = child_output(git, &out, &end, &(struct error){0}) && end.status == 0;
    const char *answer = known ? pool_optional(pool, str_trim(buf_view(&out))) : NULL;
    buf_free(&out);
    return answer;
}

static struct recording describe(struct pool *pool, const struct record_options *options)
{
    text_vec words = {0};
    for (const char *const *word = options->command; *word; word++)
        VEC_PUSH(words, pool_text(pool, str_of(*word)));
    char working[PATH_MAX];
    return (struct recording){
        .command = pool_texts(pool, &words),
        .directory = text_or(git_rev_parse(pool, "--show-toplevel"),
                             pool_optional(pool, str_of(getcwd(working, sizeof working)))),
        .commit = git_rev_parse(pool, "HEAD"),
        .cold = options->cold,
        .exit_status = UNKNOWN,
        .signal = UNKNOWN,
        .interruption = UNKNOWN,
    };
}

static bool add_probe_file(const struct session *session, const char *name, struct str contents,
                           struct error *error)
{
    char *path = text_format("%s/%s", session->probe, name);
    bool written = file_replace(path, contents, error);
    free(path);
    return written;
}

/* The probe goes beside the trace, so that every process that can write the one finds the other. */
static bool install_probe(struct session *session, struct error *error)
{
    session->probe = text_format("%s/" PROBE_FOLDER_NAME, session->folder->path);
    if (strchr(session->probe, ':'))
        return FAIL(error, "PYTHONPATH cannot hold the colon in %s; name another folder with -o",
                    session->folder->path);
    const char *earlier = text_or(getenv("PYTHONPATH"), "");
    SET(session, "PYTHONPATH=%s%s%s", session->probe, *earlier ? ":" : "", earlier);
    return add_probe_file(session, "sitecustomize.py",
                          embedded_file("src/record/probe/sitecustomize.py"), error) &&
           add_probe_file(session, "clock.so", embedded_file("src/record/probe/clock.so"), error);
}

static bool empty_caches(struct session *session, struct error *error)
{
    session->caches = temporary_folder_create("caches", error);
    if (!session->caches)
        return false;
    SET(session, "TORCHINDUCTOR_CACHE_DIR=%s", session->caches);
    SET(session, "TRITON_CACHE_DIR=%s/triton", session->caches);
    static const char *const remote[] = {"FX_GRAPH", "AUTOGRAD", "AUTOTUNE", "BUNDLED_AUTOTUNE"};
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        SET(session, "TORCHINDUCTOR_%s_REMOTE_CACHE=0", remote[i]);
    return true;
}

static bool open_log(const struct session *session, const char *name, int *fd, struct error *error)
{
    char *path = text_format("%s/%s", session->folder->path, name);
    *fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool opened = *fd >= 0 || file_write_failed(error, path, errno);
    free(path);
    return opened;
}

static bool prepare(struct session *session, const struct record_options *options,
                    struct error *error)
{
    const char *path = session->folder->path;
    SET(session, "TORCH_TRACE=%s", path);
    if (*text_or(getenv("TORCH_DTRACE"), "")) /* PyTorch would prefer its folder to ours */
        SET(session, "TORCH_DTRACE=%s", path);
    if (!install_probe(session, error) || (options->cold && !empty_caches(session, error)))
        return false;
    if (options->fixes && !add_probe_file(session, "fixes.py", str_of(options->fixes), error))
        return false;
    VEC_PUSH(session->environment, NULL);
    return open_log(session, CONSOLE_FILE_NAME, &session->console, error) &&
           (!options->unattended || open_log(session, STDOUT_FILE_NAME, &session->out, error));
}

static void clean_up(struct session *session)
{
    char *folders[] = {session->probe, session->caches};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i])
            file_remove_tree(folders[i]);
        free(folders[i]);
    }
    VEC_EACH (setting, session->environment)
        free(*setting);
    VEC_FREE(session->environment);
    close(session->console);
    close(session->out);
}

bool record_program(struct pool *pool, const struct record_options *options,
                    struct record_result *result, struct error *error)
{
    struct session session = {.folder = &result->folder, .console = -1, .out = -1};
    if (!record_folder_create(&result->folder, options->folder, options->overwrite, error))
        return false;
    result->recording = describe(pool, options);
    /* It is described before as well as after, so that a recording that was killed says so. */
    bool ready = prepare(&session, options, error) &&
                 record_folder_describe(session.folder, &result->recording, error);
    struct relay_options relay = {.copy = session.console, .time_limit = options->time_limit};
    if (options->unattended)
        relay.child = (struct child_options){.in = CHILD_NULL, session.out, session.console};
    relay.child.argv = options->command;
    relay.child.environment = (const char **)session.environment.items;
    struct relay_result relayed;
    bool ran = ready && relay_run(relay, &relayed, error);
    clean_up(&session);
    if (!ran) {
        record_folder_discard(session.folder);
        return false;
    }
    result->recording.exit_status = relayed.end.status;
    result->recording.signal = relayed.end.signal ? relayed.end.signal : UNKNOWN;
    result->timed_out = relayed.timed_out;
    result->recording.interruption = relayed.interruption ? relayed.interruption : UNKNOWN;
    result->has_trace = record_folder_has_trace(session.folder);
    struct error late = {0};
    if (relayed.copy_error)
        file_write_failed(&late, pool_format(pool, "%s/" CONSOLE_FILE_NAME, result->folder.name),
                          relayed.copy_error);
    record_folder_describe(session.folder, &result->recording, &late);
    result->warning = pool_optional(pool, str_of(late.message));
    return true;
}
