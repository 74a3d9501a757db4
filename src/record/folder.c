#include "record/folder.h"

#include "base/data/json_writer.h"
#include "base/system/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int is_trace(const struct dirent *entry)
{
    return str_starts(str_of(entry->d_name), "dedicated_log_torch_trace_");
}

static int is_of_recording(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return text_equal(name, RECORDING_FILE_NAME) || text_equal(name, CONSOLE_FILE_NAME) ||
           text_equal(name, STDOUT_FILE_NAME) || text_equal(name, PROBE_FOLDER_NAME) ||
           is_trace(entry);
}

static void remove_recording(const char *path)
{
    struct dirent **entries = NULL;
    for (int i = scandir(path, &entries, is_of_recording, NULL); i-- > 0; free(entries[i])) {
        char *file = text_format("%s/%s", path, entries[i]->d_name);
        file_remove_tree(file);
        free(file);
    }
    free(entries);
}

static bool make_empty(const char *name, bool overwrite, struct error *error)
{
    DIR *listing = opendir(name);
    if (!listing)
        return file_write_failed(error, name, errno);
    bool is_recording = false, is_empty = true, has_others = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        is_empty = false;
        is_recording |= text_equal(entry->d_name, RECORDING_FILE_NAME);
        has_others |= !is_of_recording(entry);
    }
    closedir(listing);
    if (is_empty)
        return true;
    if (has_others || !is_recording)
        return FAIL(error, "%s is not empty; name a new folder with -o", name);
    if (!overwrite)
        return FAIL(error, "%s holds an earlier recording; name a new folder, or add --overwrite",
                    name);
    remove_recording(name);
    return true;
}

bool record_folder_create(struct record_folder *folder, const char *name, bool overwrite,
                          struct error *error)
{
    char dated[64];
    strftime(dated, sizeof dated, "pt2scope-%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    snprintf(folder->name, sizeof folder->name, "%s", text_or(name, dated));
    file_make_parents(AT_FDCWD, folder->name);
    for (int number = 2; !(folder->is_new = mkdir(folder->name, 0777) == 0); number++) {
        if (errno != EEXIST)
            return file_write_failed(error, folder->name, errno);
        if (name)
            break;
        snprintf(folder->name, sizeof folder->name, "%s-%d", dated, number);
    }
    if (!realpath(folder->name, folder->path))
        return file_write_failed(error, folder->name, errno);
    if (!folder->is_new && !make_empty(folder->name, overwrite, error))
        return false;
    /* Of two recordings that start in one folder at once, only one can make this. */
    char *probe = text_format("%s/" PROBE_FOLDER_NAME, folder->path);
    bool claimed = mkdir(probe, 0777) == 0 || file_write_failed(error, folder->name, errno);
    free(probe);
    return claimed;
}

bool record_folder_has_trace(const struct record_folder *folder)
{
    DIR *listing = opendir(folder->path);
    const struct dirent *entry = NULL;
    while (listing && (entry = readdir(listing)) && !is_trace(entry))
        continue;
    if (listing)
        closedir(listing);
    return entry != NULL;
}

void record_folder_discard(const struct record_folder *folder)
{
    remove_recording(folder->path);
    if (folder->is_new)
        rmdir(folder->path);
}

bool record_folder_describe(const struct record_folder *folder, const struct recording *recording,
                            struct error *error)
{
    struct buf text = {0};
    struct json json = {.out = &text, .lines_to_depth = 1, .omits_null = true, .for_people = true};
    json_open_document(&json, RECORDING_FORMAT, RECORDING_VERSION);
    schema_write(&json, &RECORDING_SCHEMA, recording);
    json_close(&json, '}');
    char *path = text_format("%s/" RECORDING_FILE_NAME, folder->path);
    bool written = file_replace(path, buf_view(&text), error);
    free(path);
    buf_free(&text);
    return written;
}

char *temporary_folder_create(const char *purpose, struct error *error)
{
    const char *parent = text_or(getenv("TMPDIR"), "");
    char *pattern = text_format("%s/pt2scope-%s-XXXXXX", *parent ? parent : "/tmp", purpose);
    char *path = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!path)
        file_write_failed(error, pattern, errno);
    free(pattern);
    return path;
}
