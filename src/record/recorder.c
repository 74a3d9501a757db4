#include "record/recorder.h"

#include "base/system/files.h"
#include "record/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* What is set up for the program to run in. */
struct session {
    struct pool *pool;
    const struct record_folder *folder;
    text_vec environment;
    char *caches; /* a temporary folder, or NULL */
    int console, out;
};

#define SET(session, ...) VEC_PUSH((session)->environment, pool_path((session)->pool, __VA_ARGS__))

/* NULL outside a checkout, and without git. */
static const char *git_rev_parse(struct pool *pool, const char *argument)
{
    struct child_options git = {.argv = (const char *[]){"git", "rev-parse", argument, NULL},
                                .in = CHILD_NULL,
                                .err = CHILD_NULL};
    CLEANUP(buf_free) struct buf out = {0};
    struct child_end end;
    bool known = child_output(git, &out, &end, &(struct error){0}) && end.status == 0;
    return known ? pool_optional(pool, str_trim(buf_view(&out))) : NULL;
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
        .eager = options->probe.eager,
        .exit_status = UNKNOWN,
        .signal = UNKNOWN,
        .interruption = UNKNOWN,
    };
}

/* The probe goes beside the trace, so that every process that can write the one finds the other. */
static bool install_probe(struct session *session, const struct probe_options *options,
                          struct error *error)
{
    if (strchr(session->folder->path, ':'))
        return FAIL(error, "PYTHONPATH cannot hold the colon in %s; name another folder with -o",
                    session->folder->path);
    CLEANUP(pointer_free) char *probe = text_format("%s/" PROBE_FOLDER_NAME, session->folder->path);
    const char *earlier = text_or(getenv("PYTHONPATH"), "");
    SET(session, "PYTHONPATH=%s%s%s", probe, *earlier ? ":" : "", earlier);
    return probe_install(probe, options, error);
}

/* Without a folder, the caches are new and temporary. */
static bool set_caches(struct session *session, const char *folder, struct error *error)
{
    if (!folder)
        folder = session->caches = temporary_folder_create("caches", error);
    if (!folder)
        return false;
    SET(session, "TORCHINDUCTOR_CACHE_DIR=%s", folder);
    SET(session, "TRITON_CACHE_DIR=%s/triton", folder);
    SET(session, "VLLM_CACHE_ROOT=%s/vllm", folder); /* vLLM puts those two under it */
    SET(session, "TORCH_DYNAMO_AUTOMATIC_DYNAMIC_REMOTE_PGO=0");
    static const char *const remote[] = {"FX_GRAPH", "AUTOGRAD", "AUTOTUNE", "BUNDLED_AUTOTUNE"};
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        SET(session, "TORCHINDUCTOR_%s_REMOTE_CACHE=0", remote[i]);
    return true;
}

/* These make Inductor log what joins a profile to the compiles. They change its cache keys. */
static void log_kernels(struct session *session)
{
    static const char *const names[] = {
        "LOG_TLPARSE",                               /* estimates */
        "TORCHINDUCTOR_DEBUG_FUSION",                /* the nodes of each Triton kernel */
        "TORCHINDUCTOR_PROVENANCE_PROFILER_MARKERS", /* an event for each call site */
        "TORCHINDUCTOR_CPP_ENABLE_KERNEL_PROFILE",   /* an event for each C++ kernel */
        "INDUCTOR_PROVENANCE",                       /* source lines */
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        SET(session, "%s=1", names[i]);
}

static bool open_log(const struct session *session, const char *name, int *fd, struct error *error)
{
    CLEANUP(pointer_free) char *path = text_format("%s/%s", session->folder->path, name);
    *fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return *fd >= 0 || file_write_failed(error, path, errno);
}

static bool prepare(struct session *session, const struct record_options *options,
                    struct error *error)
{
    const char *path = session->folder->path;
    SET(session, "TORCH_TRACE=%s", path);
    if (*text_or(getenv("TORCH_DTRACE"), "")) /* PyTorch would prefer its folder to ours */
        SET(session, "TORCH_DTRACE=%s", path);
    if (!install_probe(session, &options->probe, error) ||
        ((options->cold || options->probe.caches) &&
         !set_caches(session, options->probe.caches, error)))
        return false;
    if (options->variable)
        SET(session, "%s", options->variable);
    if (options->probe.profile)
        log_kernels(session);
    if (options->probe.samples && !getenv("PYTHONHASHSEED"))
        SET(session, "PYTHONHASHSEED=0");
    VEC_PUSH(session->environment, NULL);
    return open_log(session, CONSOLE_FILE_NAME, &session->console, error) &&
           (!options->unattended || open_log(session, STDOUT_FILE_NAME, &session->out, error));
}

static void remove_temporaries(const struct session *session)
{
    if (session->caches)
        file_remove_tree(session->caches);
    record_folder_release(session->folder);
}

/* Processes that are left running still need the probe, the caches and the folder's lock. */
static void remove_temporaries_after(const struct session *session, process_list leftovers)
{
    if (fork() != 0)
        return;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    leftovers_wait(leftovers);
    remove_temporaries(session);
    _exit(0);
}

static void session_free(struct session *session)
{
    free(session->caches);
    VEC_FREE(session->environment);
    close(session->console);
    close(session->out);
}

static bool start(struct supervisor *supervisor, const struct session *session,
                  const struct record_options *options, struct error *error)
{
    struct child_options child = {.argv = options->command,
                                  .environment = session->environment.items};
    if (options->unattended) {
        child.in = CHILD_NULL;
        child.out = session->out;
        child.err = session->console;
    }
    return supervisor_start(supervisor, child, session->console, error);
}

static void note_ending(struct pool *pool, const struct supervisor *supervisor,
                        struct record_result *result)
{
    struct recording *recording = &result->recording;
    int interruption = supervisor->signals.interruption;
    recording->exit_status = supervisor->end.status;
    recording->signal = supervisor->end.signal ? supervisor->end.signal : UNKNOWN;
    recording->interruption = interruption ? interruption : UNKNOWN;
    recording->left_running = supervisor->left_running;
    result->timed_out = supervisor->timed_out;
    result->has_trace = record_folder_has_trace(&result->folder, recording->eager);
    VEC_EACH (leftover, supervisor->leftovers)
        result->leftovers =
            pool_format(pool, "%s%s%s (pid %d)", text_or(result->leftovers, ""),
                        result->leftovers ? ", " : "", leftover->name, leftover->pid);
    if (!recording_failed(recording))
        recording->traces = record_folder_traces(&result->folder, pool);
    record_folder_describe(&result->folder, recording, &result->write_error);
    VEC_FREE(recording->traces);
}

static bool record_into_folder(struct pool *pool, struct supervisor *supervisor,
                               const struct record_options *options, struct record_result *result,
                               struct error *error)
{
    struct session session = {pool, &result->folder, .console = -1, .out = -1};
    /* It is described before as well as after, so that a live or killed recording says so. */
    bool started = record_folder_describe(session.folder, &result->recording, error) &&
                   prepare(&session, options, error) && start(supervisor, &session, options, error);
    if (started) {
        record_folder_drop_earlier(session.folder);
        supervisor_wait(supervisor, options->time_limit);
        note_ending(pool, supervisor, result);
    } else {
        record_folder_restore_earlier(session.folder);
    }
    relay_end(&supervisor->relay, pool_format(pool, "%s/" CONSOLE_FILE_NAME, result->folder.name),
              &result->write_error);
    if (supervisor->left_running)
        remove_temporaries_after(&session, supervisor->leftovers);
    else
        remove_temporaries(&session);
    session_free(&session);
    record_folder_close(&result->folder);
    return started;
}

bool record_program(struct pool *pool, const struct record_options *options,
                    struct record_result *result, struct error *error)
{
    *result = (struct record_result){.recording = describe(pool, options)};
    struct supervisor supervisor;
    supervisor_begin(&supervisor, options->command[0]);
    bool started =
        record_folder_create(&result->folder, options->folder, options->overwrite, error) &&
        record_into_folder(pool, &supervisor, options, result, error);
    supervisor_end(&supervisor);
    return started;
}
