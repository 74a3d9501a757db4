#include "parsers/load.h"

#include "input/joined.h"
#include "input/report_folder.h"
#include "input/unpack.h"
#include "input/walk.h"
#include "model/link/launches.h"
#include "model/measure/measure.h"
#include "model/merge/merge.h"
#include "parsers/formats.h"
#include "parsers/profile/profile.h"
#include "parsers/rotation.h"
#include "parsers/text/facts.h"

#include <sys/stat.h>

static const char HOW_TO_RECORD[] =
    "record logs with `TORCH_TRACE=logs python train.py`, then run `pt2scope logs`";

/* What a file or a member of an archive held. */
struct member {
    struct job *job;
    const char *name;
    struct run run;
    const char *failure;
    struct log_extent extent;
};

/* One file, with all that is packed inside it. */
struct job {
    struct input_file *file;
    size_t order;
    bool is_last_resort;
    const struct load_options *options;
    struct workers *workers;
    struct progress *progress;

    struct regexes regexes;
    /* Only the end of an archive shows which of its members belong to a report. */
    VEC(struct member) members;
    struct map report_marks;
    struct run part;
    const char *failure;
    bool is_archive, is_log; /* the file itself; a log has lines with times */
    bool wants_last_resort;
    FILE *copy; /* of an archive from a pipe, for reading its members again */
};

static struct member read_member(struct job *job, const char *name, struct stream *contents,
                                 bool named)
{
    struct pool *pool = job->part.pool;
    struct run found = {.pool = pool};
    struct error error = {0};
    struct parser parser = {
        .options = job->options,
        .run = &found,
        .pool = pool,
        .regexes = &job->regexes,
        .error = &error,
        .file = pool_text(pool, str_of(name)),
        .order = job->order,
        .named = named,
        .workers = job->workers,
        .extent = {.first = UNKNOWN},
        .is_last_resort = job->is_last_resort,
    };
    formats_parse(&parser, contents);
    VEC_PUSH(found.files_read, (struct log_length){parser.file, parser.line});
    job->wants_last_resort |= parser.wants_last_resort;
    /* Here and not after the merge, so that each rank's trace shrinks before the next is read. */
    VEC_EACH (events, found.profile_events)
        link_launches(events);
    return (struct member){job, parser.file, found, pool_optional(pool, str_of(error.message)),
                           parser.extent};
}

static bool visit(void *context, const char *name, struct stream *contents, bool in_archive)
{
    struct job *job = context;
    if (in_archive)
        report_note_member(&job->report_marks, name, stream_peek(contents, FORMAT_HEAD_SIZE));
    struct member member = read_member(job, name, contents, job->file->named && !in_archive);
    job->is_archive = in_archive;
    job->is_log = !in_archive && member.extent.first != UNKNOWN;
    bool used = !run_is_empty(&member.run);
    if (used || member.failure || member.run.damage.count)
        VEC_PUSH(job->members, member);
    else
        run_absorb(&job->part, &member.run);
    return used;
}

/* The order of a search on disk, where a folder's name ends before any other character. */
static int by_path(const void *a, const void *b)
{
    const char *x = ((const struct member *)a)->name, *y = ((const struct member *)b)->name;
    while (*x && *x == *y)
        x++, y++;
    return COMPARE(*x == '/' ? 1 : (unsigned char)*x, *y == '/' ? 1 : (unsigned char)*y);
}

static void forget_member(struct member *member)
{
    const struct sink *sink = member->job->options->sink;
    run_free(&member->run);
    member->run = (struct run){.pool = member->job->part.pool};
    if (sink && sink->forget)
        sink->forget(sink->context, member->name);
}

static enum report_role role_of(const struct member *member)
{
    return report_role_of_member(&member->job->report_marks, member->name);
}

static void keep_members(struct job *job)
{
    VEC_SORT(job->members, by_path);
    bool has_logs = VEC_ANY(member, job->members,
                            !run_is_empty(&member->run) && role_of(member) == REPORT_OUTSIDE);
    VEC_EACH (member, job->members) {
        if (role_of(member) <= (has_logs ? REPORT_OUTSIDE : REPORT_SOURCE)) {
            run_absorb(&job->part, &member->run);
            job->failure = text_or(job->failure, member->failure);
        } else {
            forget_member(member);
        }
    }
    VEC_FREE(job->members);
    map_free(&job->report_marks);
}

static void add_damage(struct job *job, const char *name, enum damage_kind kind)
{
    const char *file = pool_text(job->part.pool, str_of(name));
    run_add_damage(&job->part, (struct damage){.kind = kind, .count = 1, .file = file});
}

static void report_fault(void *context, const char *name, enum stream_fault fault)
{
    add_damage(context, name, fault == STREAM_TRUNCATED ? DAMAGE_TRUNCATED : DAMAGE_CORRUPT);
}

static void warn(void *context, const char *message)
{
    struct run *part = &((struct job *)context)->part;
    run_warn(part, pool_text(part->pool, str_of(message)));
}

/* Reads `stream`, or with NULL the job's file. */
static void read_job(struct job *job, struct stream *stream)
{
    const struct input_file *file = job->file;
    struct error error = {0};
    struct unpacker unpacker = {.visit = visit,
                                .report_fault = report_fault,
                                .warn = warn,
                                .context = job,
                                .workers = job->workers,
                                .searching = !file->named,
                                .error = &error,
                                .copy = file->named && !file->size && !stream ? &job->copy : NULL};
    int problem = file->problem;
    if (stream)
        unpack(&unpacker, file->path, stream, -1);
    else if (!problem)
        problem = unpack_path(&unpacker, file->path, file->size, job->progress);
    if (problem)
        add_damage(job, file->path, DAMAGE_UNREADABLE);
    if (problem && recording_is_path(file->path))
        SCHEMA_ADD(job->part.recordings, RECORDING_SCHEMA); /* how it ended is unknown */
    if (problem && file->named)
        error_set(&error, "cannot open %s: %s; check its permissions", file->path,
                  strerror(problem));
    /* If the program has ended since the folder was listed, we may lack the end of its trace. */
    struct stat now;
    if (recording_is_path(file->path) && file->size && stat(file->path, &now) == 0 &&
        (uint64_t)now.st_size != file->size)
        VEC_EACH (recording, job->part.recordings)
            recording->exit_status = UNKNOWN;
    job->failure = pool_optional(job->part.pool, str_of(error.message));
    regexes_free(&job->regexes);
}

static void read_file(void *context, size_t index)
{
    read_job((struct job *)context + index, NULL);
}

static void collect(struct run *run, struct job *job, struct error *error)
{
    if (job->copy)
        fclose(job->copy);
    keep_members(job);
    if (job->failure)
        error_set(error, "%s", job->failure);
    else if (job->file->named && run_is_empty(&job->part) && !job->wants_last_resort &&
             !job->is_log)
        run_warn(run, pool_format(run->pool, "%s holds no PyTorch log", job->file->path));
    if (job->options->inputs &&
        (job->file->named || job->is_log || job->part.damage.count || !run_is_empty(&job->part)))
        VEC_PUSH(*job->options->inputs, pool_path(run->pool, "%s", job->file->path));
    job->file->is_last_resort |= job->wants_last_resort;
    run_absorb(run, &job->part);
}

/* Reads the pieces of a log again, as one member in place of the first. `copies` has one for each
 * piece that is in an archive, unless it could not be made. */
static void read_joined(const struct log_piece *pieces, FILE **copies, size_t count)
{
    struct member *first = pieces->file;
    struct job *job = first->job;
    CLEANUP(vec_free) text_vec paths = {0};
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].archive && !copies[i])
            return;
        const struct member *member = pieces[i].file;
        VEC_PUSH(paths, copies[i] ? pool_format(job->part.pool, "/dev/fd/%d", fileno(copies[i]))
                                  : member->name);
    }
    for (size_t i = 0; i < count; i++)
        forget_member(pieces[i].file);
    struct stream *stream = stream_join_files(paths.items, count);
    *first = read_member(
        job, pool_format(job->part.pool, "%s and %zu more", first->name, count - 1), stream, true);
    if (stream->fault == STREAM_IO_ERROR)
        add_damage(job, first->name, DAMAGE_UNREADABLE);
    stream_close(stream);
    regexes_free(&job->regexes);
}

typedef VEC(struct job) job_vec;

static void join_rotated_logs(job_vec jobs)
{
    CLEANUP(vec_free) piece_vec pieces = {0};
    VEC_EACH (job, jobs)
        VEC_EACH (member, job->members)
            if ((job->file->size || job->copy) && member->extent.first != UNKNOWN &&
                !member->failure && role_of(member) == REPORT_OUTSIDE)
                VEC_PUSH(pieces, (struct log_piece){&member->run, member->extent,
                                                    job->is_archive ? job : NULL, .file = member});
    rotation_find(&pieces);
    CLEANUP(map_free) struct map wanted = {0};
    VEC_EACH (piece, pieces)
        *map_slot(&wanted, str_of(((struct member *)piece->file)->name)) = piece - pieces.items;
    CLEANUP(pointer_free) FILE **copies = mem_zeroed(pieces.count, sizeof(FILE *));
    for (size_t first = 0, end; first < pieces.count; first = end) {
        const struct job *archive = pieces.items[first].archive;
        if (archive && !copies[first])
            unpack_to_temporary_files(archive->file->path, archive->copy, &wanted, copies);
        end = rotation_log_end(&pieces, first);
        read_joined(pieces.items + first, copies + first, end - first);
        for (size_t i = first; i < end; i++)
            if (copies[i])
                fclose(copies[i]);
    }
}

static void read_files(struct run *run, const struct walk *walk, bool last_resorts,
                       const struct load_options *options, struct error *error)
{
    CLEANUP(vec_free) job_vec jobs = {0};
    uint64_t total = 0;
    VEC_EACH (file, walk->files) {
        if (file->is_last_resort != last_resorts)
            continue;
        total += file->size;
        VEC_PUSH(jobs, (struct job){.file = file,
                                    .order = (size_t)(file - walk->files.items),
                                    .is_last_resort = last_resorts,
                                    .options = options,
                                    .part = {.pool = run->pool}});
    }
    struct progress *progress =
        options->show_progress ? progress_start("Reading", total, true) : NULL;
    struct workers *workers = workers_create(options->threads);
    VEC_EACH (job, jobs) {
        /* A file that is more than a thread's share would leave the other threads idle. */
        uint64_t size = job->file->size;
        job->workers = !size || size > total / MAX(options->threads, 1) ? workers : NULL;
        job->progress = progress;
    }
    workers_for(workers, jobs.count, read_file, jobs.items);
    join_rotated_logs(jobs);
    workers_destroy(workers);
    progress_end(progress);
    VEC_EACH (job, jobs)
        collect(run, job, error);
}

static bool finish(struct run *run, const char *first_path, size_t count, struct error *error)
{
    if (error_is_set(error))
        return false;
    if (!run_is_empty(run)) {
        run_merge(run);
        facts_parse(run);
        run_measure(run);
        return true;
    }
    if (run->damage.count)
        return FAIL(error, "no usable PyTorch logs in %s (%s); %s", run->damage.items[0].file,
                    damage_meaning(run->damage.items[0].kind), HOW_TO_RECORD);
    return FAIL(error, "no PyTorch compile logs in %s%s; %s", input_name(first_path),
                count > 1 ? " or the other paths" : "", HOW_TO_RECORD);
}

/* Sets the error to stop at the first file, as an archive is too costly to search twice. */
static bool look_for_profile(void *context, const char *name, struct stream *contents,
                             bool in_archive)
{
    (void)name;
    struct parser *parser = context;
    if (in_archive || profile_recognize(parser, stream_peek(contents, FORMAT_HEAD_SIZE)))
        error_set(parser->error, "found");
    return true;
}

/* Generated code is worth reading only beside a profile, which may come after it. */
static bool may_have_profile(const struct walk *walk)
{
    CLEANUP(regexes_free) struct regexes regexes = {0};
    struct error found = {0};
    struct parser parser = {.regexes = &regexes, .error = &found};
    const struct unpacker unpacker = {
        .visit = look_for_profile, .context = &parser, .error = &found};
    bool has_stream = false;
    VEC_EACH (file, walk->files) {
        if (!file->size) /* such as a pipe, which cannot be read twice */
            has_stream |= file->named;
        else if (!error_is_set(&found) &&
                 !STR_ANY(str_of(file->path), str_ends, ".log", ".log.gz", ".py", ".txt"))
            unpack_path(&unpacker, file->path, file->size, NULL);
    }
    return has_stream || error_is_set(&found);
}

bool load_run(struct run *run, const char *const *paths, size_t count,
              const struct load_options *options, struct error *error)
{
    CLEANUP(walk_free) struct walk walk = {0};
    struct error problem = {0};
    for (size_t i = 0; i < count && !error_is_set(error); i++)
        if (!walk_add(&walk, paths[i], &problem))
            error_set(error, "%s; check the path, or %s", problem.message, HOW_TO_RECORD);
    struct load_options widened = *options;
    if (options->needs & NEED_MATMULS && may_have_profile(&walk))
        widened.needs |= NEED_KERNELS;
    if (!error_is_set(error))
        read_files(run, &walk, false, &widened, error);
    if (!error_is_set(error) && run_is_empty(run))
        read_files(run, &walk, true, options, error);
    return finish(run, count ? paths[0] : "no path", count, error);
}

bool load_stream(struct run *run, const char *name, struct stream *stream,
                 const struct load_options *options, struct error *error)
{
    struct input_file file = {.path = (char *)name, .named = true};
    struct job job = {.file = &file,
                      .options = options,
                      .workers = workers_create(options->threads),
                      .part = {.pool = run->pool}};
    read_job(&job, stream);
    workers_destroy(job.workers);
    collect(run, &job, error);
    return finish(run, name, 1, error);
}
