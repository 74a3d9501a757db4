#include "parsers/load.h"

#include "base/system/parallel.h"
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
    struct log_extent extent; /* if the file is one log, and no archive */
    bool wants_last_resort;
};

static bool visit(void *context, const char *name, struct stream *contents, bool in_archive)
{
    struct job *job = context;
    struct run *part = &job->part, found = {.pool = part->pool};
    struct error error = {0};
    struct parser parser = {
        .options = job->options,
        .run = &found,
        .pool = part->pool,
        .regexes = &job->regexes,
        .error = &error,
        .file = pool_text(part->pool, str_of(name)),
        .order = job->order,
        .named = job->file->named && !in_archive,
        .workers = job->workers,
        .extent = {.first = UNKNOWN},
        .is_last_resort = job->is_last_resort,
    };
    if (in_archive)
        report_note_member(&job->report_marks, name, stream_peek(contents, FORMAT_HEAD_SIZE));
    formats_parse(&parser, contents);
    job->wants_last_resort |= parser.wants_last_resort;
    if (!in_archive)
        job->extent = parser.extent;
    /* Here and not after the merge, so that each rank's trace shrinks before the next is read. */
    VEC_EACH (events, found.profile_events)
        link_launches(events);
    bool used = !run_is_empty(&found);
    const char *failure = pool_optional(part->pool, str_of(error.message));
    if (used || failure || found.damage.count)
        VEC_PUSH(job->members, (struct member){parser.file, found, failure, parser.extent});
    else
        run_absorb(part, &found);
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

static void forget_member(struct job *job, struct member *member)
{
    const struct sink *sink = job->options->sink;
    run_free(&member->run);
    member->run = (struct run){.pool = job->part.pool};
    if (sink && sink->forget)
        sink->forget(sink->context, member->name);
}

/* Reads the pieces of a log again as one member, if each has a copy. */
static void read_joined_members(struct job *job, const struct log_piece *pieces, FILE **copies,
                                size_t count)
{
    struct pool *pool = job->part.pool;
    text_vec paths = {0};
    for (size_t i = 0; i < count && copies[i]; i++)
        VEC_PUSH(paths, pool_format(pool, "/dev/fd/%d", fileno(copies[i])));
    if (paths.count == count) {
        for (size_t i = 0; i < count; i++)
            forget_member(job, &job->members.items[pieces[i].file]);
        const char *first = job->members.items[pieces[0].file].name;
        struct stream *stream = stream_join_files(paths.items, count);
        visit(job, pool_format(pool, "%s and %zu more", first, count - 1), stream, true);
        if (stream->fault)
            run_add_damage(&job->part, (struct damage){DAMAGE_UNREADABLE, 1, .file = first});
        stream_close(stream);
    }
    VEC_FREE(paths);
}

static void join_rotated_members(struct job *job)
{
    piece_vec pieces = {0};
    VEC_EACH (member, job->members)
        if (member->extent.first != UNKNOWN && !member->failure &&
            report_role_of_member(&job->report_marks, member->name) == REPORT_OUTSIDE)
            VEC_PUSH(pieces, (struct log_piece){&member->run, member->extent,
                                                .file = (size_t)(member - job->members.items)});
    rotation_find(&pieces);
    struct map wanted = {0};
    for (size_t i = 0; i < pieces.count; i++)
        *map_slot(&wanted, str_of(job->members.items[pieces.items[i].file].name)) = (int64_t)i;
    FILE **copies = mem_zeroed(pieces.count, sizeof(FILE *));
    if (pieces.count)
        unpack_to_temporary_files(job->file->path, &wanted, copies);
    for (size_t first = 0, end; first < pieces.count; first = end) {
        end = rotation_log_end(&pieces, first);
        read_joined_members(job, pieces.items + first, copies + first, end - first);
    }
    for (size_t i = 0; i < pieces.count; i++)
        if (copies[i])
            fclose(copies[i]);
    free(copies);
    map_free(&wanted);
    VEC_FREE(pieces);
}

static void keep_members(struct job *job)
{
    VEC_SORT(job->members, by_path);
    enum report_role wanted = REPORT_SOURCE;
    VEC_EACH (member, job->members)
        if (!run_is_empty(&member->run) &&
            report_role_of_member(&job->report_marks, member->name) == REPORT_OUTSIDE)
            wanted = REPORT_OUTSIDE;
    VEC_EACH (member, job->members) {
        if (report_role_of_member(&job->report_marks, member->name) <= wanted) {
            run_absorb(&job->part, &member->run);
            job->failure = text_or(job->failure, member->failure);
        } else {
            forget_member(job, member);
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
                                .error = &error};
    int problem = file->problem;
    job->extent.first = UNKNOWN;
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
    if (job->members.count > 1 && file->size)
        join_rotated_members(job);
    keep_members(job);
    /* If the program has ended since the folder was listed, we may lack the end of its trace. */
    struct stat now;
    if (recording_is_path(file->path) && file->size && stat(file->path, &now) == 0 &&
        (uint64_t)now.st_size != file->size)
        VEC_EACH (recording, job->part.recordings)
            recording->exit_status = UNKNOWN;
    if (error_is_set(&error) && !job->failure)
        job->failure = pool_text(job->part.pool, str_of(error.message));
    regexes_free(&job->regexes);
}

static void read_file(void *context, size_t index)
{
    read_job((struct job *)context + index, NULL);
}

static void collect(struct run *run, struct job *job, struct error *error)
{
    if (job->failure)
        error_set(error, "%s", job->failure);
    else if (job->file->named && run_is_empty(&job->part) && !job->wants_last_resort &&
             job->extent.first == UNKNOWN)
        run_warn(run, pool_format(run->pool, "%s holds no PyTorch log", job->file->path));
    if (job->options->inputs && (job->file->named || job->extent.first != UNKNOWN ||
                                 job->part.damage.count || !run_is_empty(&job->part)))
        VEC_PUSH(*job->options->inputs, pool_text(run->pool, str_of(job->file->path)));
    job->file->is_last_resort |= job->wants_last_resort;
    run_absorb(run, &job->part);
}

/* Reads the pieces of a log again as one file, in the job of the first. */
static void read_joined(struct job *jobs, const struct log_piece *pieces, size_t count)
{
    struct job *first = &jobs[pieces[0].file];
    struct pool *pool = first->part.pool;
    const struct sink *sink = first->options->sink;
    text_vec paths = {0};
    for (size_t i = 0; i < count; i++) {
        struct job *job = &jobs[pieces[i].file];
        VEC_PUSH(paths, pool_text(pool, str_of(job->file->path)));
        run_free(&job->part);
        job->part = (struct run){.pool = pool};
        if (sink && sink->forget)
            sink->forget(sink->context, paths.items[i]);
    }
    struct input_file *own = first->file, joined = {.named = true};
    joined.path = text_format("%s and %zu more", own->path, count - 1);
    struct stream *stream = stream_join_files(paths.items, count);
    first->file = &joined;
    read_job(first, stream);
    if (stream->fault == STREAM_TRUNCATED || stream->fault == STREAM_CORRUPT)
        report_fault(first, joined.path, stream->fault);
    first->file = own;
    stream_close(stream);
    free(joined.path);
    VEC_FREE(paths);
}

static void join_rotated_logs(struct job *jobs, size_t count)
{
    piece_vec pieces = {0};
    for (size_t i = 0; i < count; i++)
        if (jobs[i].extent.first != UNKNOWN && jobs[i].file->size && !jobs[i].failure)
            VEC_PUSH(pieces, (struct log_piece){&jobs[i].part, jobs[i].extent, .file = i});
    rotation_find(&pieces);
    for (size_t first = 0, end; first < pieces.count; first = end) {
        end = rotation_log_end(&pieces, first);
        read_joined(jobs, pieces.items + first, end - first);
    }
    VEC_FREE(pieces);
}

static void read_files(struct run *run, const struct walk *walk, bool last_resorts,
                       const struct load_options *options, struct error *error)
{
    VEC(struct job) jobs = {0};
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
    if (jobs.count > 1)
        join_rotated_logs(jobs.items, jobs.count);
    workers_destroy(workers);
    progress_end(progress);
    VEC_EACH (job, jobs)
        collect(run, job, error);
    VEC_FREE(jobs);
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
    const char *where = text_equal(first_path, "-") ? "standard input" : first_path;
    if (run->damage.count)
        return FAIL(error, "no usable PyTorch logs in %s (%s); %s", run->damage.items[0].file,
                    damage_meaning(run->damage.items[0].kind), HOW_TO_RECORD);
    return FAIL(error, "no PyTorch compile logs in %s%s; %s", where,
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

static void ignore_fault(void *context, const char *name, enum stream_fault fault)
{
    (void)context, (void)name, (void)fault;
}

/* Generated code is worth reading only beside a profile, which may come after it. */
static bool may_have_profile(const struct walk *walk)
{
    struct regexes regexes = {0};
    struct error found = {0};
    struct parser parser = {.regexes = &regexes, .error = &found};
    const struct unpacker unpacker = {.visit = look_for_profile,
                                      .report_fault = ignore_fault,
                                      .context = &parser,
                                      .error = &found};
    bool has_stream = false;
    VEC_EACH (file, walk->files) {
        struct str path = str_of(file->path);
        if (!file->size) /* such as a pipe, which cannot be read twice */
            has_stream |= file->named;
        else if (!error_is_set(&found) && !str_ends(path, ".log") && !str_ends(path, ".log.gz") &&
                 !str_ends(path, ".py") && !str_ends(path, ".txt"))
            unpack_path(&unpacker, file->path, file->size, NULL);
    }
    regexes_free(&regexes);
    return has_stream || error_is_set(&found);
}

bool load_run(struct run *run, const char *const *paths, size_t count,
              const struct load_options *options, struct error *error)
{
    struct walk walk = {0};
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
    walk_free(&walk);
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
