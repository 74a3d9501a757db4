#include "input/walk.h"

#include "base/system/files.h"
#include "input/report_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static bool first_visit(struct walk *walk, const struct stat *status)
{
    return set_add(&walk->seen, MAP_KEYS(status->st_dev, status->st_ino));
}

static void add_file(struct walk *walk, const char *path, struct input_file file)
{
    file.path = text_format("%s", path);
    VEC_PUSH(walk->files, file);
}

static int add_directory(struct walk *walk, const char *directory, bool is_last_resort);

static void add_found(struct walk *walk, const char *path, bool is_last_resort)
{
    struct stat status;
    int problem = stat(path, &status) == 0 ? 0 : errno;
    /* A broken link is skipped, unless it should have said how a recording ended. */
    if ((problem == ENOENT || problem == ELOOP) && !str_ends(str_of(path), "/recording.json"))
        return;
    if (!problem && S_ISDIR(status.st_mode) && first_visit(walk, &status))
        problem = add_directory(walk, path, is_last_resort);
    else if (!problem && S_ISREG(status.st_mode) && first_visit(walk, &status))
        add_file(walk, path,
                 (struct input_file){.size = (uint64_t)status.st_size,
                                     .is_last_resort = is_last_resort});
    if (problem)
        add_file(walk, path,
                 (struct input_file){.is_last_resort = is_last_resort, .problem = problem});
}

/* Returns 0 or an errno. */
static int add_directory(struct walk *walk, const char *directory, bool is_last_resort)
{
    CLEANUP(file_list_free) struct file_list list = file_list(AT_FDCWD, directory);
    if (list.problem == ENOMEM)
        mem_exhausted();
    struct report_marks marks = report_marks_on_disk(directory);
    const char *separator = str_ends(str_of(directory), "/") ? "" : "/";
    for (int i = 0; i < list.count; i++) {
        const char *name = list.items[i]->d_name;
        enum report_role role =
            report_role_of(is_last_resort ? REPORT_SOURCE : REPORT_OUTSIDE, marks, str_of(name));
        if (role == REPORT_DERIVED || text_equal(name, ".git"))
            continue;
        CLEANUP(pointer_free) char *path = text_format("%s%s%s", directory, separator, name);
        add_found(walk, path, role == REPORT_SOURCE || str_ends(str_of(name), ".ipynb"));
    }
    return list.problem;
}

bool walk_add(struct walk *walk, const char *path, struct error *error)
{
    struct stat status = {0};
    if (!text_equal(path, "-") && stat(path, &status) != 0)
        return FAIL(error, "cannot open %s: %s", path, strerror(errno));
    if (!first_visit(walk, &status))
        return true;
    if (!S_ISDIR(status.st_mode)) {
        add_file(walk, path, (struct input_file){.size = (uint64_t)status.st_size, .named = true});
        return true;
    }
    size_t first = walk->files.count;
    int problem = add_directory(walk, path, false);
    if (report_is_marked(report_marks_on_disk(path)))
        for (size_t i = first; i < walk->files.count; i++)
            walk->files.items[i].is_last_resort = false;
    return !problem || FAIL(error, "cannot list %s: %s", path, strerror(problem));
}

void walk_free(struct walk *walk)
{
    VEC_EACH (file, walk->files)
        free(file->path);
    VEC_FREE(walk->files);
    set_free(&walk->seen);
}
